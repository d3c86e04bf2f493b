package apiserver

import (
	"errors"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	smd "sigs.k8s.io/structured-merge-diff/v4/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v4/typed"
)

// fieldManager returns Kubernetes' field manager, set up to treat every kind as it treats custom ones.
func (k *kind) fieldManager() (*managedfields.FieldManager, error) {
	unowned := map[smd.APIVersion]*smd.Set{}
	if k.keepsStatus {
		unowned[smd.APIVersion(k.GroupVersion().String())] = smd.NewSet(smd.MakePathOrDie("status"))
	}
	c := converter{k.types}
	return managedfields.NewDefaultCRDFieldManager(c, c, unstructuredscheme.NewUnstructuredDefaulter(),
		unstructuredscheme.NewUnstructuredCreator(), k.GroupVersionKind, k.GroupVersion(), "", smd.NewExcludeFilterSetMap(unowned))
}

// A converter takes every version of a kind to have the same fields. The live object is in the desired one's version,
// and others occur only in its managedFields.
type converter struct{ types typed.ParseableType }

func (c converter) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	content, err := asUnstructured(object, nil)
	if err != nil {
		return nil, err
	}
	return c.types.FromUnstructured(content.Object, options...)
}

func (converter) TypedToObject(value *typed.TypedValue) (runtime.Object, error) {
	content, _ := value.AsValue().Unstructured().(map[string]any)
	return &unstructured.Unstructured{Object: content}, nil
}

func (converter) ConvertToVersion(object runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	content, err := asUnstructured(object, nil)
	if err != nil {
		return nil, err
	}
	converted := &unstructured.Unstructured{Object: maps.Clone(content.Object)}
	if kind, ok := target.KindForGroupVersionKinds([]schema.GroupVersionKind{content.GroupVersionKind()}); ok {
		converted.SetGroupVersionKind(kind)
	}
	return converted, nil
}

func (converter) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (converter) ConvertFieldLabel(_ schema.GroupVersionKind, _, _ string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}

func asUnstructured(object runtime.Object, err error) (*unstructured.Unstructured, error) {
	if err != nil {
		return nil, reject(err)
	}
	content, ok := object.(*unstructured.Unstructured)
	if !ok {
		return nil, fmt.Errorf("the field manager has given a %T", object)
	}
	return content, nil
}
