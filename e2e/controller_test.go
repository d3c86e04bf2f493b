//go:build e2e

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

const centralReplicas = `
version: 1
applications:
  - select: {name: $NS}
    onSync: keep
    rules: [{target: {kind: Deployment}, paths: [spec.replicas]}]
`

func TestControllerFollowsTheFile(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	app.Patch("spec: {ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/by-hand]}]}")
	original := app.Field("{.spec}")
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	app.WantOutOfSync("Deployment/web")
	install := installBesideArgoCD(t, s, centralReplicas)

	dry := install.start("--dry-run", "--leader-elect")
	dry.wantLog("dry run: ignoreDifferences: 1 added")
	install.must(dry.Stop())
	lease := s.Kubectl("get", "lease", "driftrules-controller", "--namespace", stack.Namespace, "--ignore-not-found")
	if events := controllerEvents(s, stack.Namespace, app.Name, ""); app.Field("{.spec}"+controllerRecord) != original ||
		len(events) > 0 || lease != "" {
		t.Fatalf("a dry run wrote: spec %s, Events %q, Lease %q", app.Field("{.spec}"), events, lease)
	}

	controller := install.start()
	controller.wantReady()
	app.WantSynced()
	wantImageRepaired(t, s, app)
	s.WantField("deployment/web", replicas, "7")
	managed := wantRecorded(s, app)

	install.setRules(edit(centralReplicas, "paths:", "pahts:"))
	controller.wantMetric("driftrules_rules_valid 0")
	controller.wantLog("mount/driftrules.yaml:6:")
	install.must(controller.Stop())
	s.Exits(2, "driftrules", install.args("-r", "mount/driftrules.yaml")...)
	wantAppField(s, app, "{.spec}"+controllerRecord, managed)

	install.setRules(edit(centralReplicas, "spec.replicas", "metadata.managedFields"))
	controller = install.start()
	if message := wantEvent(s, stack.Namespace, app.Name, "RulesRefused"); !strings.Contains(message, "[breaks-sync]") {
		t.Errorf("the refusal does not name its check: %s", message)
	}
	wantAppField(s, app, "{.spec}"+controllerRecord, managed)

	install.setRules(selectsNothing)
	wantAppField(s, app, "{.spec}"+controllerRecord, original)
	app.WantOutOfSync("Deployment/web")
	controller.wantMetric("driftrules_patches_total 1")
}

const centralMarks = `
version: 1
applications:
  - select: {name: $NS}
    onSync: keep
    marks: true
`

const gatewaySecret = `
apiVersion: v1
kind: Secret
metadata:
  name: gateway
  annotations: {driftrules.io/ignore: "[{paths: [data.token]}]"}
stringData: {token: never-in-a-log}
`

func TestControllerFollowsMarks(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	proxy := s.ProxyArgoCD()
	install := installBesideArgoCD(t, s, centralMarks)
	controller := install.start("--server", proxy.Address, "--plaintext")
	const enrolled = `["RespectIgnoreDifferences=true"]`
	wantAppField(s, app, "{.spec.syncPolicy.syncOptions}"+controllerEntries, enrolled)
	app.WantOutOfSync("Deployment/web")

	marked := edit(webDeployment, "  name: web\n", "  name: web\n  annotations: {driftrules.io/ignore: \"[{paths: [spec.replicas]}]\"}\n")
	app.Commit(scenario.Files{"web.yaml": marked})
	app.WantSynced()

	// The API shows a Secret masked, and with its stringData folded into data.
	app.Commit(scenario.Files{"gateway.yaml": gatewaySecret})
	app.Sync()
	s.Patch("secret/gateway", "stringData: {token: rotated}")
	app.WantSynced()
	wantImageRepaired(t, s, app)
	s.WantField("secret/gateway", "{.data.token}", "cm90YXRlZA==")
	s.WantField("deployment/web", replicas, "7")
	entries := app.Field(controllerEntries)

	app.Commit(scenario.Files{"web.yaml": "apiVersion: v1\nkind: Secret\nmetadata: [never-in-a-log"})
	app.Patch("metadata: {annotations: {argocd.argoproj.io/refresh: hard}}")
	controller.wantLog("Argo CD has no good comparison")
	wantAppField(s, app, controllerEntries, entries)

	install.must(os.Remove(filepath.Join(s.Repo, app.Name, "gateway.yaml")))
	app.Commit(scenario.Files{"web.yaml": ""})
	app.WantOutOfSync("Deployment/web Secret/gateway")
	controller.wantLog("the source holds no objects")
	wantAppField(s, app, controllerEntries, entries)

	proxy.Cut()
	app.Commit(scenario.Files{"web.yaml": webDeployment})
	app.WantOutOfSync("Secret/gateway")
	wantEvent(s, stack.Namespace, app.Name, "ArgoCDUnavailable")
	controller.wantMetric(`driftrules_applications{state="waiting"} 1`)
	wantAppField(s, app, controllerEntries, entries)

	proxy.Restore()
	wantAppField(s, app, "{.spec.syncPolicy.syncOptions}"+controllerEntries, enrolled)
	app.Sync()
	s.WantField("deployment/web", replicas, "2")
	if strings.Contains(controller.Log(), "never-in-a-log") {
		t.Errorf("a Secret's value is in the log:\n%s", controller.Log())
	}
}
