package predict

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// manifestFiles reads each file once.
type manifestFiles struct {
	limits settings.Limits
	byPath map[string]*manifestFile
}

// A manifestFile is a file that declares objects. File is nil if it is no plain YAML or JSON.
type manifestFile struct {
	*gitops.File
	// objects has the node of each, by kind and then by name.
	objects map[string]map[string][]*yaml.Node
}

func (m manifestFiles) get(path string) *manifestFile {
	if m.byPath[path] == nil {
		f := &manifestFile{objects: map[string]map[string][]*yaml.Node{}}
		if file, err := gitops.Load(gitops.Path{Name: path, Named: true}, m.limits); err == nil && !file.Template {
			f.File = file
			f.add(file.Documents)
		}
		m.byPath[path] = f
	}
	return m.byPath[path]
}

func (f *manifestFile) add(nodes []*yaml.Node) {
	for _, node := range nodes {
		kind, name := yamlfile.TextAt(node, "kind"), yamlfile.TextAt(node, "metadata", "name")
		if f.objects[kind] == nil {
			f.objects[kind] = map[string][]*yaml.Node{}
		}
		f.objects[kind][name] = append(f.objects[kind][name], node)
		f.add(yamlfile.Items(yamlfile.Lookup(node, "items")))
	}
}

// nodeOf returns where an object is written, or nil. Kustomize may have added to its name, and changed its namespace.
func (f *manifestFile) nodeOf(object finding) *yaml.Node {
	byName, name := f.objects[object.Kind], object.Name
	if byName[name] == nil {
		name = ""
		for written := range byName {
			if strings.Contains(object.Name, written) && (len(written) > len(name) || len(written) == len(name) && written < name) {
				name = written
			}
		}
	}
	// Of several for one object, the last counts.
	var best *yaml.Node
	bestScore := -1
	for _, node := range byName[name] {
		score := 0
		if yamlfile.TextAt(node, "apiVersion") == object.desired.GetAPIVersion() {
			score += 4
		}
		if namespace := yamlfile.TextAt(node, "metadata", "namespace"); namespace == object.Namespace {
			score += 2
		} else if namespace == "" {
			score++
		}
		if score >= bestScore {
			best, bestScore = node, score
		}
	}
	return best
}

// locate gives each object that is not synced its file, and its changes their lines. An object from a template has no
// line, and one from another repository stands where its Application is declared.
func (p *Prediction) locate(limits settings.Limits) {
	files := manifestFiles{limits, map[string]*manifestFile{}}
	for i, findings := range p.findings {
		for _, object := range findings {
			if object.origin == "" {
				object.File, object.Line = p.sources[i].Position.File, p.sources[i].Position.Line
				continue
			}
			object.File = gitops.Shorten(object.origin)
			node := files.get(object.origin).nodeOf(object)
			if node == nil {
				continue
			}
			field, _ := fieldpath.Parse(object.Field, object.Key().GroupKind) // else the object's own line will do
			object.Line = lineOf(node, field)
			for j, change := range object.Changes {
				object.Changes[j].Line = lineOf(node, change.Steps)
			}
		}
	}
}

// lineOf returns the line of a field, or else of the nearest one around it that is written.
func lineOf(node *yaml.Node, path fieldpath.Path) int {
	line := node.Line
	for _, step := range path {
		var next *yaml.Node
		for _, field := range yamlfile.Fields(node) {
			if step.TakesKey(field.Key.Value) {
				next, line = field.Value, field.Key.Line
			}
		}
		if items := yamlfile.Items(node); len(items) > 0 {
			for found := range step.Follow(yamlfile.Value(node)) {
				next, line = items[found.Index], items[found.Index].Line
				break
			}
		}
		if node = next; node == nil {
			break
		}
	}
	return line
}
