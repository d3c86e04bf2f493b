//go:build e2e

package e2e_test

import (
	"strings"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

const (
	bareSpec = `project: default, source: {repoURL: "$REPO", path: web}, ` +
		`destination: {server: "https://kubernetes.default.svc", namespace: $NS}`
	ownLists = `, syncPolicy: {syncOptions: [Validate=false]}, ` +
		`ignoreDifferences: [{kind: ConfigMap, jsonPointers: [/data/by-hand]}]`
)

const generatingSet = `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: $NS, namespace: argocd}
spec:
  generators: [{list: {elements: [{name: $NS}]}}]
  syncPolicy: {preserveResourcesOnDeletion: true}
  template:
    metadata: {name: "{{name}}"}
    spec: {` + bareSpec + `}`

func TestControllerAndApplicationSet(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	s.Commit(scenario.Files{"web/web.yaml": webDeployment})
	s.Start("argocd-applicationset-controller", s.Stack.ApplicationSetController())
	s.Kubectl("create", "--namespace", stack.Namespace, "--filename", s.Write("set.yaml", generatingSet))
	app := s.App("$NS")
	t.Cleanup(func() { s.Kubectl("delete", "applicationset", "$NS", "--namespace", stack.Namespace, "--wait=false") })

	wantManagedOncePatched(t, s, app, func() {
		s.Patch("applicationset/$NS", "spec: {template: {metadata: {labels: {generation: second}}}}", "--namespace", stack.Namespace)
		wantAppField(s, app, "{.metadata.labels.generation}", "second")
	})
}

const childApplication = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: $NS, namespace: argocd, labels: {generation: first}}
spec: {` + bareSpec + ownLists + `}`

func TestControllerAndParentApp(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	s.Commit(scenario.Files{"web/web.yaml": webDeployment})
	parent := s.Deploy(scenario.Files{"child.yaml": childApplication}, scenario.Named("$NS-parent"))
	app := s.App("$NS")

	wantManagedOncePatched(t, s, app, func() {
		parent.WantSynced()
		parent.Commit(scenario.Files{"child.yaml": edit(childApplication, "first", "second")})
		parent.Sync()
		wantAppField(s, app, "{.metadata.labels.generation}", "second")
	})
}

// wantManagedOncePatched shows that an owned Application is skipped, that the Event's patch ends that, and that
// the owner's next write then leaves the controller's entries alone, and still the controller's to remove.
func wantManagedOncePatched(t *testing.T, s *scenario.Scenario, app *scenario.App, haveOwnerWrite func()) {
	t.Helper()
	app.Sync()
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	original := app.Field("{.spec}")
	install := installBesideArgoCD(t, s, centralReplicas)
	controller := install.start()
	wantEvent(s, stack.Namespace, app.Name, "OwnerWouldRevert")

	controller.Kill()
	controller = install.start()
	controller.wantMetric(`driftrules_applications{state="skipped"} 1`)
	app.WantOutOfSync("Deployment/web")
	wantAppField(s, app, "{.spec}"+controllerRecord, original)

	_, command, _ := strings.Cut(wantEvent(s, stack.Namespace, app.Name, "OwnerWouldRevert"), "kubectl ")
	args, patch, _ := strings.Cut(strings.TrimSuffix(command, "'"), "'")
	s.Kubectl(append(strings.Fields(args), patch)...)
	app.WantSynced()
	managed := wantRecorded(s, app)
	controller.Kill()

	haveOwnerWrite()
	wantAppField(s, app, "{.spec}"+controllerRecord, managed)
	s.Output("driftrules", install.args("--remove")...)
	wantAppField(s, app, "{.spec}"+controllerRecord, original)
}

// A client-side apply leaves alone what its manifest does not declare, so such a parent needs no patch.
func TestControllerAndSilentParentApp(t *testing.T) {
	s := scenario.New(t, scenario.VersionDependent)
	s.Commit(scenario.Files{"web/web.yaml": webDeployment})
	child := edit(childApplication, ownLists, "")
	parent := s.Deploy(scenario.Files{"child.yaml": child}, scenario.Named("$NS-parent"))
	app := s.App("$NS")
	controller := installBesideArgoCD(t, s, centralReplicas).start()
	managed := wantRecorded(s, app)
	controller.Kill()

	parent.WantSynced()
	parent.Commit(scenario.Files{"child.yaml": edit(child, "first", "second")})
	parent.Sync()
	wantAppField(s, app, "{.metadata.labels.generation}{.spec}"+controllerRecord, "second"+managed)
}
