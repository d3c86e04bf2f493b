package compare

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// An Inventory holds the objects of many Applications, and finds those of one without looking at the others.
type Inventory struct {
	objects []*unstructured.Unstructured
	// These hold positions in objects. The keys of named have no namespace.
	named    map[kube.Key][]int
	owned    map[string][]int
	defining map[schema.GroupKind][]int
}

// NewInventory indexes objects.
func NewInventory(objects []*unstructured.Unstructured) *Inventory {
	x := &Inventory{objects, map[kube.Key][]int{}, map[string][]int{}, map[schema.GroupKind][]int{}}
	for i, object := range objects {
		x.named[nameOf(object)] = append(x.named[nameOf(object)], i)
		if owner := ownerOf(object); owner != "" {
			x.owned[owner] = append(x.owned[owner], i)
		}
		if kind, isCRD := apiserver.Defines(object); isCRD {
			x.defining[kind] = append(x.defining[kind], i)
		}
	}
	return x
}

// For returns, in order, what may bear on an Application: objects named like its own, those that it may have to prune,
// and the definitions of its kinds.
func (x *Inventory) For(app *argoapp.App) (found []*unstructured.Unstructured) {
	var positions []int
	owners := ownersOf(app)
	for _, object := range app.Objects {
		name := nameOf(object)
		positions = append(append(positions, x.named[name]...), x.defining[name.GroupKind]...)
		for _, i := range x.named[name] {
			owners[ownerOf(x.objects[i])] = true
		}
	}
	for owner := range owners {
		positions = append(positions, x.owned[owner]...)
	}
	slices.Sort(positions)
	for _, i := range slices.Compact(positions) {
		found = append(found, x.objects[i])
	}
	return found
}

// nameOf returns an object's key without the namespace, which a manifest may leave out.
func nameOf(object *unstructured.Unstructured) kube.Key {
	key := kube.KeyOf(object)
	key.Namespace = ""
	return key
}
