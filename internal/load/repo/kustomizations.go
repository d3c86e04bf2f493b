package repo

import (
	"path/filepath"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
)

// findBuilds finds the kustomizations that Applications must be read through, and the files that are their patches.
// It looks at the whole work tree: an overlay outside Path may well patch an Application inside it.
func (r *Repository) findBuilds(paths []gitops.Path) error {
	if !slices.ContainsFunc(r.Files, (*File).holdsApps) {
		return nil
	}
	if top := r.Root; r.IsFile || RealPath(r.Path) != top {
		if !exists(filepath.Join(top, ".git")) && !r.IsFile {
			top = r.Path
		} else if !exists(filepath.Join(top, ".git")) {
			top = filepath.Dir(r.Path)
		}
		var err error
		if paths, err = gitops.Walk(top); err != nil {
			return err
		}
	}
	g := graph{Repository: r, makesApps: map[string]bool{}, included: map[string]bool{}}
	for _, path := range paths {
		if slices.Contains(kustomize.Files, filepath.Base(path.Name)) && !r.excludes(path.Name) {
			if dir := RealPath(filepath.Dir(path.Name)); g.visit(dir) {
				r.builds = append(r.builds, dir)
			}
		}
	}
	r.builds = slices.DeleteFunc(slices.Compact(r.builds), func(dir string) bool { return g.included[dir] })
	return nil
}

func (f *File) holdsApps() bool {
	return slices.ContainsFunc(f.Targets, func(t *editor.Target) bool { return t.Kind == gitops.Application && !t.Named })
}

// A graph follows kustomizations to the files and directories that they name.
type graph struct {
	*Repository
	makesApps map[string]bool
	// included holds what is not built by itself: bases and components.
	included map[string]bool
}

// visit reports whether a file holds Applications, or a directory's kustomization uses one that does.
func (g graph) visit(path string) bool {
	if f := g.byPath[path]; f != nil {
		return f.holdsApps()
	}
	if found, seen := g.makesApps[path]; seen {
		return found
	}
	g.makesApps[path] = false // ends a cycle
	k := kustomize.ReadReferences(path, g.Limits)
	g.included[path] = g.included[path] || k.IsComponent
	for _, name := range slices.Concat(k.Resources, k.Patches) {
		used := RealPath(filepath.Join(path, name))
		g.included[used] = true
		if f := g.byPath[used]; f != nil && slices.Contains(k.Patches, name) {
			f.isPatch = true
		}
		g.makesApps[path] = g.visit(used) || g.makesApps[path]
	}
	return g.makesApps[path]
}
