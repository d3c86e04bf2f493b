//go:build e2e

package e2e_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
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

const (
	podSpec = "spec.template.spec."

	fullDeployment = webDeployment + `          livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}
      initContainers: [{name: migrate, image: migrate:1}, {name: backup, image: backup:1}]
      volumes: [{name: data, emptyDir: {sizeLimit: 1Gi}}, {name: cache, emptyDir: {medium: Memory}}]
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
`
	dnsService = `
apiVersion: v1
kind: Service
metadata: {name: web, labels: {team: shop}}
spec:
  ports: [{name: tcp, port: 53, protocol: TCP, targetPort: 1}, {name: udp, port: 53, protocol: UDP, targetPort: 2}]
`
	disruptionBudget = `
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: old}}}
`
)

// The patch with which a sync restores ignored fields carries more than those fields. Each case overrules one check,
// changes something else in Git, and shows what the sync makes of it.
func TestHarmInThePatch(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		check, kind, manifest, path, more string
		old, replacement                  string
		// Either the sync fails, or it leaves a field wrong. Where the manifests prevent that, right is the value that they give.
		failure, field, wrong, right string
	}{
		"volume type": {
			check: "frozen-type", path: podSpec + "volumes[name=data].emptyDir.sizeLimit",
			old: "emptyDir: {sizeLimit: 1Gi}", replacement: "persistentVolumeClaim: {claimName: data}",
			field: "{." + podSpec + "volumes[0]}", wrong: `{"emptyDir":{"sizeLimit":"1Gi"},"name":"data"}`,
			right: `{"name":"data","persistentVolumeClaim":{"claimName":"data"}}`,
		},
		"strategy": {
			check: "frozen-type", path: "spec.strategy.rollingUpdate.maxSurge",
			old: "RollingUpdate, rollingUpdate: {maxSurge: 1}", replacement: "Recreate",
			failure: "rollingUpdate: Forbidden", field: "{.spec.strategy.type}", right: "Recreate",
		},
		"order": {
			check: "frozen-order", path: podSpec + "initContainers[name=migrate].image",
			old:         "{name: migrate, image: migrate:1}, {name: backup, image: backup:1}",
			replacement: "{name: backup, image: backup:1}, {name: migrate, image: migrate:1}",
			field:       "{." + podSpec + "initContainers[*].name}", wrong: "migrate backup",
		},
		"removed probe": {
			check: "removed-item", path: podSpec + "containers[name=proxy].livenessProbe.periodSeconds",
			old: "livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}", replacement: "",
			failure: "must specify a handler type",
			field:   "{." + podSpec + "containers[1].livenessProbe.periodSeconds}.", right: ".",
		},
		"added item": {
			check: "added-item", path: podSpec + "containers[*].image",
			old: "- name: proxy", replacement: "- {name: new, image: new:1}\n        - name: proxy", failure: "image: Required value",
		},
		"moved item": {
			check: "shifted-index", path: podSpec + "volumes[1]",
			old: "{name: cache,", replacement: "{name: new, emptyDir: {}}, {name: cache,",
			field: "{." + podSpec + "volumes[*].name}", wrong: "data cache",
		},
		"duplicate key": {
			check: "duplicate-key", kind: "Service", manifest: dnsService, path: "spec.ports[name=udp]",
			old: "team: shop", replacement: "team: bank", failure: "spec.ports: Required value",
		},
		"value": {
			check: "frozen-value", path: "spec.replicas", more: ", defaultsTo: 2",
			old: "replicas: 2", replacement: "replicas: 3", field: replicas, wrong: "2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			kind, manifest := cmp.Or(test.kind, "Deployment"), cmp.Or(test.manifest, fullDeployment)
			rules := fmt.Sprintf("version: 1\nonSync: keep\nrules: [{target: {kind: %s}, paths: [%q]%s}]\n", kind, test.path, test.more)
			s := scenario.New(t, scenario.VersionDependent)
			app := s.Deploy(scenario.Files{"web.yaml": manifest})
			app.IgnoreUnseen(overruleAll(t, s, test.check, rules))

			app.Commit(scenario.Files{"web.yaml": edit(manifest, test.old, test.replacement)})
			if test.failure != "" {
				wantSyncToFail(t, app, test.failure)
			} else {
				app.Sync()
				s.WantField(kind+"/web", test.field, test.wrong)
			}
			if test.right != "" {
				app.Ignore(rules)
				app.Sync()
				s.WantField(kind+"/web", test.field, test.right)
			}
		})
	}
}

func TestHarmLostMergeKey(t *testing.T) {
	const rules = "version: 1\nonSync: overwrite\nrules: [{target: {kind: Deployment}, paths: ['" + podSpec + "containers[*].name']}]\n"
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	app.IgnoreUnseen(overruleAll(t, s, "breaks-sync", rules))
	s.Await("the comparison to fail", func() error {
		if conditions := app.Field("{.status.conditions}"); !strings.Contains(conditions, "does not contain declared merge key") {
			return fmt.Errorf("the conditions are %s", conditions)
		}
		return nil
	})
}

// No entry names the selector. Its patch strategy puts the live one into every patch.
func TestHarmFrozenSelector(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"budget.yaml": disruptionBudget})
	app.Ignore("{version: 1, onSync: keep, rules: [{annotations: [note]}]}")

	app.Commit(scenario.Files{"budget.yaml": edit(edit(disruptionBudget, "app: old", "app: new"), "minAvailable: 1", "minAvailable: 2")})
	app.Sync()
	s.WantField("poddisruptionbudget/web", "{.spec.minAvailable} {.spec.selector.matchLabels.app}", "2 old")
}

func TestHarmHiddenValue(t *testing.T) {
	const rules = "version: 1\nonSync: overwrite\nrules: [{target: {kind: Deployment}, paths: [spec.minReadySeconds], defaultsTo: 5}]\n"
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment + "  minReadySeconds: 5\n"})
	s.Patch("deployment/web", "spec: {minReadySeconds: 9}")
	app.WantOutOfSync("Deployment/web")

	app.Ignore(overruleAll(t, s, "hidden-value", rules))
	app.WantSynced()
}

var checkID = regexp.MustCompile(`(?m) \[([a-z-]+)\]$`)

// overruleAll wants rules, compiled without manifests, to draw a check. It returns them with all that they draw allowed.
func overruleAll(t *testing.T, s *scenario.Scenario, check, rules string) string {
	t.Helper()
	result := s.Run(s.Command("driftrules", "compile", "-r", s.Write("unsafe.yaml", rules)))
	var checks []string
	for _, found := range checkID.FindAllStringSubmatch(result.Stderr, -1) {
		checks = append(checks, found[1])
	}
	if !slices.Contains(checks, check) {
		t.Fatalf("want %s to fire, got %s", check, result)
	}
	return allow(strings.Join(checks, ", "), rules)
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
