//go:build e2e

package e2e_test

import (
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/internal/base/argoversion"
)

const routedPool = `
apiVersion: $NS.example.com/v1
kind: Pool
metadata: {name: routed}
spec: {routes: [{path: /}]}
`

// Each step is one where the strategies or the releases disagree. Every Want holds diff to Argo CD's verdict too.
func TestStrategies(t *testing.T) {
	for name, test := range map[string]struct {
		options []scenario.Option
		// afterSync is out of sync for good, and withItem once another manager has added an item to a keyed list.
		afterSync, withItem []string
	}{
		"client-side":      {nil, nil, []string{"Pool/keyed"}},
		"structured-merge": {[]scenario.Option{scenario.ServerSide}, []string{"Pool/routed"}, nil},
		"server-side":      {[]scenario.Option{scenario.ServerSide, scenario.ServerSideDiff}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(t, scenario.VersionDependent)
			installDifferentialCRDs(s)
			app := s.Deploy(scenario.Files{
				"settings.yaml": settingsConfigMap,
				"routed.yaml":   routedPool,
				"keyed.yaml":    edit(edit(routedPool, "routed", "keyed"), "routes: [{path: /}]", "backends: [{host: a}]"),
			}, test.options...)
			want := func(objects ...string) {
				t.Helper()
				if objects = append(objects, test.afterSync...); len(objects) == 0 {
					app.WantSynced()
				} else {
					app.WantOutOfSync(objects[0], objects[1:]...)
				}
			}
			want()

			s.Patch("pools.$NS.example.com/keyed", "spec: {backends: [{host: a}, {host: b}]}")
			app.Commit(scenario.Files{"settings.yaml": edit(settingsConfigMap, ", colour: blue", "")})
			if name == "server-side" && !s.ArgoCDVersion().Has(argoversion.ServerSideShowsRemovals) {
				want()
			} else {
				want(append(test.withItem, "ConfigMap/settings")...)
			}

			s.Patch("configmap/settings", "data: {leader: pod-1}")
			want(append(test.withItem, "ConfigMap/settings")...)
		})
	}
}
