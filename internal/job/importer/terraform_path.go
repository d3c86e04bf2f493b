package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An hclStep of a traversal is a name, written after a dot or in brackets, or else an index.
type hclStep struct {
	name  string
	index int
}

func (s hclStep) isIndex() bool { return s.name == "" }

// stepsOf returns nil for a traversal that it cannot read.
func stepsOf(traversal hcl.Traversal) []hclStep {
	var steps []hclStep
	for _, traverser := range traversal {
		var key cty.Value
		switch t := traverser.(type) {
		case hcl.TraverseRoot:
			key = cty.StringVal(t.Name)
		case hcl.TraverseAttr:
			key = cty.StringVal(t.Name)
		case hcl.TraverseIndex:
			key = t.Key
		}
		switch {
		case key.IsNull():
			return nil
		case key.Type() == cty.String && key.AsString() != "":
			steps = append(steps, hclStep{name: key.AsString()})
		case key.Type() == cty.Number:
			index, _ := key.AsBigFloat().Int64()
			steps = append(steps, hclStep{index: int(index)})
		default:
			return nil
		}
	}
	return steps
}

func parseSteps(text string) []hclStep {
	if tooDeepAt([]byte(text), maxHops) > 0 {
		return nil
	}
	expression, faults := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if faults.HasErrors() {
		return nil
	}
	traversal, _ := hcl.AbsTraversalForExpr(expression)
	return stepsOf(traversal)
}

// plainPath reads steps that are already in Kubernetes' names.
func plainPath(steps []hclStep) fieldpath.Path {
	path := make(fieldpath.Path, len(steps))
	for i, s := range steps {
		if path[i] = (fieldpath.Step{Kind: fieldpath.Key, Key: s.name}); s.isIndex() {
			path[i] = fieldpath.Step{Kind: fieldpath.Index, Index: s.index}
		}
	}
	return path
}

func addField(rule *importedRule, at rules.Position, path fieldpath.Path) {
	if !path.Is("metadata") {
		rule.addPath(at, path.String())
		return
	}
	// Terraform sets no other part of it, and restoring the rest would break a sync.
	rule.addPath(at, "metadata.labels")
	rule.addPath(at, "metadata.annotations")
}

func (m module) addBlockChange(rule *importedRule, at rules.Position, steps []hclStep, body hcl.Body) {
	if name := steps[0].name; strings.HasPrefix(name, "wait_") || slices.Contains(settingNames, name) {
		rule.notes.add(at, check.Dropped, ownSetting, name)
		return
	}
	path, err := m.blockPath(rule.kind(), steps, body)
	if err != nil {
		rule.notes.add(at, check.Dropped, "%v", err)
		return
	}
	addField(rule, at, path)
}

// blockPath translates the provider's names. It writes an object as a block with one item, and a list as a
// repeated block; only the kind's schema tells the two apart.
func (m module) blockPath(kind schema.GroupKind, steps []hclStep, body hcl.Body) (fieldpath.Path, error) {
	node := kube.Schemas{}.Of(kind)
	var path fieldpath.Path
	for i, s := range steps {
		switch shape := node.Shape(); {
		case shape == kube.Object && s.isIndex() && s.index == 0:
			body = nested(body, steps[i-1].name, 0)
		case shape == kube.Object && s.name == inlinedBlock && path.Is("spec") && len(steps) > i+2 && !steps[i+2].isIndex():
		case shape == kube.Object && fieldOf(node.FieldNames(), s.name) != "":
			field := fieldOf(node.FieldNames(), s.name)
			path, node = append(path, fieldpath.Of(field)...), node.Field(field)
		case shape == kube.List && s.isIndex():
			body = nested(body, steps[i-1].name, s.index)
			path, node = append(path, m.item(node, s.index, body)), node.Elem()
		case shape == kube.Map && !s.isIndex():
			path, node = append(path, fieldpath.Of(s.name)...), node.Elem()
		default:
			return nil, fmt.Errorf("a %s has no field that %s stands for", kind.Kind, plainPath(steps[:i+1]))
		}
	}
	return path, nil
}

// item chooses a list's item by name where its block gives one, so that a sidecar cannot take its index.
func (m module) item(list *kube.Schema, index int, block hcl.Body) fieldpath.Step {
	key, _ := list.Merge()
	if name, known := m.text(attribute(block, "name")); known && key == "name" {
		return fieldpath.ItemStep(key, name)
	}
	return fieldpath.Step{Kind: fieldpath.Index, Index: index}
}

// inlinedBlock groups fields that a PersistentVolume has directly in its spec.
const inlinedBlock = "persistent_volume_source"

// irregular holds the provider's names that are neither a field's, in snake case, nor its singular.
var irregular = map[string]string{
	"strategy":            "updateStrategy", // of a DaemonSet
	"storage_provisioner": "provisioner",
	"binary_data":         "data", // of a Secret
	"data_wo":             "data",
	"binary_data_wo":      "data",
	"ceph_monitors":       "monitors",
	"data_disk_uri":       "diskURI",
	"endpoints_name":      "endpoints",
	"rados_user":          "user",
	"rbd_image":           "image",
	"rbd_pool":            "pool",
}

// settingNames are the provider's own attributes, besides those that start with wait_.
var settingNames = strings.Fields("auto_approve binary_data_wo_revision data_wo_revision default_secret_name target_state timeouts")

// fieldOf returns the field that the provider calls name, or "".
func fieldOf(fields []string, name string) string {
	word := strings.ReplaceAll(name, "_", "")
	for _, spelling := range []string{word, word + "s", word + "es", strings.TrimSuffix(word, "y") + "ies", irregular[name]} {
		if i := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, spelling) }); i >= 0 {
			return fields[i]
		}
	}
	return ""
}
