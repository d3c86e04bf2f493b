package render

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/rewrite"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/pkg/rules"
)

// RulesFiles say which rules apply to an app.
type RulesFiles struct {
	// Own asks for the app's own file, if it has one, and for those of the Applications that it renders.
	Own bool
	// Fallback stands in for it if it has none.
	Fallback []rulesfile.Text
	// Others apply in any case.
	Others []rulesfile.Text
}

// choose returns the files that apply to an app, given its parameter rulesFile.
func (r RulesFiles) choose(in source.Input, parameter string) ([]rulesfile.Text, error) {
	if !r.Own {
		return r.Others, nil
	}
	name := source.Join(in.Dir, cmp.Or(parameter, rulesfile.Name))
	if parameter == "" && !in.Repo.Exists(name) {
		names, listErr := in.Repo.List(in.Dir)
		_, misnamed := rulesfile.FindAmong(in.Dir, names, r.Others...)
		return slices.Concat(r.Fallback, r.Others), cmp.Or(listErr, misnamed)
	}
	data, err := in.Repo.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("the rules file %w", err)
	}
	return append([]rulesfile.Text{{Name: name, Data: data}}, r.Others...), nil
}

// Apply joins rules files and applies them to an app's objects, in place, as the sidecar does. It returns warnings and notes.
func Apply(
	files []rulesfile.Text, objects []*unstructured.Unstructured, namespace string, l settings.Limits, children ...rewrite.Child,
) (rules.Diagnostics, error) {
	if len(files)+len(children) == 0 {
		return nil, nil
	} else if len(files) == 0 {
		return rewrite.Apply(objects, nil, namespace, children...)
	}
	joined, err := rulesfile.Join(l, files...)
	if err != nil {
		return nil, err
	}
	diagnostics, err := rewrite.Apply(objects, joined, namespace, children...)
	return slices.Concat(joined.Notes, diagnostics), err
}
