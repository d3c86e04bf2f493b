//go:build e2e

package scenario

import (
	"encoding/json"
	"slices"
	"strings"
)

const respect = "RespectIgnoreDifferences=true"

// UseRules records the rules file that is in force for the app, for when something other than Ignore
// takes it to Argo CD: the sidecar, the controller or compile --write. It returns the file's path.
func (a *App) UseRules(rules string) string {
	a.s.t.Helper()
	a.rules = a.s.Write("rules/"+a.Name+".yaml", rules)
	a.recompile = nil
	return a.rules
}

// Ignore compiles a rules file against the app's manifests, and puts the result in the Application
// in place of any earlier one. The rules must draw no warning.
func (a *App) Ignore(rules string) {
	a.s.t.Helper()
	a.UseRules(rules)
	a.recompile = func() {
		a.s.t.Helper()
		a.compile(a.Source())
	}
	a.recompile()
}

// IgnoreUnseen is Ignore without the manifests, as for a remote chart.
func (a *App) IgnoreUnseen(rules string) {
	a.s.t.Helper()
	a.UseRules(rules)
	a.compile()
}

func (a *App) compile(source ...string) {
	a.s.t.Helper()
	var fragment struct {
		Spec struct {
			IgnoreDifferences []object
			SyncPolicy        syncPolicy
		}
	}
	a.s.compile(&fragment, append(source, "-r", a.rules, "-n", a.s.Namespace)...)
	options := slices.DeleteFunc(a.mustGet().Spec.SyncPolicy.SyncOptions, func(o string) bool { return o == respect })
	spec := object{"ignoreDifferences": nil, "syncPolicy": object{"syncOptions": append(options, fragment.Spec.SyncPolicy.SyncOptions...)}}
	if len(fragment.Spec.IgnoreDifferences) > 0 {
		spec["ignoreDifferences"] = fragment.Spec.IgnoreDifferences
	}
	a.s.must(a.merge(object{"spec": spec}))
}

// SetDefaults compiles a rules file's defaults into argocd-cm, until the test ends.
func (s *Scenario) SetDefaults(rules string) {
	s.t.Helper()
	var fragment object
	s.compile(&fragment, "--to", "argocd-cm", "-r", s.UseDefaults(rules))
	patch, err := json.Marshal(fragment)
	s.must(err)
	s.Patch("configmap/argocd-cm", string(patch), inArgoCD)
}

// UseDefaults is to SetDefaults what UseRules is to Ignore. It too empties argocd-cm when the test ends.
func (s *Scenario) UseDefaults(rules string) string {
	s.t.Helper()
	s.mustBeAlone()
	s.defaults = s.Write("rules/argocd-cm.yaml", rules)
	s.t.Cleanup(func() {
		// An app that managed argocd-cm has also left its tracking label or annotation.
		s.Patch("configmap/argocd-cm", "{data: null, metadata: {annotations: null, labels: {app.kubernetes.io/instance: null}}}", inArgoCD)
	})
	return s.defaults
}

func (s *Scenario) compile(fragment any, args ...string) {
	s.t.Helper()
	result := s.Exits(0, "driftrules", append([]string{"compile", "-o", "json"}, args...)...)
	s.t.Logf("compiled: %s%s", result.Stderr, strings.Join(strings.Fields(result.Stdout), " "))
	if strings.Contains(result.Stderr, "warning") {
		s.t.Fatal("the rules drew a warning")
	}
	s.must(json.Unmarshal([]byte(result.Stdout), fragment))
}
