package importer

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

const (
	typePrefix = "kubernetes_"
	// defaultAccount is the one type that is not named after its kind.
	defaultAccount = "default_service_account"
)

const ownSetting = "%s is Terraform's own setting, and no field of the object"

// clusterTypes are the resources that put objects into a cluster.
var clusterTypes = regexp.MustCompile(`^(kubernetes_|kubectl_|kustomization_resource|helm_release|argocd_application)`)

var versionSuffix = regexp.MustCompile(`_v[0-9]+((alpha|beta)[0-9]+)?$`)

// resource returns the rule of a resource that ignores anything.
func (m module) resource(block *hcl.Block) []importedRule {
	changes := attribute(nested(block.Body, "lifecycle", 0), "ignore_changes")
	rule := importedRule{position: hclPosition(block.DefRange)}
	switch resourceType := block.Labels[0]; {
	case resourceType == manifestType, resourceType == kubectlType:
		m.manifestResource(&rule, block, changes)
	case changes != nil:
		m.typedResource(&rule, block, changes)
	}
	if len(rule.parts)+len(rule.notes) == 0 {
		return nil
	}
	return []importedRule{rule}
}

func (m module) typedResource(rule *importedRule, block *hcl.Block, changes hcl.Expression) {
	typeName := versionSuffix.ReplaceAllString(strings.TrimPrefix(block.Labels[0], typePrefix), "")
	kind, ok := kube.KindSpelling(strings.ReplaceAll(strings.TrimPrefix(typeName, "default_"), "_", ""))
	if !ok || !strings.HasPrefix(block.Labels[0], typePrefix) {
		rule.notes.add(hclPosition(changes.Range()), check.Dropped,
			"%s is no whole Kubernetes object, so its ignore_changes has no equivalent", block.Labels[0])
		return
	}
	rule.target.Kind = kind
	m.addChanges(rule, changes, func(rule *importedRule, at rules.Position, steps []hclStep) {
		m.addBlockChange(rule, at, steps, block.Body)
	})
	if len(rule.parts) == 0 {
		return
	}
	metadata := nested(block.Body, "metadata", 0)
	if typeName == defaultAccount {
		rule.target.Name = "default"
	} else {
		rule.target.Name = m.name(rule, "name", attribute(metadata, "name"))
	}
	// An unstated namespace stays so: the Application's destination will supply it.
	if namespace := attribute(metadata, "namespace"); namespace != nil {
		rule.target.Namespace = m.name(rule, "namespace", namespace)
	}
}

// name returns the pattern for a part of an object's identity. One that is absent counts as computed.
func (m module) name(rule *importedRule, field string, expression hcl.Expression) string {
	at, parts := rule.position, m.parts(expression)
	if expression != nil {
		at = hclPosition(expression.Range())
	}
	if len(parts) == 1 && parts[0] == "" && field != "namespace" {
		parts = append(parts, "")
	}
	return rule.computed(at, field, parts)
}

// addChanges reads ignore_changes, and hands each traversal to add.
func (m module) addChanges(rule *importedRule, changes hcl.Expression, add func(*importedRule, rules.Position, []hclStep)) {
	if changes == nil {
		return
	}
	if hcl.ExprAsKeyword(changes) == "all" {
		addAll(rule, hclPosition(changes.Range()))
		return
	}
	items, faults := hcl.ExprList(changes)
	if faults.HasErrors() {
		rule.notes.add(hclPosition(changes.Range()), check.Dropped, "Terraform refuses this ignore_changes, which must be a list or all")
	}
	for _, item := range items {
		traversal, _ := hcl.AbsTraversalForExpr(item)
		steps := stepsOf(traversal)
		// Before Terraform 0.12 they were quoted.
		if text, quoted := m.plainText(item); quoted {
			steps = parseSteps(text)
		}
		if steps == nil {
			rule.notes.add(hclPosition(item.Range()), check.Dropped,
				"Terraform refuses this item of ignore_changes, which must name an attribute with no splat or variable")
			continue
		}
		add(rule, hclPosition(item.Range()), steps)
	}
}

func addAll(rule *importedRule, at rules.Position) {
	rule.parts = append(rule.parts, rules.Rule{Position: at, All: true})
}
