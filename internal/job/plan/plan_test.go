package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/testutil"
)

func TestOverwritten(t *testing.T) {
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: demo}, " +
		"data: {a: %s, b: %[1]s, c: %[1]s, same: x}}"
	desired, live := testutil.Objects(t, fmt.Sprintf(configMap, "git"))[0], testutil.Objects(t, fmt.Sprintf(configMap, "live"))[0]
	state := &argoapp.State{
		Application: &v1alpha1.Application{},
		Resources:   []argoapp.Resource{{Key: kube.KeyOf(live), Desired: desired, Live: live, Status: v1alpha1.SyncStatusCodeSynced}},
	}
	settings := &argoapp.Settings{Overrides: stored.Overrides{
		"ConfigMap": {IgnoreDifferences: v1alpha1.OverrideIgnoreDiff{JSONPointers: []string{"/data/c"}}},
	}}
	entries := func(pointers ...string) []stored.Entry {
		return []stored.Entry{{Kind: "ConfigMap", JSONPointers: pointers}}
	}
	for name, test := range map[string]struct {
		after        []stored.Entry
		losesRespect bool
		want         string
	}{
		"one pointer goes":           {entries("/data/b"), false, "data.a: live to git;"},
		"argocd-cm still ignores c":  {nil, false, "data.a: live to git;data.b: live to git;"},
		"a wider pointer comes":      {entries("/data"), false, ""},
		"Respect protected them all": {entries("/data"), true, "data.a: live to git;data.b: live to git;data.c: live to git;"},
	} {
		found, err := Overwritten(state, settings, entries("/data/a", "/data/b", "/data/c", "/data/same"), test.after, test.losesRespect)
		got := ""
		for _, o := range found {
			got += fmt.Sprintf("%s: %s to %s;", o.Field, o.Live, o.Desired)
		}
		if err != nil || got != test.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}

func TestOverwrittenMasksCredentialsAndNamesWhatItCannotCompare(t *testing.T) {
	const pods = `
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, env: [{name: DB_PASS, value: hunter%d}]}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: odd, annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}}
spec: {containers: [{%s: a}]}`
	desired, live := testutil.Objects(t, fmt.Sprintf(pods, 1, "image")), testutil.Objects(t, fmt.Sprintf(pods, 2, "name"))
	state := &argoapp.State{Application: &v1alpha1.Application{}}
	for i := range live {
		state.Resources = append(state.Resources, argoapp.Resource{Key: kube.KeyOf(live[i]), Desired: desired[i], Live: live[i]})
	}
	found, err := Overwritten(state, &argoapp.Settings{}, []stored.Entry{{Kind: "Pod", JSONPointers: []string{"/spec"}}}, nil, false)
	if err == nil || !strings.HasPrefix(err.Error(), "Pod odd cannot be compared") {
		t.Errorf("got the error %v", err)
	}
	if text := string(kube.JSON(found)); len(found) != 1 || !strings.Contains(text, "DB_PASS") || strings.Contains(text, "hunter") {
		t.Errorf("got %s", text)
	}
}
