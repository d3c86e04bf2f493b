package rewrite

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// asOmission returns the rule if it leaves fields out. That includes defaultsTo with a value that the API server drops anyway.
func asOmission(rule rules.Rule, kind schema.GroupKind) (rules.Rule, bool) {
	if rule.DefaultsTo != nil {
		paths, err := match.Paths(&rule, kind)
		isKept := func(path fieldpath.Path) bool {
			return !kube.Schemas{}.Of(kind).Drops(path, rule.DefaultsTo) || kube.CheckOmit(kind, path) != nil
		}
		if err == nil && !slices.ContainsFunc(paths, isKept) {
			rule.OmitWhen, rule.DefaultsTo = rule.DefaultsTo, nil
		}
	}
	return rule, rule.Omit || rule.OmitWhen != nil
}

// omit removes what the rules name, all at once.
func (r *rewriter) omit(object *unstructured.Unstructured, omitting []*rules.Rule) {
	kind := object.GroupVersionKind().GroupKind()
	var gone []fieldpath.Path
	for _, rule := range omitting {
		found, err := omitted(rule, kind, object.Object)
		if err != nil {
			r.report(rules.Diagnostic{
				Position: rule.Position, Severity: rules.Error, Check: check.InvalidRules,
				Message: fmt.Sprintf("%s: %v", kube.KeyOf(object), err),
			})
		}
		gone = append(gone, found...)
	}
	fieldpath.Remove(object.Object, append(gone, emptiedMaps(gone, kind, object.Object)...))
}

// omitted returns the exact fields that one rule leaves out.
func omitted(rule *rules.Rule, kind schema.GroupKind, content map[string]any) ([]fieldpath.Path, error) {
	paths, err := match.Paths(rule, kind)
	if template, ok := match.PodTemplate(kind, content); ok {
		keys, keysErr := match.KeyPaths(rule, template)
		paths, err = append(paths, keys...), errors.Join(err, keysErr)
	}
	var found []fieldpath.Path
	for _, path := range paths {
		for field, value := range path.Find(content) {
			if rule.OmitWhen != nil && !kube.Holds(value, rule.OmitWhen) {
				continue
			}
			if err := kube.CheckOmit(kind, path); err != nil {
				return nil, fmt.Errorf("%s: %w", field, err)
			}
			found = append(found, field)
		}
	}
	return found, err
}

// emptiedMaps returns the flat maps that lose their last key.
func emptiedMaps(gone []fieldpath.Path, kind schema.GroupKind, content map[string]any) []fieldpath.Path {
	var emptied []fieldpath.Path
	lostKeys := map[string]map[string]bool{}
	for _, field := range gone {
		parent, flat := field.FlatParent(kind)
		if !flat {
			continue
		}
		name := parent.String()
		if lostKeys[name] == nil {
			lostKeys[name] = map[string]bool{}
		}
		lostKeys[name][field.Last().Key] = true
		for _, value := range parent.Find(content) {
			if keys, _ := value.(map[string]any); len(keys) == len(lostKeys[name]) {
				emptied = append(emptied, parent)
			}
		}
	}
	return emptied
}
