package write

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
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/pkg/rules"
)

// hasSource reports whether the user gave this Application's SOURCE.
func (a *application) hasSource() bool { return a.named && (a.SourceDir != "" || a.Objects != nil) }

func (a *application) deploysSource() bool { return slices.ContainsFunc(a.sources, a.isSourceDir) }

func (a *application) isSourceDir(s source) bool {
	dir, err := gitops.RealPath(a.SourceDir)
	resolved, _ := gitops.RealPath(s.dir) // what is not there is not the same
	return err == nil && s.dir != "" && dir == resolved
}

// ownsManifests reports whether the rules were written for these very manifests, which are then always read.
func (a *application) ownsManifests() bool {
	return a.hasSource() || slices.ContainsFunc(a.sources, func(s source) bool { return s.rulesFile != "" })
}

// passedOverRules reports whether a rules file at a source's path was taken for another repository's.
func (a *application) passedOverRules() bool {
	return slices.ContainsFunc(a.sources, func(s source) bool { return s.foreignRules != "" })
}

func (a *application) rulesInSources() ([]rules.Set, error) {
	var sets []rules.Set
	for _, s := range a.sources {
		if s.foreignRules != "" {
			a.report.say(a.subject().position, rules.Warning, check.NotWritten, "%s does not get %s, since its repoURL is none of this "+
				"repository's remotes; "+
				"add that remote, or pass the directory as SOURCE and name this file with --write", a.subject().name, s.foreignRules)
		}
		if s.rulesFile == "" {
			continue
		}
		file, err := a.repository.load(s.rulesFile)
		if err != nil {
			return nil, err
		}
		path, _ := gitops.RealPath(s.rulesFile) // it has just been read
		if !a.usedRules[path] && !a.isRunsRules(path) {
			a.report.add(subject{}, file.Notes...)
			if len(file.Defaults)+len(file.Applications) > 0 {
				a.report.say(rules.Position{File: s.rulesFile}, rules.Note, check.NotWritten,
					"its defaults and applications are written only if it is named with -r")
			}
		}
		a.usedRules[path] = true
		sets = append(sets, file.Set)
	}
	return sets, nil
}

func (p *planner) isRunsRules(path string) bool {
	return slices.ContainsFunc(p.RulesPaths, func(name string) bool {
		resolved, _ := gitops.RealPath(name) // it has been read
		return resolved == path
	})
}

// varies reports whether a value holds an action of a Helm template, or a parameter of an ApplicationSet.
func (a *application) varies(value any) bool {
	text := fmt.Sprint(value)
	return gitops.IsMasked(text) || a.app.Template != nil && strings.Contains(text, "{{")
}

// render sets the Application's objects, or else why they cannot be known. Only a render that fails is an error.
func (a *application) render(ctx context.Context, namespace string) error {
	if a.rendered {
		return nil
	}
	if a.named && a.Objects != nil {
		a.objects, a.rendered = a.Objects, true
		return nil
	}
	var apps []sourceApp
	if apps, a.unknown = a.apps(namespace); a.unknown != nil {
		a.rendered = true
		if a.hasSource() {
			return a.unknown
		}
		return nil
	}
	var all []*unstructured.Unstructured
	for _, app := range apps {
		objects, err := a.Render(ctx, app.dir, app.Request)
		if err != nil {
			return fmt.Errorf("rendering %s: %w", app.dir, err)
		}
		all = append(all, objects...)
	}
	if len(all) == 0 {
		return fmt.Errorf("%s holds no Kubernetes objects", apps[0].dir)
	}
	a.objects, a.rendered = all, true
	return nil
}

type sourceApp struct {
	render.Request
	dir string
}

// apps returns what to render, or why that cannot be done here.
func (a *application) apps(namespace string) ([]sourceApp, error) {
	if a.hasSource() {
		return a.givenApps(namespace)
	}
	if a.Namespace == "" && a.varies(a.app.Destination.Namespace) {
		return nil, errors.New("its destination namespace is templated")
	}
	var apps []sourceApp
	for _, s := range a.sources {
		app, err := a.appOf(s, namespace)
		if err != nil {
			return nil, err
		}
		apps = append(apps, app)
	}
	if len(apps) == 0 {
		return nil, errors.New("it names no source")
	}
	return apps, nil
}

func (a *application) appOf(s source, namespace string) (sourceApp, error) {
	release, _, _ := unstructured.NestedString(s.content, "helm", "releaseName")
	if a.varies(s.options()) || release == "" && a.varies(a.app.Name) && exists(filepath.Join(s.dir, "Chart.yaml")) {
		return sourceApp{}, errors.New("its source or its release's name is templated")
	}
	app, err := requestFor(a.app.Name, namespace, s.content)
	if err == nil && s.dir == "" {
		err = errors.New("its source is not in this repository")
	}
	return sourceApp{app, s.dir}, err
}

func requestFor(name, namespace string, content map[string]any) (render.Request, error) {
	if chart, _ := content["chart"].(string); chart != "" {
		return render.Request{}, errors.New("the source is a chart in a Helm repository, which cannot be rendered here")
	}
	request, err := render.RequestFor(render.Build{Name: name, Namespace: namespace}, content)
	return request, cmp.Or(err, request.Validate())
}

// givenApps renders SOURCE with the options of the source that it stands for, as far as they are not templated.
func (a *application) givenApps(namespace string) ([]sourceApp, error) {
	i := slices.IndexFunc(a.sources, a.isSourceDir)
	if len(a.sources) > 1 && i < 0 {
		return nil, errors.New("SOURCE is none of its several sources; render them all yourself, and give the manifests as SOURCE")
	}
	content, name := map[string]any{}, a.app.Name
	if len(a.sources) > 0 {
		content = a.sources[max(i, 0)].options()
	}
	maps.DeleteFunc(content, func(key string, value any) bool { return key == "chart" || a.varies(value) })
	if a.varies(name) {
		name = ""
	}
	app, err := requestFor(name, namespace, content)
	if err != nil {
		return nil, fmt.Errorf("%w; render it yourself, and give the manifests as SOURCE", err)
	}
	apps := []sourceApp{{app, a.SourceDir}}
	for j, s := range a.sources {
		if j == max(i, 0) {
			continue
		}
		other, err := a.appOf(s, namespace)
		if err != nil {
			return nil, fmt.Errorf("another of its sources cannot be rendered (%w); "+
				"leave SOURCE out, or give all of the manifests as SOURCE", err)
		}
		apps = append(apps, other)
	}
	return apps, nil
}
