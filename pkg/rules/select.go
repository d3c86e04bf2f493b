package rules

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// A Block is a set of rules for the Applications that it selects.
type Block struct {
	Set
	selector selector
}

// An Application is what a block selects by.
type Application struct {
	Name    string
	Project string
	Labels  map[string]string
	// Namespace is the one that the Application itself is in.
	Namespace string
	// Cluster and Server are its destination's name and URL, as far as they are known.
	Cluster, Server string
	// Path is the file that declares it, with slashes and from the top of the repository. It is empty if that is unknown.
	Path string
}

type selector struct {
	text                                  string
	name, project, namespace, destination pattern.Pattern
	path                                  string
	labels                                labels.Selector
}

var selectKeys = []string{"name", "project", "labelSelector", "namespace", "destination", "path"}

func (p *parser) selector(node *yaml.Node) selector {
	p.refuseBlank(node, "select", "Application")
	fields := p.mapping(node, "select", selectKeys)
	var s selector
	_, s.name = p.pattern(fields["name"], "name")
	_, s.project = p.pattern(fields["project"], "project")
	_, s.labels = p.labelSelector(fields["labelSelector"], "labelSelector")
	_, s.namespace = p.pattern(fields["namespace"], "namespace")
	if url := p.text(fields["destination"], "destination"); strings.Contains(url, "://") {
		s.destination = pattern.Glob(strings.TrimSuffix(url, "/"))
	} else {
		_, s.destination = p.pattern(fields["destination"], "destination")
	}
	if fields["path"] != nil {
		p.refuseBlank(fields["path"], "path", "Application")
		s.path = p.fileGlob(fields["path"], "path")
	}
	var given []string
	for _, key := range selectKeys {
		if value := fields[key]; !yamlfile.IsNull(value) {
			given = append(given, key+": "+value.Value)
		}
	}
	s.text = "{" + strings.Join(given, ", ") + "}"
	return s
}

// Selector returns the block's select on one line, with its keys in a fixed order.
func (b Block) Selector() string { return b.selector.text }

func (b Block) selects(app Application) bool {
	s := b.selector
	return s.name.Match(app.Name) && s.project.Match(app.Project) && s.namespace.Match(app.Namespace) &&
		(s.destination.Match(app.Cluster) || s.destination.Match(strings.TrimSuffix(app.Server, "/"))) &&
		(s.path == "" || app.Path != "" && pattern.MatchFile(s.path, app.Path)) &&
		(s.labels == nil || s.labels.Matches(labels.Set(app.Labels)))
}

// SelectsByPath reports whether the block needs to know which file declares an Application. Where that is unknown,
// as in a cluster, it selects none.
func (b Block) SelectsByPath() bool { return b.selector.path != "" }

// Select joins the blocks that select an Application, which may go by several identities, as an
// ApplicationSet and its template do. It returns nil if no block does.
func (f *File) Select(identities ...Application) (*Set, error) {
	var sets []Set
	for _, block := range f.Applications {
		if slices.ContainsFunc(identities, block.selects) {
			sets = append(sets, block.Set)
		}
	}
	if len(sets) == 0 {
		return nil, nil
	}
	set, err := sets[0].With(sets[1:]...)
	if err != nil {
		return nil, err
	}
	return &set, nil
}

// For returns the file's own set, joined with the blocks that select the Application that it belongs to.
func (f *File) For(identities ...Application) (Set, error) {
	selected, err := f.Select(identities...)
	if selected == nil {
		return f.Set, err
	}
	return f.With(*selected)
}

// NeedsMoreThanName reports whether the block may select an Application of this name, but only by what else it knows of it.
// The namespace is empty if it is unknown.
func (b Block) NeedsMoreThanName(namespace, name string) bool {
	s := b.selector
	if !s.name.Match(name) || namespace != "" && !s.namespace.Match(namespace) {
		return false
	}
	return namespace == "" && !s.namespace.IsAny() || !s.project.IsAny() || !s.destination.IsAny() || s.path != "" ||
		s.labels != nil && !s.labels.Empty()
}
