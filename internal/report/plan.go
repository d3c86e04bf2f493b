package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/job/plan"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// Plan writes the controller's plan in a format: text, json or markdown.
func Plan(w io.Writer, format string, p *plan.Plan) error {
	switch format {
	case "json":
		return JSON(w, p)
	case "markdown":
		return planMarkdown(w, p)
	}
	return planText(w, p)
}

func planText(w io.Writer, p *plan.Plan) error {
	out := bufio.NewWriter(w)
	for _, app := range p.Applications {
		fmt.Fprintf(out, "Application %s/%s\n", app.Namespace, app.Name)
		for _, line := range planLines(app, printableLine) {
			fmt.Fprintln(out, "  "+line)
		}
		fmt.Fprintln(out)
	}
	for _, note := range planNotes(p) {
		for _, text := range note.texts {
			fmt.Fprintf(out, "%s: %s\n", strings.ToLower(note.title), printableLine(text))
		}
	}
	fmt.Fprintln(out, planSummary(p))
	return out.Flush()
}

// planMarkdown puts what could do harm first, in case not all fits.
func planMarkdown(w io.Writer, p *plan.Plan) error {
	c := &comment{}
	fmt.Fprintf(c, "### Controller plan\n\n%s\n", planSummary(p))
	notes := func(some []planNote) {
		for _, note := range some {
			var lines []string
			for _, text := range note.texts {
				lines = append(lines, "- "+code(text))
			}
			c.section("**"+note.title+"**", lines, "")
		}
	}
	var losing, others []string
	for _, app := range p.Applications {
		lines := []string{"- " + code(app.Namespace+"/"+app.Name)}
		for _, line := range planLines(app, code) {
			lines = append(lines, "  - "+line)
		}
		if loses(app) {
			losing = append(losing, lines...)
		} else {
			others = append(others, lines...)
		}
	}
	notes(planNotes(p)[:2])
	c.section("**Applications that lose something**", losing, "")
	c.section("**Other changes**", others, "")
	notes(planNotes(p)[2:])
	return c.finish(w)
}

type planNote struct {
	title string
	texts []string
}

// planNotes returns the gravest first.
func planNotes(p *plan.Plan) []planNote {
	texts := func(failures []compare.Failure) (list []string) {
		for _, failure := range failures {
			list = append(list, failure.Application+": "+failure.Message)
		}
		return list
	}
	return []planNote{{"Failed", texts(p.Failures)}, {"Held", p.Holds}, {"Skipped", texts(p.Skipped)}, {"Warning", p.Warnings}}
}

// planLines passes all text of the user's through quote.
func planLines(app plan.Application, quote func(string) string) []string {
	var lines []string
	for _, ignore := range app.Removed {
		lines = append(lines, "remove "+ignoreLine(ignore, quote))
	}
	for _, ignore := range app.Added {
		lines = append(lines, "add "+ignoreLine(ignore, quote))
	}
	switch app.Respect {
	case "added":
		lines = append(lines, fmt.Sprintf("add %s (onSync: keep at %s)", quote(ignoredifferences.Respect), quote(app.RespectRule)))
	case "removed":
		lines = append(lines, fmt.Sprintf("remove %s (no onSync: keep calls for it any more)", quote(ignoredifferences.Respect)))
	}
	if lines == nil {
		return []string{"rewrite its entries or its annotation; the same fields stay ignored"}
	}
	who := "a sync"
	if app.SelfHeal {
		who = "self-heal"
	}
	for _, o := range app.Overwritten {
		values := o.DescribeWith(quote, quote, quote)
		lines = append(lines, fmt.Sprintf("%s would overwrite %s of %s: %s", who, quote(o.Field), quote(o.Key().String()), values))
	}
	switch {
	case app.OverwrittenUnknown != "":
		lines = append(lines, "what a sync would overwrite is unknown: "+quote(app.OverwrittenUnknown))
	case loses(app) && len(app.Overwritten) == 0:
		lines = append(lines, "no live value would be overwritten")
	}
	return lines
}

func loses(app plan.Application) bool { return len(app.Removed) > 0 || app.Respect == "removed" }

func ignoreLine(ignore plan.Ignore, quote func(string) string) string {
	objects := path.Join(ignore.Group, ignore.Kind)
	if ignore.Name != "" || ignore.Namespace != "" {
		objects += " " + path.Join(ignore.Namespace, cmp.Or(ignore.Name, "*"))
	}
	what := quote(ignore.Expression)
	if ignore.List == stored.Managers {
		what = "the manager " + what
	}
	rules := "its rule is not recorded"
	if len(ignore.Rules) > 0 {
		rules = "rule " + quote(strings.Join(ignore.Rules, ", "))
	}
	return fmt.Sprintf("%s on %s (%s)", what, quote(objects), rules)
}

func planSummary(p *plan.Plan) string {
	text := fmt.Sprintf("%s would change, %d would not", count(len(p.Applications), "Application"), p.Unchanged+len(p.Skipped))
	overwritten := 0
	for _, app := range p.Applications {
		overwritten += len(app.Overwritten)
	}
	if overwritten > 0 {
		text += "; " + count(overwritten, "live value") + " would be overwritten"
	}
	if slices.ContainsFunc(p.Applications, func(app plan.Application) bool { return app.OverwrittenUnknown != "" }) {
		text += "; some live values are unknown"
	}
	if len(p.Holds) > 0 {
		text += "; the controller would hold the removals back"
	}
	if len(p.Failures) > 0 {
		text += "; " + count(len(p.Failures), "Application") + " failed"
	}
	return text
}
