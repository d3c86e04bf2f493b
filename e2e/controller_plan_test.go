//go:build e2e

package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

const devReplicas = `
version: 1
applications:
  - select: {labelSelector: "env=dev,fleet=$NS"}
    onSync: keep
    rules: [{name: autoscaled, target: {kind: Deployment}, paths: [spec.replicas]}]
`

func TestControllerHoldsATypoBack(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment}, scenario.Labelled("env", "dev"))
	app.Patch("metadata: {labels: {fleet: $NS}}")
	install := installBesideArgoCD(t, s, devReplicas)
	plan := func(code int, rules string, flags ...string) string {
		t.Helper()
		flags = append(flags, "--plan", "-r", s.Write("next.yaml", rules), "--server", s.Stack.Address, "--plaintext")
		return s.Exits(code, "driftrules", install.args(flags...)...).Stdout
	}
	wantParts(t, s, plan(1, devReplicas), "add /spec/replicas on apps/Deployment (rule autoscaled)", "add RespectIgnoreDifferences=true")
	wantAppField(s, app, controllerEntries+controllerRecord, "")

	controller := install.start()
	wantRecorded(s, app)
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	app.WantSynced()
	app.Patch("spec: {syncPolicy: {automated: {selfHeal: true}}}")
	managed := wantRecorded(s, app)
	plan(0, devReplicas)

	typo := edit(devReplicas, "env=dev", "env=dve")
	wantParts(t, s, plan(1, typo), "remove /spec/replicas on apps/Deployment (rule autoscaled)", "remove RespectIgnoreDifferences=true",
		"self-heal would overwrite spec.replicas of Deployment $NS/web: desired 2, live 7", "held: ", "matches no Application")
	var parsed struct {
		Applications []struct{ Overwritten []struct{ Desired, Live int } }
	}
	install.must(json.Unmarshal([]byte(plan(1, typo, "-o", "json")), &parsed))
	if got := fmt.Sprint(parsed.Applications); got != "[{[{2 7}]}]" {
		t.Errorf("the plan overwrites %s", got)
	}

	install.setRules(typo)
	wantParts(t, s, wantEvent(s, stack.Namespace, app.Name, "RemovalHeld"), "autoscaled", "env=dve")
	controller.Kill()
	controller = install.start()
	controller.wantMetric(`driftrules_applications{state="held"} 1`)
	app.WantSynced()
	wantAppField(s, app, "{.spec}"+controllerRecord, managed)
	s.WantField("deployment/web", replicas, "7")

	install.setRules(selectsNothing)
	wantAppField(s, app, controllerEntries+"{.spec.syncPolicy.syncOptions}"+controllerRecord, "")
	s.Await("self-heal", func() error {
		if got := s.Field("deployment/web", replicas); got != "2" {
			return fmt.Errorf("it has %s replicas", got)
		}
		return nil
	})
	wantParts(t, s, strings.Join(controllerEvents(s, stack.Namespace, app.Name, "Updated"), "\n"),
		"added for the rules: autoscaled", "removed for the rules: autoscaled")
}

func TestControllerHoldsAMassRemovalBack(t *testing.T) {
	s := scenario.New(t)
	install, apps := installWithFleet(t, s, 14)
	controller := install.start("--max-removals=5", "--leader-elect")
	apps.await(s, "/by-hand /spec/replicas managed")

	install.setRules(fleetRules("paused"))
	apps.await(s, "/by-hand /spec/replicas /spec/paused managed")
	if message := wantEvent(s, s.Namespace, "app-0", "RemovalHeld"); !strings.Contains(message, "from 14 of the Applications") {
		t.Errorf("got the Event %s", message)
	}
	if result := s.Exits(2, "driftrules", install.args("--remove")...); !strings.Contains(result.Stderr, "holds the Lease") {
		t.Errorf("--remove beside a leader: %s", result)
	}
	install.must(controller.Stop())
	controller = install.start("--max-removals=5")
	controller.wantMetric(`driftrules_applications{state="held"} 14`)
	controller.wantMetric("driftrules_patches_total 0")

	install.setRules("version: 1\nalow: []\n")
	wantEvent(s, s.Namespace, "driftrules-controller", "InvalidRules")
	install.setRules(edit(fleetRules("paused"), "version: 1", "version: 1, allow: [mass-removal]"))
	apps.await(s, "/by-hand /spec/paused managed")
	install.must(controller.Stop())
	s.Output("driftrules", install.args("--remove")...)
	install.must(apps.check("/by-hand"))
}

func TestControllerInANamespaceThatIsNotServed(t *testing.T) {
	s := scenario.New(t)
	install, _ := installWithFleet(t, s, 1)
	controller := install.start("--server", s.Stack.Address, "--plaintext")
	wantEvent(s, s.Namespace, "app-0", "NamespaceNotServed")
	controller.wantMetric("driftrules_argocd_errors_total 0")
	if events := controllerEvents(s, s.Namespace, "app-0", "ArgoCDUnavailable"); len(events) > 0 {
		t.Errorf("got the Events %q", events)
	}
}
