package declared

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Content is every mapping of a file in which entries could stand, outermost first.
type Content struct {
	File     *gitops.File
	Mappings []Mapping
	// Unread are the strings and the template's actions that speak of entries, and are not YAML.
	Unread []Unread

	in    reader
	signs *regexp.Regexp
}

// A Mapping is one of a file's own, one in a string that holds YAML, or one that a JSON patch adds.
type Mapping struct {
	Node *yaml.Node
	// Key is the key that holds it, or its list. Collection is the key that holds it among its like, such as applications.
	Key, Collection string
	// Name is that of the object that it is, or is the spec of, as far as can be told.
	Name string
	// Patch is set if it changes objects that are declared elsewhere.
	Patch *Patch

	in reader
}

// Position returns where a node of the mapping stands.
func (m Mapping) Position(node *yaml.Node) rules.Position { return m.in.position(node) }

// IsPartial reports whether a node stands for a step of a JSON patch's path, so that its other fields are unknown.
func IsPartial(node *yaml.Node) bool { return node != nil && node.Tag == partialTag }

const partialTag = "!partial"

// Search returns the content of each file.
func (f *Files) Search() []*Content {
	overlays := readOverlays(f.YAML)
	contents := make([]*Content, len(f.YAML))
	for i, file := range f.YAML {
		in := reader{file: file, limits: f.Loader.Limits, view: file.View(), template: file.Template}
		c := &Content{File: file, in: in, signs: f.OtherSigns}
		s := search{c, overlays.at(file)}
		for _, root := range file.Documents {
			s.visit(Mapping{Node: root, Patch: overlays.patches[absolute(file.Path)], in: in})
		}
		s.noteActions(file, in)
		contents[i] = c
	}
	return contents
}

type search struct {
	*Content
	// kustomizations is the one that the file is, if it is one.
	kustomizations []*kustomization
}

// visit does not search inside an alias: what that holds is found where it stands.
func (s search) visit(m Mapping) {
	switch m.Node.Kind {
	case yaml.AliasNode:
		// Under another name it is another Application.
		if m.Node = new(*m.Node.Alias); m.Node.Kind == yaml.MappingNode && m.Name != "" && m.Collection != "" {
			s.Mappings = append(s.Mappings, m)
		}
	case yaml.ScalarNode:
		s.text(m)
	case yaml.SequenceNode:
		for _, item := range m.Node.Content {
			s.visit(Mapping{Node: item, Key: m.Key, Collection: m.Key, Patch: m.Patch, in: m.in})
		}
	case yaml.MappingNode:
		if added := addedBy(m.Node); added != nil {
			m.Patch = cmp.Or(m.Patch, &Patch{})
			m.Node, m.Key = asObject(added, m.Patch), ""
		}
		s.mapping(m)
	}
}

func (s search) mapping(m Mapping) {
	kind := yamlfile.TextAt(m.Node, "kind")
	if kind == "CustomResourceDefinition" && yamlfile.TextAt(m.Node, "apiVersion") != "" {
		return
	}
	if own := cmp.Or(yamlfile.TextAt(m.Node, "metadata", "name"), yamlfile.TextAt(m.Node, "name")); m.Patch == nil && m.Key != "template" {
		m.Name = cmp.Or(own, m.Name)
	} else if m.Patch != nil && m.Patch.isItsOwnTarget && m.Key == "" {
		m.Patch = &Patch{Kind: kind, Name: own, kustomizations: m.Patch.kustomizations}
	}
	if m.Patch != nil {
		m.Name = m.Patch.Name
	}
	s.Mappings = append(s.Mappings, m)
	for i := 0; i+1 < len(m.Node.Content); i += 2 {
		child := Mapping{Node: m.Node.Content[i+1], Key: m.Node.Content[i].Value, Patch: m.Patch, in: m.in}
		switch key := child.Key; {
		// A live object repeats its spec in the first two. The others are read as argocd-cm.
		case key == "status", key == "metadata", strings.HasPrefix(key, "resource."), key == "resourceCustomizations":
			continue
		case key == "spec", key == "template":
			child.Name, child.Collection = m.Name, m.Collection
		case key == "generators", key == "templatePatch":
			child.Patch = &Patch{Kind: "ApplicationSet", Name: m.Name, InSet: true, file: s.File}
		case key == "patch", key == "patchesStrategicMerge":
			child.Patch = patchFor(yamlfile.Lookup(m.Node, "target"), s.kustomizations)
		case m.Key != m.Collection && strings.HasSuffix(m.Key, "s") && !strings.HasSuffix(m.Key, "values"):
			child.Name, child.Collection = key, m.Key
		}
		s.visit(child)
	}
}

// text searches the YAML in a string, such as a patch or a chart's values.
func (s search) text(m Mapping) {
	scalar := m.Node
	if !hasWord(scalar.Value) && m.Key != "patch" {
		return
	}
	// A configMapGenerator has KEY=VALUE under literals, and KEY=FILE under files.
	key, value, _ := strings.Cut(scalar.Value, "=")
	isData := isCustomization(key)
	if isData && m.Key == "literals" {
		m.in.fixed = new(m.Position(scalar))
		m.Node = wrapped(fieldpath.Of(key), &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}, scalar)
		s.mapping(m)
		return
	}
	found, outer := false, m.in
	if inner, err := gitops.Parse("", []byte(scalar.Value), m.in.limits); err == nil && !isData {
		m.in = m.in.inside(scalar)
		m.in.template = m.in.template || inner.Template
		for _, root := range inner.Documents {
			if root.Kind != yaml.ScalarNode {
				found = true
				s.visit(Mapping{Node: root, Patch: m.Patch, in: m.in})
			}
		}
		if found {
			s.noteActions(inner, m.in)
		}
	}
	if _, mentions := Mention("", []byte(scalar.Value), s.signs); !found && (mentions || key == stored.LegacyKey) {
		s.Unread = append(s.Unread, Unread{outer.position(scalar), "this text cannot be read as YAML", "the objects that are made from it"})
	}
}

// noteActions names a template that gives no YAML, or whose actions hold entries.
func (s search) noteActions(file *gitops.File, in reader) {
	if !file.Template {
		return
	}
	visible := gitops.NewOutline(file.Masked()).Lines
	for i, line := range file.Lines {
		if len(file.Documents) > 0 && i < len(visible) && (visible[i].Text == line.Text || hasWord(visible[i].Text)) {
			continue
		}
		if _, mentions := Mention("", []byte(line.Text), s.signs); mentions {
			s.Unread = append(s.Unread, Unread{in.position(&yaml.Node{Line: i + 1, Column: 1}), notYAML, "the rendered output"})
			return
		}
	}
}

// addedBy returns what an operation of a JSON patch adds, laid out as a merge patch. For any other mapping it returns nil.
func addedBy(operation *yaml.Node) *yaml.Node {
	if op := yamlfile.TextAt(operation, "op"); op != "add" && op != "replace" {
		return nil
	}
	path, err := fieldpath.FromPointer(yamlfile.TextAt(operation, "path"))
	value := yamlfile.Lookup(operation, "value")
	if err != nil || len(path) == 0 || value == nil {
		return nil
	}
	return wrapped(path, value, yamlfile.Lookup(operation, "path"))
}

// wrapped returns a value inside the mappings and lists that a path leads through. They all have the position of at.
func wrapped(path fieldpath.Path, value, at *yaml.Node) *yaml.Node {
	for _, step := range slices.Backward(path) {
		outer := &yaml.Node{Kind: yaml.SequenceNode, Tag: partialTag, Line: at.Line, Column: at.Column, Content: []*yaml.Node{value}}
		if _, err := strconv.Atoi(step.Key); err != nil && step.Key != "-" {
			key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: step.Key, Line: at.Line, Column: at.Column}
			outer.Kind, outer.Content = yaml.MappingNode, []*yaml.Node{key, value}
		}
		value = outer
	}
	return value
}

// asObject gives what a patch adds the kind of its target, so that entries in the wrong place are found.
func asObject(root *yaml.Node, patch *Patch) *yaml.Node {
	if root.Kind == yaml.MappingNode && (patch.Kind == "Application" || patch.Kind == "ApplicationSet") {
		for _, text := range []string{"apiVersion", "argoproj.io/v1alpha1", "kind", patch.Kind} {
			root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text})
		}
	}
	return root
}

var customizationKey = regexp.MustCompile(`^resource\.customizations(\.[^\s=]+)?$`)

func isCustomization(key string) bool { return customizationKey.MatchString(key) }
