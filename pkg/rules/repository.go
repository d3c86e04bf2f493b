package rules

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// A Repository says how to find the Applications of the repository that a rules file is in. Only the CLI reads it.
// Its paths and globs start from the current directory, as the file's name does.
type Repository struct {
	// ArgoCD is the version of Argo CD in use.
	ArgoCD string
	// Remote has entries compiled with the manifests of remote sources.
	Remote bool
	// Clusters names a file of cluster Secrets, and CRDs name files, folders or charts.
	Clusters string
	CRDs     []string
	// Exclude holds globs for files that are not read.
	Exclude []string
	// Checkouts gives a folder for a repository's URL.
	Checkouts map[string]string
	// Plugins gives kustomize, helm or directory for a plugin that does no more than that.
	Plugins map[string]string
	// Generators gives, by ApplicationSet, what a generator that calls a service would answer.
	Generators map[string][]map[string]any
}

var repositoryKeys = []string{"argocd", "remote", "clusters", "crds", "exclude", "checkouts", "plugins", "generators"}

func (p *parser) repository(node *yaml.Node) Repository {
	fields := p.mapping(node, "repository", repositoryKeys)
	r := Repository{ArgoCD: p.required(fields["argocd"], "argocd"), Remote: p.boolean(fields["remote"], "remote")}
	if !yamlfile.IsNull(fields["clusters"]) {
		r.Clusters = p.filePath(fields["clusters"], "clusters")
	}
	for _, item := range p.scalars(fields["crds"], "crds") {
		r.CRDs = append(r.CRDs, p.filePath(item, "crds"))
	}
	for _, item := range p.scalars(fields["exclude"], "exclude") {
		r.Exclude = append(r.Exclude, filepath.Join(filepath.Dir(p.name), p.fileGlob(item, "exclude")))
	}
	r.Checkouts = byKey(p, fields["checkouts"], "checkouts", p.filePath)
	r.Plugins = byKey(p, fields["plugins"], "plugins", func(node *yaml.Node, _ string) string {
		return p.choice(node, "renderer", []string{"kustomize", "helm", "directory"})
	})
	r.Generators = byKey(p, fields["generators"], "generators", p.answers)
	return r
}

// byKey reads a mapping with any keys.
func byKey[T any](p *parser, node *yaml.Node, what string, read func(value *yaml.Node, key string) T) map[string]T {
	if yamlfile.IsNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		p.errorf(node, "%s must be a mapping", what)
	}
	values := map[string]T{}
	for _, field := range yamlfile.Fields(node) {
		if _, repeated := values[field.Key.Value]; repeated {
			p.errorf(field.Key, "%s stands twice in %s; remove one", field.Key.Value, what)
		}
		values[field.Key.Value] = read(field.Value, field.Key.Value)
	}
	return values
}

func (p *parser) answers(node *yaml.Node, set string) []map[string]any {
	answers := []map[string]any{}
	for _, item := range p.list(node, set) {
		answer, ok := yamlfile.Value(item).(map[string]any)
		if !ok {
			p.errorf(item, `each item of %s must be a mapping of parameters, such as {number: "1", branch: demo}`, set)
		}
		answers = append(answers, answer)
	}
	return answers
}

func (p *parser) filePath(node *yaml.Node, what string) string {
	path := filepath.FromSlash(p.text(node, what))
	if path == "" {
		p.errorf(node, "%s has no value; give a path", what)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(p.name), path)
}

func (p *parser) fileGlob(node *yaml.Node, what string) string {
	glob, err := pattern.FileGlob(p.text(node, what))
	if err != nil {
		p.errorf(node, "%s %q: %v", what, node.Value, err)
	}
	return glob
}

// With returns r with the lists and mappings of another added. Where only one value can hold, the other's does.
func (r Repository) With(other Repository) Repository {
	return Repository{
		ArgoCD: cmp.Or(other.ArgoCD, r.ArgoCD), Remote: r.Remote || other.Remote, Clusters: cmp.Or(other.Clusters, r.Clusters),
		CRDs: slices.Concat(r.CRDs, other.CRDs), Exclude: slices.Concat(r.Exclude, other.Exclude),
		Checkouts: merged(r.Checkouts, other.Checkouts), Plugins: merged(r.Plugins, other.Plugins),
		Generators: merged(r.Generators, other.Generators),
	}
}

func merged[T any](first, second map[string]T) map[string]T {
	if len(first) == 0 {
		return second
	}
	all := maps.Clone(first)
	maps.Copy(all, second)
	return all
}
