package declared

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// placeholder finds what a Go template, Jinja, envsubst, Kustomize, a vault plugin or sed will replace.
// jq's own variables are spared by being in lower case.
var placeholder = regexp.MustCompile(`\{\{|\{%|\$[{(A-Z]|<[\w:#/.-]+>|__[A-Z][A-Z_]*__|%[A-Z_]{3,}%`)

var lowerCaseVariable = regexp.MustCompile(`\$[a-z_]`)

// IsTemplated reports whether Argo CD, or Flux, will see other text than this in a list.
func IsTemplated(list stored.List, text string) bool {
	return hasPlaceholder(text) || list != stored.JQ && lowerCaseVariable.MatchString(text)
}

func isTemplated(text string) bool { return IsTemplated("", text) }

func hasPlaceholder(text string) bool { return gitops.IsMasked(text) || placeholder.MatchString(text) }

var masks = regexp.MustCompile(`\x{FFFC}+`)

// Readable returns text from a template as people would write it, with {{...}} for each action.
func Readable(text string) string { return masks.ReplaceAllString(text, "{{...}}") }

func withoutTemplates(scope match.Scope) match.Scope {
	for _, text := range []*string{&scope.Group, &scope.Kind, &scope.Name, &scope.Namespace} {
		if isTemplated(*text) {
			*text = diagnose.Unknown
		}
	}
	return scope
}

// isComputed is isPlaceholder, and notes the node if it is one.
func (r reader) isComputed(node *yaml.Node) bool {
	computed := isPlaceholder(node)
	if computed {
		r.owner.Computed = append(r.owner.Computed, r.position(node))
	}
	return computed
}

// isPlaceholder reports whether a node may become anything. YAML reads an unquoted {{x}} as nested mappings.
func isPlaceholder(node *yaml.Node) bool {
	if node.Kind == yaml.MappingNode {
		return len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode
	}
	return node.Kind == yaml.ScalarNode && isTemplated(node.Value)
}

// isOpen reports whether a template's actions may add fields to a mapping, or choose between those it has.
func (r reader) isOpen(mapping *yaml.Node) bool { return r.isOpenTo(mapping, anyAction) }

func (r reader) isOpenTo(mapping *yaml.Node, counts func(action string) bool) bool {
	if IsPartial(mapping) || slices.ContainsFunc(yamlfile.Fields(mapping), func(f yamlfile.Field) bool { return isPlaceholder(f.Key) }) {
		return true
	}
	// An action may also stand between a bare dash and the first field.
	return r.template && r.hasActions(&yaml.Node{Line: mapping.Line - 1}, mapping, counts)
}

func anyAction(string) bool { return true }

var controlAction = regexp.MustCompile(`^\{\{-?\s*((if|else|end|range|with)\b|/\*|\$\w+\s*:?=)[^{]*$`)

// printsText reports whether a line of actions adds text of its own, and does not merely choose among the template's.
func printsText(action string) bool { return !controlAction.MatchString(action) }

// hasActions reports whether an action that counts opens a line from the first node on, up to what follows the last.
func (r reader) hasActions(first, last *yaml.Node, counts func(action string) bool) bool {
	if r.fixed != nil {
		return true
	}
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	for i := max(r.position(first).Line-1, 0); i < len(r.file.Lines); i++ {
		switch text := strings.TrimLeft(r.file.Lines[i].Text, " \t-"); {
		case strings.HasPrefix(text, "{{"):
			if counts(text) {
				return true
			}
		case i >= r.position(last).Line && text != "" && text[0] != '#':
			return false
		}
	}
	return false
}
