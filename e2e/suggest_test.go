//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

var randomChart = scenario.Files{
	"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
	"templates/all.yaml": `{{ $token := randAlphaNum 32 }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {token: {{ b64enc $token }}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations: {rollme: {{ randAlphaNum 12 | quote }}}
data: {colour: {{ .Values.colour }}}
`,
	"values.yaml": "colour: blue",
}

func TestSuggestCuresRandomValues(t *testing.T) {
	s := scenario.New(t)
	application, _, _ := strings.Cut(deadApplication, "  syncPolicy:")
	files := scenario.Files{"app.yaml": application}
	for name, content := range randomChart {
		files["shop/"+name] = content
	}
	apply := func(files scenario.Files) {
		s.Commit(files)
		s.Kubectl("apply", "--validate=false", "--namespace=argocd", "--filename=repo/app.yaml")
	}
	apply(files)
	app := s.App("$NS")
	app.Sync()
	s.Commit(nil) // Argo CD renders each commit anew
	if synced := app.Verdicts(); len(synced) != 2 || synced["Secret/login"] || synced["ConfigMap/settings"] {
		t.Fatalf("want both objects out of sync, got %v", synced)
	}
	token := s.Kubectl("get", "secret/login", "--output=jsonpath={.data.token}")

	if said := s.Output("driftrules", "suggest", "repo/shop", "-n", "$NS", "--write"); strings.Contains(said, "Left visible") {
		t.Error(said)
	}
	s.Exits(0, "driftrules", "compile", "--write", "repo")
	apply(nil)
	app.WantSynced()

	// A real change still shows, and its sync keeps the token that is in use.
	s.Commit(scenario.Files{"shop/values.yaml": "colour: green"})
	app.WantOutOfSync("ConfigMap/settings")
	app.Sync()
	app.WantSynced()
	s.WantField("configmap/settings", "{.data.colour}", "green")
	s.WantField("secret/login", "{.data.token}", token)
}
