package rules

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// A reading is a path as it is understood for one kind. The empty kind stands for any other.
type reading struct {
	kind schema.GroupKind
	path fieldpath.Path
}

// readings parses a path for each kind that the target names.
func (p *parser) readings(node *yaml.Node, target Target) []reading {
	sets, err := kube.KindSets(target.Group, target.Kind)
	if err != nil {
		sets = []kube.KindSet{{}} // already reported
	}
	var readings []reading
	for _, set := range sets {
		kind, _ := set.Only()
		path, err := fieldpath.Parse(node.Value, kind)
		if err != nil {
			p.errorf(node, "path %q: %v", node.Value, err)
			return nil
		}
		readings = append(readings, reading{kind, path})
	}
	return readings
}

func (p *parser) checkPath(node *yaml.Node, rule Rule) {
	readings := p.readings(node, rule.Target)
	if len(readings) == 0 {
		return
	}
	if readings[0].path.Is("kind") {
		p.errorf(node, "ignoring kind breaks Argo CD's comparison; remove the path")
	}
	if rule.Omit || rule.OmitWhen != nil {
		p.checkOmitted(node, readings)
	}
	p.checkSecretValue(node, rule, readings[0].path)
	if !slices.ContainsFunc(readings, reading.exists) {
		p.report(node, Note, check.UnknownPath, "path %q: %s", node.Value, readings[0].whyAbsent())
	}
}

func (p *parser) checkOmitted(node *yaml.Node, readings []reading) {
	for _, r := range readings {
		if err := kube.CheckOmit(r.kind, r.path); err != nil {
			p.errorf(node, "path %q: %v", node.Value, err)
			return
		}
	}
}

func (p *parser) checkSecretValue(node *yaml.Node, rule Rule, path fieldpath.Path) {
	key := "omitWhen"
	if rule.DefaultsTo != nil {
		key = "defaultsTo"
	} else if rule.OmitWhen == nil {
		return
	}
	if (path.Overlaps(fieldpath.Of("data")) || path.Overlaps(fieldpath.Of("stringData"))) && rule.mayTarget(fieldpath.Secret) {
		p.errorf(node, "%s is refused on Secret data, since anyone who reads the Application could read the value; "+
			"remove %[1]s, or give the target a kind other than Secret", key)
	}
}

// mayTarget reports whether some object of the kind could be selected.
func (r Rule) mayTarget(kind schema.GroupKind) bool {
	has := func(target Target) bool {
		sets, _ := kube.KindSets(target.Group, target.Kind)
		return slices.ContainsFunc(sets, func(set kube.KindSet) bool { return set.Has(kind) })
	}
	return has(r.Target) && !slices.ContainsFunc(r.Except, func(except Target) bool {
		return has(except) && except.Version+except.Name+except.Namespace+
			except.LabelSelector+except.AnnotationSelector == "" && except.Has == nil
	})
}

func (r reading) exists() bool {
	taken, _ := kube.SchemaOf(r.kind).Walk(r.path)
	return taken == len(r.path)
}

func (r reading) whyAbsent() string {
	taken, reached := kube.SchemaOf(r.kind).Walk(r.path)
	parent, step := r.path[:taken], r.path[taken]
	switch shape := reached[0].Shape(); {
	case shape == kube.List:
		return fmt.Sprintf("%s is a list in a %s; choose items, as in %s[*]", parent, r.kind.Kind, parent)
	case shape == kube.Object && step.Kind == fieldpath.Key:
		if nearest, ok := pattern.Nearest(step.Key, reached[0].FieldNames()); ok {
			return fmt.Sprintf("a %s has no %s; did you mean %q?", r.kind.Kind, r.path[:taken+1], nearest)
		}
	}
	return fmt.Sprintf("a %s has no %s", r.kind.Kind, r.path[:taken+1])
}
