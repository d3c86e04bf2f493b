package write

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// errOrphaned keeps a forgotten -r from emptying every file.
var errOrphaned = errors.New("it holds our entries, but the run has no rules file for it; " +
	"name one with -r, which to remove them need hold only version: 1")

// A configMap gives the defaults to argocd-cm.
type configMap struct {
	*planner
	target *editor.Target
}

func (c configMap) subject() subject {
	return subject{"argocd-cm", rules.Position{File: c.target.File.Path, Line: c.target.Line}}
}

func (c configMap) propose(context.Context) {
	if c.Rules == nil {
		return
	}
	alone, err := ignoredifferences.ForConfigMap(c.Rules, nil)
	if err != nil {
		return
	}
	// Taking a key out would bring the legacy entry that it replaces back to life.
	overLegacy, err := ignoredifferences.ForConfigMap(c.Rules, map[string]string{stored.LegacyKey: c.target.Data()[stored.LegacyKey]})
	if err != nil {
		return
	}
	maps.DeleteFunc(alone.Keys, func(key, value string) bool { return overLegacy.Keys[key] != value })
	c.target.Keys = alone.Keys
}

func (c configMap) compile(context.Context) error {
	c.target.Keys = nil
	if c.Rules == nil && c.target.HadEntries {
		return errOrphaned
	} else if c.Rules == nil {
		return nil
	}
	if c.target.Unmarked {
		if len(c.Rules.Defaults) > 0 {
			c.report.say(c.subject().position, rules.Warning, check.NotWritten, "argocd-cm does not get the defaults: %v", errUnmarked)
		}
		return nil
	}
	existing, broken := loadable(c.target.Data())
	data, err := ignoredifferences.ForConfigMap(c.Rules, existing)
	if err != nil {
		return err
	}
	for _, key := range broken {
		if _, compiled := data.Keys[key]; compiled {
			return fmt.Errorf("we cannot add to the key %s, which Argo CD cannot load; driftrules lint says why", key)
		} else if len(data.Keys) > 0 {
			c.report.say(c.subject().position, rules.Warning, check.NotLoaded, "Argo CD cannot load the key %s, "+
				"and until that is fixed loads none of argocd-cm's customizations, the compiled ones included; "+
				"driftrules lint says why", key)
		}
	}
	c.target.Keys = data.Keys
	c.report.add(subject{}, data.Diagnostics...)
	if c.target.HadEntries && len(data.Keys) == 0 {
		c.report.say(c.subject().position, rules.Warning, check.EntriesRemoved,
			"argocd-cm loses all of our entries, since the rules have no defaults")
	}
	return nil
}

// loadable parts argocd-cm's data from the keys whose value Argo CD cannot load.
func loadable(data map[string]string) (rest map[string]string, broken []string) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if _, err := ignoredifferences.Overrides(map[string]string{key: data[key]}); err != nil {
			broken = append(broken, key)
			delete(data, key)
		}
	}
	return data, broken
}
