package repo

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// declare finds where an object is written among the targets of the file that it came from, and the patches for it
// among the other files that went into it.
func (r *resolver) declare(a *Application, origin, writtenName string, isPatched bool) {
	a.Position = rules.Position{File: gitops.Shorten(origin), Line: 1}
	a.Path, _ = within(r.Root, origin)
	if origin == "" && a.Parent != nil {
		a.Position, a.Path = a.Parent.Position, a.Parent.Path
	}
	name := a.Object.GetName()
	a.InUnreadableFile = r.unreadable[origin]
	if f := r.byPath[origin]; f != nil {
		a.Position.File, a.InTemplate = f.OnDisk.Path, f.OnDisk.Template
		if at := declaresApps.FindStringIndex(f.OnDisk.Text); at != nil {
			a.Position.Line += strings.Count(f.OnDisk.Text[:at[1]], "\n")
		}
		if a.Declared = r.indexOf(f).find(a.Object, cmp.Or(writtenName, name)); a.Declared != nil {
			a.Position.Line = a.Declared.Line
		}
	}
	names := []string{name}
	if a.Declared != nil {
		names = append(names, nameOf(a.Declared))
	}
	if !isPatched && len(r.At.Path) == 0 {
		return
	}
	for _, path := range a.inputs {
		f := r.byPath[path]
		if f == nil || !f.isPatch() && len(r.At.Path) == 0 {
			continue
		}
		for _, name := range slices.Compact(names) {
			for _, target := range r.indexOf(f).byName[name] {
				switch {
				case target.Named:
					a.Declared, a.Position = target, rules.Position{File: f.OnDisk.Path, Line: target.Line}
					a.Path, _ = within(r.Root, path)
				case f.isPatch() && kindOf(target) == a.Object.GetKind():
					a.Patches = append(a.Patches, target)
					a.addPath(r.Root, path)
				}
			}
		}
		// A patch with a target applies whatever its own name is, which shows in the lists that it has replaced.
		for _, target := range r.indexOf(f).all {
			if f.isTargeted && !slices.Contains(a.Patches, target) && hasListOf(a.Object, target) {
				a.Patches = append(a.Patches, target)
			}
		}
	}
}

// addPath lets blocks select the Application by one more of its files.
func (a *Application) addPath(root, file string) {
	if path, inside := within(root, file); inside {
		a.OverlayPaths = append(a.OverlayPaths, path)
	}
}

func hasListOf(object *unstructured.Unstructured, patch *editor.Target) bool {
	built, _ := argoapp.Read(object)
	own := patch.App()
	return len(own.SyncOptions) > 0 && slices.Equal(own.SyncOptions, built.SyncOptions) ||
		len(own.Entries) > 0 && equality.Semantic.DeepEqual(own.Entries, built.Entries)
}

// A targetIndex holds the Applications and ApplicationSets of one file.
type targetIndex struct {
	all    []*editor.Target
	byName map[string][]*editor.Target
}

func (r *resolver) indexOf(f *File) *targetIndex {
	if r.indexes[f] == nil {
		x := &targetIndex{byName: map[string][]*editor.Target{}}
		for _, target := range f.Targets {
			if target.Kind == gitops.Application {
				x.all, x.byName[nameOf(target)] = append(x.all, target), append(x.byName[nameOf(target)], target)
			}
		}
		r.indexes[f] = x
	}
	return r.indexes[f]
}

// find returns the target that an object was made from. Without one of the written name, Helm has filled the name in.
func (x *targetIndex) find(object *unstructured.Unstructured, writtenName string) *editor.Target {
	candidates := x.byName[writtenName]
	if candidates == nil {
		candidates = x.all
	}
	var best *editor.Target
	most := -1
	for _, target := range candidates {
		if kind := kindOf(target); kind != object.GetKind() && kind != "" {
			continue
		}
		likeness := 0
		if parts := gitops.LiteralParts(nameOf(target)); pattern.Between(parts...).Match(object.GetName()) {
			likeness = 2 + 2*len(strings.Join(parts, ""))
		}
		if yamlfile.TextAt(target.Owner, "metadata", "namespace") == object.GetNamespace() {
			likeness++
		}
		if likeness > most {
			best, most = target, likeness
		}
	}
	return best
}

// writtenNames undoes the prefix and suffix that Kustomize has given the names of the objects from this file. Objects
// share those, so the pair that explains the most names is the right one.
func (x *targetIndex) writtenNames(names []string) map[string]string {
	written := map[string]string{}
	for _, name := range names {
		if _, done := written[name]; done || len(name) > validation.DNS1123SubdomainMaxLength {
			continue
		}
		var best map[string]string
		for length := len(name); length > 0; length-- {
			for start := range len(name) - length + 1 {
				if x.byName[name[start:start+length]] == nil {
					continue
				}
				if explained := x.explain(names, name[:start], name[start+length:]); len(explained) > len(best) {
					best = explained
				}
			}
		}
		maps.Copy(written, best)
	}
	return written
}

func (x *targetIndex) explain(names []string, prefix, suffix string) map[string]string {
	explained := map[string]string{}
	for _, name := range names {
		rest, hasPrefix := strings.CutPrefix(name, prefix)
		if rest, hasSuffix := strings.CutSuffix(rest, suffix); hasPrefix && hasSuffix && x.byName[rest] != nil {
			explained[name] = rest
		}
	}
	return explained
}

func nameOf(target *editor.Target) string {
	if target.Named {
		return target.App().Name
	}
	return yamlfile.TextAt(target.Owner, "metadata", "name")
}

func kindOf(target *editor.Target) string { return yamlfile.TextAt(target.Owner, "kind") }
