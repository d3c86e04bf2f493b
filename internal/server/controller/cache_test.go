package controller

import (
	"encoding/json"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/event"
)

const busyApplication = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  resourceVersion: "1"
  generation: 1
  labels: {env: prod}
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"ignoreDifferences": [], "source": {"helm": {"values": "bulk"}}}}'
  managedFields: [{manager: bulk}]
spec:
  source: {helm: {values: bulk}}
  ignoreDifferences: [{kind: Secret}]
operation: {initiatedBy: {username: bulk}}
status:
  health: {status: Healthy}
  reconciledAt: noon
  conditions: [{type: SyncError, message: bulk}]
  sync: {status: Synced, revision: abc, comparedTo: {source: {path: bulk}, ignoreDifferences: []}}
  resources: [{kind: Service, name: bulk}, {kind: Job, name: hook, hook: true}, {kind: Application, name: child, status: Unknown}]
`

func TestOnlySomeUpdatesMatter(t *testing.T) {
	for edit, want := range map[[2]string]bool{
		{"generation: 1", "generation: 2"}:                         false,
		{"Healthy", "Degraded"}:                                    false,
		{"noon", "night"}:                                          false,
		{"status: Synced", "status: OutOfSync"}:                    false,
		{"status: Unknown", "status: Synced"}:                      false,
		{"username: bulk", "automated: true"}:                      false,
		{"name: hook", "name: another"}:                            false,
		{"ignoreDifferences: []}", "ignoreDifferences: [$ENTRY]}"}: false,
		{"revision: abc", "revision: def"}:                         true,
		{"revision: abc", "revisions: [abc, def]"}:                 true,
		{"path: bulk", "path: other"}:                              true,
		{"status: Synced", "status: Unknown"}:                      true,
		{"SyncError", "ComparisonError"}:                           true,
		{"kind: Service", "kind: Ingress"}:                         true,
		{"kind: Secret", "kind: Pod"}:                              true,
		{"env: prod", "env: test"}:                                 true,
	} {
		before, after := parseObject(t, busyApplication), parseObject(t, strings.Replace(busyApplication, edit[0], edit[1], 1))
		after.SetResourceVersion("2")
		slim(before)
		slim(after)
		if got := matters(event.UpdateEvent{ObjectOld: before, ObjectNew: after}); got != want {
			t.Errorf("%q: got %t", edit, got)
		}
		if !matters(event.UpdateEvent{ObjectOld: after, ObjectNew: after}) {
			t.Errorf("%q: a resync does not matter", edit)
		}
	}
}

func TestCacheHoldsNoBulk(t *testing.T) {
	changes := watch.NewFake()
	informer := newSlimInformer(&cache.ListWatch{
		ListFunc: func(options metav1.ListOptions) (runtime.Object, error) {
			if options.ResourceVersion != "" || options.Limit != pageSize {
				t.Errorf("the list would come whole: %+v", options)
			}
			return &unstructured.UnstructuredList{Items: []unstructured.Unstructured{*parseObject(t, busyApplication)}}, nil
		},
		WatchFunc: func(metav1.ListOptions) (watch.Interface, error) { return changes, nil },
	}, newObject(applicationKind), 0, nil)
	cached := make(chan any)
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(app any) { cached <- app }})
	must(t, err)
	go informer.Run(t.Context().Done())
	changes.Add(parseObject(t, strings.Replace(busyApplication, "shop", "watched", 1)))

	for range 2 {
		text, err := json.Marshal(<-cached)
		must(t, err)
		has := func(part string) bool { return strings.Contains(string(text), part) }
		if has("bulk") || !has(`\"ignoreDifferences\":[]`) || !has("child") {
			t.Errorf("the cache holds %s", text)
		}
	}
}
