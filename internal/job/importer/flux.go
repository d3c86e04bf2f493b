package importer

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A fluxReader reads Kustomizations and HelmReleases, and the patches for them.
type fluxReader struct {
	at func(*yaml.Node) rules.Position
	// patchedOn holds the HelmReleases for which a patch enables drift detection. The empty name stands for any.
	patchedOn map[string]bool
}

func newFluxReader(contents []*declared.Content) fluxReader {
	r := fluxReader{patchedOn: map[string]bool{}}
	for _, content := range contents {
		for _, m := range content.Mappings {
			if m.Patch != nil && mayDetectDrift(yamlfile.Lookup(m.Node, "driftDetection")) {
				r.patchedOn[m.Patch.Name] = true
			}
		}
	}
	return r
}

func mayDetectDrift(detection *yaml.Node) bool {
	mode := yamlfile.TextAt(detection, "mode")
	return mode == "enabled" || mode == "warn" || declared.IsTemplated("", mode)
}

func (r fluxReader) sources(content *declared.Content) []source {
	var sources []source
	read := map[*yaml.Node]bool{}
	for _, m := range content.Mappings {
		r.at = m.Position
		group, _, _ := strings.Cut(yamlfile.TextAt(m.Node, "apiVersion"), "/")
		kind, spec := yamlfile.TextAt(m.Node, "kind"), yamlfile.Lookup(m.Node, "spec")
		s := source{position: r.at(m.Node), name: m.Name, isPart: m.Patch != nil}
		// What is no object is known by its keys: a patch, or a chart's values.
		switch hasPaths := func(rule *yaml.Node) bool { return yamlfile.Lookup(rule, "paths") != nil }; {
		case kind+"."+group == "Kustomization.kustomize.toolkit.fluxcd.io", kind+"."+group == "HelmRelease.helm.toolkit.fluxcd.io":
		case read[m.Node]:
			continue
		case !yamlfile.IsNull(yamlfile.Lookup(m.Node, "driftDetection", "ignore")):
			kind, spec, s.isPart = "HelmRelease", m.Node, true
		case m.Key == "spec" && s.isPart && slices.ContainsFunc(yamlfile.Items(yamlfile.Lookup(m.Node, "ignore")), hasPaths):
			kind, spec = "Kustomization", m.Node
		default:
			continue
		}
		if read[spec], s.title = true, declared.Readable(strings.TrimSpace(kind+" "+s.name)); kind == "HelmRelease" {
			s = r.helmRelease(s, spec)
		} else {
			s = r.kustomization(s, spec)
		}
		if len(s.rules) > 0 && m.Patch != nil && s.name == "" {
			s.dropPatch(s.position, "the output of kustomize build or flux build kustomization")
		}
		sources = append(sources, s)
	}
	return sources
}

func (r fluxReader) kustomization(s source, spec *yaml.Node) source {
	// An apply leaves the live value of an ignored field as it is.
	s.onSync = rules.Keep
	r.addRules(&s, yamlfile.Lookup(spec, "ignore"))
	if proposed := yamlfile.Lookup(spec, "driftIgnoreRules"); !yamlfile.IsNull(proposed) {
		s.notes.add(r.at(proposed), check.Revived,
			"released versions of Flux call driftIgnoreRules spec.ignore, and do not read this list; its rules are imported too")
		r.addRules(&s, proposed)
	}
	for i := range s.rules {
		if rule := &s.rules[i]; rule.target.LabelSelector+rule.target.AnnotationSelector != "" {
			rule.notes.add(rule.position, check.Narrower, "Flux's selector also saw what only the live object has; now Git alone decides")
		}
	}
	return s
}

func (r fluxReader) helmRelease(s source, spec *yaml.Node) source {
	// The rules hold off drift correction, but a Helm upgrade writes the fields.
	s.onSync = rules.Overwrite
	detection := yamlfile.Lookup(spec, "driftDetection")
	r.addRules(&s, yamlfile.Lookup(detection, "ignore"))
	if len(s.rules) > 0 && !s.isPart && !mayDetectDrift(detection) && !r.patchedOn[s.name] && !r.patchedOn[""] {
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
				"Flux applied only the last rule without a target, on line %d; this one is imported too", lastWithoutTarget.Line)
		}
		s.rules = append(s.rules, rule)
	}
}

func (r fluxReader) rule(node *yaml.Node, onSync rules.OnSync) importedRule {
	rule := importedRule{position: r.at(node)}
	if declared.IsPartial(node) {
		rule.notes.add(rule.position, check.Dropped, partialPatch)
		return rule
	}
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
