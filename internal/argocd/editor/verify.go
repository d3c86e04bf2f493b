package editor

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// meaning returns the content of a file's documents, with the YAML in split keys read as Argo CD reads it.
func meaning(file *gitops.File) []any {
	documents := make([]any, len(file.Documents))
	for i, root := range file.Documents {
		documents[i] = interpret("", yamlfile.Value(root))
	}
	return documents
}

func interpret(key string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			value[key] = interpret(key, child)
		}
	case []any:
		for i, item := range value {
			value[i] = interpret(key, item)
		}
	case string:
		// An appended item gives a final line end to jq in a block scalar, if the file had none.
		if key == string(stored.JQ) {
			return strings.TrimRight(value, "\n")
		}
		if key == patchKey {
			return patchMeaning(value)
		}
		if !strings.HasPrefix(key, stored.KeyPrefix) {
			break
		}
		if node, err := parseValue(value); err == nil {
			return interpret("", yamlfile.Value(node))
		}
	}
	return value
}

// expect changes the value that a path under a target must come to have.
func (e *Editor) expect(t *Target, keys []string, change func(any) any) {
	e.want[t.Document] = update(e.want[t.Document], slices.Concat(t.Path, keys), change)
}

// withoutKey is the change that removes a key. A block mapping is null without its last.
func withoutKey(key string) func(any) any {
	return func(value any) any {
		content, _ := value.(map[string]any)
		if delete(content, key); len(content) == 0 {
			return nil
		}
		return content
	}
}

// fields returns the paths from the top of its document to the values that may be generated in a target.
func (t *Target) fields() [][]string {
	if t.Kind == gitops.ConfigMap {
		return [][]string{t.Path}
	}
	paths := [][]string{slices.Concat(t.Path, []string{entriesKey}), slices.Concat(t.Path, []string{policyKey, optionsKey})}
	if set, ok := t.set(); ok {
		paths = append(paths, slices.Concat(set.Path, []string{patchKey}))
	}
	return paths
}

// isSameIn reports whether two meanings of its file agree on a target.
func (t *Target) isSameIn(a, b []any) bool {
	return !slices.ContainsFunc(t.fields(), func(path []string) bool {
		return !reflect.DeepEqual(valueIn(a[t.Document], path), valueIn(b[t.Document], path))
	})
}

func valueIn(value any, path []string) any {
	for _, key := range path {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < len(list) {
			value = list[i]
		} else {
			content, _ := value.(map[string]any)
			value = content[key]
		}
	}
	return value
}

func update(value any, path []string, change func(any) any) any {
	if len(path) == 0 {
		return change(value)
	}
	if list, ok := value.([]any); ok {
		if i, err := strconv.Atoi(path[0]); err == nil && 0 <= i && i < len(list) {
			list[i] = update(list[i], path[1:], change)
		}
		return list
	}
	content, ok := value.(map[string]any)
	if !ok {
		content = map[string]any{}
	}
	content[path[0]] = update(content[path[0]], path[1:], change)
	return content
}

func (e *Editor) expectItem(t *Target, item any, keys ...string) {
	e.expect(t, keys, func(value any) any {
		list, _ := value.([]any)
		return append(list, item)
	})
}

func (e *Editor) expectIgnores(t *Target, key string, ignores []stored.Ignore) {
	for _, ignore := range ignores {
		e.expectItem(t, interpret(string(ignore.List), ignore.Text), key, string(ignore.List))
	}
}
