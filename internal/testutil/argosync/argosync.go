// Package argosync runs the patch of Argo CD's own sync. It is apart from testutil because it links all of Argo CD's controller.
package argosync

import (
	"reflect"
	"testing"
	"unsafe"

	"github.com/argoproj/argo-cd/v2/controller"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	gitopssync "github.com/argoproj/gitops-engine/pkg/sync"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/testutil"
)

// normalizeTargetResources is the function with which Argo CD's controller patches what it syncs under Respect.
// Its argument is a *comparisonResult.
//
//go:linkname normalizeTargetResources github.com/argoproj/argo-cd/v2/controller.normalizeTargetResources
func normalizeTargetResources(comparison unsafe.Pointer) ([]*unstructured.Unstructured, error)

// Respected returns what Argo CD would apply in place of a desired object.
func Respected(
	t testing.TB, entries []v1alpha1.ResourceIgnoreDifferences, desired, live *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	type object = *unstructured.Unstructured
	// The type is unexported, but an exported method returns it.
	compare, _ := reflect.TypeFor[controller.AppStateManager]().MethodByName("CompareAppState")
	comparison := reflect.New(compare.Type.Out(0).Elem())
	for name, value := range map[string]any{
		"reconciliationResult": gitopssync.ReconciliationResult{Live: []object{live}, Target: []object{desired}},
		"diffConfig":           testutil.DiffConfig(t, entries, nil),
	} {
		field := comparison.Elem().FieldByName(name)
		reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(value))
	}
	patched, err := normalizeTargetResources(comparison.UnsafePointer())
	if err != nil {
		return nil, err
	}
	return patched[0], nil
}
