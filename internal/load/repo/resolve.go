package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/appset"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
	"github.com/driftrules/driftrules/internal/load/render/redact"
	"github.com/driftrules/driftrules/pkg/rules"
)

const (
	// parallel is more than there are workers, since downloads wait for the network.
	parallel = 16
	// maxDepth stops an app of apps that makes ever new ones.
	maxDepth = 20
)

// Resolved is what Argo CD would make of one Version of the files.
type Resolved struct {
	// Applications has the ApplicationSets and the other templates too, in a stable order.
	Applications []*Application
	// Unbuilt has a warning for each kustomization of Applications that fails. Its resources count as plain files.
	Unbuilt rules.Diagnostics

	byKey map[string]*Application
}

// Find returns the same Application as one that another Version gave, or nil.
func (r *Resolved) Find(other *Application) *Application { return r.byKey[other.key] }

// A resolver works on one Version. Rendering and expanding run in parallel; all else is done by one goroutine.
type resolver struct {
	*Repository
	version Version
	result  *Resolved

	// byContent makes one Application of a file that is found both by itself and through its parent.
	byContent map[string]*Application
	indexes   map[*File]*targetIndex
	sameName  map[string]int
}

// A root is Applications that no other need deploy: those in one plain file, or those that a kustomization builds.
type root struct {
	file string
	apps []*Application
	read []string
}

// Resolve finds the Applications in a Version of the files. It renders again only what that Version changes.
func (r *Repository) Resolve(ctx context.Context, version Version) (*Resolved, error) {
	s := &resolver{
		Repository: r, version: version, result: &Resolved{byKey: map[string]*Application{}},
		byContent: map[string]*Application{}, indexes: map[*File]*targetIndex{}, sameName: map[string]int{},
	}
	roots := s.roots(ctx)
	var level []*Application
	for _, root := range roots {
		level = append(level, root.apps...)
	}
	level = check.Distinct(level)
	for depth := 0; len(level) > 0 && ctx.Err() == nil; depth++ {
		level = s.descend(ctx, level, depth)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	s.addTemplates(s.addReachable(roots))
	s.addConfigMap()
	return s.result, nil
}

func (r *resolver) roots(ctx context.Context) []root {
	built, errs := make([]*rendering, len(r.builds)), make([]error, len(r.builds))
	inParallel(len(r.builds), func(i int) {
		at := directory{Location: r.locationOf(r.builds[i])}
		built[i], errs[i] = r.render(ctx, r.version, at, render.Request{KustomizeBuildOptions: r.buildOptions})
	})
	var roots []root
	consumed, unbuilt := map[string]bool{}, map[string]*Problem{}
	for i, dir := range r.builds {
		file := kustomize.FileIn(dir)
		if errs[i] != nil {
			problem := r.problemOf(fmt.Errorf("building %s: %w", gitops.Shorten(dir), errs[i]))
			for _, path := range r.filesOf(dir) {
				unbuilt[path] = problem
			}
			r.result.Unbuilt = append(r.result.Unbuilt, rules.Diagnostic{
				Position: rules.Position{File: gitops.Shorten(file)}, Severity: rules.Warning, Check: check.NotRendered,
				Message: fmt.Sprintf("this kustomization cannot be built, so its Applications are read without its patches: %v", errs[i]),
			})
			continue
		}
		apps := slices.DeleteFunc(r.appsIn(built[i], nil), func(a *Application) bool {
			return a.Declared == nil && a.Patches == nil && !r.covers(dir)
		})
		roots = append(roots, root{file: RealPath(file), apps: apps, read: built[i].read})
		for _, path := range built[i].read {
			consumed[path] = true
		}
	}
	for _, f := range r.Files {
		if f.OnDisk.Template || f.isPatch() || consumed[f.realPath] {
			continue
		}
		plain, index := root{file: f.realPath}, yamlfile.Index{}
		for _, target := range f.Targets {
			// One without a spec is a patch of an Application's metadata.
			if target.Kind == gitops.Application && !target.Named && (target.Node != nil || r.IsFile) {
				a := newApplication(target.In(r.version(f), index).Object())
				a.Declared, a.Position, a.inputs = target, rules.Position{File: f.OnDisk.Path, Line: target.Line}, []string{f.realPath}
				a.Path, _ = within(r.Root, f.realPath)
				if a.Doubt = unbuilt[f.realPath]; a.Doubt != nil && a.Doubt.Reason == Failed {
					a.problem = a.Doubt
				}
				plain.apps = append(plain.apps, r.unique(a))
			}
		}
		roots = append(roots, plain)
	}
	return roots
}

func newApplication(object *unstructured.Unstructured) *Application {
	app, _ := argoapp.Read(object)
	return &Application{App: app, Object: object}
}

// appsIn returns the Applications and ApplicationSets among rendered objects.
func (r *resolver) appsIn(built *rendering, parent *Application) []*Application {
	var apps []*Application
	var origins []string
	names := map[string][]string{}
	for i, object := range built.having("argoproj.io/") {
		if argoapp.SpecPath(object) != nil {
			apps, origins = append(apps, newApplication(object)), append(origins, built.origins[i])
			names[built.origins[i]] = append(names[built.origins[i]], object.GetName())
		}
	}
	written := map[string]map[string]string{}
	for origin, inFile := range names {
		if f := r.byPath[origin]; f != nil && built.isKustomization {
			written[origin] = r.indexOf(f).writtenNames(inFile)
		}
	}
	for i, a := range apps {
		a.Parent, a.inputs = parent, built.read
		r.declare(a, origins[i], written[origins[i]][a.Object.GetName()], built.isKustomization)
		if built.isKustomization && !built.isRemote {
			a.addPath(r.Root, kustomize.FileIn(filepath.Join(built.at.Root, built.at.Path)))
		}
		if apps[i] = r.unique(a); parent != nil {
			apps[i].Namespace = cmp.Or(apps[i].Namespace, parent.Destination.Namespace)
		}
	}
	return apps
}

// unique returns the first Application that was found with the same content and the same files to edit.
func (r *resolver) unique(a *Application) *Application {
	content, _ := json.Marshal(a.Object.Object) // it has come from YAML or JSON
	identity := fmt.Sprintf("%s %p %s", a.Path, a.Declared, content)
	for _, patch := range a.Patches {
		identity += fmt.Sprintf(" %p", patch)
	}
	if r.byContent[identity] == nil {
		r.byContent[identity] = a
		r.complete(a)
	}
	first := r.byContent[identity]
	first.OverlayPaths = check.Distinct(slices.Concat(first.OverlayPaths, a.OverlayPaths))
	return first
}

func (r *resolver) complete(a *Application) {
	for _, cluster := range r.clusters {
		a.NameCluster(cluster.Name, cluster.Server)
	}
	a.Destination.Namespace = cmp.Or(r.Namespace, a.Destination.Namespace)
	if r.Complete != nil {
		r.Complete(a.App)
	}
}

// descend expands or renders one level of Applications, and returns those that are new.
func (r *resolver) descend(ctx context.Context, level []*Application, depth int) []*Application {
	generated, rendered := make([][]*unstructured.Unstructured, len(level)), make([][]*rendering, len(level))
	inParallel(len(level), func(i int) {
		switch a := level[i]; {
		case a.Template != nil:
			generated[i] = r.expand(ctx, a)
		case depth >= maxDepth || int64(len(r.byContent)) > 2*r.Limits.Generated.Max:
			a.problem = &Problem{Reason: Failed, Err: errors.New("the Applications keep creating new ones"),
				Advice: "look for a chart that makes Applications which point back at it"}
		case !r.IsFile:
			rendered[i], a.failure = r.renderSources(ctx, r.version, a, "")
		}
	})
	var next []*Application
	for i, a := range level {
		for _, object := range generated[i] {
			child := newApplication(object)
			child.Set, child.GeneratedBy, child.Position, child.Path, child.inputs = a, a.App, a.Position, a.Path, a.inputs
			child.OverlayPaths = a.OverlayPaths
			r.complete(child)
			a.Generated, next = append(a.Generated, child), append(next, child)
		}
		a.children = a.Generated
		for _, built := range rendered[i] {
			a.read, a.children = append(a.read, built.read...), append(a.children, r.appsIn(built, a)...)
		}
		a.descended = true
	}
	for _, a := range level {
		next = append(next, slices.DeleteFunc(slices.Clone(a.children), func(child *Application) bool { return child.descended })...)
	}
	return check.Distinct(next)
}

func inParallel(count int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(parallel)
	for i := range count {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // work has no error
}

func (r *resolver) expand(ctx context.Context, set *Application) []*unstructured.Unstructured {
	apps, err := r.Expand(ctx, set.Object)
	if err != nil {
		// A template's error can quote a parameter, and so a password.
		if set.Unexpanded = r.problemOf(err); set.Unexpanded.Reason == Failed {
			set.Unexpanded.Err = errors.New(redact.Message(err.Error(), maps.All(map[string][]byte{})))
		}
	}
	if set.Doubt = cmp.Or(set.Unexpanded, set.Doubt); len(apps) == 0 && set.Doubt == nil {
		set.Doubt = &Problem{Reason: Generator, Err: errors.New("its generators give no Application"),
			Advice: "if they read another repository, name its checkout in repository.checkouts or with --checkout URL=DIR"}
	}
	return apps
}

// Expand returns the Applications that an ApplicationSet generates.
func (r *Repository) Expand(ctx context.Context, set *unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	return appset.Expand(ctx, set, appset.Inputs{
		Clusters: r.clusters, Answers: r.Config.Generators[set.GetName()], Limits: r.Limits, ArgoCD: r.ArgoCD,
		Repository: func(ctx context.Context, url, revision string) (fs.FS, error) {
			dir, err := r.repositoryAt(ctx, url, revision)
			if err != nil {
				return nil, err
			}
			listing, _ := r.listings.LoadOrStore(dir.top(), appset.NewListing(os.DirFS(dir.top())))
			return listing.(fs.FS), nil
		},
	})
}

// addReachable adds the Applications that Argo CD would have. A file that another Application uses counts through
// that one alone, which may change it. It returns the files that were used.
func (r *resolver) addReachable(roots []root) map[string]bool {
	usedByAny, used := map[string]bool{}, map[string]bool{}
	for _, a := range r.byContent {
		for _, generated := range append([]*Application{a}, a.Generated...) {
			for _, path := range generated.read {
				usedByAny[path] = true
			}
		}
	}
	// What is left after the first pass deploys itself, or is in a cycle. Parents go first there.
	for pass := range 3 {
		for _, root := range roots {
			isParent := slices.ContainsFunc(root.apps, func(a *Application) bool { return len(a.children) > 0 })
			if used[root.file] || usedByAny[root.file] && (pass == 0 || pass == 1 && !isParent) {
				continue
			}
			for _, path := range append(root.read, root.file) {
				used[path] = true
			}
			for _, a := range root.apps {
				r.add(a, nil, used)
			}
		}
	}
	return used
}

func (r *resolver) add(a *Application, ancestors []*Application, used map[string]bool) {
	if i := slices.Index(ancestors, a); i >= 0 && a.Cycle == nil {
		for _, member := range ancestors[i:] {
			a.Cycle = append(a.Cycle, member.Title())
		}
	}
	if a.key != "" {
		return
	}
	name := fmt.Sprint(a.Position, a.Title())
	a.key = fmt.Sprint(name, r.sameName[name])
	r.sameName[name]++
	r.result.Applications, r.result.byKey[a.key] = append(r.result.Applications, a), a
	for _, path := range a.read {
		used[path] = true
	}
	for _, child := range a.children {
		if child.Set != nil {
			child.Namespace = a.Namespace // a parent may have given the set its own
		}
		if child.Parent == nil && child.Set == nil && child != a {
			child.Parent = a
		}
		r.add(child, append(ancestors, a), used)
	}
}

// addConfigMap gives every Application the repository's argocd-cm, which may be spread over a base and its patches.
func (r *resolver) addConfigMap() {
	var overrides []stored.Entry
	var merged map[string]string
	for _, f := range r.Files {
		index := yamlfile.Index{}
		for _, target := range f.Targets {
			if target.Kind == gitops.ConfigMap {
				data := target.In(r.version(f), index).Data()
				loaded, _ := stored.ReadOverrides(data) // one that Argo CD cannot load ignores nothing
				overrides, merged = append(overrides, loaded.Entries()...), labels.Merge(merged, data)
			}
		}
	}
	for _, a := range r.result.Applications {
		a.Overrides, a.ConfigMap, a.ServerSideDiffByDefault = overrides, merged, r.serverSideDiff
	}
}
