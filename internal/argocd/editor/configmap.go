package editor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

func isSplitKey(l gitops.Line) bool { return !l.Item && strings.HasPrefix(l.Key, stored.KeyPrefix) }

func isLiteral(l gitops.Line) bool { return strings.HasPrefix(l.Text[valueAt(l):], "|") }

func replaceValue(o *gitops.Outline, line int, text string) gitops.Edit {
	return gitops.Edit{Start: o.Start(line + 1), End: o.Start(o.KeyEnd(line)), Text: text}
}

// ignoresIn reads the value of a split key. What Argo CD could not load is refused before it gets here.
func ignoresIn(text string) []stored.Ignore {
	node, _ := parseValue(text)
	return stored.Split(stored.Read([]any{yamlfile.Value(node)})...)
}

// without returns the items of a list that another lacks.
func without[T comparable](list, other []T) []T {
	known := sets.New(other...)
	return slices.DeleteFunc(slices.Clone(list), known.Has)
}

// ignoresOfKey is ignoresIn with the scope that the key's name gives.
func ignoresOfKey(key, text string) []stored.Ignore {
	ignores := ignoresIn(text)
	for i := range ignores {
		ignores[i].Scope = scopeOfKey(key)
	}
	return ignores
}

func scopeOfKey(key string) match.Scope {
	return stored.NameOfSuffix(strings.TrimPrefix(key, stored.KeyPrefix)).Scope()
}

// addKeys writes the keys that people do not have, unless the operator makes one that says the same.
func (e *Editor) addKeys(t *Target) ([]gitops.Edit, error) {
	in, operator, comments := insertion{next: t.next}, t.OperatorData(), t.carried()
	for _, key := range slices.Sorted(maps.Keys(t.Keys)) {
		ignores := ignoresOfKey(key, t.Keys[key])
		if e.index.Child(t.Node, key) == nil && len(without(ignores, ignoresOfKey(key, operator[key]))) > 0 {
			e.expectIgnores(t, key, ignores)
			in.lines = append(append(in.lines, comments.take(ignores)...), e.style.splitKey(key, ignores)...)
		}
	}
	in.lines = comments.close(in.lines)
	return e.insert(t, in, yaml.MappingNode)
}

// extendKeys writes inside the keys that people have. Argo CD reads their values as YAML, and so skips the markers.
func (e *Editor) extendKeys(t *Target) ([]gitops.Edit, error) {
	var edits []gitops.Edit
	comments := t.carried()
	for _, key := range slices.Sorted(maps.Keys(t.Keys)) {
		field := e.index.Field(t.Node, key)
		handWritten, _ := yamlfile.Value(field.Value).(string)
		added := without(ignoresOfKey(key, t.Keys[key]), ignoresOfKey(key, handWritten))
		if field.Key == nil || len(added) == 0 {
			continue
		}
		e.expectIgnores(t, key, added)
		r, err := e.route(t, yaml.ScalarNode, key)
		if err != nil && field.Value.Kind == yaml.ScalarNode {
			return edits, err
		}
		e.suspect = cmp.Or(e.suspect, r.anchored)
		line := field.Key.Line - 1
		if field.Value.Style&yaml.LiteralStyle == 0 || !isLiteral(e.file.Lines[line]) {
			return nil, fmt.Errorf("driftrules can add to the key %s only if its value is a literal block; "+
				"write it with |, or move it into the rules file", key)
		}
		lists := map[stored.List][]string{}
		for _, ignore := range added {
			lists[ignore.List] = append(append(lists[ignore.List], comments.take([]stored.Ignore{ignore})...), items(ignore.Text)...)
		}
		text, err := extend(e.file.Part(line+1, e.file.KeyEnd(line)), e.file.Lines[line].KeyAt+2, lists, t.Given)
		if err != nil {
			return nil, fmt.Errorf("the key %s: %w", key, err)
		}
		edits = append(edits, replaceValue(e.file.Outline, line, text))
	}
	return edits, nil
}

func extend(value *gitops.Outline, indent int, lines map[stored.List][]string, given bool) (string, error) {
	s := styleOf(value)
	if i := slices.IndexFunc(value.Lines, func(l gitops.Line) bool { return l.Kind != gitops.BlankLine }); i >= 0 {
		indent = value.Lines[i].Indent
	}
	for _, list := range stored.Lists {
		if len(lines[list]) == 0 {
			continue
		}
		m := top(value, indent)
		if slices.ContainsFunc(m.keys, func(line int) bool { return m.Lines[line].Item || m.Lines[line].ValueAt == 0 }) {
			return "", errUnusual
		}
		edit, err := insertion{lines: lines[list], style: s, given: given}.into(m, []string{string(list)})
		if err != nil {
			return "", err
		}
		value = value.Edited(edit)
	}
	return value.Text, nil
}
