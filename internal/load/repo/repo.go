// Package repo finds every Application that Argo CD would make of a repository, and its manifests.
//
// Applications come from plain files, from kustomizations, from ApplicationSets, and from rendering other
// Applications. Each remembers where it is declared, so that it can be edited.
package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/appset"
	"github.com/driftrules/driftrules/internal/load/remote"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Options say which part of a repository to read, and how to render it.
type Options struct {
	// Path is a file or a directory, and At names further mappings in it. A file's Applications are rendered only
	// on demand, so any that they would create are not found.
	Path string
	At   gitops.At

	Config   rules.Repository
	Limits   settings.Limits
	Renderer *render.Renderer
	// Remote gives the sources that are not on disk. Without it they stay unrendered.
	Remote *remote.Cache
	// Namespace, if set, replaces each Application's destination.
	Namespace string
	// ArgoCD is the release to render and expand as.
	ArgoCD argoversion.Version
	// Complete, if set, adds to each Application what the files do not say, such as the version of Argo CD.
	Complete func(*argoapp.App)
	// AppOriginsOnly speeds up a run that never asks which file declares an object, other than an Application.
	AppOriginsOnly bool
	// Adjust, if set, applies the user's flags to each render of an Application.
	Adjust func(*render.Request) error
}

// A Repository is the files under a path that configure Argo CD.
type Repository struct {
	Options
	// Root is the top of the repository, as a real path.
	Root string
	// IsFile says that Path is one file.
	IsFile bool
	Files  []*File
	// Unreadable holds an error for each file that shows signs of Argo CD, but cannot be read.
	Unreadable []error
	// LeftAlone has a note for each file that is a copy of another project's, or holds values that only At could name.
	LeftAlone rules.Diagnostics
	// RulesFiles are all that the directory holds. MisnamedRulesFiles have a name such as driftrules.yml.
	RulesFiles, MisnamedRulesFiles []string

	remotes  []string
	clusters []appset.Cluster
	// buildOptions is argocd-cm's kustomize.buildOptions.
	buildOptions string
	// serverSideDiff says that a file turns it on for every Application.
	serverSideDiff bool
	byPath         map[string]*File
	unreadable     map[string]bool
	// builds are the directories of the kustomizations that make Applications, and that no other includes.
	builds []string
	// kustomizations are the files of all those under Path.
	kustomizations []string
	renders        sync.Map // by directory and request, *renderHistory
	listings       sync.Map // by directory, *appset.Listing
}

// A File holds Applications, ApplicationSets or argocd-cm.
type File struct {
	*editor.Editor
	OnDisk *gitops.File

	realPath string
	// patchIn are the directories of the kustomizations that apply it to other objects. isTargeted says that one chooses them.
	patchIn    []string
	isTargeted bool
}

func (f *File) isPatch() bool { return len(f.patchIn) > 0 }

// A Version gives the content of each file to resolve with.
type Version func(*File) *gitops.File

// OnDisk is the Version that is in the files.
func OnDisk(f *File) *gitops.File { return f.OnDisk }

// HandWritten is the Version without anything that compile --write has added.
func HandWritten(f *File) *gitops.File {
	if len(f.Targets) == 0 {
		return f.OnDisk
	}
	return f.Targets[0].File
}

// Open reads the files. It renders nothing.
func Open(ctx context.Context, options Options) (*Repository, error) {
	info, err := os.Stat(options.Path)
	if err != nil {
		return nil, err
	}
	r := &Repository{Options: options, IsFile: !info.IsDir(), byPath: map[string]*File{}, unreadable: map[string]bool{}}
	paths, err := gitops.Walk(r.Path)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !path.Named && r.excludes(path.Name) {
			continue
		}
		if !path.Named && filepath.Base(path.Name) == rulesfile.Name {
			r.RulesFiles = append(r.RulesFiles, path.Name)
		} else if !path.Named && isMisnamedRulesFile(path.Name) {
			r.MisnamedRulesFiles = append(r.MisnamedRulesFiles, path.Name)
		} else if err := r.open(path); err != nil {
			r.Unreadable, r.unreadable[RealPath(path.Name)] = append(r.Unreadable, err), true
		}
	}
	if err := r.findRoot(); err != nil {
		return nil, err
	}
	if err := r.readClusters(); err != nil {
		return nil, err
	}
	return r, r.findBuilds(paths)
}

var (
	nearRulesName = regexp.MustCompile(`(?i)(^|\.)driftrules\.ya?ml$`)
	rulesVersion  = regexp.MustCompile(`(?m)^\W?version:`)
)

// isMisnamedRulesFile looks inside, since a workflow or an Application may well be called driftrules.yml.
func isMisnamedRulesFile(path string) bool {
	if !nearRulesName.MatchString(filepath.Base(path)) {
		return false
	}
	data, _ := yamlfile.ReadFile(path, settings.DefaultLimits().RulesSize) // one that cannot be read is none
	return rulesVersion.Match(data)
}

// declaresApps finds an Application in a Helm template that is not YAML until it is rendered.
var declaresApps = regexp.MustCompile(`(?m)^\W*kind:\s*["']?Application(Set)?\b`)

func (r *Repository) open(path gitops.Path) error {
	file, err := gitops.Load(path, r.Limits)
	if file == nil {
		return err
	}
	e, err := editor.Open(file, r.At)
	if err != nil {
		return err
	}
	r.serverSideDiff = r.serverSideDiff || file.EnablesServerSideDiff()
	if file.Vendored != "" && len(e.Targets) == 0 {
		r.LeftAlone = append(r.LeftAlone, e.Diagnostics...)
	} else if len(e.Targets)+len(e.Strays) > 0 || file.Template && declaresApps.MatchString(file.Text) {
		f := &File{Editor: e, OnDisk: file, realPath: RealPath(path.Name)}
		r.Files, r.byPath[f.realPath] = append(r.Files, f), f
	}
	if at, position, found := file.ChartValues(); found && file.Vendored == "" && len(r.At.Path) == 0 {
		r.LeftAlone = append(r.LeftAlone, rules.Diagnostic{
			Position: position, Severity: rules.Note, Check: check.NotWritten,
			Message: fmt.Sprintf("these are values of the argocd-apps chart; to give its Applications entries, pass --at '%s'", at),
		})
	}
	for _, target := range e.Targets {
		if target.Kind == gitops.ConfigMap {
			r.buildOptions = cmp.Or(r.buildOptions, target.Data()["kustomize.buildOptions"])
		}
	}
	return nil
}

func (r *Repository) excludes(path string) bool { return pattern.MatchPath(r.Config.Exclude, path) }

func (r *Repository) readClusters() error {
	name := r.Config.Clusters
	if name == "" {
		return nil
	}
	data, err := yamlfile.ReadFile(name, r.Limits.FileSize)
	if err != nil {
		return fmt.Errorf("the clusters file: %w", err)
	}
	objects, err := kube.ParseObjects(name, data, r.Limits)
	if err != nil {
		return err
	}
	if r.clusters, err = appset.ReadClusters(objects); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// RealPath returns the name by which a file is known, however it was reached.
func RealPath(path string) string {
	if resolved, err := gitops.RealPath(path); err == nil {
		return resolved
	}
	absolute, _ := filepath.Abs(path) // the current directory exists, since files were read from it
	return absolute
}

// SameFile reports whether two paths lead to one file or directory.
func SameFile(a, b string) bool { return RealPath(a) == RealPath(b) }

// within returns a real path from the top of a directory, with slashes, if it is inside.
func within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
