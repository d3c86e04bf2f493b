package repo

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/pkg/rules"
)

// addTemplates adds the Helm templates and the mappings of At that have given no Application, as they are written.
func (r *resolver) addTemplates(used map[string]bool) {
	declared, parents := map[*editor.Target]bool{}, map[string]*Application{}
	for _, a := range r.result.Applications {
		declared[a.Declared] = true
		for _, content := range a.Sources {
			if dir := filepath.Join(r.Root, text(content, "path")); parents[dir] == nil || a.failure != nil {
				parents[dir] = a
			}
		}
	}
	for _, f := range r.Files {
		var targets []*editor.Target
		for _, target := range f.Targets {
			if target.Kind == gitops.Application && (f.OnDisk.Template || target.Named) && !declared[target] {
				targets = append(targets, target)
			}
		}
		if len(f.Targets) == 0 && f.OnDisk.Template && !used[f.realPath] {
			targets = append(targets, nil)
		}
		chart, _, isTemplate := strings.Cut(f.realPath, string(filepath.Separator)+"templates"+string(filepath.Separator))
		if !isTemplate {
			chart = filepath.Dir(f.realPath) // of a values file
		}
		parent := parents[chart]
		for _, target := range targets {
			a := &Application{App: argoapp.ReadSpec(nil), Declared: target, Position: rules.Position{File: f.OnDisk.Path, Line: 1}}
			if target != nil {
				a.App, a.Position.Line = target.App(), target.Line
			}
			a.Path, _ = within(r.Root, f.realPath)
			a.InTemplate = f.OnDisk.Template
			r.complete(a)
			switch {
			case parent != nil && parent.failure != nil:
				a.Unexpanded = r.problemOf(fmt.Errorf("its parent, %s, is not rendered: %w", parent.Title(), parent.failure))
			case parent == nil && !used[f.realPath]:
				a.Unexpanded = &Problem{Reason: NoParent, Err: errors.New("no Application that was found deploys this file"),
					Advice: "add the root Application that points at its chart as a file, so that the chart is rendered with its values"}
			case target == nil || target.Unmarked:
				continue // its parents' values switch it off, and there is nothing to keep in step
			}
			a.Doubt = a.Unexpanded
			r.add(a, nil, used)
		}
	}
}
