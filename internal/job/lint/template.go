package lint

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// placeholder finds what a Go template, Jinja, envsubst, Kustomize, a vault plugin or sed will replace.
// jq's own variables are spared by being in lower case.
var placeholder = regexp.MustCompile(`\{\{|\{%|\$[{(A-Z]|<[\w:#/.-]+>|__[A-Z][A-Z_]*__|%[A-Z_]{3,}%`)

var lowerCaseVariable = regexp.MustCompile(`\$[a-z_]`)

// isTemplated reports whether Argo CD will see other text than this.
func isTemplated(text string) bool {
	return isTemplatedJQ(text) || lowerCaseVariable.MatchString(text)
}

func isTemplatedJQ(text string) bool { return gitops.IsMasked(text) || placeholder.MatchString(text) }

// isPlaceholder reports whether a node may become anything. YAML reads an unquoted {{x}} as nested mappings.
func isPlaceholder(node *yaml.Node) bool {
	if node.Kind == yaml.MappingNode {
		return len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode
	}
	return node.Kind == yaml.ScalarNode && isTemplated(node.Value)
}

// isOpen reports whether a template's actions may add fields to a mapping, or choose between those it has.
func (s source) isOpen(mapping *yaml.Node) bool {
	if slices.ContainsFunc(yamlfile.Fields(mapping), func(f yamlfile.Field) bool { return isPlaceholder(f.Key) }) {
		return true
	}
	if !s.file.Template {
		return false
	}
	last := mapping
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	// An action may also stand between a bare dash and the first field.
	for i := max(s.position(mapping).Line-2, 0); i < len(s.file.Lines); i++ {
		switch text := strings.TrimLeft(s.file.Lines[i].Text, " \t-"); {
		case strings.HasPrefix(text, "{{"):
			return true
		case i >= s.position(last).Line && text != "" && text[0] != '#':
			return false
		}
	}
	return false
}
