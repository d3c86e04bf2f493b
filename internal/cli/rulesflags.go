package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

var errNoRules = errors.New("no rules file: name one with -r or " + settings.RulesFileName +
	", or write " + rulesfile.Name + " in the app's directory or the current one")

// rulesFlags are the flags of every command that reads rules.
type rulesFlags struct {
	files []string
}

func (f *rulesFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.files, "rules", "r", nil,
		"read rules from `FILE`; repeat it to join several (default $"+settings.RulesFileName+", else "+rulesfile.Name+")")
	cobra.CheckErr(cmd.MarkFlagFilename("rules", "yaml", "yml", "json"))
}

// named reports whether the user named the rules, rather than leave them to be found.
func (f *rulesFlags) named() bool { return len(f.files) > 0 || os.Getenv(settings.RulesFileName) != "" }

// paths returns the files named by -r, else by the environment, else the one in the source directory or the current one.
func (f *rulesFlags) paths(source string) []string {
	if len(f.files) > 0 {
		return f.files
	}
	if path := os.Getenv(settings.RulesFileName); path != "" {
		return []string{path}
	}
	if path, _ := rulesfile.Find([]string{source, "."}); path != "" { // load reports a misnamed file
		return []string{path}
	}
	return nil
}

// load reads the rules for a SOURCE, which may be empty, and prints the parser's notes. Without a file it returns errNoRules.
func (f *rulesFlags) load(cmd *cobra.Command, source string) (*rules.File, error) {
	paths := f.paths(source)
	if len(paths) == 0 {
		_, misnamed := rulesfile.Find([]string{source, "."})
		return nil, cmp.Or(misnamed, errNoRules)
	}
	s, err := settings.FromEnv()
	if err != nil {
		return nil, err
	}
	file, err := rulesfile.Load(s.Limits, paths...)
	if err != nil {
		return nil, err
	}
	report.Diagnostics(cmd.ErrOrStderr(), file.Notes)
	return file, nil
}

// loadOptional is load for a command that is of use without any rules.
func (f *rulesFlags) loadOptional(cmd *cobra.Command, source string) (*rules.File, error) {
	file, err := f.load(cmd, source)
	if errors.Is(err, errNoRules) {
		return &rules.File{}, nil
	}
	return file, err
}
