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

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/rules"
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
				hasDrifted := slices.Contains(c.DriftedWithoutRules, object.Kind+"/"+object.Name)
				if object.Status == compare.Synced && hasDrifted && len(object.Changes) == 0 {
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
		shows := slices.ContainsFunc(object.Changes, func(c compare.Change) bool { return c.IgnoredBy == "" })
		if shows != (object.Status == compare.Drifted) {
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

// A suggestion is what suggest must print for a case, and the objects that Argo CD then still shows OutOfSync.
type suggestion struct {
	Rules   []string `json:"rules,omitempty"`
	Drifted []string `json:"drifted,omitempty"`
}

func TestSuggestCases(t *testing.T) {
	var want map[string]suggestion
	data, err := os.ReadFile("testdata/suggestions.yaml")
	if err := errors.Join(err, yaml.UnmarshalStrict(data, &want)); err != nil {
		t.Fatal(err)
	}
	for _, c := range testutil.Cases(t, "../../testdata/cases") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			got, text := suggestionFor(t, c)
			if difference := cmp.Diff(want[c.Name], got, cmpopts.EquateEmpty()); difference != "" {
				t.Errorf("-want +got:\n%s\nin:\n%s", difference, text)
			}
			if listed := strings.Count(text, ": drifted\n") + strings.Count(text, ": missing\n"); listed != len(got.Drifted) {
				t.Errorf("drifted %v, but %d are listed in:\n%s", got.Drifted, listed, text)
			}
			tampered, names := withTamperedImages(t, c)
			got, text = suggestionFor(t, tampered)
			for _, name := range names {
				if !slices.Contains(got.Drifted, name) {
					t.Errorf("the tampered image of %s is hidden by:\n%s", name, text)
				}
			}
		})
	}
}

// suggestionFor compiles what suggest prints, and has Argo CD's diff code judge the case under it.
func suggestionFor(t *testing.T, c testutil.Case) (got suggestion, text string) {
	t.Helper()
	data, err := onCase(t, c, "suggest")
	path := filepath.Join(t.TempDir(), "suggested.yaml")
	if err := errors.Join(err, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	file, parseErr := rules.Parse(path, data)
	compiled, err := compileBoth(t, "-r", path, filepath.Join(c.Dir, "desired.yaml"))
	if err := errors.Join(parseErr, err); err != nil {
		t.Fatalf("%v in:\n%s", err, data)
	}
	for _, rule := range file.Rules {
		line := "preset " + rule.Preset
		if rule.Preset == "" {
			line = rule.Target.Kind + "/" + rule.Target.Name + " " + strings.Join(rule.Paths, " ")
		}
		if rule.Preset == "" && rule.DefaultsTo != nil {
			line += " defaultsTo " + string(rule.DefaultsTo)
		}
		got.Rules = slices.Compact(append(got.Rules, line))
	}
	got.Drifted = testutil.Drifted(t, compiled.Spec.IgnoreDifferences, compiled.Data, c.Desired, c.Live)
	return got, string(data)
}

// withTamperedImages returns the case with other images in its live workloads, and the names of those.
func withTamperedImages(t *testing.T, c testutil.Case) (_ testutil.Case, names []string) {
	t.Helper()
	var desired, live bytes.Buffer
	for _, object := range c.Live {
		containers, _ := kube.ValueAt(object.Object, "spec", "template", "spec", "containers").([]any)
		for _, container := range containers {
			if container := container.(map[string]any); container["image"] != nil {
				container["image"], names = "tampered:1", append(names, object.GetKind()+"/"+object.GetName())
			}
		}
	}
	c.Dir = t.TempDir()
	if err := errors.Join(
		kube.WriteObjects(&desired, c.Desired), os.WriteFile(filepath.Join(c.Dir, "desired.yaml"), desired.Bytes(), 0o600),
		kube.WriteObjects(&live, c.Live), os.WriteFile(filepath.Join(c.Dir, "live.yaml"), live.Bytes(), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	return c, names
}
