package controller

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/job/plan"
)

func (b *bench) planOf(content string) *plan.Plan {
	b.restart()
	p, err := b.plan(b.t.Context(), parseRules(b.t, content))
	must(b.t, err)
	return p
}

func TestPlanNamesTheRulesThatComeAndGo(t *testing.T) {
	b := newFleet(t, new(2))
	p := b.planOf(blocks("{select: {name: '*'}, rules: [" + pausedRule + "]}"))
	ignore := func(field string) []plan.Ignore {
		return []plan.Ignore{{
			Group: "apps", Kind: "Deployment", List: stored.Pointers, Expression: "/spec/" + field, Rules: []string{field},
		}}
	}
	want := plan.Application{
		Name: "a", Namespace: "argocd", Added: ignore("paused"), Removed: ignore("replicas"), Respect: "removed",
		OverwrittenUnknown: "that takes the Argo CD API, so add --server or --core",
	}
	if len(p.Applications) != 3 || len(p.Holds) != 1 || !strings.Contains(p.Holds[0], "--max-removals 2") {
		t.Fatalf("got %+v", p)
	}
	if diff := cmp.Diff(want, p.Applications[0]); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	b.wantFleet(keptReplicas, 0)
}

func TestPlanWithoutChanges(t *testing.T) {
	b := newFleet(t, nil)
	const byPath = "{select: {path: 'apps/*'}, allow: [no-application]}"
	p := b.planOf(blocks(envBlock("dev", replicasRule), envBlock("prod", replicasRule), byPath))
	if len(p.Applications)+len(p.Holds) != 0 || p.Unchanged != 3 || len(p.Warnings) != 2 ||
		!strings.Contains(p.Warnings[0], "select.path") || !strings.Contains(p.Warnings[1], "env=prod} matches no Application") {
		t.Errorf("got %+v", p)
	}
}

func TestPlanNamesWhatItCannotTell(t *testing.T) {
	b := newFleet(t, nil)
	if p := b.planOf(blocks("{select: {name: '*'}, marks: true}")); len(p.Failures) != 3 || p.Unchanged != 0 {
		t.Errorf("a refusal: got %+v", p)
	}
	b.argoCD = unreachableArgoCD(t)
	p, err := b.plan(t.Context(), b.file)
	if err != nil || len(p.Failures) != 3 || !strings.Contains(p.Failures[0].Message, "cannot reach Argo CD") {
		t.Errorf("an outage: got %+v, %v", p, err)
	}
}
