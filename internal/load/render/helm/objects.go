package helm

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// hookEvents are the hooks that Helm knows. It drops an object that names any other.
var hookEvents = []string{
	"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade", "post-upgrade",
	"pre-rollback", "post-rollback", "test", "test-success",
}

// output is the text of one CRD file or template.
type output struct {
	name   string
	origin string
	text   []byte
	isCRD  bool

	objects []*unstructured.Unstructured
	err     error
}

// objects returns CRDs, manifests and hooks in the order in which Helm prints them.
// Helm's own sorter would parse every document a second time, which costs more than running the templates.
func (r release) objects(files map[string]string) (source.Output, error) {
	outputs := r.outputs(files)
	var size int64
	for _, o := range outputs {
		size += int64(len(o.text))
	}
	if err := r.in.Settings.Limits.OutputSize.Check(size); err != nil {
		return source.Output{}, err
	}
	r.parse(outputs)
	var crds, manifests, hooks []*unstructured.Unstructured
	origins := map[*unstructured.Unstructured]string{}
	for _, o := range outputs {
		if o.err != nil {
			return source.Output{}, o.err
		}
		for _, object := range o.objects {
			origins[object] = o.origin
			switch events, isHook, _ := unstructured.NestedString(object.Object, "metadata", "annotations", helmrelease.HookAnnotation); {
			case o.isCRD:
				crds = append(crds, object)
			case !isHook:
				manifests = append(manifests, object)
			case r.keepsHook(events):
				hooks = append(hooks, object)
			}
		}
	}
	slices.SortStableFunc(manifests, byInstallOrder)
	slices.SortStableFunc(hooks, byInstallOrder)
	var result source.Output
	for _, object := range slices.Concat(crds, manifests, hooks) {
		result.Add(origins[object], object)
	}
	return result, nil
}

func (r release) outputs(files map[string]string) []*output {
	var outputs []*output
	origins := r.origins.byOutput(r.chart, map[string]string{})
	if !r.options.SkipCrds {
		for _, crd := range r.chart.CRDObjects() {
			text := slices.Concat(crd.File.Data, []byte("\n"))
			outputs = append(outputs, &output{name: crd.Filename, origin: origins[crd.Filename], text: text, isCRD: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		outputs = append(outputs, &output{name: "the output of " + name, origin: origins[name], text: separate(files[name])})
	}
	return outputs
}

// parse fills in each output's objects. It is most of the work for a large chart, so it uses every core, largest first.
func (r release) parse(outputs []*output) {
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	for _, o := range slices.SortedFunc(slices.Values(outputs), func(a, b *output) int { return len(b.text) - len(a.text) }) {
		parsers.Go(func() error {
			o.objects, o.err = r.in.ParseOutput(o.name, o.text)
			return nil // the caller reports the first in Helm's order
		})
	}
	_ = parsers.Wait()
}

// separate splits a template's output as Helm does: any line that starts with --- ends a document,
// even if text follows at once, and each document is trimmed.
func separate(printed string) []byte {
	text := make([]byte, 0, len(printed)+len("\n---\n"))
	for document := range strings.SplitSeq("\n"+strings.TrimSpace(printed), "\n---") {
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
	return !r.options.SkipHooks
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
