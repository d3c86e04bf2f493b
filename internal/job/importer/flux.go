package importer

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// importFlux returns a source for each Kustomization and HelmRelease in a file.
func importFlux(file *gitops.File) []Source {
	return fluxReader{file.Position}.objects(file.Documents)
}

type fluxReader struct{ at Locator }

func (r fluxReader) objects(nodes []*yaml.Node) []Source {
	var sources []Source
	for _, object := range nodes {
		group, _, _ := strings.Cut(Text(object, "apiVersion"), "/")
		kind, name := Text(object, "kind"), Text(object, "metadata", "name")
		source := Source{Title: kind + " " + name, Position: r.at(object), Name: name}
		switch spec := yamlfile.Lookup(object, "spec"); kind + "." + group {
		case "Kustomization.kustomize.toolkit.fluxcd.io":
			sources = append(sources, r.kustomization(source, spec))
		case "HelmRelease.helm.toolkit.fluxcd.io":
			sources = append(sources, r.helmRelease(source, spec))
		default:
			sources = append(sources, r.objects(yamlfile.Items(yamlfile.Lookup(object, "items")))...)
		}
	}
	return sources
}

func (r fluxReader) kustomization(source Source, spec *yaml.Node) Source {
	// An apply leaves the live value of an ignored field in place.
	source.OnSync = rules.Keep
	r.addRules(&source, yamlfile.Lookup(spec, "ignore"))
	if proposed := yamlfile.Lookup(spec, "driftIgnoreRules"); !yamlfile.IsNull(proposed) {
		source.Notes.Add(r.at(proposed), Revived, "released versions of Flux call driftIgnoreRules spec.ignore, and do not read this list; its rules come along")
		r.addRules(&source, proposed)
	}
	for i := range source.Rules {
		if rule := &source.Rules[i]; rule.Target.LabelSelector+rule.Target.AnnotationSelector != "" {
			rule.Notes.Add(rule.Position, Narrower, "Flux's selector also saw what only the live object has; now Git alone decides")
		}
	}
	for _, patch := range yamlfile.Items(yamlfile.Lookup(spec, "patches")) {
		if text := Text(patch, "patch"); strings.Contains(text, "driftDetection") && strings.Contains(text, "ignore") {
			source.Notes.Add(r.at(patch), Dropped, "this patch gives rules to other objects; import the output of flux build kustomization to get them")
		}
	}
	return source
}

func (r fluxReader) helmRelease(source Source, spec *yaml.Node) Source {
	// The rules hold off drift correction, but a Helm upgrade writes the fields.
	source.OnSync = rules.Overwrite
	detection := yamlfile.Lookup(spec, "driftDetection")
	r.addRules(&source, yamlfile.Lookup(detection, "ignore"))
	if mode := Text(detection, "mode"); len(source.Rules) > 0 && mode != "enabled" && mode != "warn" {
		source.Notes.Add(r.at(detection), Revived, "drift detection is disabled, so these rules had no effect and Flux saw no drift at all; Argo CD compares every other field")
	}
	return source
}

func (r fluxReader) addRules(source *Source, list *yaml.Node) {
	items := r.at.Items(list, "ignore", &source.Notes)
	var lastWithoutTarget *yaml.Node
	for _, item := range items {
		if yamlfile.IsNull(yamlfile.Lookup(item, "target")) {
			lastWithoutTarget = item
		}
	}
	for _, item := range items {
		rule := r.rule(item, source.OnSync)
		if item != lastWithoutTarget && yamlfile.IsNull(yamlfile.Lookup(item, "target")) {
			rule.Notes.Add(rule.Position, Revived, "Flux applied only the last rule without a target, on line %d; this one comes along too", lastWithoutTarget.Line)
		}
		source.Rules = append(source.Rules, rule)
	}
}

func (r fluxReader) rule(node *yaml.Node, onSync rules.OnSync) Rule {
	rule := Rule{Position: r.at(node)}
	r.noteUnknownKeys(&rule, node, "paths", "target")
	if !r.target(&rule, yamlfile.Lookup(node, "target")) {
		return rule
	}
	paths := r.at.Texts(yamlfile.Lookup(node, "paths"), "paths", &rule.Notes)
	if len(paths) == 0 {
		rule.Notes.Add(rule.Position, Dropped, "the rule has no paths, so it had no effect")
	}
	for _, path := range paths {
		switch at := r.at(path); {
		case path.Value == "":
			rule.AddPath(at, "")
		case path.Value == "/metadata":
			// Flux compares no other part of it, and restoring the rest would break a sync.
			rule.AddPath(at, "/metadata/labels")
			rule.AddPath(at, "/metadata/annotations")
		case strings.HasPrefix(path.Value, "/metadata/managedFields") && onSync == rules.Keep:
			rule.Notes.Add(at, Dropped, "neither Flux nor Argo CD compares managedFields, and keeping them would break a sync")
		default:
			rule.AddPointer(at, path.Value)
		}
	}
	return rule
}

func (r fluxReader) noteUnknownKeys(rule *Rule, node *yaml.Node, known ...string) {
	for _, field := range yamlfile.Fields(node) {
		if !slices.Contains(known, field.Key.Value) {
			rule.Notes.Add(r.at(field.Key), Dropped, "Flux has no key %q here, so it had no effect", field.Key.Value)
		}
	}
}
