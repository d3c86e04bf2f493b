package write

import (
	"fmt"
	"maps"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// compileConfigMaps gives the defaults to each argocd-cm, beside its hand-written keys or as if there were none.
func (p *planner) compileConfigMaps(withHandWritten bool) {
	for _, f := range p.Files {
		for _, target := range f.Targets {
			about := subject{"argocd-cm", rules.Position{File: f.OnDisk.Path, Line: target.Line}}
			switch {
			case target.Kind != gitops.ConfigMap:
			case !withHandWritten:
				target.Keys = p.adoptableKeys(target)
			default:
				p.reach.configMap = true
				if err := p.compileConfigMap(target, about.position); err != nil {
					p.report.fail(about, err)
					target.Keep()
				}
			}
		}
	}
	if withHandWritten {
		p.fitLayers()
	}
}

func (p *planner) adoptableKeys(target *editor.Target) map[string]string {
	if p.Rules == nil {
		return nil
	}
	alone, err := ignoredifferences.ForConfigMap(p.Rules, nil)
	if err != nil {
		return nil
	}
	// Taking a key out would bring the legacy entry that it replaces back to life.
	overLegacy, err := ignoredifferences.ForConfigMap(p.Rules, map[string]string{stored.LegacyKey: target.Data()[stored.LegacyKey]})
	if err != nil {
		return nil
	}
	maps.DeleteFunc(alone.Keys, func(key, value string) bool { return overLegacy.Keys[key] != value })
	return alone.Keys
}

func (p *planner) compileConfigMap(target *editor.Target, at rules.Position) error {
	switch {
	case p.Rules == nil && target.HadEntries:
		return errOrphaned
	case p.Rules == nil:
		return nil
	case target.Unmarked && len(p.Rules.Defaults) > 0:
		p.plan.IdleRules = true
		p.report.say(at, rules.Warning, check.NotWritten, "argocd-cm does not get the defaults: %v", errUnmarked)
		return nil
	}
	existing, broken := loadable(target.Data())
	data, err := ignoredifferences.ForConfigMap(p.Rules, existing)
	if err != nil {
		return err
	}
	for _, key := range broken {
		if _, compiled := data.Keys[key]; compiled {
			return fmt.Errorf("nothing can be added to the key %s, which Argo CD cannot load; driftrules lint says why", key)
		} else if len(data.Keys) > 0 {
			p.report.say(at, rules.Warning, check.NotLoaded, "Argo CD cannot load the key %s, and until that is fixed loads none of "+
				"argocd-cm's customizations, the compiled ones included; driftrules lint says why", key)
		}
	}
	target.Keys = data.Keys
	p.report.add(subject{}, data.Diagnostics...)
	if target.HadEntries && len(data.Keys) == 0 {
		p.report.say(at, rules.Warning, check.EntriesRemoved,
			"argocd-cm loses all of the entries that driftrules wrote, since the rules have no defaults")
	}
	return nil
}

// loadable parts argocd-cm's data from the keys whose value Argo CD cannot load.
func loadable(data map[string]string) (rest map[string]string, broken []string) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if _, err := stored.ReadOverrides(map[string]string{key: data[key]}); err != nil {
			broken = append(broken, key)
			delete(data, key)
		}
	}
	return data, broken
}
