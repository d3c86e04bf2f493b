package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// hookEvents are the hooks that Helm knows. It drops an object that names any other.
var hookEvents = []string{
	"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade", "post-upgrade",
	"pre-rollback", "post-rollback", "test", "test-success",
}

// objects returns CRDs, manifests and hooks in the order in which Helm prints them.
// Helm's own sorter would parse every document a second time, which costs more than running the templates.
func (r release) objects(files map[string]string) ([]*unstructured.Unstructured, error) {
	var crds, manifests, hooks []*unstructured.Unstructured
	if !r.options.SkipCrds {
		for _, crd := range r.chart.CRDObjects() {
			objects, err := r.app.ParseOutput(crd.Filename, slices.Concat(crd.File.Data, []byte("\n")))
			if err != nil {
				return nil, err
			}
			crds = append(crds, objects...)
		}
	}
	var size int64
	for _, name := range slices.Sorted(maps.Keys(files)) {
		size += int64(len(files[name]))
		if err := r.app.Settings.Limits.OutputSize.Check(size); err != nil {
			return nil, err
		}
		objects, err := r.app.ParseOutput("the output of "+name, separate(files[name]))
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			events, isHook, _ := unstructured.NestedString(object.Object, "metadata", "annotations", helmrelease.HookAnnotation)
			if !isHook {
				manifests = append(manifests, object)
			} else if r.keepsHook(events) {
				hooks = append(hooks, object)
			}
		}
	}
	slices.SortStableFunc(manifests, byInstallOrder)
	slices.SortStableFunc(hooks, byInstallOrder)
	return slices.Concat(crds, manifests, hooks), nil
}

// separate tidies a template's output as Helm does: any line that starts with --- ends a document,
// even if text follows at once, and each document is trimmed.
func separate(output string) []byte {
	text := make([]byte, 0, len(output)+len("\n---\n"))
	for document := range strings.SplitSeq("\n"+strings.TrimSpace(output), "\n---") {
		if document = strings.TrimSpace(document); document == "" {
			continue
		}
		if len(text) > 0 {
			text = append(text, "---\n"...)
		}
		text = append(append(text, document...), '\n')
	}
	return text
}

func (r release) keepsHook(events string) bool {
	for event := range strings.SplitSeq(events, ",") {
		event = strings.ToLower(strings.TrimSpace(event))
		if !slices.Contains(hookEvents, event) || r.options.SkipTests && strings.HasPrefix(event, "test") {
			return false
		}
	}
	return true
}

// byInstallOrder puts the kinds that Helm knows first, and the others in alphabetical order.
func byInstallOrder(a, b *unstructured.Unstructured) int {
	rank := func(kind string) int {
		if i := slices.Index(releaseutil.InstallOrder, kind); i >= 0 {
			return i
		}
		return len(releaseutil.InstallOrder)
	}
	return cmp.Or(cmp.Compare(rank(a.GetKind()), rank(b.GetKind())), cmp.Compare(a.GetKind(), b.GetKind()))
}
