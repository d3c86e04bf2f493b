package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/job/write"
)

// Apps writes a table of a repository's Applications, and below it why any is not rendered or not expanded.
func Apps(w io.Writer, listing write.Listing) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	var notes []string
	row := func(origin write.Origin, objects string, state write.State, rules []string, message string) {
		fmt.Fprintf(table, "%s\t%s:%d\t%s\t%s\t%s\n", printableLine(origin.Name), printableLine(origin.File), origin.Line, objects, state,
			printableLine(cmp.Or(strings.Join(rules, ", "), "-")))
		if message != "" {
			notes = append(notes, printableLine(origin.Name+": "+message))
		}
	}
	fmt.Fprintln(table, "NAME\tDECLARED IN\tOBJECTS\tENTRIES\tRULES")
	for _, app := range listing.Applications {
		objects := "(" + string(app.Reason) + ")"
		if app.Objects != nil {
			objects = fmt.Sprint(*app.Objects)
		}
		row(app.Origin, objects, app.Entries, app.Rules, app.Message)
	}
	for _, template := range listing.Unexpanded {
		row(template.Origin, "(unexpanded)", template.Entries, template.Rules, template.Message)
	}
	if len(notes) > 0 {
		fmt.Fprintf(table, "\n%s\n", strings.Join(notes, "\n"))
	}
	return table.Flush()
}

// RunSummary writes one line: how many Applications were found, rendered, changed and left out, with the reasons.
// Changed is the word for those whose entries are stale.
func RunSummary(w io.Writer, listing write.Listing, changed string) {
	unrendered, leftOut, unexpanded := map[string]int{}, map[string]int{}, map[string]int{}
	rendered, stale := 0, 0
	for _, app := range listing.Applications {
		if app.Rendered {
			rendered++
		} else {
			unrendered[string(app.Reason)]++
		}
		switch {
		case app.LeftOut != "":
			leftOut[app.LeftOut]++
		case app.Entries == write.Given:
			leftOut["given"]++
		case app.Entries == write.Stale:
			stale++
		}
	}
	for _, template := range listing.Unexpanded {
		unexpanded[string(template.Reason)]++
	}
	fmt.Fprintf(w, "%s found, %d rendered%s, %d %s%s%s\n", count(len(listing.Applications), "Application"), rendered,
		byReason(unrendered, "not rendered"), stale, changed, byReason(leftOut, "left out"), byReason(unexpanded, "unexpanded"))
}

func byReason(counts map[string]int, what string) string {
	total := 0
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		total, reasons = total+counts[reason], append(reasons, fmt.Sprintf("%s: %d", reason, counts[reason]))
	}
	if total == 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s (%s)", total, what, strings.Join(reasons, "; "))
}

// Stale shows the lines that would change. Those around them are left out, since they may hold secrets.
func Stale(w io.Writer, changes []gitops.Change) {
	for _, change := range changes {
		fmt.Fprintln(w, "stale", Printable(change.Path))
		lines := strings.SplitAfter(string(diff.Diff("old", plainText(change.Old), "new", plainText(change.New))), "\n")
		const headers = 3
		for _, line := range lines[min(headers, len(lines)):] {
			if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
				fmt.Fprint(w, Printable(line))
			}
		}
	}
}

func plainText(data []byte) []byte {
	text, _ := yamlfile.Text(data) // it has been read as text before
	return append(bytes.TrimRight(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), "\n"), '\n')
}
