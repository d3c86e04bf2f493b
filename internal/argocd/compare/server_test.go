package compare

import (
	"errors"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/testutil"
)

// The end-to-end suite has a real server compute the states. These are the ones that it cannot reach cheaply.
func TestRulesOnTopOfTheServer(t *testing.T) {
	const (
		git     = "{host: a, weight: 1}, {host: b}"
		cluster = "{host: a, weight: 5}, {host: b, port: 80}"
	)
	for name, test := range map[string]struct {
		status                v1alpha1.SyncStatusCode
		stored                []string
		oneOfMany             bool
		normalized, predicted string
		rules                 string
		want                  []string
	}{
		"the server's Synced stands, and a stored entry is named": {
			status: "Synced", stored: []string{"/spec/routes/0/weight"},
			want: []string{"w synced", "spec.routes[0].weight 1>5 ~spec.ignoreDifferences"},
		},
		"a rule that is stored already is named, and not applied twice": {
			status: "OutOfSync", stored: []string{"/spec/routes/0"}, normalized: "{host: z}", predicted: "{host: b}",
			rules: "rules: [{name: first, paths: ['spec.routes[0]']}]",
			want:  []string{"w drifted", "spec.routes[0].host b>z", "spec.routes[0].weight 1>5 ~first"},
		},
		"after a client-side diff, a rule takes the list's defaults along": {
			status: "OutOfSync", normalized: cluster, predicted: git,
			rules: "applications: [{select: {name: shop}, rules: [{name: w, paths: ['spec.routes[*].weight']}]}]",
			want:  []string{"w synced", "spec.routes[0].weight 1>5 ~w"},
		},
		"after a server-side diff, what the server sees stays": {
			status: "OutOfSync", normalized: cluster, predicted: "{host: a, weight: 1}, {host: b, port: 8080}",
			rules: "defaults: [{name: w, paths: ['spec.routes[*].weight']}]",
			want:  []string{"w drifted", "spec.routes[1].port 8080>80", "spec.routes[0].weight 1>5 ~w"},
		},
		"one of many gets neither the file's own rules nor other blocks": {
			status: "OutOfSync", oneOfMany: true, normalized: "{weight: 5}", predicted: "{weight: 1}",
			rules: "rules: [{paths: [spec]}]\napplications: [{select: {name: other}, rules: [{paths: [spec]}]}]",
			want:  []string{"w drifted", "spec.routes[0].weight 1>5"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var text string
			for _, routes := range []string{git, cluster, test.normalized, test.predicted} {
				text += object("Widget", "w", "namespace: demo", "spec: {routes: ["+routes+"]}")
			}
			states := testutil.Objects(t, text)
			application := &v1alpha1.Application{}
			application.Name = "shop"
			application.Status.Sync.ComparedTo.IgnoreDifferences = v1alpha1.IgnoreDifferences{{Group: "*", Kind: "Widget",
				JSONPointers: test.stored}}
			app, err := FromServer(&argoapp.State{Application: application, Resources: []argoapp.Resource{{
				Key: kube.KeyOf(states[0]), Status: test.status, Desired: states[0], Live: states[1], Normalized: states[2],
				Predicted: states[3],
			}}}, &argoapp.Settings{})
			if err != nil {
				t.Fatal(err)
			}
			app.OneOfMany = test.oneOfMany
			wantLines(t, mustCompare(t, app, test.rules), test.want...)
		})
	}
}

func TestApplicationWithoutObjectsIsAnError(t *testing.T) {
	if _, err := FromServer(&argoapp.State{Application: &v1alpha1.Application{}}, &argoapp.Settings{}); !errors.Is(err, argoapp.ErrEmpty) {
		t.Errorf("got %v", err)
	}
}
