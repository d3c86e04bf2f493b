package plan

import (
	"fmt"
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
