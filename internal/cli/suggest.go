package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/suggest"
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
		Example: `  driftrules suggest apps/shop -n shop
  driftrules suggest desired.yaml --live live.yaml
  driftrules suggest --app shop
  driftrules suggest --all -l env=prod`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runSuggest(cmd, state) },
	}
	state.register(cmd)
	return cmd
}

func runSuggest(cmd *cobra.Command, state *stateFlags) error {
	file, err := state.rules.loadOptional(cmd, state.source)
	if err != nil {
		return err
	}
	suggester, err := suggest.New(file)
	if err != nil {
		return err
	}
	studies, failures, err := eachApp(cmd, state, file, suggester.Study)
	if err != nil {
		return err
	}
	// With no app studied, the file would claim that there is no drift.
	if len(studies) == 0 {
		return errFailures(failures)
	}
	text, err := suggester.File(studies)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(text)
	return cmp.Or(err, errFailures(failures))
}
