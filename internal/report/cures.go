package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

func cureNames(change compare.Change) string {
	var names []string
	for _, cure := range change.Cures {
		switch {
		case cure.Kind == compare.EditCure:
			names = append(names, "an edit in Git")
		case cure.Kind == compare.StrategyCure:
			names = append(names, string(cure.Strategy)+" diff")
		case cure.Preset != "":
			names = append(names, "the preset "+cure.Preset)
		default:
			names = append(names, "a rule")
		}
	}
	return strings.Join(names, ", or ")
}

// cureLines spells out the cures of some changes to one object, ready to be copied.
func cureLines(changes ...compare.Change) (lines []string) {
	var (
		patch               kube.Patch
		strategies, presets []string
		narrowest           []rules.Rule
	)
	for _, change := range changes {
		for _, cure := range change.Cures {
			switch patch = append(patch, cure.Patch...); {
			case cure.Kind == compare.StrategyCure:
				strategies = append(strategies, string(cure.Strategy))
			case cure.Preset != "":
				presets = append(presets, cure.Preset)
			case cure.Rule != nil:
				narrowest = withRule(narrowest, cure.Rule.Rule)
			}
		}
	}
	if len(patch) > 0 {
		lines = append(lines, "edit the manifest:")
	}
	for _, operation := range patch.Distinct() {
		lines = append(lines, "  "+describeOperation(operation))
	}
	for _, strategy := range check.Distinct(strategies) {
		lines = append(lines, "use "+strategy+" diff: annotate the Application with "+
			"argocd.argoproj.io/compare-options: ServerSideDiff=true")
	}
	if len(presets)+len(narrowest) > 0 {
		lines = append(lines, "add to "+rulesfile.Name+":")
	}
	if len(presets) > 0 {
		lines = append(lines, "  presets: ["+strings.Join(check.Distinct(presets), ", ")+"]")
	}
	if text, err := rulesfile.FormatRules(narrowest); err == nil && len(narrowest) > 0 {
		lines = append(lines, "  rules:")
		for line := range strings.Lines(string(text)) {
			lines = append(lines, "    "+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// withRule joins the rules for one object that differ in their paths alone.
func withRule(all []rules.Rule, rule rules.Rule) []rules.Rule {
	i := slices.IndexFunc(all, func(other rules.Rule) bool { return slices.Equal(other.DefaultsTo, rule.DefaultsTo) })
	if i < 0 {
		rule.Paths = slices.Clone(rule.Paths)
		return append(all, rule)
	}
	if !slices.Contains(all[i].Paths, rule.Paths[0]) {
		all[i].Paths = append(all[i].Paths, rule.Paths...)
	}
	return all
}

func describeOperation(operation kube.Operation) string {
	if operation.Value == nil {
		return operation.Op + " " + operation.Path
	}
	return fmt.Sprintf("%s %s: %s", operation.Op, operation.Path, operation.Value)
}
