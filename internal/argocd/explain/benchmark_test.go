package explain

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

// BenchmarkDiffListItems grows one list of one object, in which every item has drifted. It does all that diff does.
func BenchmarkDiffListItems(b *testing.B) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, %s}]}}"
	explainer, err := New(&rules.File{})
	if err != nil {
		b.Fatal(err)
	}
	for name, test := range map[string]struct{ manifest, item string }{
		"keyed":    {widget("", "routes: [%s]"), "{name: r%d, weight: %d}"},
		"by-index": {widget("", "routes: [%s]"), "{host: r%d, weight: %d}"},
		"env":      {fmt.Sprintf(pod, "env: [%s]"), "{name: r%d, value: '%d'}"},
		"args":     {fmt.Sprintf(pod, "args: [%s]"), "r%d=%d"},
	} {
		b.Run(name, func(b *testing.B) {
			testutil.ReportGrowth(b, 100, func(size int) func() {
				side := func(value int) []*unstructured.Unstructured {
					items := make([]string, size)
					for i := range items {
						items[i] = fmt.Sprintf(test.item, i, value)
					}
					return testutil.Objects(b, "---\n"+fmt.Sprintf(test.manifest, strings.Join(items, ", ")))
				}
				desired, live := side(1), side(2)
				return func() {
					x, err := explainer.Explain(b.Context(), compare.FromManifests(desired, live, "demo"))
					if err != nil || len(x.Drifts) < size {
						b.Fatal("too few changes", err)
					}
				}
			})
		})
	}
}
