package declared

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// operator reads the fields from which the Argo CD operator makes argocd-cm's keys.
func (r reader) operator(spec *yaml.Node) []override {
	var overrides []override
	add := func(r reader, name stored.OverrideName) {
		overrides = append(overrides, override{overrideID: overrideID{IgnoreDifferences, name}, reader: r})
	}
	fields := r.fields(yamlfile.Lookup(spec, "resourceIgnoreDifferences"), []string{"all", "resourceIdentifiers"}, false)
	if all := fields["all"].Value; !yamlfile.IsNull(all) {
		r := r.newEntry(IgnoreDifferences, all)
		r.entry.Written, r.entry.Scope = match.Everything, match.Everything
		r.lists(r.fields(all, listFields, false))
		add(r, stored.AllKinds)
	}
	r.eachMapping(fields["resourceIdentifiers"].Value, "resourceIdentifiers", func(r reader, node *yaml.Node) {
		r = r.newEntry(IgnoreDifferences, node)
		add(r, r.operatorEntry(node))
	})
	if legacy := fieldOf(spec, "resourceCustomizations"); legacy.Key != nil {
		overrides = append(overrides, r.legacy(legacy)...)
	}
	return overrides
}

func (r reader) operatorEntry(node *yaml.Node) stored.OverrideName {
	fields := r.fields(node, []string{"group", "kind", "customization"}, false)
	r.scope(node, fields)
	r.lists(r.fields(fields["customization"].Value, listFields, false))
	name := stored.OverrideName(strings.TrimPrefix(r.entry.Scope.Group+"/"+r.entry.Scope.Kind, "/"))
	if manager := r.firstManager(); manager != nil && !isTemplated(string(name)) {
		for _, problem := range diagnose.Override(name, true).Problems {
			if problem.Check == check.DeadManagers {
				r.add(manager.node, problem).readAs("managers of this kind").
					Advise("list them under extraConfig, in the key %s_KIND", stored.KeyPrefix)
			}
		}
	}
	return name
}
