package importer

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// target sets the rule's target, and reports whether it could be read.
func (r fluxReader) target(rule *Rule, node *yaml.Node) bool {
	if !isMappingOfStrings(node) {
		rule.Notes.Add(r.at(node), Dropped, "Flux refuses this rule, whose target must be a mapping of strings")
		return false
	}
	r.noteUnknownKeys(rule, node, "group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector")
	rule.Target = rules.Target{
		Group:              r.pattern(rule, node, "group"),
		Version:            r.pattern(rule, node, "version"),
		Kind:               r.pattern(rule, node, "kind"),
		Name:               r.pattern(rule, node, "name"),
		Namespace:          r.pattern(rule, node, "namespace"),
		LabelSelector:      Text(node, "labelSelector"),
		AnnotationSelector: Text(node, "annotationSelector"),
	}
	switch group := Text(node, "group"); group {
	case "^$":
		rule.Target.Group = kube.CoreGroup
	case kube.CoreGroup:
		rule.Notes.Add(r.at(node), Revived, "Flux knows no group core, so the rule had no effect; read as the core group")
	case "":
		if _, builtin := kube.GroupOf(rule.Target.Kind); builtin {
			rule.Notes.Add(r.at(node), Narrower, `Flux also matched custom kinds called %s; for those add group: "*"`, rule.Target.Kind)
		}
	}
	return true
}

func isMappingOfStrings(node *yaml.Node) bool {
	for _, field := range yamlfile.Fields(node) {
		if field.Value.Kind != yaml.ScalarNode {
			return false
		}
	}
	return yamlfile.IsNull(node) || node.Kind == yaml.MappingNode
}

// pattern spells Flux's anchored regular expression so that a rules file does not take it for a glob.
func (r fluxReader) pattern(rule *Rule, target *yaml.Node, field string) string {
	text := Text(target, field)
	if text == "" {
		return ""
	}
	at := r.at(yamlfile.Lookup(target, field))
	if parts := Known(text); len(parts) > 1 {
		return rule.Computed(at, field, strings.Split(strings.Join(parts, ".*"), ".*"))
	}
	ours, err := pattern.Name(text)
	if err != nil || ours.Parts() == nil || text == ".*" {
		return text
	}
	_, literal := ours.Literal()
	_, err = regexp.Compile(text)
	switch {
	case err != nil:
		rule.Notes.Add(at, Revived, "Flux fails on the %s %q, which is no regular expression; read as a glob", field, text)
	case !literal:
		rule.Notes.Add(at, Dead, "in Flux the * of %s repeats the character before it, and that is kept; for a glob remove the parentheses", text)
		return "(" + text + ")"
	case field == "name" && strings.Contains(text, "."):
		rule.Notes.Add(at, Narrower, "in Flux a dot of %s matched any character; now it is a dot", text)
	}
	return text
}
