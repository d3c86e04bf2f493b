package cli

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
)

// compileBoth returns what compile prints for an Application and for argocd-cm.
func compileBoth(t *testing.T, args ...string) (testutil.Compiled, error) {
	t.Helper()
	var compiled testutil.Compiled
	for _, to := range []string{"application", "argocd-cm"} {
		var stdout, stderr bytes.Buffer
		root := NewCommand()
		root.SetOut(&stdout)
		root.SetErr(&stderr)
		root.SetArgs(append([]string{"compile", "-n", testutil.Namespace, "--to", to}, args...))
		if err := root.ExecuteContext(t.Context()); err != nil {
			return compiled, err
		}
		if err := yaml.UnmarshalStrict(stdout.Bytes(), &compiled); err != nil {
			t.Fatalf("%v in:\n%s", err, &stdout)
		}
	}
	return compiled, nil
}

func TestCompileCases(t *testing.T) {
	needManifests := []string{"autoscaled-only", "keda-scaled", "manager-by-pattern", "marks-accepted"}
	for _, c := range testutil.Cases(t, "../../testdata/cases") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			if got := testutil.Drifted(t, nil, nil, c.Desired, c.Live); !slices.Equal(got, c.DriftedWithoutRules) {
				t.Errorf("without rules: drifted %v, want %v", got, c.DriftedWithoutRules)
			}
			rulesFile := "--rules=" + filepath.Join(c.Dir, "driftrules.yaml")
			for mode, args := range map[string][]string{
				"with manifests":    {rulesFile, filepath.Join(c.Dir, "desired.yaml")},
				"as JSON":           {rulesFile, filepath.Join(c.Dir, "desired.yaml"), "-o", "json"},
				"without manifests": {rulesFile},
			} {
				compiled, err := compileBoth(t, args...)
				if len(args) == 1 && slices.Contains(needManifests, c.Name) {
					if found, _ := errors.AsType[rules.Diagnostics](err); len(found) != 1 || found[0].Check != check.NeedsManifests {
						t.Errorf("%s: got %v, want a refusal", mode, err)
					}
					continue
				}
				if err != nil {
					t.Fatalf("%s: %v", mode, err)
				}
				if got := testutil.Drifted(t, compiled.Spec.IgnoreDifferences,
					compiled.Data, c.Desired, c.Live); !slices.Equal(got, c.Drifted) {
					t.Errorf("%s: drifted %v, want %v (%s)", mode, got, c.Drifted, c.About)
				}
			}
		})
	}
}
