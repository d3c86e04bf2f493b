package testutil

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/pkg/rules"
)

// A Case is a folder of testdata/cases: rules, the objects in Git and in a cluster, and what must show as drift.
type Case struct {
	Name, Dir     string                       `json:"-"`
	Rules         *rules.File                  `json:"-"`
	Desired, Live []*unstructured.Unstructured `json:"-"`

	About               string   `json:"about"`
	DriftedWithoutRules []string `json:"driftedWithoutRules"`
	Drifted             []string `json:"drifted"`
	// Reference is one right answer, where the case has one.
	Reference Compiled `json:"reference"`
}

// Compiled is what compile prints, for both of its targets.
type Compiled struct {
	Spec v1alpha1.ApplicationSpec `json:"spec"`
	Data map[string]string        `json:"data"`
}

// Cases reads every case under a directory.
func Cases(t testing.TB, root string) []Case {
	t.Helper()
	dirs, err := os.ReadDir(root)
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no cases in %s: %v", root, err)
	}
	var cases []Case
	for _, dir := range dirs {
		c := Case{Name: dir.Name(), Dir: filepath.Join(root, dir.Name())}
		read := func(name string) []byte {
			data, err := os.ReadFile(filepath.Join(c.Dir, name))
			if err != nil {
				t.Fatal(err)
			}
			return data
		}
		if err := yaml.UnmarshalStrict(read("expect.yaml"), &c); err != nil {
			t.Fatalf("%s: %v", c.Dir, err)
		}
		if c.Rules, err = rules.Parse("driftrules.yaml", read("driftrules.yaml")); err != nil {
			t.Fatalf("%s: %v", c.Dir, err)
		}
		slices.Sort(c.Drifted)
		slices.Sort(c.DriftedWithoutRules)
		c.Desired, c.Live = Objects(t, string(read("desired.yaml"))), Objects(t, string(read("live.yaml")))
		cases = append(cases, c)
	}
	return cases
}
