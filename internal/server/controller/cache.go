package controller

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/load/live"
)

const pageSize = 100

// newSlimInformer caches only what slim keeps. A cache's own transform would come too late: the first list would
// by then be in memory whole, with every status.
func newSlimInformer(
	source cache.ListerWatcher, example runtime.Object, resync time.Duration, indexers cache.Indexers,
) cache.SharedIndexInformer {
	list := func(options metav1.ListOptions) (runtime.Object, error) {
		// An API server that may answer from its cache ignores the limit.
		options.ResourceVersion, options.Limit = "", pageSize
		page, err := source.List(options)
		if objects, ok := page.(*unstructured.UnstructuredList); ok && err == nil {
			for i := range objects.Items {
				slim(&objects.Items[i])
			}
		}
		return page, err
	}
	follow := func(options metav1.ListOptions) (watch.Interface, error) {
		changes, err := source.Watch(options)
		if err != nil {
			return nil, err
		}
		return watch.Filter(changes, func(change watch.Event) (watch.Event, bool) {
			if object, ok := change.Object.(*unstructured.Unstructured); ok && change.Type != watch.Error {
				slim(object)
			}
			return change, true
		}), nil
	}
	return cache.NewSharedIndexInformer(&cache.ListWatch{ListFunc: list, WatchFunc: follow}, example, resync, indexers)
}

// kept lists what is read of Applications and ApplicationSets. Patches name only what they change, so the rest is safe.
var kept = [][]string{
	{"apiVersion"}, {"kind"},
	{"metadata", "name"}, {"metadata", "namespace"}, {"metadata", "uid"}, {"metadata", "resourceVersion"},
	{"metadata", "labels"}, {"metadata", "annotations"}, {"metadata", "ownerReferences"}, {"metadata", "deletionTimestamp"},
	{"spec", "project"}, {"spec", "destination"}, {"spec", "ignoreDifferences"}, {"spec", "syncPolicy"},
	{"spec", "ignoreApplicationDifferences"}, {"spec", "preservedFields"},
	{"status", "controllerNamespace"},
}

// slim strips an object down to what can change a decision.
func slim(object *unstructured.Unstructured) {
	content := keep(object.Object)
	if applied := kube.LastApplied(object); applied != nil {
		text, _ := json.Marshal(keep(applied.Object)) // it came from JSON
		put(content, string(text), "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	}
	if status, ok := object.Object["status"].(map[string]any); ok && object.GetKind() == "Application" {
		put(content, comparisonDigest(status), "status", "comparison")
		if _, ok := status["resources"]; ok {
			put(content, childrenIn(status), "status", "resources")
		}
	}
	object.Object = content
}

func keep(content map[string]any) map[string]any {
	slimmed := map[string]any{}
	for _, keys := range kept {
		if value := kube.ValueAt(content, keys...); value != nil {
			put(slimmed, value, keys...)
		}
	}
	return slimmed
}

func put(content map[string]any, value any, keys ...string) {
	_ = unstructured.SetNestedField(content, value, keys...) // every parent is a mapping that keep made or took
}

func mappingsAt(content map[string]any, key string) []map[string]any {
	var mappings []map[string]any
	items, _ := content[key].([]any)
	for _, item := range items {
		if mapping, ok := item.(map[string]any); ok {
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}

// childrenIn returns the Applications among a status's resources, without their state.
func childrenIn(status map[string]any) []any {
	children := []any{}
	for _, resource := range mappingsAt(status, "resources") {
		if resource["kind"] == "Application" {
			children = append(children, map[string]any{"kind": "Application", "namespace": resource["namespace"], "name": resource["name"]})
		}
	}
	return children
}

// comparisonDigest changes when Argo CD's desired objects may have, and not with health, sync status or operations.
func comparisonDigest(status map[string]any) string {
	sync, _ := status["sync"].(map[string]any)
	compared, _ := sync["comparedTo"].(map[string]any)
	facts := []any{
		sync["status"] == "Synced" || sync["status"] == "OutOfSync", sync["revision"], sync["revisions"],
		compared["source"], compared["sources"], compared["destination"],
	}
	for _, condition := range mappingsAt(status, "conditions") {
		if live.FailedComparisons[fmt.Sprint(condition["type"])] {
			facts = append(facts, condition["type"])
		}
	}
	for _, resource := range mappingsAt(status, "resources") {
		if resource["hook"] != true && resource["requiresPruning"] != true {
			facts = append(facts, resource["group"], resource["kind"], resource["namespace"], resource["name"])
		}
	}
	hash := sha256.New()
	fmt.Fprintln(hash, facts...)
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// matters passes the cache's periodic resyncs, and the updates that change more than the resourceVersion.
func matters(update event.UpdateEvent) bool {
	before, after := update.ObjectOld, update.ObjectNew
	if before.GetResourceVersion() == after.GetResourceVersion() {
		return true
	}
	renumbered, _ := before.DeepCopyObject().(*unstructured.Unstructured)
	renumbered.SetResourceVersion(after.GetResourceVersion())
	return !reflect.DeepEqual(renumbered, after)
}
