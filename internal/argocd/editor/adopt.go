package editor

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// Adopt takes out those of people's entries and keys that say nothing but what the targets are set to get, which must
// be what the rules give without them. People's comments stay. The targets must then be compiled again.
func (e *Editor) Adopt() error {
	if e.original.Template {
		return nil
	}
	e.want = meaning(e.file)
	before := e.file
	err := e.inSteps(e.openAdoptedList, e.adoptEntries, e.adoptKeys)
	if e.file == before {
		e.want = nil
	}
	return err
}

// openAdoptedList turns a list in flow style into a block, from which single entries can be taken.
func (e *Editor) openAdoptedList(t *Target) ([]gitops.Edit, error) {
	r, err := e.route(t, yaml.SequenceNode, entriesKey)
	line, found := r.line()
	if err != nil || !found || isOpen(e.file.Outline, line) || len(adoptable(t)) == 0 {
		return nil, nil //nolint:nilerr // what cannot be reached is not adopted
	}
	lines, err := inBlockStyle(e.file.Outline, line, e.style, false)
	return []gitops.Edit{e.file.Replace(line, e.file.KeyEnd(line), lines...)}, err
}

// adoptable returns the indexes of the entries all of whose content the rules give for the same objects.
func adoptable(t *Target) map[int]bool {
	given, found := sets.New(fieldsOf(stored.Split(t.Entries...))...), map[int]bool{}
	for i, node := range yamlfile.Items(yamlfile.Lookup(t.Node, entriesKey)) {
		var entry stored.Entry
		content, _ := yamlfile.Value(node).(map[string]any)
		err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(content, &entry, true)
		if fields := fieldsOf(stored.Split(entry)); err == nil && len(fields) > 0 && given.HasAll(fields...) {
			found[i] = true
		}
	}
	return found
}

// fieldsOf respells ignores, so that a pointer and any jq that is exactly the same paths become equal.
func fieldsOf(ignores []stored.Ignore) []stored.Ignore {
	var fields []stored.Ignore
	for _, ignore := range ignores {
		reach := ignore.Reach()
		if ignore.List != stored.JQ || reach.Conditional || reach.Partial || len(reach.Paths) == 0 {
			ignore.Text = interpret(string(ignore.List), ignore.Text).(string)
			fields = append(fields, ignore)
			continue
		}
		for _, path := range reach.Paths {
			pointer, _ := path.Pointer()
			fields = append(fields, stored.Ignore{Scope: ignore.Scope, List: stored.Pointers, Text: cmp.Or(pointer, path.String())})
		}
	}
	return fields
}

func (e *Editor) adoptEntries(t *Target) ([]gitops.Edit, error) {
	r, err := e.route(t, yaml.SequenceNode, entriesKey)
	line, found := r.line()
	taken := adoptable(t)
	if err != nil || !found || len(taken) == 0 {
		return nil, nil //nolint:nilerr // what cannot be reached is not adopted
	}
	var edits []gitops.Edit
	var rest []any
	o, nodes := e.file.Outline, yamlfile.Items(e.index.Child(t.Node, entriesKey))
	for i, item := range r.children() {
		if taken[i] {
			edits = append(edits, leaveComments(o, item, o.End(item), nil))
		} else if i < len(nodes) {
			rest = append(rest, interpret("", yamlfile.Value(nodes[i])))
		}
	}
	e.expect(t, []string{entriesKey}, func(any) any { return rest })
	if l := o.Lines[line]; len(rest) == 0 && !l.Item && l.Value() == "" {
		t.next = successorOf(o, o.KeyEnd(line), l.Indent)
		return []gitops.Edit{leaveComments(o, line, o.KeyEnd(line), nil)}, nil
	}
	return edits, nil
}

func (e *Editor) adoptKeys(t *Target) ([]gitops.Edit, error) {
	var edits []gitops.Edit
	for _, key := range slices.Sorted(maps.Keys(t.Keys)) {
		field := e.index.Field(t.Node, key)
		if _, err := e.route(t, yaml.ScalarNode, key); err != nil || field.Key == nil || e.file.Lines[field.Key.Line-1].Key != key {
			continue
		}
		// A value with anything but the three lists would lose that when it is written again.
		handWritten := ignoresIn(field.Value.Value)
		rewritten := strings.Join(e.style.lists(handWritten), "\n")
		if len(without(handWritten, ignoresIn(t.Keys[key]))) > 0 || len(handWritten) == 0 ||
			!reflect.DeepEqual(interpret(key, field.Value.Value), interpret(key, rewritten)) {
			continue
		}
		e.expect(t, nil, func(value any) any {
			content, _ := value.(map[string]any)
			delete(content, key)
			return content
		})
		line := field.Key.Line - 1
		edits = append(edits, leaveComments(e.file.Outline, line, e.file.KeyEnd(line), gitops.NewOutline(field.Value.Value).Lines))
	}
	return edits, nil
}

// leaveComments removes lines but for their comments, and those of the YAML in their block scalar.
func leaveComments(o *gitops.Outline, from, to int, inner []gitops.Line) gitops.Edit {
	return o.Replace(from, to, indented(o.Lines[from].Indent, comments(slices.Concat(o.Lines[from:to], inner)))...)
}
