package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/ordered"
	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/internal/job/predict"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Prediction writes predict's verdicts in a format: text, json, markdown, sarif or github.
func Prediction(w io.Writer, format string, p *predict.Prediction, strict, color bool) error {
	switch format {
	case "json":
		return JSON(w, p)
	case "markdown":
		return predictionMarkdown(w, p)
	case "sarif", "github":
		return Lint(w, io.Discard, format, &lint.Result{Findings: annotations(p.Report, strict)})
	}
	t := textWriter{Writer: bufio.NewWriter(w), color: color, withCures: true}
	t.objects(ordered.Filter(p.Objects, func(o compare.Object) bool { return o.Status != compare.Unknown && o.Status != compare.Synced }))
	for _, same := range unknownByKind(p) {
		fmt.Fprintf(t, "%s%s: %s\n  %s\n\n", t.style(bold)(same[0].Key().String()), andMore(len(same)-1),
			t.style(yellow)(string(compare.Unknown)), printableLine(same[0].Message))
	}
	fmt.Fprintln(t, predictionSummary(p))
	return t.Flush()
}

func predictionSummary(p *predict.Prediction) string {
	if len(p.Skipped) > 0 {
		return summary(p.Report) + "; " + count(len(p.Skipped), "Application") + " skipped"
	}
	return summary(p.Report)
}

// Edits says which edits predict --fix has made, and why it has not made the others.
func Edits(w io.Writer, edits []predict.Edit) {
	var lines []string
	for _, edit := range edits {
		at := rules.Position{File: edit.Object.File, Line: cmp.Or(edit.Change.Line, edit.Object.Line)}
		if edit.Skipped != nil {
			at.Line = edit.Object.Line
			lines = append(lines, fmt.Sprintf("%s: not fixed: %s: %v", at, edit.Object.Key(), edit.Skipped))
			continue
		}
		for _, operation := range edit.Patch {
			line := fmt.Sprintf("%s: fixed %s: %s", at, edit.Object.Key(), describeOperation(operation))
			if edit.RemovesSetting() {
				line += ". " + edit.Change.Advice
			}
			lines = append(lines, line)
		}
	}
	for _, line := range check.Distinct(lines) {
		fmt.Fprintln(w, printableLine(line))
	}
}

func unknownByKind(p *predict.Prediction) [][]compare.Object {
	unknown := ordered.Filter(p.Objects, func(object compare.Object) bool { return object.Status == compare.Unknown })
	return ordered.GroupBy(unknown, func(object compare.Object) string { return object.Message })
}

func causeOf(change compare.Change) string { return string(change.Cause) }

func andMore(n int) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}

func visibleChanges(object compare.Object) []compare.Change {
	return ordered.Filter(object.Changes, func(change compare.Change) bool { return change.IgnoredBy == "" })
}

// annotations has a finding for each failure, each rejected object, the changes on each line, and each unknown kind in a file.
func annotations(r *compare.Report, strict bool) (findings []lint.Finding) {
	for _, failure := range r.Failures {
		findings = append(findings, lint.Finding{Diagnostic: rules.Diagnostic{
			Check: check.NotPredicted, Severity: rules.Error, Position: failure.Position, Message: failure.Error(),
		}})
	}
	seen := map[string]bool{}
	for _, object := range r.Objects {
		severity := rules.Error
		if !strict && (object.Status == compare.Likely || object.Status == compare.Unknown) {
			severity = rules.Warning
		}
		add := func(id string, line int, message string) {
			at := rules.Position{File: object.File, Line: cmp.Or(line, object.Line)}
			once := fmt.Sprint(at, object.Key(), message)
			if id == check.NoSchema {
				once = at.File + message
			}
			if !seen[once] {
				message = fmt.Sprintf("%s: %s", object.Key(), message)
				diagnostic := rules.Diagnostic{Check: id, Severity: severity, Position: at, Message: message}
				findings = append(findings, lint.Finding{Diagnostic: diagnostic})
			}
			seen[once] = true
		}
		switch object.Status {
		case compare.Rejected:
			add(check.Rejected, 0, object.Message)
		case compare.Unknown:
			add(check.NoSchema, 0, object.Message)
		case compare.Drifted, compare.Likely:
			onLine := func(change compare.Change) string { return fmt.Sprint(change.Line, change.Cause, change.Advice) }
			for _, changes := range ordered.GroupBy(visibleChanges(object), onLine) {
				first := changes[0]
				message := fmt.Sprintf("%s%s will be out of sync. %s", first.Field, andMore(len(changes)-1), first.Advice)
				if lines := cureLines(changes...); len(lines) > 0 {
					message += "\nCures, best first:\n" + strings.Join(lines, "\n")
				}
				add(check.Drift+string(first.Cause), first.Line, message)
			}
		}
	}
	return findings
}

// maxListed keeps a summary short.
const maxListed = 10

// predictionMarkdown writes a summary for a pull request, by cause.
func predictionMarkdown(w io.Writer, p *predict.Prediction) error {
	c := &comment{}
	title := "No drift predicted"
	switch {
	case p.Fails(false):
		title = "Drift predicted"
	case p.Fails(true), len(p.Failures) > 0:
		title = "Drift possible"
	}
	fmt.Fprintf(c, "### %s\n\n%s\n", title, predictionSummary(p))
	c.section("**Failed**", failureLines(p.Failures), "")

	var rejected, unknown []string
	byCause := map[compare.Cause][]string{}
	for _, object := range p.Objects {
		if object.Status == compare.Rejected {
			rejected = append(rejected, objectHeading(object)+": "+code(object.Message))
		}
		for _, changes := range ordered.GroupBy(visibleChanges(object), causeOf) {
			first := changes[0]
			line := objectHeading(object) + ": " + code(first.Field) + andMore(len(changes)-1)
			if len(first.Cures) > 0 {
				line += ". Cure: " + cureNames(first)
			}
			byCause[first.Cause] = append(byCause[first.Cause], line)
		}
	}
	for _, same := range unknownByKind(p) {
		unknown = append(unknown, "- "+code(same[0].Kind+"."+same[0].Group)+": "+count(len(same), "object"))
	}
	short := func(id string, lines []string) {
		if len(lines) > maxListed {
			lines = append(lines[:maxListed:maxListed], "-"+andMore(len(lines)-maxListed))
		}
		c.section("**"+strings.TrimPrefix(id, check.Drift)+"**: "+check.ByID(id).Summary, lines, "")
	}
	short(check.Rejected, rejected)
	for _, cause := range []compare.Cause{compare.Default, compare.Dropped, compare.Respelt, compare.Random, compare.Controller} {
		short(check.Drift+string(cause), byCause[cause])
	}
	short(check.NoSchema, unknown)
	c.section("<details><summary>Skipped Applications</summary>", failureLines(p.Skipped), "\n</details>\n")
	if p.Fails(false) {
		c.WriteString("\n`driftrules predict` prints each cure, and with `--fix` it makes the edits in plain manifests.\n")
	}
	return c.finish(w)
}
