package controller

import (
	"log/slog"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func TestRemoveRefusesBesideARunningController(t *testing.T) {
	for name, test := range map[string]struct {
		namespace, holder string
		age               time.Duration
		dryRun, want      bool
	}{
		"held":                 {namespace: "argocd", holder: "pod", want: true},
		"a dry run":            {namespace: "argocd", holder: "pod", dryRun: true},
		"released":             {namespace: "argocd"},
		"expired":              {namespace: "argocd", holder: "pod", age: 2 * time.Hour},
		"in another namespace": {namespace: "team", holder: "pod"},
	} {
		renewed := metav1.NewMicroTime(time.Now().Add(-test.age))
		cluster := fake.NewFakeClient(&coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: test.namespace, Name: leaseName},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: &test.holder, RenewTime: &renewed, LeaseDurationSeconds: new(int32(3600))},
		})
		c := Cluster{Namespaces: []string{"apps", "argocd"}, DryRun: test.dryRun, Log: slog.New(slog.DiscardHandler)}
		if err := c.checkLeases(t.Context(), cluster); (err != nil) != test.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
