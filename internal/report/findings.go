package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Lint writes lint's findings in a format: text, json, sarif or github. What people want to know besides goes to stderr:
// the notes, unless JSON holds them, what was fixed, and the counts.
func Lint(stdout, stderr io.Writer, format string, result *lint.Result) error {
	out := bufio.NewWriter(stdout)
	var err error
	switch format {
	case "json":
		err = JSON(out, jsonReport{findingsJSON(result.Findings), findingsJSON(result.Notes)})
	case "sarif":
		err = JSON(out, sarif(result.Findings))
	case "github":
		for _, finding := range result.Findings {
			fmt.Fprintln(out, Printable(gitHubAnnotation(finding)))
		}
	default:
		findingsText(out, result.Findings)
	}
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	if format != "json" {
		findingsText(stderr, result.Notes)
	}
	for _, finding := range result.Fixed {
		fmt.Fprintln(stderr, printableLine(fmt.Sprintf("%s: fixed %s", finding.Position, finding.Check)))
	}
	if len(result.Findings) > 0 {
		fmt.Fprintln(stderr, countFindings(result.Findings))
	}
	return nil
}

// minGroup is the number of like findings from which their message is printed only once.
const minGroup = 3

func findingsText(w io.Writer, findings []lint.Finding) {
	type key struct{ check, group string }
	groups := map[key][]lint.Finding{}
	for _, f := range findings {
		groups[key{f.Check, f.Group}] = append(groups[key{f.Check, f.Group}], f)
	}
	for _, f := range findings {
		group := groups[key{f.Check, f.Group}]
		if len(group) >= minGroup && f != group[0] {
			continue
		}
		if Diagnostics(w, rules.Diagnostics{f.Diagnostic}); len(group) < minGroup {
			continue
		}
		fmt.Fprintf(w, "  The same holds in %d more places:\n", len(group)-1)
		for _, other := range group[1:] {
			fmt.Fprintln(w, printableLine(strings.TrimSuffix(fmt.Sprintf("  %s: %s", other.Position, other.Subject), ": ")))
		}
	}
}

type jsonReport struct {
	Findings []jsonFinding `json:"findings"`
	Notes    []jsonFinding `json:"notes,omitempty"`
}

type jsonFinding struct {
	Check       string         `json:"check"`
	Severity    rules.Severity `json:"severity"`
	File        string         `json:"file"`
	Line        int            `json:"line,omitempty"`
	Column      int            `json:"column,omitempty"`
	Application string         `json:"application,omitempty"`
	Message     string         `json:"message"`
	Fixable     bool           `json:"fixable,omitempty"`
}

func findingsJSON(findings []lint.Finding) []jsonFinding {
	list := make([]jsonFinding, len(findings))
	for i, f := range findings {
		at := f.Position
		list[i] = jsonFinding{f.Check, f.Severity, at.File, at.Line, at.Column, f.Application, f.Message, f.Fixable()}
	}
	return list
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
