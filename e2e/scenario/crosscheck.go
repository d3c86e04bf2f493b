//go:build e2e

package scenario

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/driftrules/driftrules/e2e/stack"
	"github.com/driftrules/driftrules/internal/base/argoversion"
)

// crossCheck fails unless driftrules diff, given the rules in force, finds the same objects out of sync as Argo CD.
func (a *App) crossCheck(app *application) error {
	a.s.t.Helper()
	if err := a.diffAgrees(app.Status.outOfSync(true), "--app", a.Name); err != nil {
		return err
	}
	// Offline, a source without objects is an error and not a verdict: its path is most likely wrong.
	if extra := len(app.Status.outOfSync(true)) - len(app.Status.outOfSync(false)); extra == len(app.Status.Resources) {
		return nil
	}
	// Several sources are known only from the Application's own file. Its charts are served on loopback.
	if len(app.Status.Sync.Revisions) > 0 {
		return a.diffAgrees(app.Status.outOfSync(false), "--repo", "repo", "--app", a.Name, "--allow-remote")
	}
	source, namespace := path.Join("repo", app.Spec.Source.Path), app.Spec.Destination.Namespace
	// The sidecar writes an app's own rules into its objects. render does the same, and diff does not.
	if _, err := os.Stat(filepath.Join(a.s.Dir, source, "driftrules.yaml")); err == nil && app.Spec.Source.Plugin != nil {
		source = a.s.Write("rendered.yaml", a.s.Output("driftrules", "render", source, "-n", namespace))
	}
	// With only a kubeconfig, diff looks for nothing to prune. Where the rules are known, it must not need the entries.
	if a.rules != "" {
		app.Spec.IgnoreDifferences = nil
	}
	text, err := json.Marshal(app)
	a.s.must(err)
	return a.diffAgrees(app.Status.outOfSync(false), source,
		"--application", a.s.Write("compared.json", string(text)), "--argocd-version", a.s.ArgoCDVersion().String())
}

// ArgoCDVersion returns the release that the suite runs on.
func (s *Scenario) ArgoCDVersion() argoversion.Version {
	s.t.Helper()
	var answer struct{ Version string }
	s.must(s.Stack.Get("/api/version", &answer))
	version, err := argoversion.Parse(answer.Version)
	s.must(err)
	return version
}

func (a *App) diffAgrees(want []string, input ...string) error {
	a.s.t.Helper()
	args := append([]string{"diff", "-o", "json"}, input...)
	for _, file := range []string{a.rules, a.s.defaults} {
		if file != "" {
			args = append(args, "-r", file)
		}
	}
	result := a.s.Run(a.s.Command("driftrules", args...))
	var report struct {
		Objects []struct{ Kind, Name, Status string }
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || len(report.Objects) == 0 {
		return stack.Final(fmt.Errorf("driftrules %v gave no verdicts: %s", args, result))
	}
	var got []string
	for _, o := range report.Objects {
		if o.Status != "synced" {
			got = append(got, o.Kind+"/"+o.Name)
		}
	}
	slices.Sort(got)
	if !slices.Equal(got, want) || result.Code != min(len(want), 1) {
		return fmt.Errorf("in Argo CD %v are OutOfSync, but driftrules %v gave %s", want, args, result)
	}
	return nil
}
