package importer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

const (
	typePrefix   = "kubernetes_"
	manifestType = "kubernetes_manifest"
	// defaultAccount is the one type that is not named after its kind.
	defaultAccount = "default_service_account"
)

var versionSuffix = regexp.MustCompile(`_v[0-9]+((alpha|beta)[0-9]+)?$`)

// resource returns the rule of a resource that ignores anything.
func (m module) resource(block *hcl.Block) []Rule {
	changes := attribute(nested(block.Body, "lifecycle", 0), "ignore_changes")
	rule := Rule{Position: hclPosition(block.DefRange)}
	if block.Labels[0] == manifestType {
		m.addComputedFields(&rule, block.Body)
		m.addChanges(&rule, changes, addManifestChange)
		if len(rule.Parts) > 0 {
			m.targetManifest(&rule, attribute(block.Body, "manifest"))
		}
	} else if changes != nil {
		m.typedResource(&rule, block, changes)
	}
	if len(rule.Parts)+len(rule.Notes) == 0 {
		return nil
	}
	return []Rule{rule}
}

func (m module) typedResource(rule *Rule, block *hcl.Block, changes hcl.Expression) {
	typeName := versionSuffix.ReplaceAllString(strings.TrimPrefix(block.Labels[0], typePrefix), "")
	kind, ok := kube.KindSpelling(strings.ReplaceAll(strings.TrimPrefix(typeName, "default_"), "_", ""))
	if !ok {
		rule.Notes.Add(hclPosition(changes.Range()), Dropped, "%s is no whole Kubernetes object, so its ignore_changes has no equivalent", block.Labels[0])
		return
	}
	rule.Target.Kind = kind
	m.addChanges(rule, changes, func(rule *Rule, place rules.Position, steps []hclStep) {
		m.addBlockChange(rule, place, steps, block.Body)
	})
	if len(rule.Parts) == 0 {
		return
	}
	metadata := nested(block.Body, "metadata", 0)
	if typeName == defaultAccount {
		rule.Target.Name = "default"
	} else {
		rule.Target.Name = m.name(rule, "name", attribute(metadata, "name"))
	}
	m.setNamespace(rule, attribute(metadata, "namespace"))
}

func (m module) targetManifest(rule *Rule, manifest hcl.Expression) {
	kind, written := m.field(manifest, "kind")
	if !written {
		rule.Notes.Add(rule.Position, Broader, "the manifest is computed, so the rule has no target and matches EVERY object; give it a kind and a name")
		return
	}
	rule.Target.Kind = m.name(rule, "kind", kind)
	apiVersion, _ := m.field(manifest, "apiVersion")
	parts := m.parts(apiVersion)
	version, err := schema.ParseGroupVersion(parts[0])
	if implied, builtin := kube.GroupOf(rule.Target.Kind); err != nil || len(parts) > 1 && version.Group == "" {
		m.name(rule, "group", nil)
	} else if !builtin || implied != version.Group {
		rule.Target.Group = cmp.Or(version.Group, kube.CoreGroup)
	}
	metadata, _ := m.field(manifest, "metadata")
	name, _ := m.field(metadata, "name")
	namespace, _ := m.field(metadata, "namespace")
	rule.Target.Name = m.name(rule, "name", name)
	m.setNamespace(rule, namespace)
}

// setNamespace leaves an unstated one unstated: the Application's destination will supply it.
func (m module) setNamespace(rule *Rule, namespace hcl.Expression) {
	if namespace != nil {
		rule.Target.Namespace = m.name(rule, "namespace", namespace)
	}
}

// name returns the pattern for a part of an object's identity. One that is absent counts as computed.
func (m module) name(rule *Rule, field string, expression hcl.Expression) string {
	place, parts := rule.Position, m.parts(expression)
	if expression != nil {
		place = hclPosition(expression.Range())
	}
	if len(parts) == 1 && parts[0] == "" && field != "namespace" {
		parts = append(parts, "")
	}
	return rule.Computed(place, field, parts)
}

// addChanges reads ignore_changes, and hands each traversal to add.
func (m module) addChanges(rule *Rule, changes hcl.Expression, add func(*Rule, rules.Position, []hclStep)) {
	if changes == nil {
		return
	}
	if hcl.ExprAsKeyword(changes) == "all" {
		addAll(rule, hclPosition(changes.Range()))
		return
	}
	items, faults := hcl.ExprList(changes)
	if faults.HasErrors() {
		rule.Notes.Add(hclPosition(changes.Range()), Dropped, "Terraform refuses this ignore_changes, which must be a list or all")
	}
	for _, item := range items {
		traversal, _ := hcl.AbsTraversalForExpr(item)
		steps := stepsOf(traversal)
		// Before Terraform 0.12 they were quoted.
		if text, quoted := m.plainText(item); quoted {
			steps = parseSteps(text)
		}
		if steps == nil {
			rule.Notes.Add(hclPosition(item.Range()), Dropped, "Terraform refuses this item of ignore_changes, which must name an attribute with no splat or variable")
			continue
		}
		add(rule, hclPosition(item.Range()), steps)
	}
}

func addAll(rule *Rule, place rules.Position) {
	rule.Parts = append(rule.Parts, rules.Rule{Position: place, All: true})
}

func addManifestChange(rule *Rule, place rules.Position, steps []hclStep) {
	switch root := steps[0].name; {
	case root != "manifest" && root != "object":
		rule.Notes.Add(place, Dropped, "%s is Terraform's own setting, and no field of the object", root)
	case len(steps) == 1:
		addAll(rule, place)
	default:
		addPath(rule, place, plainPath(steps[1:]))
	}
}

func (m module) addComputedFields(rule *Rule, body hcl.Body) {
	for text, place := range m.strings(body, "computed_fields", &rule.Notes) {
		if steps := parseSteps(text); steps != nil {
			addPath(rule, place, plainPath(steps))
		} else {
			rule.Notes.Add(place, Dropped, "Terraform cannot read the computed field %q", text)
		}
	}
	if len(rule.Parts) > 0 {
		rule.Notes.Add(rule.Parts[0].Position, Broader, "Terraform still applied an edit to a computed field; under onSync: keep Argo CD does not")
	}
}
