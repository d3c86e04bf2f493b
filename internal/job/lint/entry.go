package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

const (
	pointersField = "jsonPointers"
	jqField       = "jqPathExpressions"
	managersField = "managedFieldsManagers"
)

var listFields = []string{pointersField, jqField, managersField}

// An entry is one item of ignoreDifferences, or one value of argocd-cm, as far as it can be read.
type entry struct {
	source
	// scope is what it is meant to select.
	scope    match.Scope
	ignores  []ignore
	managers []*yaml.Node
	// repairs are its errors, which wait until it is known whether mending them is safe.
	repairs []repair
	// unclear says that a part of it is not understood, which may have been meant to narrow it.
	unclear bool
}

// An ignore is one pointer or jq expression.
type ignore struct {
	reading
	node *yaml.Node
	isJQ bool
}

func (ig ignore) isUnknown() bool { return ig.fault != nil && ig.fault.check == check.UnknownPath }

// A repair is an error with the edit that would mend it, if there is one.
type repair struct {
	in   source
	node *yaml.Node
	fault
	edit *gitops.Edit
}

func (e *entry) blame(node *yaml.Node, f fault, edit *gitops.Edit) {
	e.repairs = append(e.repairs, repair{e.source, node, f, edit})
}

// kind is the one whose schema its paths are held against. No custom resource is called Secret or ConfigMap.
func (e *entry) kind() schema.GroupKind {
	if core := (schema.GroupKind{Kind: e.scope.Kind}); e.scope.Group == "*" && (core == fieldpath.Secret || core == fieldpath.ConfigMap) {
		return core
	}
	return schema.GroupKind{Group: e.scope.Group, Kind: e.scope.Kind}
}

// fields reads a mapping, and blames the fields that it does not know. Kubernetes compares their names exactly,
// while Argo CD reads the text in argocd-cm in any letter case.
func (e *entry) fields(mapping *yaml.Node, names []string, anyCase bool) map[string]yamlfile.Field {
	if e.checkRepeats(mapping, func(string) bool { return true }) {
		e.unclear = true
	}
	fields := map[string]yamlfile.Field{}
	var unknown []yamlfile.Field
	for _, field := range yamlfile.Fields(mapping) {
		key := field.Key.Value
		if i := slices.IndexFunc(names, func(name string) bool { return name == key || anyCase && strings.EqualFold(name, key) }); i >= 0 {
			fields[names[i]] = field
		} else if !isPlaceholder(field.Key) {
			unknown = append(unknown, field)
		}
	}
	for _, field := range unknown {
		key := field.Key.Value
		nearest, near := pattern.Nearest(key, names)
		_, taken := fields[nearest]
		switch {
		case near && !taken && isSameWord(key, nearest, field.Value):
			e.blame(field.Key, fault{check.UnknownField, fmt.Sprintf("Argo CD knows no field %q; write %s", key, nearest)}, e.replace(field.Key, nearest))
			fields[nearest] = field
		case near:
			e.blame(field.Key, fault{check.UnknownField, fmt.Sprintf("Argo CD knows no field %q; did you mean %s?", key, nearest)}, nil)
			e.unclear = true
		default:
			e.blame(field.Key, fault{check.UnknownField, fmt.Sprintf("Argo CD knows no field %q, and acts as if it were not there; the fields are %s", key, strings.Join(names, ", "))}, nil)
			e.unclear = true
		}
	}
	return fields
}

// isSameWord reports whether a key is a slip for a name. A list under namespaces is none: namespace takes no list.
func isSameWord(key, name string, value *yaml.Node) bool {
	return pattern.IsTypo(key, name) && (value.Kind == yaml.ScalarNode || slices.Contains(listFields, name))
}

func isString(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode {
		return false
	}
	_, ok := yamlfile.Value(node).(string)
	return ok
}

func typeName(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "a mapping"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case yamlfile.IsNull(node):
		return "nothing"
	case isString(node):
		return "text"
	}
	return "a number or a boolean"
}

// lists reads the three lists, and reports whether anything stands in them.
func (e *entry) lists(fields map[string]yamlfile.Field) bool {
	filled := false
	for _, name := range listFields {
		list := fields[name].Value
		filled = filled || !yamlfile.IsNull(list) && (list.Kind != yaml.SequenceNode || len(list.Content) > 0)
		for _, item := range e.strings(list, name) {
			switch name {
			case pointersField:
				e.ignores = append(e.ignores, ignore{readPointer(item.Value, e.kind()), item, false})
			case jqField:
				e.ignores = append(e.ignores, ignore{readJQ(item.Value, e.kind()), item, true})
			default:
				e.managers = append(e.managers, item)
			}
		}
	}
	return filled
}

func (e *entry) strings(list *yaml.Node, name string) []*yaml.Node {
	switch {
	case yamlfile.IsNull(list), isPlaceholder(list):
		return nil
	case isString(list):
		var edit *gitops.Edit
		// "/a, /b" and "/a /b" are two pointers or one.
		if list.Value != "" && (name == jqField || !strings.ContainsAny(list.Value, ", \n")) {
			edit = e.wrap(list)
		}
		e.blame(list, fault{check.ScalarNotList, name + " takes a list, and Argo CD rejects a lone string; put the value in brackets"}, edit)
		return []*yaml.Node{list}
	case list.Kind != yaml.SequenceNode:
		e.blame(list, fault{check.WrongType, fmt.Sprintf("%s holds %s; write a list of strings", name, typeName(list))}, nil)
		return nil
	}
	return slices.DeleteFunc(yamlfile.Items(list), func(item *yaml.Node) bool {
		// A template may fill an empty item on the next line.
		if !isString(item) && !isPlaceholder(item) && (!e.file.Template || !yamlfile.IsNull(item)) {
			e.blame(item, fault{check.WrongType, fmt.Sprintf("an item of %s is %s; write a string, in quotes if it holds a colon", name, typeName(item))}, nil)
		}
		return !isString(item)
	})
}

// finish reports the entry's findings. Warnings returns what harm a path does. A dead path or entry is not brought
// to life if it is unclear, or if it would then lose changes.
func (e *entry) finish(warnings func(*entry, ignore) []fault) {
	var anyLoss *fault
	for _, ig := range e.ignores {
		harms := warnings(e, ig)
		loss := firstLoss(harms)
		anyLoss = cmp.Or(anyLoss, loss)
		switch {
		case ig.isUnknown():
			e.report(ig.node, ig.about(*ig.fault), nil)
		case !ig.fault.isError():
			if ig.fault != nil {
				harms = append(harms, *ig.fault)
			}
			for _, harm := range harms {
				e.report(ig.node, ig.about(harm), nil)
			}
		case ig.mended != "":
			e.repair(repair{e.source, ig.node, ig.about(*ig.fault), e.replace(ig.node, ig.mended)}, loss)
		default:
			e.report(ig.node, ig.about(*ig.fault), nil)
		}
	}
	for _, r := range e.repairs {
		e.repair(r, anyLoss)
	}
}

func (e *entry) repair(r repair, loss *fault) {
	if r.edit != nil && loss != nil {
		r.message += fmt.Sprintf("; but once it works it can lose changes (%s), so consider removing it", loss.check)
	}
	if e.unclear || loss != nil {
		r.edit = nil
	}
	r.in.report(r.node, r.fault, r.edit)
}

// maxQuoted is how much of a pointer or an expression a message repeats.
const maxQuoted = 100

func (ig ignore) about(f fault) fault {
	text := []rune(strings.Join(strings.Fields(ig.node.Value), " "))
	if len(text) > maxQuoted {
		text = append(text[:maxQuoted], '…')
	}
	subject := fmt.Sprintf("pointer %q", string(text))
	if ig.isJQ {
		subject = "jq '" + string(text) + "'"
	}
	return fault{f.check, subject + ": " + f.message}
}
