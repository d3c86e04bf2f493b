package diagnose_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// Lint's tests hold each check against Argo CD's own code. These are for what a caller without files gets.

// describe gives each problem as its check, with the field and the replacement where it has them.
func describe(t *testing.T, problems []*diagnose.Problem) string {
	t.Helper()
	var texts []string
	for _, p := range problems {
		if p.Cause == "" || p.Advice == "" {
			t.Errorf("%+v lacks a cause or advice", p)
		}
		text := strings.TrimSpace(p.Check + " " + p.Field)
		if p.Fixable {
			text += fmt.Sprintf(" %q", p.Replacement)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ", ")
}

func TestWhyDead(t *testing.T) {
	deployment := match.Scope{Group: "apps", Kind: "Deployment"}
	for _, c := range []struct {
		scope match.Scope
		list  stored.List
		text  string
		want  string
	}{
		{deployment, stored.Pointers, "/spec/replicas", ""},
		{deployment, stored.Pointers, "/spec/novelty", ""},
		{deployment, stored.Managers, "helm", ""},
		{deployment, stored.JQ, ".spec.replcas, .spec.paused", ""},
		{deployment, stored.JQ, ".spec | .replcas, .pausedd", "impossible-path"},
		{deployment, stored.Pointers, "deployment/spec/replicas", ""},
		{deployment, stored.Pointers, "/spec/replcas", "impossible-path"},
		{deployment, stored.JQ, ".metadata.labels.a-b", `unquoted-key ".metadata.labels[\"a-b\"]"`},
		{match.Scope{Kind: "Job"}, stored.Pointers, "spec/suspend", `missing-group group "batch", no-leading-slash "/spec/suspend"`},
		{match.Scope{Group: "apps", Kind: "Secret"}, stored.Pointers, "/data/a", "wrong-group group"},
		{match.Scope{Kind: "Namespace", Name: "a", Namespace: "a"}, stored.Managers, "helm", `cluster-scoped namespace ""`},
		// In a cluster, no template is left to fill this in.
		{match.Scope{Kind: "Secret", Name: "${NAME}"}, stored.Pointers, "/data/a", "glob-name name"},
	} {
		if got := describe(t, diagnose.WhyDead(stored.Ignore{Scope: c.scope, List: c.list, Text: c.text})); got != c.want {
			t.Errorf("%v %s: got [%s], want [%s]", c.scope, c.text, got, c.want)
		}
	}
}

func TestWhyDeadOverride(t *testing.T) {
	for _, c := range []struct {
		name stored.OverrideName
		list stored.List
		text string
		want string
	}{
		{"Service", stored.Pointers, "/spec/clusterIP", ""},
		{"Service", stored.Managers, "helm", `dead-managers "/Service"`},
		{"apps/*", stored.Managers, "helm", "dead-managers"},
		{stored.AllKinds, stored.Managers, "helm", ""},
		{"apps_Deployment", stored.Pointers, "/spec/replcas", `invalid-key "apps/Deployment", impossible-path`},
		{"Deployment", stored.Pointers, "/spec/replicas", `missing-group group "apps/Deployment"`},
	} {
		if got := describe(t, diagnose.WhyDeadOverride(c.name, c.list, c.text)); got != c.want {
			t.Errorf("%s %s: got [%s], want [%s]", c.name, c.text, got, c.want)
		}
	}
}
