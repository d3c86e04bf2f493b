//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

// Each scenario here overrules one check with allow, and shows the harm really happening.
// One that fails on a new Argo CD may mean that the check is no longer needed there.

func TestHarmOneSidedCondition(t *testing.T) {
	const secret = `
apiVersion: v1
kind: Secret
metadata: {name: web}
data: {token: Z2l0, user: YW5u}
`
	const rules = `
version: 1
onSync: keep
rules:
  - target: {kind: Secret, labelSelector: rotated=true}
    paths: [data.token]
`
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"secret.yaml": secret})
	app.IgnoreUnseen(overruleWarning(t, s, "one-sided-condition", rules))

	// Only the desired side has the new label, so only it loses the token, and that is what the sync applies.
	app.Commit(scenario.Files{"secret.yaml": edit(secret, "name: web", `name: web, labels: {rotated: "true"}`)})
	app.Sync()
	s.WantField("secret/web", "{.data}", `{"user":"YW5u"}`)
	app.WantSynced()
}

func TestHarmFrozenList(t *testing.T) {
	const route = `
apiVersion: $NS.example.com/v1
kind: Route
metadata: {name: web}
spec:
  host: old
  backends: [{name: stable, port: 80, weight: 100}]
`
	const rules = `
version: 1
onSync: keep
rules:
  - target: {kind: Route}
    paths: ["spec.backends[name=stable].weight"]
`
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"crd.yaml": routeCRD, "route.yaml": route})
	app.Ignore(overruleRefusal(t, s, app, "frozen-list", rules))

	app.Commit(scenario.Files{"route.yaml": edit(edit(route, "port: 80", "port: 8080"), "host: old", "host: new")})
	app.Sync()
	s.WantField("routes.$NS.example.com/web", "{.spec.host} {.spec.backends[0].port}", "new 80")
	app.WantOutOfSync("Route/web")
}

func TestHarmFrozenObject(t *testing.T) {
	settings := edit(settingsConfigMap, "name: settings", "name: settings\n  labels: {helm.toolkit.fluxcd.io/driftDetection: disabled}")
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"settings.yaml": settings})
	app.Ignore(overruleRefusal(t, s, app, "frozen-object", "version: 1\nonSync: keep\npresets: [flux-marks]\n"))

	// Flux would still apply this upgrade.
	app.Commit(scenario.Files{"settings.yaml": edit(settings, "colour: blue", "colour: green")})
	app.Sync()
	s.WantField("configmap/settings", "{.data.colour}", "blue")
	app.WantSynced()
}

func TestHarmBreaksSync(t *testing.T) {
	const rules = `
version: 1
onSync: keep
rules:
  - target: {kind: ConfigMap}
    paths: [/metadata/managedFields]
`
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"settings.yaml": settingsConfigMap}, scenario.ServerSide)
	app.Ignore(overruleRefusal(t, s, app, "breaks-sync", rules))

	app.Commit(scenario.Files{"settings.yaml": edit(settingsConfigMap, "colour: blue", "colour: green")})
	wantSyncToFail(t, app, "managedFields must be nil")
	app.WantOutOfSync("ConfigMap/settings")
}

func TestHarmRemovedItem(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	app.IgnoreUnseen(overruleWarning(t, s, "removed-item", everyContainersResources))

	// The sync puts the removed container's resources back, as a container without an image.
	app.Commit(scenario.Files{"web.yaml": edit(webDeployment, proxyContainer, "")})
	wantSyncToFail(t, app, "image: Required value")
	app.WantOutOfSync("Deployment/web")
}

// overruleRefusal wants a check to stop the rules from compiling for app, and returns them with that check allowed.
func overruleRefusal(t *testing.T, s *scenario.Scenario, app *scenario.App, check, rules string) string {
	t.Helper()
	result := s.Exits(2, "driftrules", "compile", app.Source(), "-r", s.Write("unsafe.yaml", rules))
	if result.Stdout != "" || !strings.Contains(result.Stderr, check) {
		t.Fatalf("want only a refusal by %s, got %s", check, result)
	}
	return allow(check, rules)
}

// overruleWarning is the same for a check that only warns, of rules compiled without manifests.
func overruleWarning(t *testing.T, s *scenario.Scenario, check, rules string) string {
	t.Helper()
	if result := s.Exits(0, "driftrules", "compile", "-r", s.Write("unsafe.yaml", rules)); !strings.Contains(result.Stderr, check) {
		t.Fatalf("want a warning by %s, got %s", check, result)
	}
	return allow(check, rules)
}

func allow(check, rules string) string { return rules + "allow: [" + check + "]\n" }

func wantSyncToFail(t *testing.T, app *scenario.App, message string) {
	t.Helper()
	if err := app.TrySync(); err == nil || !strings.Contains(err.Error(), message) {
		t.Fatalf("the sync gave %v, want it to fail with %q", err, message)
	}
}
