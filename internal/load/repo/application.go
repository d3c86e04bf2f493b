package repo

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/appset"
	"github.com/driftrules/driftrules/internal/load/remote"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An Application is one that Argo CD would have, or a template that stands for Applications which cannot be known.
// Its Objects are nil: see [Repository.Manifests].
type Application struct {
	*argoapp.App
	// Object is the Application or the ApplicationSet. It is nil for a Helm template, and for a mapping that At names.
	Object   *unstructured.Unstructured
	Position rules.Position
	// Declared is where to edit it, and nil if that is outside Path. Patches are Kustomize's for it.
	Declared *editor.Target
	Patches  []*editor.Target
	// Set is the ApplicationSet that generates it, and is then the one to edit. Generated is the reverse.
	Set       *Application
	Generated []*Application
	// Parent is the Application that deploys it, if one was found.
	Parent *Application
	// InTemplate says that it is declared in a Helm template under Path.
	InTemplate bool
	// Unexpanded says why a template gives none of its Applications, or not all.
	Unexpanded *Problem
	// Cycle names the Applications through which it deploys itself, itself first.
	Cycle []string

	// key is the same in every Version of the files.
	key       string
	children  []*Application
	descended bool
	// inputs lists the files that it was built from, as real paths.
	inputs []string
	// read lists the files that its own sources use.
	read    []string
	problem *Problem
}

// IsTemplate reports whether it is no Application itself, but stands for any number.
func (a *Application) IsTemplate() bool { return a.Template != nil || a.Object == nil }

// Title names it for people, as far as its name is known.
func (a *Application) Title() string {
	title := a.String()
	if gitops.IsMasked(title) || strings.HasSuffix(title, " ") {
		return "the " + strings.Fields(title)[0]
	}
	return title
}

// ReleaseName returns the name of the Helm release that it renders.
func (a *Application) ReleaseName() string {
	for _, content := range a.Sources {
		if name := text(content, "helm", "releaseName"); name != "" {
			return name
		}
	}
	return a.Name
}

// InputsWith returns those of the other files that it was built from which hold one of the words.
func (a *Application) InputsWith(words ...string) []string {
	var files []string
	for _, path := range a.inputs {
		data, _ := os.ReadFile(path) // it has been read before
		holds := func(word string) bool { return bytes.Contains(data, []byte(word)) }
		if !SameFile(path, a.Position.File) && slices.ContainsFunc(words, holds) {
			files = append(files, shorten(path))
		}
	}
	return files
}

// A Reason says in one word why an Application is not rendered, or a template not expanded.
type Reason string

// The reasons. They are part of the JSON that apps prints.
const (
	Remote      Reason = "remote"
	MissingPath Reason = "missing-path"
	Plugin      Reason = "plugin"
	Generator   Reason = "generator"
	Clusters    Reason = "clusters"
	NoParent    Reason = "no-parent"
	Failed      Reason = "error"
)

// A Problem is what keeps one Application from being resolved. It stops no other.
type Problem struct {
	Reason Reason
	Err    error
	// Advice says what to do, unless Err does.
	Advice string
	// Download says that a remote source was to be used, and could not be had.
	Download bool
}

func (p *Problem) Error() string {
	if p.Advice == "" {
		return p.Err.Error()
	}
	return p.Err.Error() + "; " + p.Advice
}

func (p *Problem) Unwrap() error { return p.Err }

const allowRemote = "set repository.remote: true in the rules file and run with --allow-remote"

// problemOf sorts an error by its reason.
func (r *Repository) problemOf(err error) *Problem {
	known, isKnown := errors.AsType[*Problem](err)
	failure, isRender := errors.AsType[*render.Error](err)
	switch {
	case errors.Is(err, remote.ErrNotCached):
		return &Problem{Reason: Remote, Err: err, Download: true, Advice: "run once with --allow-remote"}
	case isKnown:
		return &Problem{Reason: known.Reason, Err: err, Download: known.Download}
	case errors.Is(err, render.ErrRemote) && isRender && r.Renderer.Fetcher == nil:
		// The flag alone would make the entries depend on it.
		return &Problem{Reason: Remote, Err: errors.New(failure.Cause), Advice: allowRemote}
	case errors.Is(err, render.ErrRemote):
		return &Problem{Reason: Remote, Err: err, Download: true}
	case errors.Is(err, render.ErrMissingPath):
		return &Problem{Reason: MissingPath, Err: err}
	case errors.Is(err, render.ErrPlugin):
		return &Problem{Reason: Plugin, Err: err,
			Advice: "if it only runs kustomize, helm or directory, say so in repository.plugins or with --plugin NAME=RENDERER"}
	case errors.Is(err, appset.ErrNeedsClusters):
		return &Problem{Reason: Clusters, Err: err, Advice: "name a file of cluster Secrets in repository.clusters or with --clusters"}
	case errors.Is(err, appset.ErrNeedsService):
		return &Problem{Reason: Generator, Err: err, Advice: "write what it would answer under repository.generators in the rules file"}
	}
	return &Problem{Reason: Failed, Err: err}
}

// declare finds where an object is written among the targets of the file that it came from, and the patches for it
// among the other files that went into it.
func (r *resolver) declare(a *Application, origin string, isPatched bool) {
	a.Position = rules.Position{File: shorten(origin), Line: 1}
	a.Path, _ = within(r.Root, origin)
	if origin == "" {
		a.Position, a.Path = a.Parent.Position, a.Parent.Path
	}
	name := a.Object.GetName()
	if f := r.byPath[origin]; f != nil {
		a.Position.File, a.InTemplate = f.OnDisk.Path, f.OnDisk.Template
		if at := declaresApps.FindStringIndex(f.OnDisk.Text); at != nil {
			a.Position.Line += strings.Count(f.OnDisk.Text[:at[1]], "\n")
		}
		if a.Declared = r.indexOf(f).find(a.Object); a.Declared != nil {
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
		if f == nil || !f.isPatch && len(r.At.Path) == 0 {
			continue
		}
		for _, name := range slices.Compact(names) {
			for _, target := range r.indexOf(f).byName[name] {
				switch {
				case target.Named:
					a.Declared, a.Position = target, rules.Position{File: f.OnDisk.Path, Line: target.Line}
					a.Path, _ = within(r.Root, path)
				case f.isPatch && kindOf(target) == a.Object.GetKind():
					a.Patches = append(a.Patches, target)
				}
			}
		}
	}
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

// find returns the target that an object was made from. Kustomize may have added to its name, and Helm filled it in.
func (x *targetIndex) find(object *unstructured.Unstructured) *editor.Target {
	candidates := x.byName[object.GetName()]
	if len(candidates) == 0 {
		candidates = x.all
	}
	var best *editor.Target
	most := -1
	for _, target := range candidates {
		if kind := kindOf(target); kind != object.GetKind() && kind != "" {
			continue
		}
		likeness := 0
		parts := gitops.LiteralParts(nameOf(target))
		if pattern.Between(slices.Concat([]string{""}, parts, []string{""})...).Match(object.GetName()) {
			likeness = 2 + 2*len(strings.Join(parts, ""))
		}
		if textAt(target, "metadata", "namespace") == object.GetNamespace() {
			likeness++
		}
		if likeness > most {
			best, most = target, likeness
		}
	}
	return best
}

func nameOf(target *editor.Target) string {
	if target.Named {
		return target.App().Name
	}
	return textAt(target, "metadata", "name")
}

func kindOf(target *editor.Target) string { return textAt(target, "kind") }

func textAt(target *editor.Target, keys ...string) string {
	if node := yamlfile.Lookup(target.Owner, keys...); node != nil {
		return node.Value
	}
	return ""
}
