package write

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A repository is where the paths of sources lead.
type repository struct {
	// roots are Git's work tree or, without one, the directories that may be meant as the top.
	roots []string
	// names are those of its remotes, without host and owner, so that a fork or a mirror counts too.
	names  []string
	limits settings.Limits
	rules  map[string]loaded
}

type loaded struct {
	file *rules.File
	err  error
}

func findRepository(path string, isDir bool, limits settings.Limits) (*repository, error) {
	if !isDir {
		path = filepath.Dir(path)
	}
	location, err := render.Locate(path, limits)
	if err != nil {
		return nil, err
	}
	r := &repository{roots: []string{fromHere(location.Root)}, limits: limits, rules: map[string]loaded{}}
	if !exists(filepath.Join(location.Root, ".git")) {
		r.roots = append(r.roots, path)
	}
	for _, url := range remotesOf(location.Root) {
		r.names = append(r.names, repositoryName(url))
	}
	return r, nil
}

// fromHere shortens a path for messages.
func fromHere(path string) string {
	if here, err := gitops.RealPath("."); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && len(relative) < len(path) {
			return relative
		}
	}
	return path
}

func repositoryName(url string) string {
	url = strings.TrimSuffix(strings.ToLower(strings.TrimRight(url, `/"`)), ".git")
	return url[strings.LastIndexAny(url, `/:\`)+1:]
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// mayBe reports whether a source's repoURL may be this repository.
func (r *repository) mayBe(content map[string]any) bool {
	url, _ := content["repoURL"].(string)
	return len(r.names) == 0 || gitops.IsMasked(url) || strings.Contains(url, "{{") || slices.Contains(r.names, repositoryName(url))
}

// A source is one of an Application's.
type source struct {
	content map[string]any
	// dir and rulesFile are set where it is in this repository, and has one.
	dir, rulesFile string
	// foreignRules is the rules file at its path, where its repoURL is another repository.
	foreignRules string
}

// options returns the fields that decide what is rendered.
func (s source) options() map[string]any {
	options := maps.Clone(s.content)
	delete(options, "repoURL")
	delete(options, "targetRevision")
	return options
}

// sources returns those of a spec that give objects.
func (r *repository) sources(app *argoapp.App) []source {
	var sources []source
	var refs []string
	for _, content := range app.Sources {
		ref, _ := content["ref"].(string)
		if ref != "" && r.mayBe(content) {
			refs = append(refs, "$"+ref+"/")
		}
		if ref == "" || content["path"] != nil {
			sources = append(sources, r.locate(content))
		}
	}
	for _, s := range sources {
		s.resolve(refs)
	}
	return sources
}

// resolve turns value files behind references to this repository into paths from its root.
func (s source) resolve(refs []string) {
	value, _, _ := unstructured.NestedFieldNoCopy(s.content, "helm", "valueFiles")
	files, _ := value.([]any)
	for i, item := range files {
		name, _ := item.(string)
		for _, ref := range refs {
			if rest, found := strings.CutPrefix(name, ref); found {
				files[i] = "/" + rest
			}
		}
	}
}

func (r *repository) locate(content map[string]any) source {
	s := source{content: content}
	path, _ := content["path"].(string)
	if path = filepath.FromSlash(path); !filepath.IsLocal(path) || content["chart"] != nil {
		return s
	}
	// Every repository has a top, so that path says nothing unless a remote confirms it.
	if filepath.Clean(path) == "." && (len(r.names) == 0 || !r.mayBe(content)) {
		return s
	}
	for _, root := range r.roots {
		dir := filepath.Join(root, path)
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			continue
		}
		if file := rulesFileOf(content, root, dir); r.mayBe(content) {
			s.dir, s.rulesFile = dir, file
		} else {
			s.foreignRules = file
		}
		break
	}
	return s
}

// rulesFileOf returns the file that the sidecar would read for a source, or "".
func rulesFileOf(content map[string]any, root, dir string) string {
	// A source that cannot be rendered has no parameter for us.
	app, _ := render.RequestFor(render.Build{}, content)
	if name, _ := app.RulesFile(); name != "" {
		if strings.HasPrefix(name, "/") {
			dir = root
		}
		if path, err := filepath.Rel(root, filepath.Join(dir, name)); err == nil && filepath.IsLocal(path) {
			return filepath.Join(root, path)
		}
	}
	if path := filepath.Join(dir, rulesfile.Name); exists(path) {
		return path
	}
	return ""
}

// load reads a rules file once, however many Applications share it.
func (r *repository) load(path string) (*rules.File, error) {
	result, ok := r.rules[path]
	if !ok {
		result.file, result.err = rulesfile.Load(r.limits, path)
		r.rules[path] = result
	}
	return result.file, result.err
}
