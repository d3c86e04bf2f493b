//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

// deadApplication has two rules that Argo CD accepts and passes over: one lacks its group, the other an escape.
const deadApplication = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: $NS
  namespace: argocd
spec:
  project: default
  source: {repoURL: "$REPO", path: shop}
  destination: {server: "https://kubernetes.default.svc", namespace: $NS}
  syncPolicy:
    syncOptions:
      - RespectIgnoreDifferences=true
` + deadEntries

const deadEntries = `  ignoreDifferences:
    - kind: Deployment
      jsonPointers: [/spec/replicas]
    - kind: Service
      jsonPointers: [/metadata/annotations/string1/string2]
`

// deployDeadRules returns an app that has drifted in just the fields that its rules were meant to ignore.
func deployDeadRules(s *scenario.Scenario) *scenario.App {
	s.Commit(scenario.Files{"app.yaml": deadApplication, "shop/web.yaml": webDeployment, "shop/service.yaml": webService})
	s.Kubectl("apply", "--validate=false", "--namespace=argocd", "--filename=repo/app.yaml")
	app := s.App("$NS")
	app.Sync()
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	s.Kubectl("annotate", "--overwrite", "service/web", "string1/string2=live")
	app.WantOutOfSync("Deployment/web", "Service/web")
	return app
}

// wantRulesAlive applies the Application as the work tree has it.
func wantRulesAlive(t *testing.T, s *scenario.Scenario, app *scenario.App) {
	t.Helper()
	s.Exits(0, "driftrules", "lint", "--strict", "repo")
	s.Commit(nil)
	s.Kubectl("apply", "--validate=false", "--namespace=argocd", "--filename=repo/app.yaml")
	app.WantSynced()
	wantImageRepaired(t, s, app)
	s.WantField("deployment/web", replicas, "7")
	s.WantField("service/web", "{.metadata.annotations.string1/string2}", "live")
}

func TestDeadRulesThroughImport(t *testing.T) {
	s := scenario.New(t)
	app := deployDeadRules(s)

	found := s.Exits(1, "driftrules", "lint", "repo").Stdout
	for _, check := range []string{"[missing-group]", "[unescaped-slash]"} {
		if !strings.Contains(found, check) {
			t.Errorf("lint found no %s in:\n%s", check, found)
		}
	}

	// The rules file takes the place of the entries that it was made from.
	rules := s.Output("driftrules", "import", "repo/app.yaml")
	s.Write("repo/shop/driftrules.yaml", rules)
	s.Write("repo/app.yaml", edit(deadApplication, deadEntries, ""))
	s.Exits(0, "driftrules", "compile", "repo/shop", "--write", "repo/app.yaml")
	app.UseRules(rules)
	wantRulesAlive(t, s, app)
	s.Exits(0, "driftrules", "compile", "repo/shop", "--write", "repo/app.yaml", "--check")
}

func TestDeadRulesThroughFix(t *testing.T) {
	s := scenario.New(t)
	app := deployDeadRules(s)
	s.Exits(0, "driftrules", "lint", "--fix", "repo")
	app.UseRules(`{version: 1, rules: [{target: {kind: Deployment}, paths: [spec.replicas]},
		{target: {kind: Service}, annotations: [string1/string2]}]}`)
	wantRulesAlive(t, s, app)
}
