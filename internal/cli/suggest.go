package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/suggest"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

type suggestCommand struct {
	stateFlags
	write bool
}

func newSuggestCommand() *cobra.Command {
	c := &suggestCommand{}
	cmd := &cobra.Command{
		Use:   "suggest {SOURCE | --app NAME | --all}",
		Short: "Write rules for the drift that diff finds",
		Long: `Write rules for the drift that diff finds.

It takes the inputs of diff, and prints what to add to your rules. With --write
it adds that to the rules file itself. It prefers a preset, then the narrowest
rule, and tries each by running the diff again.

It writes no rule for a change that was made by hand, that a sync would apply,
or that may be tampering, such as another image. It lists those changes, each
with what to do.`,
		Example: `  driftrules suggest apps/shop -n shop --write
  driftrules suggest desired.yaml --live live.yaml >> driftrules.yaml
  driftrules suggest --app shop
  driftrules suggest --repo . --app shop --write
  driftrules suggest --all -l env=prod`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.register(cmd)
	cmd.Flags().BoolVar(&c.write, "write", false, "add the rules to the rules file that reaches the Application, instead of printing them")
	return cmd
}

func (c *suggestCommand) run(cmd *cobra.Command) error {
	s, err := settings.FromEnv()
	if err != nil {
		return err
	}
	search, file, err := c.readRules(cmd)
	if err != nil {
		return err
	}
	suggester, err := suggest.New(file)
	if err != nil {
		return err
	}
	var showsManagers atomic.Bool
	studies, failures, err := eachApp(cmd, &c.stateFlags, file, func(app *compare.App) (*suggest.Study, error) {
		if app.HasManagers() {
			showsManagers.Store(true)
		}
		if err := search.ReadOwnRules(app.App, s.Limits); err != nil {
			return nil, err
		}
		return suggester.Study(cmd.Context(), app)
	})
	if err != nil {
		return err
	}
	// With no app studied, the result would claim that there is no drift.
	if len(studies) == 0 {
		return reportFailures(cmd, failures)
	}
	fleet := suggest.Fleet{Studies: studies, Selector: c.fleet.Selector, Projects: c.fleet.Projects, Incomplete: len(failures) > 0}
	to := search.ForFleet()
	if !c.all {
		to = search.For(&studies[0].Application, file)
	}
	for _, study := range studies {
		failures = append(failures, study.Failures...)
		for _, text := range study.Notes {
			note(cmd, "%s", text)
		}
	}
	suggestion, err := suggester.Suggest(fleet, to)
	if err != nil {
		return err
	}
	if c.live.path != "" && !showsManagers.Load() && suggestion.HasRules() {
		note(cmd, "the live objects have no managedFields, so a change made by hand looks like a controller's; "+
			"check each rule, or add --show-managed-fields to kubectl get")
	}
	if to.Unselected && suggestion.HasRules() {
		note(cmd, "%s has applications blocks, but the Application of SOURCE is unknown, so these rules are for the file's top level, "+
			"which compile --write DIRECTORY does not apply; to get a block, add --application FILE", to.Path)
	}
	return cmp.Or(c.deliver(cmd, suggestion, s.Limits), reportFailures(cmd, failures))
}

func (c *suggestCommand) readRules(cmd *cobra.Command) (suggest.Search, *rules.File, error) {
	search := suggest.Search{Named: c.rules.named(), Writes: c.write, FromServer: c.rulesDir() == "", Repository: c.repo.path}
	if c.repo.path != "" && !isDirectory(c.repo.path) {
		search.Repository = filepath.Dir(c.repo.path)
	}
	if isDirectory(c.source) {
		search.SourceDir = c.source
	}
	if paths := c.rules.paths(c.rulesDir()); len(paths) > 0 {
		// "suggest . > driftrules.yaml" has just emptied the file.
		if info, err := os.Stat(paths[0]); err == nil && info.Size() == 0 && !search.Named {
			return search, &rules.File{}, nil
		}
		search.Path = filepath.Clean(paths[len(paths)-1])
	}
	file, err := c.rules.loadOptional(cmd, c.rulesDir())
	return search, file, err
}

func (c *suggestCommand) deliver(cmd *cobra.Command, suggestion *suggest.Suggestion, limits settings.Limits) error {
	if !c.write {
		text, err := suggestion.Document()
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	}
	if suggestion.HasRules() {
		if err := suggestion.Save(limits); err != nil {
			return err
		}
	}
	for _, line := range suggestion.Outcome() {
		fmt.Fprintln(cmd.OutOrStdout(), report.Printable(line))
	}
	return nil
}
