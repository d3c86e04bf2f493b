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
)

// crossCheck fails unless driftrules diff, given the rules in force, finds the same objects out of sync as Argo CD.
func (a *App) crossCheck(app *application) error {
	a.s.t.Helper()
	if err := a.diffAgrees(app.Status.outOfSync(true), "--app", a.Name); err != nil {
		return err
	}
	// With only a kubeconfig, diff compares client-side, knows no entries but the rules', and looks for nothing to prune.
	if slices.Contains(app.Spec.SyncPolicy.SyncOptions, serverSideApply) || a.rules == "" && len(app.Spec.IgnoreDifferences) > 0 {
		return nil
	}
	source, namespace := path.Join("repo", app.Spec.Source.Path), app.Spec.Destination.Namespace
	// The sidecar writes an app's own rules into its objects. render does the same, and diff does not.
	if _, err := os.Stat(filepath.Join(a.s.Dir, source, "driftrules.yaml")); err == nil && app.Spec.Source.Plugin != nil {
		source = a.s.Write("rendered.yaml", a.s.Output("driftrules", "render", source, "-n", namespace))
	}
	return a.diffAgrees(app.Status.outOfSync(false), source, "-n", namespace)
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
