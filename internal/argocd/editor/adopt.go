package editor

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// Adopt takes out those of people's entries and keys that say nothing but what the places are set to get, which must
// be what the rules give without them. People's comments stay. The places must then be compiled again.
func (e *Editor) Adopt() error {
	if e.file.Template {
		return nil
	}
	var reopened []gitops.Edit
	s := styleOf(e.file.Outline)
	for _, p := range e.Targets {
		if line, ok := e.listLine(p); ok && !isOpen(e.file.Outline, line) && len(adoptable(p)) > 0 {
			lines, err := inBlockStyle(e.file.Outline, line, s, false)
			if err != nil {
				return e.errorf(p.Line, "%w", err)
			}
			reopened = append(reopened, e.file.Replace(line, e.file.KeyEnd(line), lines...))
		}
	}
	e.want = meaning(e.file)
	if err := e.apply(reopened); err != nil {
		return err
	}
	var edits []gitops.Edit
	for _, p := range e.Targets {
		edits = append(append(edits, e.adoptEntries(p)...), e.adoptKeys(p)...)
	}
	if len(edits) == 0 {
		e.want = nil
	}
	return e.apply(edits)
}

func (e *Editor) listLine(p *Target) (int, bool) {
	r, err := e.route(p, yaml.SequenceNode, listKey)
	if lines := r.from.trail(r.path); err == nil && len(lines) == len(r.path) {
		return lines[len(lines)-1], true
	}
	return 0, false
}

// adoptable returns the indexes of the entries all of whose content the rules give for the same objects.
func adoptable(p *Target) map[int]bool {
	type item struct{ group, kind, name, namespace, named string }
	itemsOf := func(entry v1alpha1.ResourceIgnoreDifferences) (items []item) {
		for list, texts := range listsOf(entry) {
			for _, text := range texts {
				for _, named := range fieldsOf(list, text) {
					items = append(items, item{entry.Group, entry.Kind, entry.Name, entry.Namespace, named})
				}
			}
		}
		return items
	}
	given := map[item]bool{}
	for _, entry := range p.Entries {
		for _, item := range itemsOf(entry) {
			given[item] = true
		}
	}
	found := map[int]bool{}
	for i, node := range yamlfile.Items(yamlfile.Lookup(p.Node, listKey)) {
		var entry v1alpha1.ResourceIgnoreDifferences
		content, _ := yamlfile.Value(node).(map[string]any)
		if runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(content, &entry, true) != nil {
			continue
		}
		if items := itemsOf(entry); len(items) > 0 && !slices.ContainsFunc(items, func(item item) bool { return !given[item] }) {
			found[i] = true
		}
	}
	return found
}

// fieldsOf says what an item of a list names, alike for a pointer and for any spelling of jq that is exactly paths.
func fieldsOf(list, text string) []string {
	if list == "jsonPointers" {
		return []string{text}
	}
	reach, err := fieldpath.FromJQ(text)
	if list != "jqPathExpressions" || err != nil || reach.Conditional || reach.Partial || len(reach.Paths) == 0 {
		return []string{list + " " + interpret(list, text).(string)}
	}
	var fields []string
	for _, path := range reach.Paths {
		pointer, _ := path.Pointer()
		fields = append(fields, cmp.Or(pointer, "path "+path.String()))
	}
	return fields
}

func (e *Editor) adoptEntries(p *Target) []gitops.Edit {
	line, ok := e.listLine(p)
	taken := adoptable(p)
	if !ok || len(taken) == 0 {
		return nil
	}
	e.expect(p, []string{listKey}, func(value any) any {
		var rest []any
		list, _ := value.([]any)
		for i, item := range list {
			if !taken[i] {
				rest = append(rest, item)
			}
		}
		return rest
	})
	o := e.file.Outline
	children := o.Children(line)
	if l := o.Lines[line]; len(taken) == len(children) && !l.Item && l.Value() == "" {
		p.next = successorOf(o, o.KeyEnd(line), l.Indent)
		return []gitops.Edit{leaveComments(o, line, o.KeyEnd(line), nil)}
	}
	var edits []gitops.Edit
	for i, item := range children {
		if taken[i] {
			edits = append(edits, leaveComments(o, item, o.ItemEnd(item), nil))
		}
	}
	return edits
}

func (e *Editor) adoptKeys(p *Target) []gitops.Edit {
	var edits []gitops.Edit
	for _, key := range slices.Sorted(maps.Keys(p.Keys)) {
		field := e.index.Field(p.Node, key)
		if _, err := e.route(p, yaml.ScalarNode, key); err != nil || field.Key == nil || e.file.Lines[field.Key.Line-1].Key != key {
			continue
		}
		// A value with anything but the three lists is not ours to rewrite.
		theirs, known := readLists(field.Value.Value), map[string]any{}
		for name, texts := range theirs {
			for _, text := range texts {
				list, _ := known[name].([]any)
				known[name] = append(list, interpret(name, text))
			}
		}
		if len(theirs.without(readLists(p.Keys[key]))) > 0 || !reflect.DeepEqual(interpret(key, field.Value.Value), any(known)) {
			continue
		}
		e.expect(p, nil, func(value any) any {
			content, _ := value.(map[string]any)
			delete(content, key)
			return content
		})
		line := field.Key.Line - 1
		edits = append(edits, leaveComments(e.file.Outline, line, e.file.KeyEnd(line), gitops.NewOutline(field.Value.Value).Lines))
	}
	return edits
}

// leaveComments removes lines but for their comments, and those of the YAML in their block scalar.
func leaveComments(o *gitops.Outline, from, to int, inner []gitops.Line) gitops.Edit {
	return o.Replace(from, to, indented(o.Lines[from].Indent, comments(slices.Concat(o.Lines[from:to], inner)))...)
}
