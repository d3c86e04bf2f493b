package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/report"
)

// reportFlags are the flags of every command that prints a diff.
type reportFlags struct {
	output, color string
}

func (f *reportFlags) register(cmd *cobra.Command, moreFormats ...string) {
	f.registerFormats(cmd, append([]string{"text", "json", "markdown"}, moreFormats...)...)
}

func (f *reportFlags) registerFormats(cmd *cobra.Command, formats ...string) {
	choiceFlag(cmd, &f.output, "output", "o", "the format to print", formats...)
	choiceFlag(cmd, &f.color, "color", "", "when to color text; auto is on a terminal, unless NO_COLOR is set", "auto", "always", "never")
}

// print prints a report, and returns the error that gives its exit code.
func (f *reportFlags) print(cmd *cobra.Command, r *compare.Report) error {
	printNotes(cmd, r)
	var err error
	switch w := cmd.OutOrStdout(); f.output {
	case "json":
		err = report.JSON(w, r)
	case "markdown":
		err = report.Markdown(w, r)
	default:
		err = report.Text(w, r, f.usesColor(w))
	}
	if err = cmp.Or(err, reportFailures(cmd, r.Failures)); err == nil && r.HasDrift() {
		return errFound
	}
	return err
}

func (f *reportFlags) usesColor(w io.Writer) bool {
	return f.color == "always" || f.color == "auto" && isTerminal(w) && os.Getenv("NO_COLOR") == ""
}

func printNotes(cmd *cobra.Command, r *compare.Report) {
	report.Diagnostics(cmd.ErrOrStderr(), r.Warnings)
	for _, text := range r.Notes {
		note(cmd, "%s", text)
	}
}

// note prints one line on standard error.
func note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), "note:", report.Printable(fmt.Sprintf(format, args...)))
}
