package render

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/util/git"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/rewrite"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/pkg/rules"
)

// parameter finds what an ApplicationSet fills in.
var parameter = regexp.MustCompile(`\{\{.*?\}\}`)

// A parentApp is an app whose objects may be Applications with rules files of their own in the same checkout.
type parentApp struct {
	job
	in    source.Input
	repos repositories
}

func (p parentApp) children(objects []*unstructured.Unstructured) ([]rewrite.Child, error) {
	var children []rewrite.Child
	for _, object := range objects {
		app, ok := argoapp.Read(object)
		if !ok {
			continue
		}
		child := rewrite.Child{Object: object}
		for _, content := range app.Sources {
			if err := p.readRules(&child, content); err != nil {
				return nil, fmt.Errorf("%s: %w", app, err)
			}
		}
		if len(child.Rules) > 0 {
			child.Objects, child.Unrendered = p.renderChild(app)
			child.OutOfReach = slices.ContainsFunc([]error{ErrRemote, ErrPlugin, errKustomizeVersion, errElsewhere},
				func(reason error) bool { return errors.Is(child.Unrendered, reason) })
		}
		if len(child.Rules)+len(child.Unread) > 0 {
			children = append(children, child)
		}
	}
	return children, nil
}

// readRules adds the rules file of one source to the child, or says why it cannot.
func (p parentApp) readRules(child *rewrite.Child, content map[string]any) error {
	dir := field(content, "path")
	if dir == "" || !p.hasRepository(content) {
		return nil
	}
	// Options that cannot be read name no rules file.
	request, _ := RequestFor(Build{}, content)
	name, _ := request.RulesFile()
	file := source.Join(path.Join(".", dir), cmp.Or(name, rulesfile.Name))
	passOver := func(file, reason string) error {
		child.Unread = append(child.Unread, rewrite.UnreadFile{Name: file, Reason: reason})
		return nil
	}
	switch {
	case parameter.MatchString(file):
		pattern := strings.Replace(parameter.ReplaceAllString(file, "*"), "*/", "*/**/", 1)
		files, _ := p.in.Repo.Glob(pattern) // a path that is no pattern matches nothing
		if files = slices.DeleteFunc(files, func(file string) bool { return path.Dir(file) == p.in.Dir }); len(files) > 0 {
			return passOver(pattern, "its path is a template")
		}
		return nil
	case !p.in.Repo.Exists(file):
		return nil
	case !p.hasRevision(content):
		return passOver(file, "its targetRevision is not that of the app that creates it")
	}
	data, err := p.in.Repo.ReadFile(file)
	if err != nil {
		return err
	}
	parsed, err := rulesfile.Parse(p.Settings.Limits, file, data)
	if err != nil {
		return err
	}
	if request.Source != nil && request.Source.Plugin != nil && isSidecar(request.Source.Plugin.Name) {
		// The sidecar leaves these fields out when it renders the child, so they need no entry.
		parsed.Rules = slices.DeleteFunc(parsed.Rules, func(rule rules.Rule) bool { return rule.Omit || rule.OmitWhen != nil })
	}
	if len(parsed.Rules) > 0 || parsed.Marks {
		child.Rules = append(child.Rules, parsed.Set)
	}
	return nil
}

// hasRepository is true on the command line too, where the checkout's URL is not known.
func (p parentApp) hasRepository(content map[string]any) bool {
	own, url := p.in.Env["ARGOCD_APP_SOURCE_REPO_URL"], field(content, "repoURL")
	return content["chart"] == nil && (own == "" || parameter.MatchString(url) || git.SameURL(own, url))
}

func (p parentApp) hasRevision(content map[string]any) bool {
	own, known := p.in.Env["ARGOCD_APP_SOURCE_TARGET_REVISION"]
	revision := cmp.Or(field(content, "targetRevision"), "HEAD")
	return !known || revision == cmp.Or(own, "HEAD") || revision == p.in.Env["ARGOCD_APP_REVISION"]
}

var errElsewhere = errors.New("a source is templated, or is in another repository or revision")

// renderChild returns a child's objects, with no rules applied.
func (p parentApp) renderChild(app *argoapp.App) ([]*unstructured.Unstructured, error) {
	in := p.in
	in.Downloads, in.Refs = &source.Downloads{}, map[string]*source.FS{}
	for _, content := range app.Sources {
		isTemplated := app.Template != nil && parameter.MatchString(fmt.Sprint(app.Name, app.Destination.Namespace, content))
		if isTemplated || !p.hasRepository(content) || !p.hasRevision(content) {
			return nil, errElsewhere
		}
		in.Refs[field(content, "ref")] = in.Repo
	}
	delete(in.Refs, "")
	build := Build{Name: app.Name, Project: app.Project, Namespace: app.Destination.Namespace, Revision: p.in.Env["ARGOCD_APP_REVISION"]}
	objects := []*unstructured.Unstructured{}
	for i, content := range app.Sources {
		if content["path"] == nil {
			continue // it only lends its files
		}
		request, err := RequestFor(build, content)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errElsewhere, err)
		}
		for _, name := range []string{"KUBE_VERSION", "KUBE_API_VERSIONS"} {
			request.Env[name] = p.in.Env[name]
		}
		in.Scratch = filepath.Join(p.in.Scratch, fmt.Sprintf("child-%p-%d", app, i))
		output, err := p.renderAt(in, path.Join(".", field(content, "path")), request)
		if err != nil {
			return nil, p.failure(err, in.Downloads.Missing, p.repos, request)
		}
		objects = append(objects, output.Objects...)
	}
	return objects, nil
}

func (p parentApp) renderAt(in source.Input, dir string, request Request) (output source.Output, err error) {
	if in.Dir, err = resolveDir(in.Repo, dir); err != nil {
		return output, err
	}
	o, err := request.resolve(&in)
	if err != nil {
		return output, err
	}
	return p.render(in, o)
}

func field(content map[string]any, name string) string {
	value, _ := fieldpath.TextAt(content, name)
	return value
}
