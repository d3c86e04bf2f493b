package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

func newPresetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "presets [NAME]",
		Short: "List the presets, or show what one of them hides",
		Long: `List the presets, or show what one of them hides.

A preset is a set of rules for a known source of drift. A rules file takes it by
name, under presets.`,
		Example: `  driftrules presets
  driftrules presets cert-manager`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return namesOfPresets(rules.Presets()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listPresets(cmd.OutOrStdout())
			}
			preset, err := findPreset(args[0])
			if err != nil {
				return err
			}
			return showPreset(cmd.OutOrStdout(), preset)
		},
	}
}

func namesOfPresets(presets []rules.Preset) []string {
	names := make([]string, len(presets))
	for i, preset := range presets {
		names[i] = preset.Name
	}
	return names
}

func findPreset(name string) (rules.Preset, error) {
	presets := rules.Presets()
	names := namesOfPresets(presets)
	if i := slices.Index(names, strings.ToLower(name)); i >= 0 {
		return presets[i], nil
	}
	if nearest, ok := pattern.Nearest(name, names); ok {
		return rules.Preset{}, fmt.Errorf("unknown preset %q; did you mean %q?", name, nearest)
	}
	return rules.Preset{}, fmt.Errorf("unknown preset %q; 'driftrules presets' lists them", name)
}

func listPresets(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tHIDES")
	for _, preset := range rules.Presets() {
		fmt.Fprintf(table, "%s\t%s\n", preset.Name, preset.Summary)
	}
	return table.Flush()
}

func showPreset(w io.Writer, preset rules.Preset) error {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\n\n%s\n\nReports:\n  %s\n\nRules:\n", preset.Name,
		preset.Summary, preset.Why, strings.Join(preset.Sources, "\n  "))
	for _, rule := range preset.Rules {
		item, err := rulesfile.FormatRules([]rules.Rule{rule})
		if err != nil {
			return err
		}
		out.Write(item)
		// A rules file refuses this key, so that a pasted rule cannot quietly lose its condition.
		if when, ok := match.LookupCondition(rule.Condition); ok {
			fmt.Fprintf(&out, "  when: %s # %s\n", rule.Condition, when.Summary)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
