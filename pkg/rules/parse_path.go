package rules

import (
	"slices"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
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
	if !slices.ContainsFunc(readings, func(r reading) bool { return r.absence() == nil }) {
		p.report(node, Note, check.UnknownPath, "path %q: %s", node.Value, readings[0].absence())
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

// absence asks only the schemas in client-go's scheme. The compiler has the others.
func (r reading) absence() *kube.Absence {
	if kube.SchemaOf(r.kind) == nil {
		return nil
	}
	return kube.Schemas{}.Absence(r.kind, r.path)
}
