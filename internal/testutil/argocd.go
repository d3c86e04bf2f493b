// Package testutil holds what tests share. Above all it has Argo CD's own code judge what was compiled.
package testutil

import (
	"context"
	"slices"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	"github.com/argoproj/argo-cd/v2/util/argo/normalizers"
	argosettings "github.com/argoproj/argo-cd/v2/util/settings"
	"github.com/go-logr/logr"
	"github.com/sirupsen/logrus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
)

// Namespace is the destination of the desired objects.
const Namespace = "demo"

// patient keeps a busy machine from timing out a jq expression, which Argo CD would silently skip.
var patient = normalizers.IgnoreNormalizerOpts{JQExecutionTimeout: 1 << 40}

// Objects parses manifests.
func Objects(t testing.TB, text string) []*unstructured.Unstructured {
	t.Helper()
	objects, err := kube.ParseObjects("manifests", []byte(text), settings.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// Overrides returns what Argo CD's settings code loads from argocd-cm's data.
func Overrides(t testing.TB, data map[string]string) map[string]v1alpha1.ResourceOverride {
	t.Helper()
	logrus.SetLevel(logrus.ErrorLevel)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	client := fake.NewClientset(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name: "argocd-cm", Namespace: "argocd", Labels: map[string]string{"app.kubernetes.io/part-of": "argocd"},
		},
		Data: data,
	})
	overrides, err := argosettings.NewSettingsManager(ctx, client, "argocd").GetResourceOverrides()
	if err != nil {
		t.Fatalf("Argo CD cannot load argocd-cm: %v", err)
	}
	return overrides
}

// DiffConfig returns Argo CD's settings for a client-side diff under an Application's entries and argocd-cm's data.
func DiffConfig(t testing.TB, entries []v1alpha1.ResourceIgnoreDifferences, data map[string]string) argodiff.DiffConfig {
	t.Helper()
	overrides := map[string]v1alpha1.ResourceOverride{}
	if len(data) > 0 {
		overrides = Overrides(t, data)
	}
	config, err := argodiff.NewDiffConfigBuilder().WithDiffSettings(entries, overrides, false, patient).
		WithLogger(logr.Discard()).WithNoCache().Build()
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// Drifted returns, as sorted Kind/name, the desired objects that Argo CD's diff finds modified or missing
// under an Application's entries and argocd-cm's data.
func Drifted(t testing.TB, entries []v1alpha1.ResourceIgnoreDifferences, data map[string]string,
	desired, live []*unstructured.Unstructured) []string {
	t.Helper()
	config := DiffConfig(t, entries, data)
	byKey := map[kube.Key]*unstructured.Unstructured{}
	for _, object := range kube.InNamespace(live, Namespace) {
		byKey[kube.KeyOf(object)] = object
	}
	drifted := []string{}
	for _, object := range kube.InNamespace(desired, Namespace) {
		result, err := argodiff.StateDiff(byKey[kube.KeyOf(object)], object, config)
		if err != nil {
			t.Fatalf("Argo CD cannot compare %s: %v", kube.KeyOf(object), err)
		}
		if result.Modified {
			drifted = append(drifted, object.GetKind()+"/"+object.GetName())
		}
	}
	slices.Sort(drifted)
	return drifted
}

// Normalizer returns Argo CD's ignore normalizer as a function that leaves its argument alone.
func Normalizer(t testing.TB, entries []v1alpha1.ResourceIgnoreDifferences,
	overrides map[string]v1alpha1.ResourceOverride) func(*unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	normalizer, err := normalizers.NewIgnoreNormalizer(slices.Clip(entries), overrides, patient)
	if err != nil {
		t.Fatalf("Argo CD cannot load the entries: %v", err)
	}
	return func(object *unstructured.Unstructured) *unstructured.Unstructured {
		object = object.DeepCopy()
		if err := normalizer.Normalize(object); err != nil {
			t.Fatalf("Argo CD cannot normalize %s: %v", kube.KeyOf(object), err)
		}
		return object
	}
}
