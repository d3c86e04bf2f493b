package importer

import (
	"cmp"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/job/lint"
)

// target sets the rule's target, and reports whether it could be read.
func (r argoReader) target(rule *Rule, entry fields) bool {
	for _, key := range targetKeys {
		if node := entry[key]; node != nil && node.Kind != yaml.ScalarNode {
			rule.Notes.Add(r.at(node), Dropped, "Argo CD refuses this entry, whose %s must be one string", key)
			return false
		}
	}
	setKind(rule, schema.GroupKind{Group: Text(entry["group"]), Kind: Text(entry["kind"])})
	rule.Target.Name = r.name(rule, "name", entry["name"])
	rule.Target.Namespace = r.name(rule, "namespace", entry["namespace"])
	return true
}

// setKind reads Argo CD's two globs, in which the empty group is the core group.
func setKind(rule *Rule, written schema.GroupKind) {
	cause, meant, _ := lint.WhyDeadKind(written)
	if written.Kind == "" {
		cause, meant = "an entry needs a kind", schema.GroupKind{Group: cmp.Or(meant.Group, "*"), Kind: "*"}
	} else if cause != "" && meant == written && written.Group == "" {
		meant.Group = "*"
	}
	switch {
	case cause == "":
		meant = written
	case meant == written:
		rule.Notes.Add(rule.Position, Dead, "the entry has no effect: %s", cause)
	default:
		rule.Revive(rule.Position, cause, "the kind "+meant.Kind+" in the group "+cmp.Or(meant.Group, kube.CoreGroup))
	}
	rule.Target.Kind = globPattern(rule, "kind", meant.Kind)
	rule.Target.Group = globPattern(rule, "group", cmp.Or(meant.Group, kube.CoreGroup))
	implied, builtin := kube.GroupOf(meant.Kind)
	switch {
	case builtin && implied == meant.Group:
		rule.Target.Group = ""
	case rule.Target.Group == "" && rule.Target.Kind != "":
		rule.Target.Group = "*" // or a built-in kind would imply its own
	}
}

// name reads what Argo CD compares exactly, and takes a pattern there for what it was meant to be.
func (r argoReader) name(rule *Rule, field string, node *yaml.Node) string {
	text := Text(node)
	meant := text
	switch parts := Known(text); {
	case text == "":
		return ""
	case len(parts) > 1:
		return rule.Computed(r.at(node), field, parts)
	case strings.Contains(text, ".*"), strings.ContainsAny(text, `^$|(+\`):
	case strings.ContainsAny(text, "*?[{"):
		meant = globPattern(rule, field, text)
	default:
		return Pattern(text)
	}
	rule.Revive(r.at(node), "Argo CD compares a "+field+" exactly", "the pattern "+text)
	return meant
}

func globPattern(rule *Rule, field, glob string) string {
	if parts := Known(glob); len(parts) > 1 {
		return rule.Computed(rule.Position, field, parts)
	}
	if !strings.ContainsAny(glob, `?[{\`) {
		return Pattern(strings.Split(glob, "*")...)
	}
	regex := pattern.ArgoGlobAsRegex(glob)
	if strings.ContainsAny(regex, "([") {
		return regex
	}
	return "(" + regex + ")" // or it would be read as a literal
}
