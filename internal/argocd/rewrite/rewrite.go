// Package rewrite applies a rules file to rendered objects. It is all that a plugin can do, since a plugin
// returns manifests and cannot touch its own Application.
package rewrite

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Apply changes an app's objects in place. It leaves out the omitted fields, writes the other rules as marks,
// and gives Applications, ApplicationSets and argocd-cm their entries. It returns warnings and notes. After
// an error the objects are in no usable state. Without a file, only the children change.
func Apply(objects []*unstructured.Unstructured, file *rules.File, namespace string, children ...Child) (rules.Diagnostics, error) {
	r := &rewriter{file: cmp.Or(file, &rules.File{}), namespace: namespace, children: map[*unstructured.Unstructured]Child{}}
	for _, child := range children {
		r.children[child.Object] = child
	}
	for _, object := range objects {
		if file != nil && !file.Marks {
			kube.RemoveAnnotation(object, rules.Mark)
		}
		if kube.KeyOf(object).GroupKind == kube.CRD {
			r.shared.CRDs = append(r.shared.CRDs, object)
		}
		_ = r.shared.Configure([]*unstructured.Unstructured{object}) // an argocd-cm that Argo CD cannot load ignores nothing
	}
	// Every target is decided before any field is removed.
	selected, err := r.selectAll(objects)
	if err != nil {
		return nil, err
	}
	for i, object := range objects {
		err := errors.Join(r.addEntries(object), r.applyRules(object, selected[i]))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", kube.KeyOf(object), err)
		}
	}
	r.diagnostics = check.Distinct(r.diagnostics)
	if err := r.diagnostics.Err(); err != nil {
		return nil, err
	}
	return r.diagnostics, nil
}

type rewriter struct {
	file        *rules.File
	namespace   string
	children    map[*unstructured.Unstructured]Child
	toldOfMarks bool
	diagnostics rules.Diagnostics
	// shared holds what the objects tell of every Application among them: Argo CD's settings, and the CRDs.
	shared argoapp.App
}

func (r *rewriter) report(found ...rules.Diagnostic) { r.diagnostics = append(r.diagnostics, found...) }

// collect takes a refusal in with the diagnostics, so that all are reported at once. It returns any other error.
func (r *rewriter) collect(err error) error {
	if found, ok := errors.AsType[rules.Diagnostics](err); ok {
		r.report(found...)
		return nil
	}
	return err
}

// selectAll returns each object's rules.
func (r *rewriter) selectAll(objects []*unstructured.Unstructured) ([][]*rules.Rule, error) {
	selected := make([][]*rules.Rule, len(objects))
	if len(r.file.Rules) == 0 {
		return selected, nil
	}
	index, schemas := match.NewIndex(objects, r.namespace), kube.ReadSchemas(r.shared.CRDs)
	for i := range r.file.Rules {
		rule := &r.file.Rules[i]
		selections, err := match.Selections(rule)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Position, err)
		}
		r.report(match.UnknownPaths(rule, index, schemas)...)
		for _, s := range selections {
			s, _ = index.WithoutImpossibleNamespace(s)
			for _, object := range index.Select(s) {
				selected[object.Order] = append(selected[object.Order], rule)
			}
		}
	}
	return selected, nil
}
