package write

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A layer is one file's share of an argocd-cm.
type layer struct {
	*editor.Target
	file *repo.File
	// handWritten has the kinds for which people have written entries in it.
	handWritten map[match.Scope]bool
}

func newLayer(file *repo.File, target *editor.Target) layer {
	l := layer{target, file, map[match.Scope]bool{}}
	data, _ := loadable(target.Data())
	overrides, _ := stored.ReadOverrides(data) // it can be loaded
	for _, entry := range overrides.Entries() {
		l.handWritten[stored.ScopeOf(entry)] = true
	}
	return l
}

// fitLayers keeps a patch or a values file from hiding what people wrote beneath it, since a key replaces the one below.
// The lower layer has the defaults beside its own entries, so the upper one needs no key.
func (p *planner) fitLayers() {
	var layers []layer
	for _, f := range p.Files {
		for _, target := range f.Targets {
			if target.Kind == gitops.ConfigMap {
				layers = append(layers, newLayer(f, target))
			}
		}
	}
	keys := map[string]bool{}
	for _, upper := range layers {
		for _, lower := range layers {
			hides := func(key, _ string) bool {
				return !upper.hasEntriesFor(key) && lower.hasEntriesFor(key) && lower.Keys[key] != "" && p.IsOver(upper.file, lower.file)
			}
			maps.DeleteFunc(upper.Keys, hides)
		}
		for key := range upper.Keys {
			keys[regexp.QuoteMeta(key)] = true
		}
	}
	if len(keys) == 0 {
		return
	}
	names := append(slices.Sorted(maps.Keys(keys)), regexp.QuoteMeta(stored.LegacyKey))
	for _, file := range p.KustomizationsWith(regexp.MustCompile(`(?m)^[^#\n]*(` + strings.Join(names, "|") + `)["']?([:=]|\r?$)`)) {
		p.plan.IdleRules = true
		p.report.say(rules.Position{File: file}, rules.Warning, check.NotWritten, "this kustomization sets a key of argocd-cm that "+
			"replaces the defaults, or that they replace; move the key into a patch file, where driftrules can join the two")
	}
}

func (l layer) hasEntriesFor(key string) bool {
	return l.handWritten[stored.NameOfSuffix(strings.TrimPrefix(key, stored.KeyPrefix)).Scope()]
}
