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
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

const entriesField = "ignoreDifferences"

var entryFields = append([]string{"group", "kind", "name", "namespace"}, listFields...)

func (s source) application(site gitops.Location) {
	s.placement(site)
	s.checkRepeats(site.Node, func(key string) bool { return key == entriesField })
	app := s.syncOptions(yamlfile.Lookup(site.Node, "syncPolicy", "syncOptions"))
	for _, node := range s.entryNodes(yamlfile.Lookup(site.Node, entriesField), entriesField) {
		app.entries = append(app.entries, s.applicationEntry(node))
	}
	s.applications = append(s.applications, app)

	// An ApplicationSet's own list runs through the same normalizer, on the Applications that it makes.
	const ownField = "ignoreApplicationDifferences"
	for _, node := range s.entryNodes(yamlfile.Lookup(site.Owner, "spec", ownField), ownField) {
		e := &entry{source: s, scope: match.Scope{Group: "argoproj.io", Kind: "Application"}}
		e.lists(e.fields(node, []string{"name", pointersField, jqField}, false))
		e.finish(noWarnings)
	}
}

func (s source) entryNodes(list *yaml.Node, name string) []*yaml.Node {
	if yamlfile.IsNull(list) || isPlaceholder(list) {
		return nil
	}
	// In a template, an action may have opened the item that these fields belong to.
	if list.Kind != yaml.SequenceNode && (list.Kind != yaml.MappingNode || !s.isOpen(list)) {
		s.reportf(list, check.WrongType, "%s holds %s, which Kubernetes rejects; write a list, and start each entry with a dash", name, typeName(list))
	}
	return slices.DeleteFunc(yamlfile.Items(list), func(item *yaml.Node) bool {
		// $patch is Kustomize's.
		unknown := isPlaceholder(item) || s.file.Template && yamlfile.IsNull(item) || yamlfile.Lookup(item, "$patch") != nil
		if !unknown && item.Kind != yaml.MappingNode {
			s.reportf(item, check.WrongType, "an item of %s is %s; write a mapping, with its paths under jsonPointers or jqPathExpressions", name, typeName(item))
		}
		return unknown || item.Kind != yaml.MappingNode
	})
}

func (s source) applicationEntry(node *yaml.Node) *entry {
	e := &entry{source: s}
	fields := e.fields(node, entryFields, false)
	e.scope = match.Scope{Group: e.text(fields["group"]), Kind: e.text(fields["kind"]), Name: e.text(fields["name"]), Namespace: e.text(fields["namespace"])}
	// An anchored mapping lends its fields to entries that may be for other kinds.
	shared := node.Anchor != "" || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.ShortTag() == "!!merge" })
	open := s.isOpen(node)
	// An action may add the group, or choose between several kinds.
	if open && (fields["group"].Key == nil || e.unclear) {
		e.scope.Group = unknownText
	}
	before := len(e.repairs)
	e.checkKind(node, fields)
	e.checkNames(node, fields)
	for i := before; i < len(e.repairs) && (shared || open); i++ {
		e.repairs[i].edit = nil
	}
	if e.scope.Kind == "" && !open {
		e.blame(node, fault{check.MissingKind, "the entry has no kind, which Argo CD requires; name one, or write '*' for any"}, nil)
	}
	if !e.lists(fields) && !open {
		e.blame(node, fault{check.NoPaths, "the entry names no field, so it ignores nothing; add jsonPointers, jqPathExpressions or managedFieldsManagers, or remove it"}, nil)
	}
	return e
}

// unknownText stands for a value that cannot be read. Like any placeholder, it is not judged.
const unknownText = "{{}}"

func (e *entry) text(field yamlfile.Field) string {
	switch node := field.Value; {
	case yamlfile.IsNull(node):
		return ""
	case isString(node):
		return node.Value
	case !isPlaceholder(node):
		e.blame(node, fault{check.WrongType, fmt.Sprintf("%s holds %s, which Kubernetes rejects; write one string, in quotes if need be", field.Key.Value, typeName(node))}, nil)
		e.unclear = true
	}
	return unknownText
}

func (e *entry) checkKind(mapping *yaml.Node, fields map[string]yamlfile.Field) {
	written := schema.GroupKind{Group: e.scope.Group, Kind: e.scope.Kind}
	n := judgeKind(written)
	group, kind := fields["group"], fields["kind"]
	var groupEdit, kindEdit *gitops.Edit
	if !n.doubtful && n.meant != written && written.Kind != "" {
		kindEdit = e.replace(kind.Value, n.meant.Kind)
		if group.Key == nil {
			groupEdit = e.insertBefore(mapping, kind.Key, "group", n.meant.Group)
		} else {
			groupEdit = e.replace(group.Value, n.meant.Group)
		}
	}
	if n.group != nil {
		e.blame(cmp.Or(group.Value, kind.Value), n.advised(n.group, written.Group, n.meant.Group, "group: "+cmp.Or(n.meant.Group, `""`)), groupEdit)
	}
	if n.kind != nil {
		e.blame(kind.Value, n.advised(n.kind, written.Kind, n.meant.Kind, "kind: "+n.meant.Kind), kindEdit)
	}
	e.scope.Group, e.scope.Kind = n.meant.Group, n.meant.Kind
	e.unclear = e.unclear || n.doubtful
}

func (e *entry) checkNames(mapping *yaml.Node, fields map[string]yamlfile.Field) {
	if e.scope.Namespace != "" && !isTemplated(e.scope.Namespace) && isClusterScoped(e.kind()) {
		field := fields["namespace"]
		// With no name, the namespace was all that narrowed the entry.
		var edit *gitops.Edit
		if e.scope.Name != "" {
			edit = e.remove(mapping, field)
		}
		e.blame(field.Value, fault{check.ClusterScoped, fmt.Sprintf("a %s has no namespace, so the entry matches nothing; remove the namespace", e.scope.Kind)}, edit)
		e.scope.Namespace = ""
	}
	for name, text := range map[string]string{"name": e.scope.Name, "namespace": e.scope.Namespace} {
		if !isTemplated(text) && strings.ContainsAny(text, "*?[{|^,") {
			e.blame(fields[name].Value, fault{check.GlobName, fmt.Sprintf(
				"Argo CD compares a %[1]s exactly, so %[2]q matches nothing; leave the %[1]s out to match any, or give each its own entry", name, text)}, nil)
		}
	}
}
