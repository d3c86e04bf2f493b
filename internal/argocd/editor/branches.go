package editor

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A Branch is for some of the Applications that one Helm template makes.
type Branch struct {
	// Condition is a template expression that starts with "eq (printf ".
	Condition string
	Entries   []stored.Entry
	Respect   bool
}

// branchAction matches a line that opens or closes a generated branch.
var branchAction = regexp.MustCompile(`(?m)^ *\{\{- (if eq \(printf .*|end) \}\}\r?$`)

// withoutActions returns what stands between two markers as YAML, on the same lines, and whether every action in it was generated.
func withoutActions(text string) (plain string, generated bool) {
	if strings.Count(text, "{{- if eq (printf ") == strings.Count(text, "{{- end }}") {
		text = branchAction.ReplaceAllString(text, "")
	}
	escape := argoapp.AsText("{{")
	return strings.ReplaceAll(text, escape, "{{"), !strings.Contains(strings.ReplaceAll(text, escape, ""), "{{")
}

// inBranches returns the lines that each of the target's branches gives, each under its condition.
func (t *Target) inBranches(linesOf func(Branch) []string) []string {
	var all []string
	for _, branch := range t.Branches {
		if lines := linesOf(branch); len(lines) > 0 {
			all = slices.Concat(all, []string{"{{- if " + branch.Condition + " }}"}, lines, []string{"{{- end }}"})
		}
	}
	return all
}

var nameLine = regexp.MustCompile(`^\s*name:\s*["']?(.*?)["']?\s*(\s#[^}]*)?$`)

// NameTemplate returns the metadata.name of a target in a Helm template as it is written, with its actions, or "".
func (t *Target) NameTemplate() string {
	if len(t.pairs) == 0 {
		return ""
	}
	masked, name := gitops.NewOutline(t.File.Masked()), ""
	for i, line := range masked.Lines {
		if line.Kind == gitops.SeparatorLine && i > t.pairs[0].Begin {
			break
		} else if line.Kind == gitops.SeparatorLine {
			name = ""
		}
		if name == "" && line.Key == "name" && parentKey(masked, i) == "metadata" {
			name = nameLine.ReplaceAllString(t.File.Lines[i].Text, "$1")
		}
	}
	return name
}
