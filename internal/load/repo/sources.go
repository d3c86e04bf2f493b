package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/remote"
	"github.com/driftrules/driftrules/internal/load/render"
)

// Manifests are the desired objects of one Application.
type Manifests struct {
	Objects []*unstructured.Unstructured
	// IsRemote says that one of its sources was downloaded.
	IsRemote bool
}

// Manifests renders an Application. If dir is set, it stands for one of the sources. The error is a *Problem.
func (r *Repository) Manifests(ctx context.Context, a *Application, dir string) (Manifests, error) {
	if a.problem != nil {
		return Manifests{}, a.problem
	}
	renderings, err := r.renderSources(ctx, OnDisk, a, dir)
	if err != nil {
		return Manifests{}, r.problemOf(err)
	}
	m := Manifests{Objects: []*unstructured.Unstructured{}}
	for _, built := range renderings {
		m.IsRemote = m.IsRemote || built.isRemote
		for _, object := range built.having("") {
			m.Objects = append(m.Objects, object)
		}
	}
	return m, nil
}

// renderSources returns what it could render, with the first error.
func (r *Repository) renderSources(ctx context.Context, version Version, a *Application, given string) ([]*rendering, error) {
	sources, replaced := a.objectSources(), -1
	if given != "" {
		replaced = slices.IndexFunc(sources, func(content map[string]any) bool { return r.isAt(content, given) })
		if replaced < 0 && len(sources) > 1 {
			return nil, errors.New("SOURCE is none of its several sources; render them all yourself, and give the manifests as SOURCE")
		}
		if replaced = max(replaced, 0); len(sources) == 0 {
			sources = []map[string]any{{}}
		}
	}
	if len(sources) == 0 {
		return nil, &Problem{Reason: MissingPath, Err: errors.New("it names no source")}
	}
	var renderings []*rendering
	var failure error
	for i, content := range sources {
		dir := ""
		if i == replaced {
			dir = given
		}
		if built, err := r.renderSource(ctx, version, a, content, dir); err == nil {
			renderings = append(renderings, built)
		} else {
			failure = cmp.Or(failure, err)
		}
	}
	return renderings, failure
}

// objectSources leaves out those that only lend their files to others.
func (a *Application) objectSources() []map[string]any {
	return slices.DeleteFunc(slices.Clone(a.Sources), func(content map[string]any) bool {
		return text(content, "ref") != "" && content["path"] == nil && content["chart"] == nil
	})
}

func (r *Repository) renderSource(ctx context.Context, version Version, a *Application, content map[string]any, given string) (
	*rendering, error) {
	name, namespace := a.Name, a.Destination.Namespace
	varies := func(value any) bool { return a.IsTemplate() && IsTemplated(fmt.Sprint(value)) }
	options := maps.Clone(content)
	delete(options, "repoURL")
	delete(options, "targetRevision")
	var at directory
	var err error
	switch {
	case given != "":
		// SOURCE is rendered with the options that are not templated.
		maps.DeleteFunc(options, func(key string, value any) bool { return key == "chart" || varies(value) })
		content, at.Location = options, r.locationOf(RealPath(given))
		if varies(name) {
			name = ""
		}
		if varies(namespace) {
			namespace = ""
		}
	case varies(options) || varies(namespace):
		return nil, errTemplated(a)
	default:
		if at, err = r.locate(ctx, content); err != nil {
			return nil, err
		}
		if varies(name) && text(content, "helm", "releaseName") == "" && exists(filepath.Join(at.top(), at.Path, "Chart.yaml")) {
			return nil, errTemplated(a)
		}
	}
	request, err := render.RequestFor(render.Build{Name: name, Project: a.Project, Namespace: namespace, Revision: at.revision}, content)
	if err != nil {
		return nil, err
	}
	request.Refs, request.KustomizeBuildOptions, request.ArgoCD = map[string]string{}, r.buildOptions, r.ArgoCD
	request.AppOriginsOnly = r.AppOriginsOnly
	if tool := r.Config.Plugins[text(content, "plugin", "name")]; tool != "" {
		request.Renderer, err = render.ParseTool(tool)
	}
	if err == nil && r.Adjust != nil {
		err = r.Adjust(&request)
	}
	if err != nil {
		return nil, err
	}
	for _, other := range a.Sources {
		if ref := text(other, "ref"); ref != "" && strings.Contains(fmt.Sprint(content["helm"]), "$"+ref+"/") {
			dir, err := r.repositoryAt(ctx, text(other, "repoURL"), text(other, "targetRevision"))
			if err != nil {
				return nil, err
			}
			request.Refs[ref], at.isRemote = dir.top(), at.isRemote || dir.isRemote
		}
	}
	built, err := r.render(ctx, version, at, request)
	if err != nil {
		return nil, fmt.Errorf("rendering %s: %w", cmp.Or(given, text(content, "chart"), text(content, "path")), err)
	}
	return built, nil
}

func errTemplated(a *Application) error {
	if a.Unexpanded != nil {
		return a.Unexpanded
	}
	return &Problem{Reason: Generator, Err: errors.New("its source, its destination or its release's name is templated")}
}

// A directory is where a source's files are.
type directory struct {
	render.Location
	isRemote bool
	revision string
}

// top is the directory that its Path counts from.
func (d directory) top() string { return cmp.Or(d.Download, d.Root) }

// locationOf places a real path in this repository, or else in whatever holds it and its bases.
func (r *Repository) locationOf(dir string) render.Location {
	path, inside := within(r.Root, dir)
	if !inside || !exists(filepath.Join(r.Root, ".git")) {
		// Without Git, the bases of a kustomization may be above the root.
		if wider, err := render.Locate(dir, r.Limits); err == nil {
			if _, holdsRoot := within(wider.Root, r.Root); holdsRoot || !inside {
				return wider
			}
		}
	}
	return render.Location{Root: r.Root, Path: path}
}

// locate finds a source's directory, on disk or else in the cache.
func (r *Repository) locate(ctx context.Context, content map[string]any) (directory, error) {
	url, path, revision := text(content, "repoURL"), text(content, "path"), text(content, "targetRevision")
	if dir, ok := r.localDir(content); ok {
		if root, given := r.checkout(url); given && root != r.Root {
			relative, _ := within(root, dir)
			return directory{Location: render.Location{Root: root, Path: relative}}, nil
		}
		return directory{Location: r.locationOf(dir)}, nil
	}
	if chart := text(content, "chart"); chart != "" {
		return r.download("the source is a chart in "+remote.Redact(url), func() (remote.Content, error) {
			return r.Remote.Chart(ctx, url, chart, revision)
		})
	}
	if strings.HasPrefix(url, "oci://") {
		if !r.ArgoCD.Has(argoversion.ReadsOCISources) {
			return directory{}, fmt.Errorf("its source is an OCI artifact, which Argo CD %s cannot read; upgrade it to 3.1", r.ArgoCD)
		}
		at, err := r.download("the source is in the registry "+remote.Redact(url), func() (remote.Content, error) {
			return r.Remote.OCI(ctx, url, revision)
		})
		at.Path = path
		return at, err
	}
	_, given := r.checkout(url)
	// With no remote to go by, a path whose folder is here is more likely a typo than another repository's.
	likelyHere := r.mayBe(url) && r.Remote == nil && (len(r.remotes) > 0 || isDir(filepath.Join(r.Root, filepath.Dir(path))))
	if given || r.isRemote(url) || likelyHere && filepath.Clean(path) != "." {
		return directory{}, &Problem{Reason: MissingPath, Err: fmt.Errorf("its path %s does not exist in %s", path, remote.Redact(url)),
			Advice: "correct the path, or name the right checkout in repository.checkouts or with --checkout URL=DIR"}
	}
	at, err := r.clone(ctx, url, revision)
	at.Path = path
	return at, err
}

// localDir returns a source's directory, if it is in this repository or in a checkout that the user has given.
func (r *Repository) localDir(content map[string]any) (string, bool) {
	url, chart := text(content, "repoURL"), text(content, "chart")
	path := filepath.FromSlash(strings.TrimPrefix(cmp.Or(chart, text(content, "path"), "."), "/"))
	root, given := r.checkout(url)
	if !given {
		// Every repository has a top, so that path says nothing unless a remote confirms it.
		if chart != "" || strings.HasPrefix(url, "oci://") || !r.mayBe(url) || filepath.Clean(path) == "." && len(r.remotes) == 0 {
			return "", false
		}
		root = r.Root
	}
	dir := filepath.Join(root, path)
	return dir, filepath.IsLocal(path) && isDir(dir)
}

// repositoryAt finds the top of a Git repository.
func (r *Repository) repositoryAt(ctx context.Context, url, revision string) (directory, error) {
	if dir, ok := r.checkout(url); ok {
		return directory{Location: render.Location{Root: dir}}, nil
	}
	if r.mayBe(url) {
		return directory{Location: render.Location{Root: r.Root}}, nil
	}
	return r.clone(ctx, url, revision)
}

func (r *Repository) clone(ctx context.Context, url, revision string) (directory, error) {
	at, err := r.download("its source is not in this repository, but in "+remote.Redact(url), func() (remote.Content, error) {
		return r.Remote.Git(ctx, url, revision)
	})
	if p, ok := errors.AsType[*Problem](err); ok && !p.Download {
		p.Advice = "name a checkout of it in repository.checkouts or with --checkout URL=DIR, or " + p.Advice
	}
	return at, err
}

func (r *Repository) download(what string, fetch func() (remote.Content, error)) (directory, error) {
	if r.Remote == nil {
		return directory{}, &Problem{Reason: Remote, Err: errors.New(what), Advice: allowRemote}
	}
	content, err := fetch()
	if err != nil {
		return directory{}, &Problem{Reason: Remote, Err: err, Download: true}
	}
	return directory{render.Location{Root: r.Root, Download: content.Path, Path: "."}, true, content.Revision}, nil
}

// Deploys reports whether one of an Application's sources is a directory.
func (r *Repository) Deploys(a *Application, dir string) bool {
	return slices.ContainsFunc(a.objectSources(), func(content map[string]any) bool { return r.isAt(content, dir) })
}

func (r *Repository) isAt(content map[string]any, dir string) bool {
	own, ok := r.localDir(content)
	return ok && SameFile(own, dir)
}

// OwnRules returns the rules files that the sidecar would read for an Application's sources. Foreign are those at
// the same path here, for a source whose repoURL is another repository.
func (r *Repository) OwnRules(a *Application) (own, foreign []string) {
	for _, content := range a.objectSources() {
		dir, isHere := r.localDir(content)
		if path := text(content, "path"); !isHere {
			if file := filepath.Join(r.Root, path, rulesfile.Name); filepath.Clean(path) != "." && content["chart"] == nil && exists(file) {
				foreign = append(foreign, gitops.Shorten(file))
			}
			continue
		}
		// A source that cannot be rendered has no parameter for the sidecar.
		request, _ := render.RequestFor(render.Build{}, content)
		name, _ := request.RulesFile()
		root, given := r.checkout(text(content, "repoURL"))
		if !given {
			root = r.Root
		}
		if strings.HasPrefix(name, "/") {
			dir = root
		}
		file := filepath.Join(dir, cmp.Or(name, rulesfile.Name))
		if _, inside := within(root, file); inside && (name != "" || exists(file)) {
			own = append(own, gitops.Shorten(file))
		}
	}
	return own, foreign
}

func text(content map[string]any, keys ...string) string {
	value, _ := kube.ValueAt(content, keys...).(string)
	return value
}
