package importer

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// importFlux returns a source for each Kustomization and HelmRelease in a file.
func importFlux(file *gitops.File) []source {
	return fluxReader{file.Position}.objects(file.Documents)
}

type fluxReader struct {
	at func(*yaml.Node) rules.Position
}

func (r fluxReader) objects(nodes []*yaml.Node) []source {
	var sources []source
	for _, object := range nodes {
		group, _, _ := strings.Cut(textAt(object, "apiVersion"), "/")
		kind, name := textAt(object, "kind"), textAt(object, "metadata", "name")
		s := source{title: kind + " " + name, position: r.at(object), name: name}
		switch spec := yamlfile.Lookup(object, "spec"); kind + "." + group {
		case "Kustomization.kustomize.toolkit.fluxcd.io":
			sources = append(sources, r.kustomization(s, spec))
		case "HelmRelease.helm.toolkit.fluxcd.io":
			sources = append(sources, r.helmRelease(s, spec))
		default:
			sources = append(sources, r.objects(yamlfile.Items(yamlfile.Lookup(object, "items")))...)
		}
	}
	return sources
}

func (r fluxReader) kustomization(s source, spec *yaml.Node) source {
	// An apply leaves the live value of an ignored field as it is.
	s.onSync = rules.Keep
	r.addRules(&s, yamlfile.Lookup(spec, "ignore"))
	if proposed := yamlfile.Lookup(spec, "driftIgnoreRules"); !yamlfile.IsNull(proposed) {
		s.notes.add(r.at(proposed), check.Revived,
			"released versions of Flux call driftIgnoreRules spec.ignore, and do not read this list; its rules come along")
		r.addRules(&s, proposed)
	}
	for i := range s.rules {
		if rule := &s.rules[i]; rule.target.LabelSelector+rule.target.AnnotationSelector != "" {
			rule.notes.add(rule.position, check.Narrower, "Flux's selector also saw what only the live object has; now Git alone decides")
		}
	}
	for _, patch := range yamlfile.Items(yamlfile.Lookup(spec, "patches")) {
		if text := textAt(patch, "patch"); strings.Contains(text, "driftDetection") && strings.Contains(text, "ignore") {
			s.notes.add(r.at(patch), check.Dropped,
				"this patch gives rules to other objects; import the output of flux build kustomization to get them")
		}
	}
	return s
}

func (r fluxReader) helmRelease(s source, spec *yaml.Node) source {
	// The rules hold off drift correction, but a Helm upgrade writes the fields.
	s.onSync = rules.Overwrite
	detection := yamlfile.Lookup(spec, "driftDetection")
	r.addRules(&s, yamlfile.Lookup(detection, "ignore"))
	if mode := textAt(detection, "mode"); len(s.rules) > 0 && mode != "enabled" && mode != "warn" {
		s.notes.add(r.at(detection), check.Revived,
			"drift detection is disabled, so these rules had no effect and Flux saw no drift at all; Argo CD compares every other field")
	}
	return s
}

func (r fluxReader) addRules(s *source, list *yaml.Node) {
	items := r.items(list, "ignore", &s.notes)
	var lastWithoutTarget *yaml.Node
	for _, item := range items {
		if yamlfile.IsNull(yamlfile.Lookup(item, "target")) {
			lastWithoutTarget = item
		}
	}
	for _, item := range items {
		rule := r.rule(item, s.onSync)
		if item != lastWithoutTarget && yamlfile.IsNull(yamlfile.Lookup(item, "target")) {
			rule.notes.add(rule.position, check.Revived,
				"Flux applied only the last rule without a target, on line %d; this one comes along too", lastWithoutTarget.Line)
		}
		s.rules = append(s.rules, rule)
	}
}

func (r fluxReader) rule(node *yaml.Node, onSync rules.OnSync) importedRule {
	rule := importedRule{position: r.at(node)}
	r.noteUnknownKeys(&rule, node, "paths", "target")
	if !r.target(&rule, yamlfile.Lookup(node, "target")) {
		return rule
	}
	paths := r.items(yamlfile.Lookup(node, "paths"), "paths", &rule.notes)
	if len(paths) == 0 {
		rule.notes.add(rule.position, check.Dropped, "the rule has no paths, so it had no effect")
	}
	for _, path := range paths {
		switch at := r.at(path); {
		case path.Kind != yaml.ScalarNode || yamlfile.IsNull(path):
			rule.notes.add(at, check.Dropped, "an item of paths is not a string")
		case path.Value == "":
			rule.addPath(at, "")
		case path.Value == "/metadata":
			// Flux compares no other part of it, and restoring the rest would break a sync.
			rule.addPath(at, "/metadata/labels")
			rule.addPath(at, "/metadata/annotations")
		case strings.HasPrefix(path.Value, "/metadata/managedFields") && onSync == rules.Keep:
			rule.notes.add(at, check.Dropped, "neither Flux nor Argo CD compares managedFields, and keeping them would break a sync")
		default:
			rule.addPointer(at, path.Value)
		}
	}
	return rule
}

func (r fluxReader) noteUnknownKeys(rule *importedRule, node *yaml.Node, known ...string) {
	for _, field := range yamlfile.Fields(node) {
		if !slices.Contains(known, field.Key.Value) {
			rule.notes.add(r.at(field.Key), check.Dropped, "Flux has no key %q here, so it had no effect", field.Key.Value)
		}
	}
}

// items returns a list's items. One value instead of the list, which Flux refuses, is read as a list of one.
func (r fluxReader) items(node *yaml.Node, what string, notes *noteList) []*yaml.Node {
	if yamlfile.IsNull(node) || node.Kind == yaml.SequenceNode {
		return yamlfile.Items(node)
	}
	notes.revive(r.at(node), what+" must be a list", "a list of one")
	return []*yaml.Node{node}
}

// textAt returns the string that keys lead to, or "" if there is none.
func textAt(node *yaml.Node, keys ...string) string {
	if node = yamlfile.Lookup(node, keys...); yamlfile.IsNull(node) {
		return ""
	}
	return node.Value
}
