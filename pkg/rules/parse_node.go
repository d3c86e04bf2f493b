package rules

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

func (p *parser) position(node *yaml.Node) Position {
	return Position{File: p.name, Line: node.Line, Column: node.Column}
}

func (p *parser) report(node *yaml.Node, severity Severity, id, format string, args ...any) {
	p.diagnostics = append(p.diagnostics, Diagnostic{
		Position: p.position(node), Severity: severity, Check: id, Message: fmt.Sprintf(format, args...),
	})
}

func (p *parser) errorf(node *yaml.Node, format string, args ...any) {
	p.report(node, Error, check.InvalidRules, format, args...)
}

func (p *parser) corrected(node *yaml.Node, format string, args ...any) {
	p.report(node, Note, check.Corrected, format, args...)
}

// fields are a mapping's values by key.
type fields map[string]*yaml.Node

// mapping reads a node that may have the known keys, each once. A null has none.
func (p *parser) mapping(node *yaml.Node, what string, known []string) fields {
	if !yamlfile.IsNull(node) && node.Kind != yaml.MappingNode {
		p.errorf(node, "%s must be a mapping, with keys such as %s", what, strings.Join(known[:min(len(known), 3)], ", "))
	}
	found := fields{}
	for _, field := range yamlfile.Fields(node) {
		switch key := field.Key.Value; {
		case !slices.Contains(known, key):
			p.errorf(field.Key, "unknown key %q in %s; %s", key, what, keyAdvice(key, known))
		case found[key] != nil:
			p.errorf(field.Key, "%s stands twice in %s; merge it with the one near line %d", key, what, found[key].Line)
		default:
			found[key] = field.Value
		}
	}
	return found
}

// foreignKeys maps other tools' words to those of a rules file.
var foreignKeys = map[string]string{
	"jsonPointers":          "paths",
	"fields":                "paths",
	"jqPathExpressions":     "jq",
	"managedFieldsManagers": "managers",
	"ignoreDifferences":     "rules",
	"ignore":                "rules",
	"selector":              "labelSelector",
	"labels":                "labelSelector",
	"annotations":           "annotationSelector",
}

func keyAdvice(key string, known []string) string {
	if own := foreignKeys[key]; slices.Contains(known, own) {
		return fmt.Sprintf("did you mean %q?", own)
	}
	if slices.Contains(known, "target") && slices.Contains(targetKeys, key) {
		return "it belongs under target"
	}
	if slices.Contains(known, "select") && slices.Contains(selectKeys, key) {
		return "it belongs under select"
	}
	if _, misspelt := pattern.Nearest(key, known); !misspelt && slices.Contains(known, "kind") && slices.Contains(ruleKeys, key) {
		return "it belongs beside target, so indent it less"
	}
	return advice(key, known)
}

func advice(word string, known []string) string {
	if nearest, ok := pattern.Nearest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the choices are " + strings.Join(known, ", ")
}

// list reads a list of mappings. A null is empty.
func (p *parser) list(node *yaml.Node, what string) []*yaml.Node {
	if !yamlfile.IsNull(node) && node.Kind != yaml.SequenceNode {
		p.errorf(node, `%s must be a list; start each item with "- "`, what)
	}
	return yamlfile.Items(node)
}

// items reads a list, and takes one string as a list of one.
func (p *parser) items(node *yaml.Node, what string) []*yaml.Node {
	if !yamlfile.IsNull(node) && node.Kind == yaml.ScalarNode {
		p.corrected(node, "%s is a list; read as [%q]", what, node.Value)
		return []*yaml.Node{node}
	}
	return p.list(node, what)
}

// scalars reads a list of strings.
func (p *parser) scalars(node *yaml.Node, what string) []*yaml.Node {
	return slices.DeleteFunc(p.items(node, what), func(item *yaml.Node) bool {
		wrong := item.Kind != yaml.ScalarNode || yamlfile.IsNull(item)
		if wrong {
			p.errorf(item, `each item of %s must be a string; quote one that holds ": " or brackets`, what)
		}
		return wrong
	})
}

// text reads a scalar as it is written, so that 007 and yes stay text. A null is empty.
func (p *parser) text(node *yaml.Node, what string) string {
	if yamlfile.IsNull(node) {
		return ""
	}
	if node.Kind != yaml.ScalarNode {
		p.errorf(node, "%s must be one string%s", what, stringAdvice(node, what))
	}
	return node.Value
}

func stringAdvice(node *yaml.Node, what string) string {
	switch {
	case strings.HasSuffix(what, "Selector"):
		return `, such as "tier=web,env!=test"`
	case node.Kind == yaml.SequenceNode && slices.Contains(targetKeys, what):
		return `; for several write "(a|b)"`
	}
	return ""
}

func (p *parser) boolean(node *yaml.Node, what string) bool {
	var value bool
	if !yamlfile.IsNull(node) && node.Decode(&value) != nil {
		p.errorf(node, "%s must be true or false, without quotes", what)
	}
	return value
}

// choice reads one of the known words, in any letter case.
func (p *parser) choice(node *yaml.Node, what string, known []string) string {
	i := slices.IndexFunc(known, func(word string) bool { return strings.EqualFold(word, node.Value) })
	if i < 0 {
		p.errorf(node, "unknown %s %q; %s", what, node.Value, advice(node.Value, known))
		return ""
	}
	if known[i] != node.Value {
		p.corrected(node, "%q read as %s", node.Value, known[i])
	}
	return known[i]
}
