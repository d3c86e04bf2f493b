package gitops

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A LocationKind says how a location is laid out. The values are those of compile --to.
type LocationKind string

const (
	// Application is the spec of an Application, or of an ApplicationSet's template.
	Application LocationKind = "application"
	// ConfigMap is the data of argocd-cm, or what a chart or the operator makes it from.
	ConfigMap LocationKind = "argocd-cm"
)

// A Location is a mapping in which Argo CD's ignore rules are written.
type Location struct {
	File *File
	Kind LocationKind
	// Document is an index into the file's Documents, and Path leads from there to Node by keys and indexes.
	Document int
	Path     []string
	// Node is the mapping. It may be null or malformed, and is nil where the object lacks it.
	Node *yaml.Node
	// Owner is the object that holds it, else Node.
	Owner *yaml.Node
	// Named says that At named it.
	Named bool

	ownerDepth int // how much of Path leads to Owner
}

// At names mappings that are not recognised by themselves. Without a Kind, each one's keys and name decide.
type At struct {
	Path fieldpath.Path
	Kind LocationKind
}

// Locations returns the file's locations in order: those that at names or, if it names none here, those that are recognised.
func (f *File) Locations(at At) []Location {
	var named, recognised []Location
	for i, root := range f.Documents {
		document := Location{File: f, Document: i, Node: root}
		named, recognised = append(named, document.named(at)...), document.recognise(recognised, true)
	}
	if len(named) > 0 && !f.isRulesFile() {
		return named
	}
	return recognised
}

// isRulesFile tells a rules file, whose applications an At may match, by its name or by its content.
func (f *File) isRulesFile() bool {
	if name := filepath.Base(f.Path); strings.EqualFold(strings.TrimSuffix(name, filepath.Ext(name))+".yaml", rulesfile.Name) {
		return true
	}
	if yamlfile.Lookup(f.Documents[0], "version") == nil {
		return false
	}
	_, err := rulesfile.Parse(f.limits, f.Path, f.Data)
	return err == nil
}

func (l Location) named(at At) []Location {
	if len(at.Path) == 0 {
		return nil
	}
	var locations []Location
	index := yamlfile.Index{}
	for path := range at.Path.Find(yamlfile.Value(l.Node)) {
		location := l
		for _, step := range path {
			key := step.Key
			if step.Kind == fieldpath.Index {
				key = strconv.Itoa(step.Index)
			}
			location.Path, location.Node = append(slices.Clip(location.Path), key), index.Child(location.Node, key)
		}
		if !isMapping(location.Node) {
			continue
		}
		location = location.down(cmp.Or(at.Kind, location.likelyKind()))
		location.Named = true
		locations = append(locations, location)
	}
	slices.SortStableFunc(locations, func(a, b Location) int { return a.Node.Line - b.Node.Line })
	return locations
}

func (l Location) likelyKind() LocationKind {
	for _, field := range yamlfile.Fields(l.Node) {
		if slices.Contains([]string{"ignoreDifferences", "destination", "project", "source", "sources", "syncPolicy"}, field.Key.Value) {
			return Application
		}
		if strings.HasPrefix(field.Key.Value, "resource.") {
			return ConfigMap
		}
	}
	if slices.Contains([]string{"cm", "data", "config", "extraConfig", "argocd-cm"}, l.Path[len(l.Path)-1]) {
		return ConfigMap
	}
	return Application
}

// recognise appends the locations at and under l.Node. Objects count at the top of a document, and in Lists.
func (l Location) recognise(locations []Location, mayBeObject bool) []Location {
	if mayBeObject {
		if kind, keys := objectLocation(l.Node); kind != "" {
			locations = append(locations, l.down(kind, keys...))
		}
	}
	// Aliases are not followed: what they name is found where it stands.
	for i, child := range l.Node.Content {
		inner := l
		inner.Node = child
		switch {
		case len(child.Content) == 0:
		case l.Node.Kind == yaml.SequenceNode:
			inner.Path = append(l.Path, strconv.Itoa(i)) //nolint:gocritic // down copies the path
			locations = inner.recognise(locations, mayBeObject && len(l.Path) > 0)
		case i%2 == 1:
			key := l.Node.Content[i-1].Value
			inner.Path = append(l.Path, key) //nolint:gocritic // down copies the path
			if key == "configs" && isMapping(yamlfile.Lookup(child, "cm")) {
				locations = append(locations, inner.down(ConfigMap, "cm"))
			}
			locations = inner.recognise(locations, mayBeObject && key == "items")
		}
	}
	return locations
}

// isMapping reports whether a node is there, and is a mapping or could become one.
func isMapping(node *yaml.Node) bool {
	return node != nil && (node.Kind == yaml.MappingNode || yamlfile.IsNull(node))
}

func (l Location) down(kind LocationKind, keys ...string) Location {
	l.Kind, l.Owner, l.ownerDepth = kind, l.Node, len(l.Path)
	l.Path, l.Node = slices.Concat(l.Path, keys), yamlfile.Lookup(l.Node, keys...)
	return l
}

// objectLocation returns where an object keeps its rules, if it is one that does.
func objectLocation(node *yaml.Node) (LocationKind, []string) {
	header := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": yamlfile.TextAt(node, "apiVersion"), "kind": yamlfile.TextAt(node, "kind"),
	}}
	header.SetName(yamlfile.TextAt(node, "metadata", "name"))
	if path := argoapp.SpecPath(header); path != nil {
		return Application, path
	}
	if argoapp.IsConfigMap(header) {
		return ConfigMap, []string{"data"}
	}
	if kind := header.GroupVersionKind(); kind.Group == "argoproj.io" && kind.Kind == "ArgoCD" {
		return ConfigMap, []string{"spec", "extraConfig"}
	}
	return "", nil
}

// In returns the same location in another version of its file.
func (l Location) In(file *File, index yamlfile.Index) Location {
	l.File, l.Owner = file, nil
	if l.Document < len(file.Documents) {
		l.Owner = index.Child(file.Documents[l.Document], l.OwnerPath()...)
	}
	l.Node = index.Child(l.Owner, l.Path[l.ownerDepth:]...)
	return l
}

// OwnerPath returns the part of Path that leads to Owner.
func (l Location) OwnerPath() []string { return l.Path[:l.ownerDepth] }

// Position returns where the location's owner stands.
func (l Location) Position() rules.Position { return l.File.Position(l.Owner) }

// Object returns the content of the location's owner.
func (l Location) Object() *unstructured.Unstructured {
	content, _ := yamlfile.Value(l.Owner).(map[string]any)
	return &unstructured.Unstructured{Object: content}
}

// App reads an Application location. One that At named goes by its field name, else by its key.
func (l Location) App() *argoapp.App {
	object := l.Object()
	if app, ok := argoapp.Read(object); ok {
		return app
	}
	app := argoapp.ReadSpec(object.Object)
	app.Labels = kube.Texts(object, "labels")
	if app.Name, _ = object.Object["name"].(string); app.Name == "" && len(l.Path) > 0 {
		// A set among a chart's values goes by its own key.
		if app.Name = l.Path[len(l.Path)-1]; len(l.Path) > 2 && slices.Equal(l.Path[len(l.Path)-2:], []string{"template", "spec"}) {
			app.Name = l.Path[len(l.Path)-3]
		}
	}
	return app
}

// Data reads what argocd-cm gets from a ConfigMap location: its keys, over those of [Location.OperatorData].
// Keys whose value is not a scalar are left out.
func (l Location) Data() map[string]string {
	content, _ := yamlfile.Value(l.Node).(map[string]any)
	data := l.OperatorData()
	maps.Copy(data, kube.Texts(&unstructured.Unstructured{Object: content}))
	return data
}

// OperatorData returns the keys with entries that the Argo CD operator makes from the other fields of an ArgoCD
// resource. A key of the same name in spec.extraConfig replaces each.
func (l Location) OperatorData() map[string]string {
	data := map[string]string{}
	if l.Named || len(l.Path) == 0 || l.Path[len(l.Path)-1] != "extraConfig" {
		return data
	}
	add := func(name stored.OverrideName, lists *yaml.Node) {
		if text, err := yamlfile.JSON(cmp.Or(lists, &yaml.Node{})); err == nil && !yamlfile.IsNull(lists) {
			data[stored.KeyPrefix+name.Suffix()] = string(text)
		}
	}
	ignored := yamlfile.Lookup(l.Owner, "spec", "resourceIgnoreDifferences")
	add(stored.AllKinds, yamlfile.Lookup(ignored, "all"))
	for _, item := range yamlfile.Items(yamlfile.Lookup(ignored, "resourceIdentifiers")) {
		name := strings.TrimPrefix(yamlfile.TextAt(item, "group")+"/"+yamlfile.TextAt(item, "kind"), "/")
		add(stored.OverrideName(name), yamlfile.Lookup(item, "customization"))
	}
	if legacy := yamlfile.TextAt(l.Owner, "spec", "resourceCustomizations"); legacy != "" {
		data[stored.LegacyKey] = legacy
	}
	return data
}
