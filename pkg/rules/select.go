package rules

import (
	"slices"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/base/pattern"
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
}

type selector struct {
	name, project pattern.Pattern
	labels        labels.Selector
}

var selectKeys = []string{"name", "project", "labelSelector"}

func (p *parser) selector(node *yaml.Node) selector {
	fields := p.mapping(node, "select", selectKeys)
	var s selector
	_, s.name = p.pattern(fields["name"], "name")
	_, s.project = p.pattern(fields["project"], "project")
	_, s.labels = p.labelSelector(fields["labelSelector"], "labelSelector")
	return s
}

func (b Block) selects(app Application) bool {
	s := b.selector
	return s.name.Match(app.Name) && s.project.Match(app.Project) && (s.labels == nil || s.labels.Matches(labels.Set(app.Labels)))
}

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
