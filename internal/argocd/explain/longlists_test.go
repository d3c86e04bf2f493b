package explain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

func TestLongListsGetNoRuleForEachItem(t *testing.T) {
	explainer, err := New(&rules.File{})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		items, changed int
		want           string
	}{
		{2, 2, "spec.routes[name=r0].weight spec.routes[name=r1].weight"},
		{40, 1, "spec.routes[name=r0].weight"},
		{40, 40, "spec.routes[*].weight"},
		{40, 39, ""},
	} {
		side := func(changed int) string {
			items := make([]string, test.items)
			for i := range items {
				items[i] = fmt.Sprintf("{name: r%d, weight: %t}", i, i < changed)
			}
			return "---\n" + widget("", "routes: ["+strings.Join(items, ", ")+"]")
		}
		app := compare.FromManifests(testutil.Objects(t, side(0)), testutil.Objects(t, side(test.changed)), "demo")
		x, err := explainer.Explain(t.Context(), app)
		if err != nil {
			t.Fatal(err)
		}
		var paths []string
		for _, p := range x.Proposals {
			paths = append(paths, p.Rule.Paths...)
		}
		if got := strings.Join(paths, " "); got != test.want || got == "" && !strings.Contains(x.Drifts[0].Refusal, "many items") {
			t.Errorf("%d of %d items: got the paths %q and the refusal %q", test.changed, test.items, got, x.Drifts[0].Refusal)
		}
	}
}
