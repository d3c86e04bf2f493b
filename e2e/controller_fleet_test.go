//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
	"github.com/driftrules/driftrules/internal/server/controller"
)

// A fleet is Applications in a namespace that Argo CD does not watch, so that many cost little.
type fleet struct {
	dynamic.ResourceInterface
	size int
}

const fleetApplication = `
apiVersion: argoproj.io/v1alpha1
kind: Application
spec:
  project: default
  source: {repoURL: "https://git.example.com/shop.git", path: web}
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/by-hand]}]
`

// each calls do with every Application's name, as many at once as the controller has workers.
func (f fleet) each(do func(name string) error) error {
	var group errgroup.Group
	group.SetLimit(controller.Workers)
	for i := range f.size {
		group.Go(func() error { return do(fmt.Sprint("app-", i)) })
	}
	return group.Wait()
}

func (f fleet) create(manifest string) error {
	var template unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &template); err != nil {
		return err
	}
	return f.each(func(name string) error {
		app := template.DeepCopy()
		app.SetName(name)
		_, err := f.Create(context.Background(), app, metav1.CreateOptions{})
		return err
	})
}

func (f fleet) patch(name string, kind types.PatchType, patch string) error {
	_, err := f.Patch(context.Background(), name, kind, []byte(patch), metav1.PatchOptions{})
	return err
}

// check fails unless each Application is in one of the wanted states: its entries' pointers in order, and
// "managed" if it has the annotation.
func (f fleet) check(wanted ...string) error {
	apps, err := f.List(context.Background(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, app := range apps.Items {
		var state []string
		entries, _, _ := unstructured.NestedSlice(app.Object, "spec", "ignoreDifferences")
		for _, entry := range entries {
			pointers, _, _ := unstructured.NestedStringSlice(entry.(map[string]any), "jsonPointers")
			state = append(state, pointers...)
		}
		if app.GetAnnotations()["driftrules.io/managed"] != "" {
			state = append(state, "managed")
		}
		if !slices.Contains(wanted, strings.Join(state, " ")) {
			return fmt.Errorf("%s has %q, want one of %q", app.GetName(), state, wanted)
		}
	}
	return nil
}

func (f fleet) await(s *scenario.Scenario, wanted string) {
	s.Await("the Applications", func() error { return f.check(wanted) })
}

func fleetRules(field string) string {
	return "{version: 1, applications: [{select: {name: app-*}, onSync: keep, " +
		"rules: [{target: {kind: Deployment}, paths: [spec." + field + "]}]}]}"
}

func installWithFleet(t *testing.T, s *scenario.Scenario, size int) (*installation, fleet) {
	t.Helper()
	s.Kubectl("label", "namespace", "$NS", "pod-security.kubernetes.io/warn=restricted")
	install := installController(t, s, s.Namespace, fleetRules("replicas"))
	apps := fleet{s.Stack.Client.Resource(stack.Applications).Namespace(s.Namespace), size}
	install.must(apps.create(fleetApplication))
	return install, apps
}

func TestControllerKilledMidRun(t *testing.T) {
	s := scenario.New(t)
	install, apps := installWithFleet(t, s, 60)
	changes, err := apps.Watch(t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=app-0", TimeoutSeconds: new(int64(180))})
	install.must(err)
	defer changes.Stop()
	<-changes.ResultChan()

	first := install.start()
	<-changes.ResultChan()
	first.Kill()
	install.must(apps.check("/by-hand", "/by-hand /spec/replicas managed"))

	install.setRules(fleetRules("paused"))
	second := install.start()
	apps.await(s, "/by-hand /spec/paused managed")
	second.Kill()

	third := install.start()
	third.wantMetric(`driftrules_applications{state="managed"} 60`)
	third.wantMetric("driftrules_patches_total 0")
	install.must(third.Stop())

	preview := s.Output("driftrules", install.args("--remove", "--dry-run")...)
	install.must(apps.check("/by-hand /spec/paused managed"))
	removed := s.Output("driftrules", install.args("--remove")...)
	install.must(apps.check("/by-hand"))
	if strings.Count(removed, "RespectIgnoreDifferences=true removed\n") != 60 || strings.ReplaceAll(preview, " (dry run)", "") != removed {
		t.Errorf("--remove printed:\n%s\nand its dry run:\n%s", removed, preview)
	}
}

func TestControllerBesideOtherWriters(t *testing.T) {
	s := scenario.New(t)
	install, apps := installWithFleet(t, s, 4)
	running := install.start()
	apps.await(s, "/by-hand /spec/replicas managed")

	// Each append makes the controller move its entry behind it, while the next append is under way.
	install.setRules(fleetRules("paused"))
	handWritten := "/by-hand"
	for i := range 30 {
		handWritten += fmt.Sprint(" /added-", i)
		entry := fmt.Sprintf(`[{"op": "add", "path": "/spec/ignoreDifferences/-", `+
			`"value": {"kind": "Service", "jsonPointers": ["/added-%d"]}}]`, i)
		install.must(apps.each(func(name string) error { return apps.patch(name, types.JSONPatchType, entry) }))
	}
	apps.await(s, handWritten+" /spec/paused managed")

	revert := func(name string) error {
		return apps.patch(name, types.MergePatchType,
			`{"spec": {"ignoreDifferences": [{"kind": "ConfigMap", "jsonPointers": ["/by-hand"]}]}}`)
	}
	install.must(apps.each(revert))
	apps.await(s, "/by-hand /spec/paused managed")
	install.must(apps.each(revert))
	wantEvent(s, s.Namespace, "app-0", "Reverted")
	apps.await(s, "/by-hand /spec/paused managed")
	running.wantMetric(`driftrules_applications{state="managed"} 4`)
}

// Argo CD ends a refresh with this patch if the request was the Application's only annotation when it began.
func TestControllerRestoresAWipedRecord(t *testing.T) {
	s := scenario.New(t)
	install, apps := installWithFleet(t, s, 1)
	install.start()
	apps.await(s, "/by-hand /spec/replicas managed")
	wantEvent(s, s.Namespace, "app-0", "Updated")
	install.must(apps.patch("app-0", types.MergePatchType, `{"metadata": {"annotations": null}}`))
	apps.await(s, "/by-hand /spec/replicas managed")
	install.setRules(selectsNothing)
	apps.await(s, "/by-hand")
}

func TestControllerElectsALeader(t *testing.T) {
	s := scenario.New(t)
	install, apps := installWithFleet(t, s, 2)
	// The Deployment's own arguments must parse.
	args := strings.Fields(s.Field("deployment/driftrules-controller", "{.spec.template.spec.containers[0].args[*]}"))
	s.Output("driftrules", append(args, "--help")...)

	leader := install.start("--leader-elect")
	apps.await(s, "/by-hand /spec/replicas managed")
	standby := install.start("--leader-elect")
	standby.wantReady()
	install.setRules(fleetRules("paused"))
	apps.await(s, "/by-hand /spec/paused managed")
	leader.wantMetric("driftrules_patches_total 4")
	standby.wantMetric(`driftrules_applications{state="managed"} 0`)

	install.must(leader.Stop())
	install.setRules(selectsNothing)
	apps.await(s, "/by-hand")
	standby.wantMetric("driftrules_patches_total 2")
}

func TestControllerInSeveralNamespaces(t *testing.T) {
	s := scenario.New(t)
	install, apps := installWithFleet(t, s, 1)
	s.Kubectl("create", "namespace", "$NS-b")
	others := fleet{s.Stack.Client.Resource(stack.Applications).Namespace(s.Namespace + "-b"), 1}
	install.must(others.create(fleetApplication))
	both := []string{"-n", "$NS", "-n", "$NS-b"}
	result := s.Exits(2, "driftrules", install.args(append(both, "-r", "mount/driftrules.yaml")...)...)
	if !strings.Contains(result.Stderr, "forbidden") {
		t.Errorf("without the right to a namespace: %s", result)
	}

	s.Kubectl("create", "role", "driftrules-controller", "--namespace=$NS-b",
		"--verb=get,list,watch,patch", "--resource=applications.argoproj.io,applicationsets.argoproj.io")
	s.Kubectl("create", "role", "events", "--namespace=$NS-b", "--verb=create", "--resource=events")
	for _, role := range []string{"events", "driftrules-controller"} {
		s.Kubectl("create", "rolebinding", role, "--namespace=$NS-b", "--role", role, "--serviceaccount=$NS:driftrules-controller")
	}
	s.Await("the new rights", func() error {
		_, err := stack.Output(s.Command("kubectl", "get", "applications", "--namespace=$NS-b", "--kubeconfig", install.kubeconfig))
		return err
	})
	install.start(both...)
	apps.await(s, "/by-hand /spec/replicas managed")
	others.await(s, "/by-hand /spec/replicas managed")
}
