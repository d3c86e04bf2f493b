package importer

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// The resources that hold a whole manifest, in Kubernetes' own names.
const (
	manifestType = "kubernetes_manifest"
	kubectlType  = "kubectl_manifest"
)

func (m module) manifestResource(rule *importedRule, block *hcl.Block, changes hcl.Expression) {
	list, content := "computed_fields", "manifest"
	if block.Labels[0] == kubectlType {
		list, content = "ignore_fields", "yaml_body"
	}
	fields := m.manifest(attribute(block.Body, content))
	if override := attribute(block.Body, "override_namespace"); override != nil {
		fields.namespace = m.parts(override)
	}
	// The kind decides how a path is read, and its notes count only once there is a path.
	targeted := importedRule{position: rule.position}
	fields.target(&targeted)
	rule.target = targeted.target
	for text, at := range m.strings(block.Body, list, &rule.notes) {
		if path := listedField(block.Labels[0], text, rule.kind()); len(path) > 0 {
			addField(rule, at, path)
		} else {
			rule.notes.add(at, check.Dropped, "%q in %s names no field", text, list)
		}
	}
	if len(rule.parts) > 0 {
		rule.notes.add(rule.parts[0].Position, check.Broader,
			"Terraform still applied an edit to a field in %s; under onSync: keep Argo CD does not", list)
	}
	if m.addChanges(rule, changes, addManifestChange); len(rule.parts) > 0 {
		rule.notes = append(rule.notes, targeted.notes...)
	}
}

func listedField(resourceType, text string, kind schema.GroupKind) fieldpath.Path {
	if resourceType == manifestType {
		return plainPath(parseSteps(text))
	}
	path, _ := fieldpath.Parse(text, kind) // the caller notes an empty one
	return path
}

func addManifestChange(rule *importedRule, at rules.Position, steps []hclStep) {
	switch root := steps[0].name; {
	case root != "manifest" && root != "object" && root != "yaml_body":
		rule.notes.add(at, check.Dropped, ownSetting, root)
	case len(steps) == 1:
		addAll(rule, at)
	default:
		addField(rule, at, plainPath(steps[1:]))
	}
}

// A manifest is an object's identity. Each value is its known parts, as from module.parts, or nil if it is absent.
type manifest struct{ apiVersion, kind, name, namespace []string }

// manifest reads an object, yamlencode of one, or YAML in a string.
func (m module) manifest(expression hcl.Expression) manifest {
	if call, ok := m.resolve(expression).(*hclsyntax.FunctionCallExpr); ok && len(call.Args) == 1 &&
		(call.Name == "yamlencode" || call.Name == "yamldecode" || call.Name == "jsonencode") {
		expression = call.Args[0]
	}
	value := func(keys ...string) []string {
		field := expression
		for _, key := range keys {
			if field, _ = m.field(field, key); field == nil {
				return nil
			}
		}
		return m.parts(field)
	}
	if _, isObject := m.field(expression, "kind"); !isObject {
		roots, _ := yamlfile.Documents("", []byte(strings.Join(m.parts(expression), computedMark)), m.limits) // else it counts as computed
		value = func(keys ...string) []string {
			if len(roots) != 1 || yamlfile.TextAt(roots[0], keys...) == "" {
				return nil
			}
			return knownParts(yamlfile.TextAt(roots[0], keys...))
		}
	}
	return manifest{value("apiVersion"), value("kind"), value("metadata", "name"), value("metadata", "namespace")}
}

func (f manifest) target(rule *importedRule) {
	if f.kind == nil {
		rule.notes.add(rule.position, check.Broader,
			"the manifest is computed, so the rule has no target and matches EVERY object; give it a kind and a name")
		return
	}
	unknown := []string{"", ""}
	rule.target.Kind = rule.computed(rule.position, "kind", f.kind)
	version, err := schema.ParseGroupVersion(append(f.apiVersion, "")[0])
	if implied, builtin := kube.GroupOf(rule.target.Kind); err != nil || len(f.apiVersion) != 1 && version.Group == "" {
		rule.computed(rule.position, "group", unknown)
	} else if !builtin || implied != version.Group {
		rule.target.Group = cmp.Or(version.Group, kube.CoreGroup)
	}
	if f.name == nil {
		f.name = unknown
	}
	rule.target.Name = rule.computed(rule.position, "name", f.name)
	// An unstated namespace stays so: the Application's destination will supply it.
	if f.namespace != nil && !kube.IsClusterScoped(rule.kind()) {
		rule.target.Namespace = rule.computed(rule.position, "namespace", f.namespace)
	}
}
