//go:build e2e

package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

const auditedRoute = `
apiVersion: $NS.example.com/v1
kind: Route
metadata: {name: web}
spec: {backends: [{host: old, weight: 1}]}
`

func TestAuditOfAFleet(t *testing.T) {
	s := scenario.Alone(t, scenario.VersionDependent)
	s.UseDefaults("{version: 1, defaults: [{target: {kind: Secret}, paths: [data.password]}]}")
	s.Patch("configmap/argocd-cm", `data:
  resource.customizations.ignoreDifferences.Secret: "{jsonPointers: [/data/password], managedFieldsManagers: [rotator]}"`,
		"--namespace", stack.Namespace)
	s.Kubectl("create", "--filename", s.Write("crd.yaml", routeCRD))
	s.Output("argocd", "proj", "create", "$NS", "--src", "*", "--dest", "*,*")
	deploy := func(name, spec string, files scenario.Files) *scenario.App {
		app := s.Deploy(files, scenario.Named("$NS-"+name))
		app.Patch("spec: {project: $NS, " + spec + "}")
		return app
	}
	const respect = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}, "
	shop := deploy("shop", respect+`ignoreDifferences: [
  {kind: Service, jsonPointers: [/metadata/annotations/owner, /metadata/annotations/string1/string2]},
  {group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]`,
		scenario.Files{"all.yaml": strings.Join([]string{webDeployment, webService, passwordSecret, settingsConfigMap}, "---")})
	api := deploy("api", respect+"ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec]}]",
		scenario.Files{"all.yaml": edit(webDeployment, "name: web", "name: api") + "---" + edit(settingsConfigMap, "settings", "api")})
	routes := deploy("routes", respect+"ignoreDifferences: [{group: '*', kind: Route, jqPathExpressions: ['.spec.backends[].weight']}]",
		scenario.Files{"route.yaml": auditedRoute})

	// A sync under Respect copies the live values into last-applied, where they could pass for Git's.
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	s.Kubectl("set", "image", "deployment/api", "app=app:tampered")
	routes.Commit(scenario.Files{"route.yaml": edit(auditedRoute, "old", "new")})
	for _, app := range []*scenario.App{shop, api, routes} {
		app.Sync()
	}
	s.WantField("route.$NS.example.com/web", "{.spec.backends[0].host}", "old")
	s.Patch("secret/login", "stringData: {password: hunter2}")
	s.Patch("configmap/settings", "data: {colour: red}")
	s.Patch("configmap/api", "data: {colour: green}")
	shop.WantOutOfSync("ConfigMap/settings")
	api.WantOutOfSync("ConfigMap/api")
	routes.WantOutOfSync("Route/web")

	audit := func(code int, flags ...string) string {
		t.Helper()
		result := s.Exits(code, "driftrules", append([]string{"audit"}, flags...)...)
		if text := result.Stdout + result.Stderr; strings.Contains(text, "hunter2") || strings.Contains(text, "aHVudGVyMg") {
			t.Errorf("a Secret's value shows: %s", result)
		}
		return strings.ReplaceAll(result.Stdout, s.Namespace+"-", "")
	}
	want := []string{
		"entry api spec.ignoreDifferences[0] /spec active 1",
		"entry routes spec.ignoreDifferences[0] .spec.backends[].weight idle 0",
		"entry shop spec.ignoreDifferences[0] /metadata/annotations/owner idle 0",
		"entry shop spec.ignoreDifferences[0] /metadata/annotations/string1/string2 dead 0 write /metadata/annotations/string1~1string2",
		"entry shop spec.ignoreDifferences[1] /spec/replicas active 1",
		"entry argocd-cm[Secret] /data/password active 1",
		"entry argocd-cm[Secret] rotator dead 0 write the key resource.customizations.ignoreDifferences._Secret",
		"finding hidden-change error api Deployment api spec.template.spec.containers[name=app].image spec.ignoreDifferences[0]",
		"finding withheld-change error routes Route web spec.backends[0].host spec.ignoreDifferences[0]",
		"drift ConfigMap data.colour manual [api shop]",
	}
	if diff := cmp.Diff(want, auditLines(t, audit(1, "--project", "$NS", "-o", "json"))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	wantParts(t, s, audit(1, "--project", "$NS"),
		"\n3 Applications: 3 out of sync; 2 findings; 3 changes hidden; entries: 3 active, 2 idle, 2 dead\n")
	wantParts(t, s, audit(1, "--project", "$NS", "-o", "html"), "<!doctype html>", "app:tampered", "*** (live)")
	wantParts(t, s, audit(0, "--app", shop.Name), "active spec.ignoreDifferences[1] /spec/replicas", "desired 2, live 7")
	wantParts(t, s, s.Exits(1, "driftrules", "diff", "--project", "$NS").Stdout,
		"spec.replicas  (ignored by spec.ignoreDifferences[1] /spec/replicas)", "(ignored by argocd-cm[Secret] /data/password)",
		"no sync applies this, because of spec.ignoreDifferences[0] .spec.backends[].weight", "\n3 Applications, 3 out of sync; 7 objects")

	routes.Patch("spec: {ignoreDifferences: [{group: '*', kind: Route, jqPathExpressions: ['.spec[']}]}")
	s.Await("a failed comparison", func() error {
		if lines := auditLines(t, audit(1, "--project", "$NS", "-o", "json")); lines[len(lines)-1] != "error routes" {
			return fmt.Errorf("got %q", lines)
		} else if lines[0] != want[0] || !strings.Contains(lines[1], ".spec[ dead") {
			return stack.Final(fmt.Errorf("beside a failure, got %q", lines))
		}
		return nil
	})
	audit(2, "--app", routes.Name)
}

// auditLines reads the fields that are the contract.
func auditLines(t *testing.T, text string) (lines []string) {
	t.Helper()
	var report struct {
		Entries []struct {
			Application, Source, Expression, State, Fix string
			Hides                                       int
		}
		Findings []struct{ Check, Severity, Application, Kind, Name, Field, Source string }
		Drift    []struct {
			Kind, Field, Cause string
			Applications       []string
		}
		Errors []struct{ Application string }
	}
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	add := func(words ...any) { lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(words...)), " ")) }
	for _, e := range report.Entries {
		add("entry", e.Application, e.Source, e.Expression, e.State, e.Hides, e.Fix)
	}
	for _, f := range report.Findings {
		add("finding", f.Check, f.Severity, f.Application, f.Kind, f.Name, f.Field, f.Source)
	}
	for _, d := range report.Drift {
		add("drift", d.Kind, d.Field, d.Cause, d.Applications)
	}
	for _, e := range report.Errors {
		add("error", e.Application)
	}
	return lines
}

func wantParts(t *testing.T, s *scenario.Scenario, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, s.Expand(part)) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
