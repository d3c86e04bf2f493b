package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/driftrules/driftrules/internal/argocd/compare"
)

// ANSI's codes for them.
const (
	bold   = 1
	faint  = 2
	red    = 31
	green  = 32
	yellow = 33
)

type textWriter struct {
	*bufio.Writer
	color bool
}

// Text writes each object that is out of sync or has hidden changes, then the unused rules and a summary.
func Text(w io.Writer, r *compare.Report, color bool) error {
	t := textWriter{bufio.NewWriter(w), color}
	application, gap := "", ""
	for _, object := range r.Objects {
		if isQuiet(object) {
			continue
		}
		if object.Application != application {
			application = object.Application
			fmt.Fprintln(t, gap+t.style(bold)("Application "+visible(application)))
		}
		t.object(object)
		gap = "\n"
	}
	fmt.Fprint(t, gap)
	for _, name := range r.UnusedRules {
		fmt.Fprintln(t, t.style(yellow)("unused rule"), visible(name))
	}
	fmt.Fprintln(t, summary(r))
	return t.Flush()
}

func (t textWriter) object(object compare.Object) {
	tint := red
	if object.Status == compare.Synced {
		tint = green
	}
	fmt.Fprintf(t, "%s: %s\n", t.style(bold)(visible(object.Key().String())), t.style(tint)(string(object.Status)))
	for _, change := range object.Changes {
		if change.IgnoredBy == "" {
			fmt.Fprintf(t, "  %s %s\n      %s\n", t.style(red)("!"), visible(change.Field), sides(change, t.style(green), t.style(red))+setBy(change, visible))
			continue
		}
		fmt.Fprintf(t, "    %s  (ignored by %s)\n      %s\n", t.style(faint)(visible(change.Field)), visible(change.IgnoredBy), t.style(faint)(Sides(change)))
	}
}

func (t textWriter) style(code int) func(string) string {
	return func(text string) string {
		if !t.color {
			return text
		}
		return fmt.Sprintf("\x1b[%dm%s\x1b[0m", code, text)
	}
}
