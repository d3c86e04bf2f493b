package gitops

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Kind says how a site is laid out. The values are those of compile --to.
type Kind string

const (
	// Application is the spec of an Application, or of an ApplicationSet's template.
	Application Kind = "application"
	// ConfigMap is the data of argocd-cm, or what a chart or the operator makes it from.
	ConfigMap Kind = "argocd-cm"
)

// A Site is a mapping in which Argo CD's ignore rules are written.
type Site struct {
	File *File
	Kind Kind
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
	Kind Kind
}

// Sites returns the file's sites in order: those that at names or, if it names none here, those that are recognised.
func (f *File) Sites(at At) []Site {
	var named, recognised []Site
	for i, root := range f.Documents {
		named = append(named, Site{File: f, Document: i, Node: root}.named(at)...)
	}
	if len(named) > 0 {
		return named
	}
	for i, root := range f.Documents {
		recognised = Site{File: f, Document: i, Node: root}.recognise(recognised, true)
	}
	return recognised
}

func (s Site) named(at At) []Site {
	if len(at.Path) == 0 {
		return nil
	}
	var sites []Site
	index := yamlfile.Index{}
	for path := range at.Path.Find(yamlfile.Value(s.Node)) {
		site := s
		for _, step := range path {
			key := step.Key
			if step.Kind == fieldpath.Index {
				key = strconv.Itoa(step.Index)
			}
			site.Path, site.Node = append(slices.Clip(site.Path), key), index.Child(site.Node, key)
		}
		if !isMapping(site.Node) {
			continue
		}
		site.Kind, site.Owner, site.Named, site.ownerDepth = at.Kind, site.Node, true, len(site.Path)
		if site.Kind == "" {
			site.Kind = site.likelyKind()
		}
		sites = append(sites, site)
	}
	slices.SortStableFunc(sites, func(a, b Site) int { return a.Node.Line - b.Node.Line })
	return sites
}

func (s Site) likelyKind() Kind {
	for _, field := range yamlfile.Fields(s.Node) {
		if slices.Contains([]string{"ignoreDifferences", "destination", "project", "source", "sources", "syncPolicy"}, field.Key.Value) {
			return Application
		}
		if strings.HasPrefix(field.Key.Value, "resource.") {
			return ConfigMap
		}
	}
	if slices.Contains([]string{"cm", "data", "config", "extraConfig", "argocd-cm"}, s.Path[len(s.Path)-1]) {
		return ConfigMap
	}
	return Application
}

// recognise appends the sites at and under s.Node. Objects count at the top of a document, and in Lists.
func (s Site) recognise(sites []Site, mayBeObject bool) []Site {
	if mayBeObject {
		if kind, keys := objectSite(s.Node); kind != "" {
			sites = append(sites, s.down(kind, keys...))
		}
	}
	// Aliases are not followed: what they name is found where it stands.
	for i, child := range s.Node.Content {
		inner := s
		inner.Node = child
		switch {
		case len(child.Content) == 0:
		case s.Node.Kind == yaml.SequenceNode:
			inner.Path = append(s.Path, strconv.Itoa(i)) //nolint:gocritic // down copies the path
			sites = inner.recognise(sites, mayBeObject && len(s.Path) > 0)
		case i%2 == 1:
			key := s.Node.Content[i-1].Value
			inner.Path = append(s.Path, key) //nolint:gocritic // down copies the path
			if key == "configs" && isMapping(yamlfile.Lookup(child, "cm")) {
				sites = append(sites, inner.down(ConfigMap, "cm"))
			}
			sites = inner.recognise(sites, mayBeObject && key == "items")
		}
	}
	return sites
}

// isMapping reports whether a node is there, and is a mapping or could become one.
func isMapping(node *yaml.Node) bool {
	return node != nil && (node.Kind == yaml.MappingNode || yamlfile.IsNull(node))
}

func (s Site) down(kind Kind, keys ...string) Site {
	s.Kind, s.Owner, s.ownerDepth = kind, s.Node, len(s.Path)
	s.Path, s.Node = slices.Concat(s.Path, keys), yamlfile.Lookup(s.Node, keys...)
	return s
}

// objectSite returns where an object keeps its rules, if it is one that does.
func objectSite(node *yaml.Node) (Kind, []string) {
	text := func(keys ...string) string {
		value, _ := yamlfile.Value(yamlfile.Lookup(node, keys...)).(string)
		return value
	}
	header := &unstructured.Unstructured{Object: map[string]any{"apiVersion": text("apiVersion"), "kind": text("kind")}}
	header.SetName(text("metadata", "name"))
	if app, ok := argoapp.Read(header); ok {
		return Application, app.SpecPath
	}
	if argoapp.IsConfigMap(header) {
		return ConfigMap, []string{"data"}
	}
	if kind := header.GroupVersionKind(); kind.Group == "argoproj.io" && kind.Kind == "ArgoCD" {
		return ConfigMap, []string{"spec", "extraConfig"}
	}
	return "", nil
}

// In returns the same site in another version of its file.
func (s Site) In(file *File, index yamlfile.Index) Site {
	s.File, s.Owner = file, nil
	if s.Document < len(file.Documents) {
		s.Owner = index.Child(file.Documents[s.Document], s.Path[:s.ownerDepth]...)
	}
	s.Node = index.Child(s.Owner, s.Path[s.ownerDepth:]...)
	return s
}

// Position returns where the site's owner stands.
func (s Site) Position() rules.Position { return s.File.Position(s.Owner) }

// Object returns the content of the site's owner.
func (s Site) Object() *unstructured.Unstructured {
	content, _ := yamlfile.Value(s.Owner).(map[string]any)
	return &unstructured.Unstructured{Object: content}
}

// App reads an Application site. One that At named goes by its field name, else by its key.
func (s Site) App() *argoapp.App {
	object := s.Object()
	if app, ok := argoapp.Read(object); ok {
		return app
	}
	identity := rules.Application{Labels: kube.Texts(object, "labels")}
	identity.Project, _ = object.Object["project"].(string)
	if identity.Name, _ = object.Object["name"].(string); identity.Name == "" && len(s.Path) > 0 {
		identity.Name = s.Path[len(s.Path)-1]
	}
	return &argoapp.App{Identities: []rules.Application{identity}, Application: argoapp.ReadSpec(object.Object)}
}

// Data reads a ConfigMap site. Keys whose value is not a scalar are left out.
func (s Site) Data() map[string]string {
	content, _ := yamlfile.Value(s.Node).(map[string]any)
	return kube.Texts(&unstructured.Unstructured{Object: content})
}
