package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/job/suggest"
	"github.com/driftrules/driftrules/pkg/rules"
)

func newSuggestCommand() *cobra.Command {
	state := &stateFlags{}
	cmd := &cobra.Command{
		Use:   "suggest {SOURCE | --app NAME | --all}",
		Short: "Print a rules file for the drift that diff finds",
		Long: `Print a rules file for the drift that diff finds.

It takes the inputs of diff. A preset is preferred, then the narrowest rule, and
each is tried by running the diff again. Where rules are read too, only what to
add to them is printed.

What looks like tampering or a pending release gets no rule: an image, a command,
a security context, an ordinary role's rules, a binding's subjects. A closing
comment lists all that is left visible.`,
		Example: `  driftrules suggest apps/shop -n shop > apps/shop/driftrules.yaml
  driftrules suggest desired.yaml --live live.yaml
  driftrules suggest --app shop
  driftrules suggest --all -l env=prod`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runSuggest(cmd, state) },
	}
	state.register(cmd)
	return cmd
}

func runSuggest(cmd *cobra.Command, state *stateFlags) error {
	file, err := rulesToAddTo(cmd, state)
	if err != nil {
		return err
	}
	suggester, err := suggest.New(file)
	if err != nil {
		return err
	}
	studies, failures, err := eachApp(cmd, state, file, func(app *compare.App) (*suggest.Study, error) {
		return suggester.Study(cmd.Context(), app)
	})
	if err != nil {
		return err
	}
	// With no app studied, the file would claim that there is no drift.
	if len(studies) == 0 {
		return reportFailures(cmd, failures)
	}
	for _, study := range studies {
		failures = append(failures, study.Failures...)
		for _, text := range study.Notes {
			note(cmd, "%s", text)
		}
	}
	text, err := suggester.File(studies)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(text)
	return cmp.Or(err, reportFailures(cmd, failures))
}

// rulesToAddTo passes over an empty file that nobody named: "suggest . > driftrules.yaml" has just made it.
func rulesToAddTo(cmd *cobra.Command, state *stateFlags) (*rules.File, error) {
	if paths := state.rules.paths(state.rulesDir()); len(paths) > 0 && !state.rules.named() {
		if info, err := os.Stat(paths[0]); err == nil && info.Size() == 0 {
			return &rules.File{}, nil
		}
	}
	return state.rules.loadOptional(cmd, state.rulesDir())
}
