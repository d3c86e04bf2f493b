package importer

import (
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// target sets the rule's target, and reports whether it could be read.
func (r fluxReader) target(rule *importedRule, node *yaml.Node) bool {
	if !isMappingOfStrings(node) {
		rule.notes.add(r.at(node), check.Dropped, "Flux refuses this rule, whose target must be a mapping of strings")
		return false
	}
	r.noteUnknownKeys(rule, node, "group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector")
	rule.target = rules.Target{
		Group:              r.pattern(rule, node, "group"),
		Version:            r.pattern(rule, node, "version"),
		Kind:               r.pattern(rule, node, "kind"),
		Name:               r.pattern(rule, node, "name"),
		Namespace:          r.pattern(rule, node, "namespace"),
		LabelSelector:      declared.Readable(yamlfile.TextAt(node, "labelSelector")),
		AnnotationSelector: declared.Readable(yamlfile.TextAt(node, "annotationSelector")),
	}
	switch group := yamlfile.TextAt(node, "group"); group {
	case "^$":
		rule.target.Group = kube.CoreGroup
	case kube.CoreGroup:
		rule.notes.add(r.at(node), check.Revived, "Flux knows no group core, so the rule had no effect; read as the core group")
	case "":
		if _, builtin := kube.GroupOf(rule.target.Kind); builtin {
			rule.notes.add(r.at(node), check.Narrower, `Flux also matched custom kinds called %s; for those add group: "*"`,
				rule.target.Kind)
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
func (r fluxReader) pattern(rule *importedRule, target *yaml.Node, field string) string {
	text := yamlfile.TextAt(target, field)
	if text == "" {
		return ""
	}
	at := r.at(yamlfile.Lookup(target, field))
	if parts := knownParts(text); len(parts) > 1 {
		return rule.computed(at, field, strings.Split(strings.Join(parts, ".*"), ".*"))
	}
	parsed, err := pattern.Name(text)
	if err != nil || parsed.Parts() == nil || text == ".*" {
		return text
	}
	_, literal := parsed.Literal()
	_, err = regexp.Compile(text)
	switch {
	case err != nil:
		rule.notes.add(at, check.Revived, "Flux fails on the %s %q, which is no regular expression; read as a glob", field, text)
	case !literal:
		rule.notes.add(at, check.Doubtful,
			"in Flux the * of %s repeats the character before it, and that is kept; for a glob remove the parentheses", text)
		return "(" + text + ")"
	case field == "name" && strings.Contains(text, "."):
		rule.notes.add(at, check.Narrower, "in Flux a dot of %s matched any character; now it is a dot", text)
	}
	return text
}
