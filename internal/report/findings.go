package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Findings writes lint's findings in a format: text, json, sarif or github.
func Findings(w io.Writer, format string, findings []lint.Finding) error {
	switch format {
	case "json":
		return JSON(w, findingsJSON(findings))
	case "sarif":
		return JSON(w, sarif(findings))
	}
	out := bufio.NewWriter(w)
	for _, finding := range findings {
		if format == "github" {
			fmt.Fprintln(out, Printable(gitHubAnnotation(finding)))
		} else {
			Diagnostics(out, rules.Diagnostics{finding.Diagnostic})
		}
	}
	return out.Flush()
}

// LintSummary writes what people want to know besides the findings: what was not read, what was fixed, and the counts.
func LintSummary(w io.Writer, result *lint.Result) {
	for _, path := range result.Unread {
		fmt.Fprintln(w, printableLine(path+": note: this template is not YAML until it is rendered, and was not read"))
	}
	for _, finding := range result.Fixed {
		fmt.Fprintln(w, printableLine(fmt.Sprintf("%s: fixed %s", finding.Position, finding.Check)))
	}
	if len(result.Findings) > 0 {
		fmt.Fprintln(w, countFindings(result.Findings))
	}
}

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

func findingsJSON(findings []lint.Finding) jsonReport {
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

// gitHubAnnotation returns the workflow command that annotates a finding's line.
func gitHubAnnotation(f lint.Finding) string {
	properties := "file=" + propertyEscaper.Replace(filepath.ToSlash(filepath.Clean(f.Position.File)))
	if f.Position.Line > 0 {
		properties += fmt.Sprintf(",line=%d", f.Position.Line)
	}
	if f.Position.Column > 0 {
		properties += fmt.Sprintf(",col=%d", f.Position.Column)
	}
	return fmt.Sprintf("::%s %s,title=%s::%s", f.Severity, properties, f.Check, messageEscaper.Replace(f.Message))
}

func countFindings(findings []lint.Finding) string {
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
		summary += fmt.Sprintf("; --fix corrects %d", fixable)
	}
	return summary
}
