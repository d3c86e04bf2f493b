package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/testutil"
)

// onCase runs diff or suggest on a case's objects, and returns its standard output.
func onCase(t *testing.T, c testutil.Case, args ...string) ([]byte, error) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	root := NewCommand()
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	root.SetArgs(append(args, filepath.Join(c.Dir, "desired.yaml"), "--live", filepath.Join(c.Dir, "live.yaml"), "-n", testutil.Namespace))
	err := root.ExecuteContext(t.Context())
	if err != nil && !errors.Is(err, errFound) {
		t.Fatal(err)
	}
	return stdout.Bytes(), err
}

func TestDiffCases(t *testing.T) {
	for _, c := range testutil.Cases(t, "../../testdata/cases") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			wantVerdicts(t, c, c.DriftedWithoutRules)
			report := wantVerdicts(t, c, c.Drifted, "-r", filepath.Join(c.Dir, "driftrules.yaml"))
			for _, object := range report.Objects {
				if object.Status == compare.Synced && slices.Contains(c.DriftedWithoutRules, object.Kind+"/"+object.Name) && len(object.Changes) == 0 {
					t.Errorf("%s: the report does not say what was hidden", object.Key())
				}
			}
		})
	}
}

func wantVerdicts(t *testing.T, c testutil.Case, want []string, args ...string) compare.Report {
	t.Helper()
	stdout, err := onCase(t, c, append([]string{"diff", "-o", "json"}, args...)...)
	var report compare.Report
	if err := json.Unmarshal(stdout, &report); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, object := range report.Objects {
		if object.Status != compare.Synced {
			got = append(got, object.Kind+"/"+object.Name)
		}
		if shows := slices.ContainsFunc(object.Changes, func(c compare.Change) bool { return c.IgnoredBy == "" }); shows != (object.Status == compare.Drifted) {
			t.Errorf("%v: %s is %s, with the changes %+v", args, object.Key(), object.Status, object.Changes)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("%v: drifted %v, want %v (%s)", args, got, want, c.About)
	}
	if exitsWith1 := errors.Is(err, errFound); exitsWith1 != (len(want) > 0) {
		t.Errorf("%v: exit code 1 is %v, with %v drifted", args, exitsWith1, want)
	}
	return report
}

// In every case, what suggest prints must compile, and leave just the objects that it lists as left visible.
func TestSuggestCases(t *testing.T) {
	known := map[string][]string{
		"unescaped-slash":    nil,
		"absent-list":        nil,
		"aggregated-role":    {"ClusterRole/pod-reader"},
		"container-by-index": {"Deployment/api"},
	}
	for _, c := range testutil.Cases(t, "../../testdata/cases") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			text, err := onCase(t, c, "suggest")
			path := filepath.Join(t.TempDir(), "suggested.yaml")
			if err := errors.Join(err, os.WriteFile(path, text, 0o600)); err != nil {
				t.Fatal(err)
			}
			compiled, err := compileBoth(t, "-r", path, filepath.Join(c.Dir, "desired.yaml"))
			if err != nil {
				t.Fatalf("%v in:\n%s", err, text)
			}
			got := testutil.Drifted(t, compiled.Spec.IgnoreDifferences, compiled.Data, c.Desired, c.Live)
			if want, ok := known[c.Name]; ok && !slices.Equal(got, want) {
				t.Errorf("drifted %v, want %v, under:\n%s", got, want, text)
			}
			if listed := strings.Count(string(text), ": drifted\n") + strings.Count(string(text), ": missing\n"); listed != len(got) {
				t.Errorf("drifted %v, but %d are listed in:\n%s", got, listed, text)
			}
		})
	}
}
