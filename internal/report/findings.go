package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/pkg/rules"
)

type jsonReport struct {
	Findings []jsonFinding `json:"findings"`
}

type jsonFinding struct {
	Check    string         `json:"check"`
	Severity rules.Severity `json:"severity"`
	File     string         `json:"file"`
	Line     int            `json:"line,omitempty"`
	Column   int            `json:"column,omitempty"`
	Message  string         `json:"message"`
	Fixable  bool           `json:"fixable,omitempty"`
}

// FindingsJSON returns the value to encode for -o json.
func FindingsJSON(findings []lint.Finding) any {
	report := jsonReport{Findings: make([]jsonFinding, len(findings))}
	for i, f := range findings {
		report.Findings[i] = jsonFinding{f.Check, f.Severity, f.Position.File, f.Position.Line, f.Position.Column, f.Message, f.Fixable()}
	}
	return report
}

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub returns the workflow command that annotates a finding's line.
func GitHub(f lint.Finding) string {
	properties := "file=" + propertyEscaper.Replace(filepath.ToSlash(filepath.Clean(f.Position.File)))
	if f.Position.Line > 0 {
		properties += fmt.Sprintf(",line=%d", f.Position.Line)
	}
	if f.Position.Column > 0 {
		properties += fmt.Sprintf(",col=%d", f.Position.Column)
	}
	return fmt.Sprintf("::%s %s,title=%s::%s", f.Severity, properties, f.Check, messageEscaper.Replace(f.Message))
}

var lineBreaks = strings.NewReplacer("\r", `\r`, "\n", `\n`)

// FindingText returns a finding as compilers print one. It stays on one line, so that users' text cannot pose as another.
func FindingText(f lint.Finding) string { return lineBreaks.Replace(f.String()) }

// FindingsSummary counts findings.
func FindingsSummary(findings []lint.Finding) string {
	var errors, fixable int
	for _, f := range findings {
		if f.Severity == rules.Error {
			errors++
		}
		if f.Fixable() {
			fixable++
		}
	}
	summary := count(errors, "error") + ", " + count(len(findings)-errors, "warning")
	if fixable > 0 {
		summary += fmt.Sprintf("; --fix mends %d", fixable)
	}
	return summary
}
