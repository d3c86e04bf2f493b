package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/job/plan"
)

func examplePlan() *plan.Plan {
	replicas := compare.Change{Path: "/spec/replicas", Field: "spec.replicas", Desired: 2, Live: 7}
	return &plan.Plan{
		Applications: []plan.Application{
			{
				Name: "blog", Namespace: "argocd", Respect: "added", RespectRule: "rules.yaml:4:13",
				Added: []plan.Ignore{{
					Kind: "Secret", Name: "tls", List: stored.Managers, Expression: "certs", Rules: []string{"`<b>\x1b"},
				}},
			},
			{
				Name: "shop", Namespace: "argocd", Respect: "removed", SelfHeal: true,
				Removed:     []plan.Ignore{{Group: "apps", Kind: "Deployment", List: stored.Pointers, Expression: "/spec/replicas"}},
				Overwritten: []plan.Overwrite{{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web", Change: replicas}},
			},
		},
		Unchanged: 3, Holds: []string{"a typo"},
	}
}

func writePlan(t *testing.T, format string, p *plan.Plan) string {
	var out strings.Builder
	if err := Plan(&out, format, p); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPlanText(t *testing.T) {
	const want = `Application argocd/blog
  add the manager certs on Secret tls (rule ` + "`" + `<b>\x1b)
  add RespectIgnoreDifferences=true (onSync: keep at rules.yaml:4:13)

Application argocd/shop
  remove /spec/replicas on apps/Deployment (its rule is not recorded)
  remove RespectIgnoreDifferences=true (no onSync: keep calls for it any more)
  self-heal would overwrite spec.replicas of Deployment shop/web: desired 2, live 7

held: a typo
2 Applications would change, 3 would not; 1 live value would be overwritten; the controller would hold the removals back
`
	if diff := cmp.Diff(want, writePlan(t, "text", examplePlan())); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestPlanMarkdownPutsLossesFirstAndFits(t *testing.T) {
	p := examplePlan()
	p.Applications = append(slices.Repeat(p.Applications[:1], 1000), p.Applications[1])
	got := writePlan(t, "markdown", p)
	for _, part := range []string{
		"- `a typo`", "overwrite `spec.replicas` of `Deployment shop/web`", "(rule `` `<b>\\x1b ``)", "did not fit",
	} {
		if !strings.Contains(got, part) {
			t.Errorf("it lacks %q:\n%.1000s", part, got)
		}
	}
	if len(got) > 65_536 {
		t.Errorf("it has %d bytes", len(got))
	}
}
