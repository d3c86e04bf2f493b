package repo

import (
	"path/filepath"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
)

// findBuilds finds the kustomizations that Applications must be read through, and the files that are their patches.
// It looks at the whole work tree: an overlay outside Path may well patch an Application inside it.
func (r *Repository) findBuilds(paths []gitops.Path) error {
	g := graph{Repository: r, makesApps: map[string]bool{}, included: map[string]bool{}, readsOutside: true}
	g.visitAll(paths)
	if top := r.Root; RealPath(r.Path) != top && slices.ContainsFunc(r.Files, (*File).holdsApps) {
		if !exists(filepath.Join(top, ".git")) && !r.IsFile {
			top = r.Path
		} else if !exists(filepath.Join(top, ".git")) {
			top = filepath.Dir(r.Path)
		}
		all, err := gitops.Walk(top)
		if err != nil {
			return err
		}
		g.readsOutside = false
		g.visitAll(all)
	}
	r.builds = slices.DeleteFunc(check.Distinct(r.builds), func(dir string) bool { return g.included[dir] })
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
	// readsOutside has Applications count that are declared outside Path, as the base of an overlay inside it.
	readsOutside bool
}

func (g graph) visitAll(paths []gitops.Path) {
	for _, path := range paths {
		if slices.Contains(kustomize.Files, filepath.Base(path.Name)) && !g.excludes(path.Name) {
			if g.readsOutside {
				g.kustomizations = append(g.kustomizations, path.Name)
			}
			if dir := RealPath(filepath.Dir(path.Name)); g.visit(dir) {
				g.builds = append(g.builds, dir)
			}
		}
	}
}

// visit reports whether a file holds Applications, or a directory's kustomization uses one that does.
func (g graph) visit(path string) bool {
	if f := g.byPath[path]; f != nil {
		return f.holdsApps()
	}
	if found, seen := g.makesApps[path]; seen {
		return found
	}
	if g.readsOutside && !g.covers(path) && !isDir(path) {
		data, _ := yamlfile.ReadFile(path, g.Limits.FileSize) // the build reports it
		g.makesApps[path] = declaresApps.Match(data)
		return g.makesApps[path]
	}
	g.makesApps[path] = false // ends a cycle
	k := kustomize.ReadReferences(path, g.Limits)
	g.included[path] = g.included[path] || k.IsComponent
	for _, name := range slices.Concat(k.Resources, k.Patches) {
		used := RealPath(filepath.Join(path, name))
		g.included[used] = true
		if f := g.byPath[used]; f != nil && slices.Contains(k.Patches, name) {
			f.patchIn, f.isTargeted = append(f.patchIn, path), f.isTargeted || slices.Contains(k.Targeted, name)
		}
		g.makesApps[path] = g.visit(used) || g.makesApps[path]
	}
	return g.makesApps[path]
}

// filesOf returns the resources of a kustomization and of its bases, as real paths.
func (r *Repository) filesOf(dir string) []string {
	var files []string
	for _, base := range append(kustomize.Bases(dir, r.Limits), dir) {
		for _, name := range kustomize.ReadReferences(base, r.Limits).Resources {
			files = append(files, RealPath(filepath.Join(base, name)))
		}
	}
	return files
}

// covers reports whether a real path is at or under Path.
func (r *Repository) covers(path string) bool {
	_, inside := within(RealPath(r.Path), path)
	return inside
}

// BuildsApps reports whether a kustomization makes Applications of the files, or of bases elsewhere.
func (r *Repository) BuildsApps() bool { return len(r.builds) > 0 }
