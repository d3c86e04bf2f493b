package compat_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/testutil"
)

func TestRenderOmitsTheSameFields(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		today := driftrules(t, string(r), 0, "render objects.yaml -r rules/every-key.yaml -n demo")
		released := r.recorded(t, "rendered.yaml", func() string { return today })
		if diff := cmp.Diff(withoutMarks(t, released), withoutMarks(t, today)); diff != "" {
			t.Errorf("render gives other objects (-released +today):\n%s", diff)
		}
	})
}

func withoutMarks(t *testing.T, manifests string) []*unstructured.Unstructured {
	objects := testutil.Objects(t, manifests)
	for _, object := range objects {
		for _, key := range []string{"driftrules.io/ignore", "argocd.argoproj.io/ignore-differences"} {
			unstructured.RemoveNestedField(object.Object, "metadata", "annotations", key)
		}
	}
	return objects
}

// Each line of compile.txt is a name and the arguments of compile. Entries may be spelled anew, but must do the same.
func TestRulesAndMarksMeanTheSame(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		objects := kube.InNamespace(testutil.Objects(t, read(t, r.path("objects.yaml"))), testutil.Namespace)
		for line := range strings.Lines(read(t, r.path("compile.txt"))) {
			name, args, _ := strings.Cut(line, " ")
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				today := driftrules(t, string(r), 0, "compile -o json "+args)
				released := effectOf(t, r.recorded(t, "compiled/"+name+".json", func() string { return today }), objects)
				if cmp.Equal(released.Objects, objects) {
					t.Fatal("the released entries ignore no field of objects.yaml, so they prove nothing")
				}
				if diff := cmp.Diff(released, effectOf(t, today, objects)); diff != "" {
					t.Errorf("Argo CD ignores other fields (-released +today):\n%s", diff)
				}
			})
		}
	})
}

// An effect is what compiled entries make Argo CD do.
type effect struct {
	// Objects are what Argo CD's normalizer leaves. It does not look at Managers.
	Objects               []*unstructured.Unstructured
	Managers, SyncOptions []string
}

func effectOf(t *testing.T, output string, objects []*unstructured.Unstructured) (e effect) {
	var compiled testutil.Compiled
	testutil.Must(t, json.Unmarshal([]byte(output), &compiled))
	overrides := testutil.Overrides(t, compiled.Data)
	normalize := testutil.Normalizer(t, compiled.Spec.IgnoreDifferences, overrides)
	for _, object := range objects {
		e.Objects = append(e.Objects, normalize(object))
	}
	managers := sets.New[string]()
	for _, entry := range compiled.Spec.IgnoreDifferences {
		for _, manager := range entry.ManagedFieldsManagers {
			managers.Insert(fmt.Sprintf("%s/%s/%s/%s: %s", entry.Group, entry.Kind, entry.Namespace, entry.Name, manager))
		}
	}
	for key, override := range overrides {
		for _, manager := range override.IgnoreDifferences.ManagedFieldsManagers {
			managers.Insert(key + ": " + manager)
		}
	}
	e.Managers = sets.List(managers)
	if policy := compiled.Spec.SyncPolicy; policy != nil {
		e.SyncOptions = policy.SyncOptions
	}
	return e
}
