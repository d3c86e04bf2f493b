package rules

import (
	"cmp"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// The annotations that hold an object's own rules.
const (
	// Mark holds a YAML list of rules without target, except or jq.
	Mark = "driftrules.io/ignore"
	// ArgoMark is Argo CD's own, and holds jsonPointers.
	ArgoMark = "argocd.argoproj.io/ignore-differences"
)

// Marks reads the rules that an object carries, which are for that object alone. The error is a [Diagnostics].
func Marks(object *unstructured.Unstructured) ([]Rule, error) {
	var (
		rules  []Rule
		faults Diagnostics
	)
	for _, annotation := range []string{Mark, ArgoMark} {
		value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "annotations", annotation)
		if value == nil {
			continue
		}
		p := newParser(fmt.Sprintf("%s/%s[%s]", object.GetKind(), object.GetName(), annotation))
		rules = append(rules, p.mark(annotation, value, kindOf(object))...)
		for _, fault := range p.diagnostics {
			if fault.Severity == Error {
				fault.Check = check.InvalidMark
				faults = append(faults, fault)
			}
		}
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return rules, nil
}

func kindOf(object *unstructured.Unstructured) Target {
	kind := object.GroupVersionKind()
	return Target{Group: cmp.Or(kind.Group, kube.CoreGroup), Kind: kind.Kind}
}

func (p *parser) mark(annotation string, value any, target Target) []Rule {
	text, ok := value.(string)
	if !ok {
		p.errorf(&yaml.Node{}, `an annotation is a string; write "%s: |" and indent the YAML below it`, annotation)
	}
	var rules []Rule
	for _, root := range p.documents([]byte(text)) {
		if annotation == Mark {
			rules = append(rules, p.rules(root, "a mark", ruleContext{keys: markKeys, target: target})...)
			continue
		}
		rule := Rule{Target: target, Position: p.position(root)}
		for _, pointer := range p.scalars(p.mapping(root, "Argo CD's mark", []string{"jsonPointers"})["jsonPointers"], "jsonPointers") {
			if !strings.HasPrefix(pointer.Value, "/") {
				p.errorf(pointer, "a pointer starts with a slash")
			}
			p.checkPath(pointer, rule)
			rule.Paths = append(rule.Paths, pointer.Value)
		}
		if len(rule.Paths) > 0 {
			rules = append(rules, rule)
		}
	}
	return rules
}
