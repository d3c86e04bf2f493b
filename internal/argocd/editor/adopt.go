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
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Adopt takes out those of people's entries and keys that say nothing but what the targets are set to get, which must
// be what the rules give without them. Their comments go above the generated entries that replace them.
// The targets must then be compiled again.
func (e *Editor) Adopt() error {
	if e.original.Template {
		return nil
	}
	for _, t := range e.Targets {
		t.offered = &Target{Entries: t.Entries, Keys: t.Keys}
		operator := t.OperatorData()
		for _, key := range slices.Sorted(maps.Keys(operator)) {
			if ignores := ignoresIn(operator[key]); len(ignores) > 0 && len(without(ignores, ignoresIn(t.Keys[key]))) == 0 {
				e.say(t.Line, rules.Warning, check.NotWritten, "the entry for %s stays in spec.resourceIgnoreDifferences, "+
					"which --adopt does not edit; the rules give the same, so delete it there and run the command again",
					describeScope(scopeOfKey(key)))
			}
		}
	}
	return e.adopt()
}

func (e *Editor) adopt() error {
	if !slices.ContainsFunc(e.Targets, func(t *Target) bool { return t.offered != nil && t.offered.getsEntries() }) {
		return nil
	}
	return e.inSteps(e.openAdoptedList, e.adoptEntries, e.adoptKeys)
}

// openAdoptedList turns a list in flow style into a block, from which single entries can be taken.
func (e *Editor) openAdoptedList(t *Target) ([]gitops.Edit, error) {
	t.adopted = nil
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
	given, found := sets.New(fieldsOf(stored.Split(t.offered.Entries...))...), map[int]bool{}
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
	o, nodes, children := e.file.Outline, yamlfile.Items(e.index.Child(t.Node, entriesKey)), r.children()
	if len(children) != len(nodes) {
		return nil, errUnusual
	}
	for i, item := range children {
		if content := yamlfile.Value(nodes[i]); taken[i] {
			t.adopted = append(t.adopted, oldEntryAt(o, item, stored.Split(stored.Read([]any{content})...)))
			edits = append(edits, o.Replace(commentsStart(o, item), o.End(item)))
		} else {
			rest = append(rest, interpret("", content))
		}
	}
	// A key with a comment on its line stays, so that the comment does.
	if l := o.Lines[line]; rest == nil && !l.Item && l.Value() == "" && l.Comment() == "" {
		t.next = successorOf(o, o.KeyEnd(line), l.Indent)
		e.expect(t, nil, withoutKey(entriesKey))
		return append(edits, o.Replace(line, line+1)), nil
	}
	e.expect(t, []string{entriesKey}, func(any) any {
		if rest == nil {
			return nil
		}
		return rest
	})
	return edits, nil
}

func (e *Editor) adoptKeys(t *Target) ([]gitops.Edit, error) {
	var edits []gitops.Edit
	operator := t.OperatorData()
	for _, key := range slices.Sorted(maps.Keys(t.offered.Keys)) {
		field := e.index.Field(t.Node, key)
		if _, err := e.route(t, yaml.ScalarNode, key); err != nil || field.Key == nil || e.file.Lines[field.Key.Line-1].Key != key {
			continue
		}
		// A value with anything but the three lists would lose that when it is written again.
		handWritten := ignoresIn(field.Value.Value)
		rewritten := strings.Join(e.style.lists(handWritten), "\n")
		if len(without(handWritten, ignoresIn(t.offered.Keys[key]))) > 0 || len(handWritten) == 0 ||
			!reflect.DeepEqual(interpret(key, field.Value.Value), interpret(key, rewritten)) {
			continue
		}
		// Taking the key out would bring the operator's key of that name back to life.
		if len(without(ignoresIn(operator[key]), ignoresIn(t.offered.Keys[key]))) > 0 {
			continue
		}
		e.expect(t, nil, withoutKey(key))
		line := field.Key.Line - 1
		t.adopted = append(t.adopted, oldKeyAt(e.file.Outline, line, field))
		edits = append(edits, e.file.Replace(commentsStart(e.file.Outline, line), e.file.KeyEnd(line)))
	}
	return edits, nil
}
