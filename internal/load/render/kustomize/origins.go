package kustomize

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

const originAnnotation = "config.kubernetes.io/origin"

// errOriginsShow says that asking for origins changed an object, because the build copies annotations elsewhere.
var errOriginsShow = errors.New("the origin annotations were copied")

// withOrigins takes each object's origin from its annotation, and removes that unless the app asked for it.
func (b *build) withOrigins(objects []*unstructured.Unstructured) (source.Output, error) {
	var output source.Output
	for _, object := range objects {
		var origin resource.Origin
		if b.wantOrigins {
			text, _ := kube.ValueAt(object.Object, "metadata", "annotations", originAnnotation).(string)
			_ = yaml.Unmarshal([]byte(text), &origin) // a patch may have changed it
		}
		if b.tracing {
			if kube.RemoveAnnotation(object, originAnnotation); holdsKey(object.Object, originAnnotation) {
				return output, errOriginsShow
			}
		}
		output.Add(b.fileOf(origin), object)
	}
	return output, nil
}

func (b *build) fileOf(origin resource.Origin) string {
	relative := cmp.Or(origin.Path, origin.ConfiguredIn)
	if relative == "" || origin.Repo != "" {
		return ""
	}
	name := path.Join(b.in.Dir, relative)
	if resolved, _, err := b.in.Repo.Resolve(name); err == nil && b.templates[resolved] != "" {
		return b.templates[resolved]
	}
	return b.in.Repo.Use(name)
}

func holdsKey(value any, key string) bool {
	switch value := value.(type) {
	case map[string]any:
		for name, child := range value {
			if name == key || holdsKey(child, key) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(child any) bool { return holdsKey(child, key) })
	}
	return false
}
