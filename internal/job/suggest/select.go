package suggest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/explain"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A selector is the select of a block.
type selector struct{ name, namespace, project, labels string }

func (s selector) block() rulesfile.DraftBlock {
	return rulesfile.DraftBlock{Name: s.name, Namespace: s.namespace, Project: s.project, LabelSelector: s.labels}
}

// selectors returns those that together select exactly some of the fleet's apps.
func (f Fleet) selectors(apps sets.Set[*Study]) []selector {
	if byLabel, ok := f.byLabel(apps); ok {
		return []selector{byLabel}
	}
	others := sets.New[string]()
	for _, study := range f.Studies {
		if !apps.Has(study) {
			others.Insert(study.Application.Name)
		}
	}
	byNamespace := map[string][]string{}
	for study := range apps {
		// The title has the namespace unless that is Argo CD's own.
		app, namespace := study.explanation.App, ""
		if others.Has(app.Name) || strings.Contains(app.Title, "/") {
			namespace = app.Namespace
		}
		byNamespace[namespace] = append(byNamespace[namespace], app.Name)
	}
	var selectors []selector
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		selectors = append(selectors, selector{name: explain.AnyOf(byNamespace[namespace]...), namespace: namespace})
	}
	return selectors
}

// byLabel returns the selector for several apps, if one label sets them apart from the rest. It includes what the fleet
// was chosen by, since nothing is known of the apps outside that.
func (f Fleet) byLabel(apps sets.Set[*Study]) (s selector, ok bool) {
	if len(apps) < 2 || f.Incomplete {
		return s, false
	}
	if len(f.Projects) > 0 {
		s.project = explain.AnyOf(f.Projects...)
	}
	labels := f.Studies[slices.IndexFunc(f.Studies, apps.Has)].Application.Labels
	// The tracking label only names the parent Application, so any other says more.
	keys := slices.SortedFunc(maps.Keys(labels), func(a, b string) int {
		return cmp.Or(strings.Count(a, common.LabelKeyAppInstance)-strings.Count(b, common.LabelKeyAppInstance), strings.Compare(a, b))
	})
	candidates := []string{f.Selector}
	for _, key := range keys {
		candidates = append(candidates, strings.TrimPrefix(f.Selector+","+key+"="+labels[key], ","))
	}
	for _, s.labels = range candidates {
		if s.labels != "" && f.selectsExactly(s, apps) {
			return s, true
		}
	}
	return s, false
}

func (f Fleet) selectsExactly(s selector, apps sets.Set[*Study]) bool {
	text, err := rulesfile.Draft{Applications: []rulesfile.DraftBlock{s.block()}}.Bytes()
	if err != nil {
		return false
	}
	file, err := rules.Parse("", text)
	return err == nil && !slices.ContainsFunc(f.Studies, func(study *Study) bool {
		return study.Application.IsSelectedBy(file.Applications[0]) != apps.Has(study)
	})
}
