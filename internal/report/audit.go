package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/job/audit"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Audit writes what needs attention, then one line for each Application. Details add every entry and change.
func Audit(w io.Writer, r *audit.Report, details, color bool) error {
	t := textWriter{Writer: bufio.NewWriter(w), color: color, withCures: true}
	auditSection(t, "Hidden and withheld changes", r.Findings, func(f audit.Finding) {
		tint := yellow
		if f.Severity == rules.Error {
			tint = red
		}
		t.item(t.style(tint)(string(f.Severity))+" "+printableLine(fmt.Sprintf("%s: %s %s [%s]", f.Application, f.Key(), f.Field, f.Check)),
			"entry: "+f.String(), f.Message, "fix: "+f.Fix)
	})
	auditSection(t, "Visible drift", r.Drift, func(d audit.Drift) {
		t.item(printableLine(fmt.Sprintf("%s %s (%s) in %s", d.Kind, d.Field, d.Cause, someOf(d.Applications, details))),
			d.Advice, strings.TrimSuffix("cures: "+cureNames(compare.Change{Cures: d.Cures}), "cures: "))
	})
	auditSection(t, "Dead entries", groupDead(r.Entries), func(d deadEntry) {
		t.item(printableLine(fmt.Sprintf("%s on %s [%s]", cmp.Or(d.What(), "an entry"), d.Kind, d.Check)),
			"in "+someOf(d.Places, details), d.Reason, "fix: "+d.Fix)
	})
	if details {
		t.auditDetails(r)
	}
	t.auditTable(r.Applications)
	fmt.Fprintf(t, "\n%s\n", auditSummary(r))
	if !details {
		fmt.Fprintln(t, t.style(faint)("For each entry and what it hides, add --app NAME or --details."))
	}
	return t.Flush()
}

func auditSection[T any](t textWriter, title string, items []T, write func(T)) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintln(t, t.style(bold)(title))
	for _, item := range items {
		write(item)
	}
	fmt.Fprintln(t)
}

// item writes a heading that is printable already, and under it the lines that are not empty.
func (t textWriter) item(heading string, lines ...string) {
	fmt.Fprintln(t, "  "+heading)
	for _, line := range lines {
		if line != "" {
			fmt.Fprintln(t, "      "+printableLine(line))
		}
	}
}

func (t textWriter) auditDetails(r *audit.Report) {
	auditSection(t, "Entries of argocd-cm", overridesOf(r), t.auditEntry)
	for _, app := range r.Applications {
		auditSection(t, "Entries of "+app.Name, app.Entries, t.auditEntry)
		auditSection(t, "Changes in "+app.Name, app.Objects, t.object)
	}
}

func (t textWriter) auditEntry(e audit.Entry) {
	tints := map[audit.State]int{audit.Active: green, audit.Idle: faint, audit.Dead: red}
	lines := []string{entryEffect(e)}
	for _, warning := range e.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	t.item(t.style(tints[e.State])(string(e.State))+" "+printableLine(e.String()), lines...)
}

// auditTable has no color, whose codes would count as width.
func (t textWriter) auditTable(apps []audit.Application) {
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "APPLICATION\tPROJECT\tSTATUS\tFINDINGS\tVISIBLE\tHIDDEN\tENTRIES")
	for _, app := range byUrgency(apps) {
		tally := app.Tally()
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%s\n",
			printableLine(app.Name), printableLine(app.Project), printableLine(statusOf(app)),
			len(app.Findings), tally.Visible, tally.Hidden, cmp.Or(stateCounts(app.Entries), "none"))
	}
	_ = table.Flush() // the writer under it keeps the error
}

func auditSummary(r *audit.Report) string {
	total := totalsOf(r)
	text := fmt.Sprintf("%s: %d out of sync", count(len(r.Applications), "Application"), total.OutOfSync)
	if total.Failed > 0 {
		text += fmt.Sprintf(", %d failed", total.Failed)
	}
	return fmt.Sprintf("%s; %s; %s hidden; entries: %s",
		text, count(len(r.Findings), "finding"), count(total.Hidden, "change"), cmp.Or(stateCounts(r.Entries), "none"))
}

// What follows is shared with the HTML page.

type auditTotals struct {
	audit.Tally
	OutOfSync, Failed, Errors int
}

func totalsOf(r *audit.Report) (t auditTotals) {
	for _, app := range r.Applications {
		for _, object := range app.Objects {
			t.Add(object)
		}
		if len(app.Failures) > 0 {
			t.Failed++
		} else if app.Status == "OutOfSync" {
			t.OutOfSync++
		}
		t.Errors += errorCount(app)
	}
	return t
}

func errorCount(app audit.Application) (n int) {
	for _, finding := range app.Findings {
		if finding.Severity == rules.Error {
			n++
		}
	}
	return n
}

func statusOf(app audit.Application) string {
	if len(app.Failures) > 0 {
		return "Failed"
	}
	return app.Status
}

// byUrgency puts first the Applications with findings, then those that failed, have drifted or have dead entries.
func byUrgency(apps []audit.Application) []audit.Application {
	rank := func(app audit.Application) int {
		isDead := func(e audit.Entry) bool { return e.State == audit.Dead }
		return slices.Index([]bool{
			errorCount(app) > 0, len(app.Findings) > 0, len(app.Failures) > 0, app.Status != "Synced",
			slices.ContainsFunc(app.Entries, isDead), true,
		}, true)
	}
	return slices.SortedStableFunc(slices.Values(apps), func(a, b audit.Application) int { return rank(a) - rank(b) })
}

func stateCounts(entries []audit.Entry) string {
	var parts []string
	for _, state := range []audit.State{audit.Active, audit.Idle, audit.Dead} {
		if n := len(audit.InState(entries, state)); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", state))
		}
	}
	return strings.Join(parts, ", ")
}

func entryEffect(e audit.Entry) string {
	if e.State == audit.Active {
		return "it hides " + count(e.Hides, "change")
	}
	return strings.TrimSuffix(e.Reason+"; "+e.Fix, "; ")
}

func overridesOf(r *audit.Report) []audit.Entry {
	return slices.DeleteFunc(slices.Clone(r.Entries), func(e audit.Entry) bool { return e.Place != compare.InConfigMap })
}

// A deadEntry is one mistake, with all the places that it has been copied to.
type deadEntry struct {
	audit.Entry
	Places []string
}

func groupDead(entries []audit.Entry) (groups []deadEntry) {
	positions := map[[3]string]int{}
	for _, entry := range audit.InState(entries, audit.Dead) {
		key := [3]string{entry.Kind, entry.Expression, entry.Reason}
		if _, ok := positions[key]; !ok {
			positions[key], groups = len(groups), append(groups, deadEntry{Entry: entry})
		}
		group := &groups[positions[key]]
		group.Places = append(group.Places, strings.TrimPrefix(entry.Application+": "+entry.Source, ": "))
	}
	slices.SortStableFunc(groups, func(a, b deadEntry) int { return len(b.Places) - len(a.Places) })
	return groups
}

// someOf lists the first few names, or all.
func someOf(names []string, all bool) string {
	const few = 3
	if all || len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
