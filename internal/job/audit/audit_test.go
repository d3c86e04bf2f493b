package audit_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/job/audit"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/argosync"
	"github.com/driftrules/driftrules/internal/testutil/fleet"
)

const (
	wholeSpec  = "[{group: '*', kind: '*', jsonPointers: [/spec, /rules, /data]}]"
	weights    = "[{group: '*', kind: HTTPRoute, jqPathExpressions: ['.spec.rules[].backendRefs[].weight']}]"
	container  = "spec.template.spec.containers[name=app]."
	keyPrefix  = "resource.customizations.ignoreDifferences."
	firstEntry = " spec.ignoreDifferences[0]"
)

func want(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func entryLines(r *audit.Report) (lines []string) {
	for _, e := range r.Entries {
		line := fmt.Sprint(e.Application, " ", e.Entry, ": ", e.State, " ", e.Hides, " ", e.Check, " ", e.Fix)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func TestEntriesOfAnApplication(t *testing.T) {
	const knative = "---\n{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}}"
	r := fleet.Audit(t, nil, fleet.App{Synced: fleet.Deployment + fleet.Route + knative, Edits: []fleet.Edit{fleet.Scaled}, Entries: `
- {group: apps, kind: Deployment, jsonPointers: [/spec/replicas, /spec/paused, /metadata/annotations/example.com/owner]}
- {group: apps, kind: Deployment, managedFieldsManagers: [kube-controller-manager, nobody]}
- {kind: Deployment, jsonPointers: [/spec/replicas]}
- {group: apps, kind: Deployment, name: other, jsonPointers: [/spec/replicas]}
- {group: apps, kind: Deployment}
- {group: gateway.networking.k8s.io, kind: HttpRoute, jsonPointers: [/spec/hostnames]}
- {group: networking.example.com, kind: HTTPRoute, jsonPointers: [/spec/hostnames]}
- {kind: Service, jsonPointers: [/spec/type]}
`})
	want(t, entryLines(r),
		"shop spec.ignoreDifferences[0] /spec/replicas: active 1",
		"shop spec.ignoreDifferences[0] /spec/paused: idle 0",
		"shop spec.ignoreDifferences[0] /metadata/annotations/example.com/owner: dead 0 unescaped-slash "+
			"write /metadata/annotations/example.com~1owner",
		"shop spec.ignoreDifferences[1] manager kube-controller-manager: active 1",
		"shop spec.ignoreDifferences[1] manager nobody: idle 0",
		"shop spec.ignoreDifferences[2] /spec/replicas: dead 0 missing-group write group: apps",
		"shop spec.ignoreDifferences[3] /spec/replicas: idle 0",
		"shop spec.ignoreDifferences[4]: dead 0 no-paths "+
			"check the spelling of jsonPointers, jqPathExpressions and managedFieldsManagers in its manifest",
		"shop spec.ignoreDifferences[5] /spec/hostnames: dead 0 wrong-kind write kind: HTTPRoute",
		"shop spec.ignoreDifferences[6] /spec/hostnames: idle 0 you may mean group: gateway.networking.k8s.io",
		"shop spec.ignoreDifferences[7] /spec/type: idle 0 you may mean group: serving.knative.dev",
	)
	if reason := r.Entries[6].Reason; reason != "it selects no object of the Application" {
		t.Errorf("the entry for another name is idle because %s", reason)
	}
}

func TestEntriesOfTheConfigMapCountTheWholeFleet(t *testing.T) {
	edits := []fleet.Edit{fleet.Scaled, {Manager: "elector", Kind: "ConfigMap", Fields: "data: {leader: a}"}}
	r := fleet.Audit(t, map[string]string{
		keyPrefix + "apps_Deployment": "jsonPointers: [/spec/replicas, /spec/paused]",
		keyPrefix + "ConfigMap":       "managedFieldsManagers: [elector]",
		"resource.compareoptions":     "ignoreResourceStatusField: all",
	}, fleet.App{Name: "a", Synced: fleet.Deployment + fleet.ConfigMap, Edits: edits},
		fleet.App{Name: "b", Synced: fleet.Deployment, Edits: edits})
	want(t, entryLines(r),
		"argocd-cm[ConfigMap] manager elector: dead 0 dead-managers write the key "+keyPrefix+"_ConfigMap",
		"argocd-cm[apps/Deployment] /spec/replicas: active 2",
		"argocd-cm[apps/Deployment] /spec/paused: idle 0",
	)
}

// A sync copies the live strategy into last-applied, and the patch that takes it out again has $retainKeys.
func TestAPatchDirectiveIsNoChange(t *testing.T) {
	r := fleet.Audit(t, nil, fleet.App{
		Entries: "[{group: apps, kind: Deployment, jsonPointers: [/spec]}]", Respect: true, Synced: fleet.Deployment,
		Edits: []fleet.Edit{fleet.Scaled}, Sync: argosync.Respected,
	})
	want(t, entryLines(r), "shop spec.ignoreDifferences[0] /spec: active 1")
}

func TestFindings(t *testing.T) {
	byHand := func(fields string) []fleet.Edit { return []fleet.Edit{fleet.ContainerEdit("kubectl-edit", fields)} }
	widened := []fleet.Edit{{Manager: "someone", Kind: "ClusterRole",
		Fields: "rules: [{apiGroups: [''], resources: [pods], verbs: ['*']}]"}}
	shifted := []fleet.Edit{{Manager: "rollouts-controller", Kind: "HTTPRoute",
		Fields: "spec: {rules: [{backendRefs: [{name: web, port: 8080, weight: 20}]}]}"}}
	for name, test := range map[string]struct {
		app  fleet.App
		want []string
	}{
		"replicas and resources": {app: fleet.App{Entries: wholeSpec, Respect: true, Synced: fleet.Deployment,
			Edits: append(byHand("resources: {requests: {cpu: 1}}"), fleet.Scaled)}},
		"a visible image": {app: fleet.App{Synced: fleet.Deployment, Edits: byHand("image: other")}},
		"an image": {fleet.App{Entries: wholeSpec, Respect: true, Synced: fleet.Deployment, Edits: byHand("image: other")},
			[]string{"error hidden-change " + container + "image"}},
		"a command, a user and a variable": {fleet.App{Entries: wholeSpec, Synced: fleet.Deployment,
			Edits: byHand("args: [sh], securityContext: {runAsUser: 0}, env: [{name: REGION, value: south}]")},
			[]string{"error hidden-change " + container + "args[0]", "error hidden-change " + container + "securityContext.runAsUser",
				"warning hidden-change " + container + "env[name=REGION].value"}},
		"a whole container": {fleet.App{Entries: wholeSpec, Synced: fleet.Deployment,
			Commits: []string{"      containers:\n", "      containers:\n        - {name: proxy, image: proxy}\n"}},
			[]string{"error hidden-change spec.template.spec.containers[name=proxy]"}},
		"a role's rules": {fleet.App{Entries: wholeSpec, Synced: fleet.Role, Edits: widened},
			[]string{"error hidden-change rules[0].verbs[0]"}},
		"an aggregated role's rules": {app: fleet.App{Entries: wholeSpec, Edits: widened,
			Synced: fleet.Role + "aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}"}},
		"a ConfigMap's key that is called image": {app: fleet.App{Entries: wholeSpec, Synced: fleet.ConfigMap,
			Edits: []fleet.Edit{{Manager: "kubectl-edit", Kind: "ConfigMap", Fields: "data: {image: other.png}"}}}},

		"a frozen list": {fleet.App{Entries: weights, Respect: true, Synced: fleet.Route, Commits: []string{"8080", "8443"}},
			[]string{"error withheld-change spec.rules[0].backendRefs[name=web].port"}},
		"the same list without Respect": {app: fleet.App{Entries: weights, Synced: fleet.Route, Commits: []string{"8080", "8443"}}},
		"a change beside a frozen list": {app: fleet.App{Entries: weights, Respect: true, Synced: fleet.Route,
			Commits: []string{"{name: web}", "{name: web, labels: {a: b}}"}}},
		"a frozen list with nothing new in Git": {app: fleet.App{Entries: weights, Respect: true, Synced: fleet.Route, Edits: shifted}},
		"a map that a manager's entry leaves empty": {app: fleet.App{Respect: true, Edits: shifted,
			Entries: "[{group: '*', kind: HTTPRoute, managedFieldsManagers: [rollouts-controller]}]",
			Synced:  strings.Replace(fleet.Route, "hostnames: [example.com], ", "", 1)}},
		"a keyed list, which takes Git's change": {app: fleet.App{Respect: true, Synced: fleet.Deployment, Commits: []string{"1.4.2", "2"},
			Entries: "[{group: apps, kind: Deployment, jqPathExpressions: ['.spec.template.spec.containers[].resources']}]"}},
		"a frozen order": {fleet.App{Respect: true, Synced: fleet.Deployment,
			Entries: "[{group: apps, kind: Deployment, jqPathExpressions: ['.spec.template.spec.containers[].env[].value']}]",
			Commits: []string{"{name: DB_PASSWORD, value: from-git}, {name: REGION, value: north}",
				"{name: REGION, value: north}, {name: DB_PASSWORD, value: from-git}"}},
			[]string{"error withheld-change " + container + "env"}},
		"Git's change under a broad entry": {fleet.App{Entries: wholeSpec, Respect: true, Synced: fleet.ConfigMap,
			Commits: []string{"info", "debug"}}, []string{"error withheld-change data.level"}},
		"Git's change to the very field": {fleet.App{Respect: true, Synced: fleet.ConfigMap, Commits: []string{"info", "debug"},
			Entries: "[{kind: ConfigMap, jsonPointers: [/data/level]}]"}, []string{"warning withheld-change data.level"}},
		"the server's defaults under a broad entry": {app: fleet.App{Entries: wholeSpec, Respect: true,
			Synced: fleet.Deployment + fleet.DefaultedRoute}},
		"a new key in Git": {fleet.App{Entries: wholeSpec, Respect: true, Synced: fleet.ConfigMap,
			Commits: []string{"level: info", "level: info, new: a"}}, []string{"warning withheld-change data.new"}},
		"Git's change to a list that a controller owns": {fleet.App{Respect: true, Synced: fleet.Route, Edits: shifted,
			Entries: "[{group: '*', kind: HTTPRoute, managedFieldsManagers: [rollouts-controller]}]", Commits: []string{"8080", "8443"}},
			[]string{"warning withheld-change spec.rules[0].backendRefs[name=web].port"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := fleet.Audit(t, nil, test.app)
			want(t, findingLines(r), test.want...)
			if len(r.Applications[0].Objects) == 0 || len(r.Failures) > 0 {
				t.Errorf("the case has no change, or fails: %v", r.Failures)
			}
			// Argo CD's own sync must leave just what was called withheld, and must not make the cluster's changes look like Git's.
			if test.app.Sync = argosync.Respected; test.app.Respect {
				r = fleet.Audit(t, nil, test.app)
				want(t, findingLines(r), test.want...)
				isLeft := func(d audit.Drift) bool { return d.Field != "spec" } // the emptied map
				if slices.ContainsFunc(r.Drift, isLeft) {
					t.Errorf("a sync has left %v", r.Drift)
				}
			}
		})
	}
}

func findingLines(r *audit.Report) (lines []string) {
	for _, f := range r.Findings {
		lines = append(lines, strings.TrimSuffix(fmt.Sprint(f.Severity, " ", f.Check, " ", f.Field, " ", f.Source), firstEntry))
	}
	return lines
}

func TestDriftIsGroupedAcrossTheFleet(t *testing.T) {
	var got []string
	for _, d := range fleet.Example(t).Drift {
		line := fmt.Sprint(len(d.Applications), " ", d.Kind, " ", d.Field, " ", d.Cause)
		for _, cure := range d.Cures {
			line += " " + string(cure.Kind)
		}
		got = append(got, line)
	}
	want(t, got,
		"9 HTTPRoute spec.rules[*].backendRefs[*].weight default edit", // under Respect, a rule would freeze the list
		"3 Deployment spec.template.spec.containers[*].resources.requests.cpu controller rule",
		"3 Deployment spec.template.spec.containers[*].resources.requests.memory controller rule",
		"1 ConfigMap data.level manual", "1 Service spec.selector.app manual",
	)
}

func TestCredentialsAreMasked(t *testing.T) {
	edits := []fleet.Edit{
		fleet.ContainerEdit("kubectl-edit", "env: [{name: DB_PASSWORD, value: hunter2}], args: [--token=hunter2], image: other"),
		{Manager: "rotator", Kind: "Secret", Fields: "data: {password: hunter2=}"},
		{Manager: "operator", Kind: "ConfigMap", Fields: "data: {level: 'postgres://app:hunter2@db'}"},
	}
	manifests := fleet.Deployment + fleet.Secret + fleet.ConfigMap
	text, err := json.Marshal(fleet.Audit(t, nil,
		fleet.App{Name: "hidden", Entries: wholeSpec, Synced: manifests, Edits: edits},
		fleet.App{Name: "visible", Synced: manifests, Edits: edits},
		fleet.App{
			Name: "key-inside-a-name", Synced: strings.Replace(fleet.Deployment, "REGION", "ACCESS_KEY_ID", 1),
			Edits: []fleet.Edit{fleet.ContainerEdit("kubectl-edit", "env: [{name: ACCESS_KEY_ID, value: hunter2}]")},
		},
		fleet.App{
			Name: "named-by-a-flag", Entries: wholeSpec, Synced: strings.Replace(fleet.Deployment, "[serve]", "[--password, from-git]", 1),
			Edits: []fleet.Edit{fleet.ContainerEdit("kubectl-edit", "args: [--password, hunter2]")},
		}))
	testutil.Must(t, err)
	shows := map[string]bool{"hunter2": false, "from-git": false, "ZnJvbS1naXQ": false, "DB_PASSWORD": true, "other": true}
	for part, wanted := range shows {
		if strings.Contains(string(text), part) != wanted {
			t.Errorf("want %q to show: %v, got %s", part, wanted, text)
		}
	}
}

func TestMarksThatNothingReads(t *testing.T) {
	marked := strings.Replace(fleet.Deployment, "example.com/owner: shop", "driftrules.io/ignore: spec.replicas", 1)
	scaled := []fleet.Edit{{Manager: "autoscaler", Kind: "Deployment", Fields: "spec: {replicas: 7}"}}
	for entries, wantNote := range map[string]bool{"": true, "[{group: apps, kind: Deployment, jsonPointers: [/spec/paused]}]": false} {
		notes := fleet.Audit(t, nil, fleet.App{Name: "shop", Entries: entries, Synced: marked, Edits: scaled}).Notes
		if strings.Contains(fmt.Sprint(notes), "driftrules.io/ignore has no effect") != wantNote {
			t.Errorf("with the entries %q, got the notes %q", entries, notes)
		}
	}
}

func TestAnEntryIsNotUnneededForAnObjectThatFails(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: %s}}"
	desired, stored := testutil.Objects(t, fmt.Sprintf(pod, "[{image: b}]"))[0], testutil.Objects(t, fmt.Sprintf(pod, "[{name: a}]"))[0]
	app := &v1alpha1.Application{}
	app.Spec.IgnoreDifferences = v1alpha1.IgnoreDifferences{{Kind: "Pod", JSONPointers: []string{"/spec/containers"}}}
	app.Status.Sync.ComparedTo.IgnoreDifferences = app.Spec.IgnoreDifferences
	desired.SetAnnotations(map[string]string{"a": "b"})
	stored.SetAnnotations(map[string]string{"kubectl.kubernetes.io/last-applied-configuration": "{}"})
	auditor, err := audit.New(nil)
	testutil.Must(t, err)
	state := &argoapp.State{Application: app, Resources: []argoapp.Resource{{Key: kube.KeyOf(stored), Desired: desired, Live: stored}}}
	entry := auditor.Audit(t.Context(), live.Reading{State: state, Settings: &argoapp.Settings{}}).Entries[0]
	want(t, []string{entry.Reason}, "it may hide a change in Pod web, which could not be compared")
}

func TestAFailedApplicationKeepsItsDeadEntries(t *testing.T) {
	app := &v1alpha1.Application{}
	app.Name = "shop"
	app.Spec.IgnoreDifferences = v1alpha1.IgnoreDifferences{
		{Kind: "Service", JSONPointers: []string{"/spec"}, JQPathExpressions: []string{".["}},
	}
	auditor, err := audit.New(nil)
	testutil.Must(t, err)
	r := audit.Join([]audit.Application{auditor.Audit(t.Context(), live.Reading{
		State: &argoapp.State{Application: app}, Settings: &argoapp.Settings{}, Err: live.ErrNotCompared,
	})})
	if len(r.Entries) != 1 || r.Entries[0].Check != "invalid-jq" || len(r.Failures) != 1 {
		t.Fatalf("got %+v", r)
	}
	want(t, []string{r.Failures[0].Error()}, "shop: Argo CD has not compared it")
}
