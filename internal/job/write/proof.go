package write

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// prove resolves the edited files again. Each Application must have what people wrote and what it is to get, and
// nothing else may differ. That one check covers patches, templates and values, whatever their shape.
func (p *planner) prove(ctx context.Context, edited repo.Version) error {
	after := p.onDisk
	if slices.ContainsFunc(p.Files, func(f *repo.File) bool { return edited(f) != f.OnDisk }) {
		var err error
		if after, err = p.Resolve(ctx, edited); err != nil {
			return err
		}
	}
	fail := func(about subject, err error) {
		p.report.say(about.position, rules.Error, check.CannotWrite, "%s: after the edit, %v", about.name, err)
		p.plan.Aborted = true
	}
	for _, a := range p.apps {
		found := after.Find(a.Application)
		if a.IsExpanded() && found != nil && !found.IsExpanded() {
			fail(a.subject(), fmt.Errorf("it could not be expanded: %w", found.Doubt))
			return nil
		}
		// The editor has proved a template's text, and an ApplicationSet is proved by what it generates.
		if a.Object == nil || a.IsExpanded() || a.Template != nil && a.keeps || a.Set != nil && !a.Set.IsExpanded() {
			continue
		}
		err := errors.New("it would no longer reach Argo CD")
		if found != nil {
			err = a.check(found.Object)
		}
		if err != nil {
			fail(a.subject(), fmt.Errorf("%w; %s", err, suspects(a)))
			a.leftOut = "failed proof"
		}
	}
	if len(after.Applications) > len(p.apps) {
		fail(subject{p.Path, rules.Position{File: p.Path}}, errors.New("there would be more Applications than before"))
	}
	return nil
}

// check reports how an object differs from the Application with what it is to get. Kustomize may append to a list,
// so the order of its items is not held against it.
func (a *application) check(object *unstructured.Unstructured) error {
	got, _ := argoapp.Read(object)
	entries, options := slices.Concat(a.Entries, a.want.entries), slices.Clone(a.SyncOptions)
	if a.want.respect {
		options = append(options, ignoredifferences.Respect)
	}
	switch {
	case len(without(entries, got.Entries)) > 0:
		return errors.New("it would lack some of its entries")
	case len(got.Entries) > len(entries):
		return errors.New("it would have entries that are not its own")
	case !slices.Equal(slices.Sorted(slices.Values(options)), slices.Sorted(slices.Values(got.SyncOptions))):
		return fmt.Errorf("its syncOptions would be %v, not %v", got.SyncOptions, options)
	case !reflect.DeepEqual(withoutLists(a.Object), withoutLists(object)):
		return errors.New("more would change than its entries and its sync options")
	}
	return nil
}

// withoutLists returns an object's content without the two lists. It copies only the mappings on the way to them.
func withoutLists(object *unstructured.Unstructured) map[string]any {
	content := maps.Clone(object.Object)
	spec := content
	for _, key := range argoapp.SpecPath(object) {
		child, _ := spec[key].(map[string]any)
		copied := map[string]any{}
		maps.Copy(copied, child)
		spec[key], spec = copied, copied
	}
	policy, _ := spec["syncPolicy"].(map[string]any)
	policy = maps.Clone(policy)
	delete(policy, "syncOptions")
	delete(spec, "ignoreDifferences")
	if spec["syncPolicy"] = policy; len(policy) == 0 {
		delete(spec, "syncPolicy")
	}
	return content
}

// suspects names the other files behind an Application that mention the two lists.
func suspects(a *application) string {
	files := a.InputsWith("ignoreDifferences", "syncOptions", "syncPolicy")
	if a.declaration().InTemplate && len(files) == 0 {
		return "in its Helm template, move the comments out of any if, with or range that metadata.name is not in"
	} else if len(files) == 0 {
		return "look for a patch, a generator's template or a chart that sets ignoreDifferences or syncPolicy, " +
			"or leave the Application out of the rules"
	}
	const most = 3
	return "a patch or a value in " + strings.Join(files[:min(len(files), most)], ", ") +
		" may replace the list; have it append to the list, or move its entries into the Application or the rules"
}
