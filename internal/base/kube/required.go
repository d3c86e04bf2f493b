package kube

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
)

var identity = []fieldpath.Path{
	fieldpath.Of("apiVersion"), fieldpath.Of("kind"), fieldpath.Of("metadata", "name"), fieldpath.Of("metadata", "namespace"),
}

// CheckOmit reports why a field cannot be left out of a manifest.
func CheckOmit(kind schema.GroupKind, path fieldpath.Path) error {
	if coversAny(path, identity) {
		return errors.New("an object's identity cannot be omitted; name narrower fields")
	}
	if requires(kind, path) {
		return fmt.Errorf("a %s requires this field, so it cannot be omitted; ignore it instead", kind.Kind)
	}
	return nil
}

func coversAny(path fieldpath.Path, fields []fieldpath.Path) bool {
	return slices.ContainsFunc(fields, func(field fieldpath.Path) bool { return len(path) <= len(field) && path.Overlaps(field) })
}

// requirements corrects the fields whose JSON tag misleads about what the API server's validation demands.
var requirements = map[string]bool{
	"ClusterRole.rules": false, "Role.rules": false, "EndpointSlice.ports": false, "GRPCAction.service": false,
	"ProjectedVolumeSource.sources": false, "TypedLocalObjectReference.apiGroup": false, "TypedObjectReference.apiGroup": false,

	"Container.image": true, "CronJob.spec": true, "DaemonSet.spec": true, "Deployment.spec": true, "Job.spec": true,
	"HorizontalPodAutoscaler.spec": true, "JobTemplateSpec.spec": true, "PersistentVolume.spec": true, "PersistentVolumeClaim.spec": true,
	"Pod.spec": true, "PodTemplateSpec.spec": true, "ReplicaSet.spec": true, "Service.spec": true, "StatefulSet.spec": true,
	"ReplicationControllerSpec.template": true,
}

func isRequired(field, jsonOptions string) bool {
	if required, ok := requirements[field]; ok {
		return required
	}
	return !strings.Contains(jsonOptions, "omitempty")
}

// requires reports whether the API server would refuse an object of a built-in kind that lacks what the path names.
func requires(kind schema.GroupKind, path fieldpath.Path) bool {
	root := SchemaOf(kind)
	if root == nil {
		// The built-in kinds outside client-go's scheme.
		return IsBuiltin(kind) && coversAny(path, definitionFields)
	}
	if selectsPods(root, path) {
		return true
	}
	taken, reached := root.Walk(path)
	if taken == len(path) && slices.ContainsFunc(reached, (*Schema).isRequired) {
		return true
	}
	// Every item of a required list.
	_, parents := root.Walk(path[:len(path)-1])
	return taken == len(path) && path.Last().Kind == fieldpath.Every && parents[0].Shape() == List && parents[0].required
}

var definitionFields = []fieldpath.Path{
	fieldpath.Of("spec", "group"), fieldpath.Of("spec", "scope"), fieldpath.Of("spec", "version"), fieldpath.Of("spec", "versions"),
	fieldpath.Of("spec", "names", "kind"), fieldpath.Of("spec", "names", "plural"),
}

func (s *Schema) isRequired() bool { return s != nil && s.required }

// selectsPods reports whether a path touches a workload's selector, or takes all of the labels that it selects.
func selectsPods(root *Schema, path fieldpath.Path) bool {
	if selector := root.Field("spec").Field("selector"); !selector.isRequired() {
		return false
	}
	labels := fieldpath.Of("spec", "template", "metadata", "labels")
	allLabels := len(path) <= len(labels) || path.Last().IsWildcard() && path.Last().Pattern.IsAny()
	return path.Overlaps(fieldpath.Of("spec", "selector")) || path.Overlaps(labels) && allLabels
}
