package managed

import (
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"
)

var (
	entriesOnly = Change{Record: "some", Entries: 1}
	respectOnly = Change{Record: "some", Respect: true}
)

var expandOwner = strings.NewReplacer(
	"$LIST", "/spec/ignoreDifferences",
	"$OPTIONS", "/spec/syncPolicy/syncOptions",
	"$RECORD", "/metadata/annotations/driftrules.io~1managed",
	"$APPS", "group: argoproj.io, kind: Application",
	"$RESPECT", "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}",
	"$PRESERVED", "preservedFields: {annotations: [driftrules.io/managed]}",
).Replace

func object(t *testing.T, kind, name, content string) *unstructured.Unstructured {
	t.Helper()
	o := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{apiVersion: argoproj.io/v1alpha1, kind: "+kind+", "+expandOwner(content)+"}"), o); err != nil {
		t.Fatal(err)
	}
	o.SetName(name)
	o.SetNamespace("argocd")
	o.SetUID(types.UID(name))
	return o
}

// wantPatched checks the owner's spec after the command's patch, and that it then needs no other.
func wantPatched(t *testing.T, owner *unstructured.Unstructured, want string, needed func() *OwnerPatch) {
	t.Helper()
	patch := needed()
	if (patch == nil) != (want == "") {
		t.Fatalf("got the patch %+v, want the spec %q", patch, want)
	}
	if patch == nil {
		return
	}
	operations, err := jsonpatch.DecodePatch([]byte(strings.Split(patch.Command(), "'")[1]))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := owner.MarshalJSON()
	if text, err = operations.Apply(text); err != nil || owner.UnmarshalJSON(text) != nil {
		t.Fatalf("%s: %v", patch.Command(), err)
	}
	if diff := cmp.Diff(object(t, "Any", "any", "spec: {"+want+"}").Object["spec"], owner.Object["spec"]); diff != "" {
		t.Errorf("spec (-want +got):\n%s", diff)
	}
	if again := needed(); again != nil {
		t.Errorf("it still needs %s", again.Command())
	}
}

func TestForApplicationSet(t *testing.T) {
	for name, test := range map[string]struct {
		change     Change
		spec, want string
	}{
		"entries":       {entriesOnly, "", "ignoreApplicationDifferences: [{jsonPointers: [$LIST]}], $PRESERVED"},
		"Respect ahead": {respectOnly, "", "ignoreApplicationDifferences: [{jsonPointers: [$LIST, $OPTIONS]}], $PRESERVED"},
		"a release":     {Change{}, "", ""},
		"never updates": {respectOnly, "syncPolicy: {applicationsSync: create-only}", ""},
		"updates": {entriesOnly, "syncPolicy: {applicationsSync: sync}, $PRESERVED",
			"syncPolicy: {applicationsSync: sync}, $PRESERVED, ignoreApplicationDifferences: [{jsonPointers: [$LIST]}]"},
		"wider, or by jq": {respectOnly, "ignoreApplicationDifferences: " +
			"[{name: shop, jsonPointers: [/spec/syncPolicy, $RECORD], jqPathExpressions: [.spec.ignoreDifferences]}]", ""},
		"for another app": {entriesOnly,
			"ignoreApplicationDifferences: [{name: other, jsonPointers: [$LIST]}], preservedFields: {annotations: [x]}",
			"ignoreApplicationDifferences: [{name: other, jsonPointers: [$LIST]}, {jsonPointers: [$LIST]}], " +
				"preservedFields: {annotations: [x, driftrules.io/managed]}"},
		"single items": {entriesOnly, "ignoreApplicationDifferences: [{jsonPointers: [$LIST/0, '']}], preservedFields: {labels: [x]}",
			"ignoreApplicationDifferences: [{jsonPointers: [$LIST/0, '']}, {jsonPointers: [$LIST]}], " +
				"preservedFields: {labels: [x], annotations: [driftrules.io/managed]}"},
	} {
		t.Run(name, func(t *testing.T) {
			set, app := object(t, "ApplicationSet", "fleet", "spec: {"+test.spec+"}"), object(t, "Application", "shop", "spec: {}")
			wantPatched(t, set, test.want, func() *OwnerPatch { return ForApplicationSet(set, app, test.change) })
		})
	}
}

func TestForParent(t *testing.T) {
	const protected = "ignoreDifferences: [{$APPS, jsonPointers: [$LIST, $RECORD]}]"
	for name, test := range map[string]struct{ applied, spec, want string }{
		"no client-side apply": {"", "", "ignoreDifferences: [{$APPS, jsonPointers: [$LIST, $OPTIONS, $RECORD]}], $RESPECT"},
		"declares neither":     {`{"spec": {"syncPolicy": {"automated": {}}}}`, "", ""},
		"declares the list":    {`{"spec": {"ignoreDifferences": []}}`, "", protected + ", $RESPECT"},
		"declares options": {`{"spec": {"syncPolicy": {"syncOptions": ["X=1"]}}}`, "$RESPECT",
			"ignoreDifferences: [{$APPS, jsonPointers: [$OPTIONS, $RECORD]}], $RESPECT"},
		"only hides it": {`{"spec": {"ignoreDifferences": []}}`, protected + ", syncPolicy: {syncOptions: [X=1]}",
			protected + ", syncPolicy: {syncOptions: [X=1, RespectIgnoreDifferences=true]}"},
		"by a glob": {"", "ignoreDifferences: [{group: '*', kind: 'App*', jsonPointers: [/spec, $RECORD]}], $RESPECT", ""},
		"in the core group": {`{"spec": {"ignoreDifferences": []}}`,
			"ignoreDifferences: [{kind: Application, jsonPointers: [$LIST]}], $RESPECT",
			"ignoreDifferences: [{kind: Application, jsonPointers: [$LIST]}, {$APPS, jsonPointers: [$LIST, $RECORD]}], $RESPECT"},
	} {
		t.Run(name, func(t *testing.T) {
			parent, child := object(t, "Application", "root", "spec: {"+test.spec+"}"), object(t, "Application", "shop", "spec: {}")
			child.SetAnnotations(map[string]string{"kubectl.kubernetes.io/last-applied-configuration": test.applied})
			wantPatched(t, parent, test.want, func() *OwnerPatch { return ForParent(parent, child, respectOnly) })
		})
	}
}

func TestParentNames(t *testing.T) {
	const tracked = "annotations: {argocd.argoproj.io/tracking-id: 'team_root:argoproj.io/Application:argocd/shop'}"
	for metadata, want := range map[string][]string{
		"": nil,
		"labels: {app.kubernetes.io/instance: root}":                       {"root"},
		"labels: {argocd.argoproj.io/instance: root}":                      {"root"},
		tracked + ", labels: {app.kubernetes.io/instance: a-helm-release}": {"team_root"},
		strings.Replace(tracked, "/shop", "/copied-from", 1):               nil,
	} {
		if got := ParentNames(object(t, "Application", "shop", "metadata: {"+metadata+"}")); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", metadata, got, want)
		}
	}
}

func TestInstanceName(t *testing.T) {
	for status, want := range map[string]string{
		"": "root", "controllerNamespace: argocd": "root", "controllerNamespace: gitops": "argocd_root",
	} {
		if got := InstanceName(object(t, "Application", "root", "status: {"+status+"}")); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestIsParent(t *testing.T) {
	const holdsShop = "resources: [{kind: Application, namespace: argocd, name: shop}]"
	for _, test := range []struct {
		name, status string
		want         bool
	}{
		{"root", holdsShop, true},
		{"root", "", true},
		{"root", "resources: []", false},
		{"root", "resources: [{kind: Application, namespace: team, name: shop}]", false},
		{"shop", holdsShop, true},
		{"shop", "", false},
	} {
		parent := object(t, "Application", test.name, "status: {"+test.status+"}")
		if got := IsParent(parent, object(t, "Application", "shop", "spec: {}")); got != test.want {
			t.Errorf("%s with {%s}: got %t", test.name, test.status, got)
		}
	}
}
