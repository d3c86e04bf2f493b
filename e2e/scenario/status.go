//go:build e2e

package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/e2e/stack"
)

const refreshAnnotation = "argocd.argoproj.io/refresh"

type status struct {
	Sync struct {
		Status   string `json:"status"`
		Revision string `json:"revision"`
		// Revisions take its place where there are several sources.
		Revisions []string `json:"revisions"`
	} `json:"sync"`
	Resources []struct {
		Kind   string `json:"kind"`
		Name   string `json:"name"`
		Status string `json:"status"`
		Extra  bool   `json:"requiresPruning"`
	} `json:"resources"`
	Conditions []struct {
		Message string `json:"message"`
	} `json:"conditions"`
	OperationState struct {
		Phase   string `json:"phase"`
		Message string `json:"message"`
	} `json:"operationState"`
}

// outOfSync lists objects as Kind/name, in order, with or without those that are no longer in Git.
func (s status) outOfSync(withExtra bool) []string {
	var objects []string
	for _, r := range s.Resources {
		if r.Status == "OutOfSync" && (withExtra || !r.Extra) {
			objects = append(objects, r.Kind+"/"+r.Name)
		}
	}
	slices.Sort(objects)
	return objects
}

// WantSynced waits until Argo CD, having seen the last commit and every live change, says Synced.
// driftrules diff must say the same.
func (a *App) WantSynced() {
	a.s.t.Helper()
	a.wantOutOfSync(nil)
}

// WantOutOfSync is like WantSynced, but wants exactly these objects, written as Kind/name, to be OutOfSync.
func (a *App) WantOutOfSync(object string, more ...string) {
	a.s.t.Helper()
	want := strings.Fields(a.s.Expand(object + " " + strings.Join(more, " ")))
	slices.Sort(want)
	a.wantOutOfSync(want)
}

func (a *App) wantOutOfSync(want []string) {
	a.s.t.Helper()
	attempts := 0
	a.s.Await("the sync status of "+a.Name, func() error {
		app, err := a.compare()
		if err != nil {
			return err
		}
		if got := app.Status.outOfSync(true); !slices.Equal(got, want) {
			return fmt.Errorf("the objects out of sync are %v, want %v", got, want)
		}
		// A controller may change an object between Argo CD's look and that of diff, but not time after time.
		err = a.crossCheck(app)
		if attempts++; err != nil && attempts == 3 {
			return stack.Final(err)
		}
		return err
	})
}

// Verdicts waits as WantSynced does, and returns whether Argo CD shows each object, written as Kind/name, as Synced.
func (a *App) Verdicts() map[string]bool {
	a.s.t.Helper()
	synced := map[string]bool{}
	for _, r := range a.mustCompare().Status.Resources {
		synced[r.Kind+"/"+r.Name] = r.Status == "Synced"
	}
	return synced
}

func (a *App) mustCompare() (app *application) {
	a.s.t.Helper()
	a.s.Await("Argo CD to compare "+a.Name, func() (err error) {
		app, err = a.compare()
		return err
	})
	return app
}

// Sync syncs the last commit with the Application's own sync options, and prunes.
func (a *App) Sync() {
	a.s.t.Helper()
	if err := a.TrySync(); err != nil {
		a.s.t.Fatalf("syncing %s: %v", a.Name, err)
	}
}

// TrySync is Sync for one that may fail. The error is Argo CD's message.
func (a *App) TrySync() error {
	a.s.t.Helper()
	app := a.mustCompare()
	sync := object{
		"revision": app.Status.Sync.Revision, "revisions": app.Status.Sync.Revisions,
		"prune": true, "syncOptions": app.Spec.SyncPolicy.SyncOptions,
	}
	a.s.must(a.request(object{}, object{"operation": object{"sync": sync}, "status": object{"operationState": nil}}))
	a.s.Await("the sync of "+a.Name, func() (err error) {
		if app, err = a.get(); err == nil && app.Operation != nil {
			return fmt.Errorf("it is still under way: %v", app.Status.OperationState)
		}
		return err
	})
	if state := app.Status.OperationState; state.Phase != "Succeeded" {
		return errors.New(state.Message)
	}
	return nil
}

// compare has Argo CD compare the app anew. It fails unless the comparison saw the present state of Git and
// of the cluster: Argo CD reads live objects from a cache, and a stale Synced would pass any test.
func (a *App) compare() (*application, error) {
	stale := a.checkCache()
	app, err := a.refresh()
	switch {
	case err != nil:
		return nil, err
	case app.Status.Sync.Status != "Synced" && app.Status.Sync.Status != "OutOfSync":
		return nil, fmt.Errorf("the status is %q: %v", app.Status.Sync.Status, app.Status.Conditions)
	case app.Status.Sync.Revision != a.s.revision && !slices.Contains(app.Status.Sync.Revisions, a.s.revision):
		return nil, fmt.Errorf("the compared revision is %s, want %s", app.Status.Sync.Revision, a.s.revision)
	}
	return app, stale
}

func (a *App) refresh() (app *application, err error) {
	if err := a.request(object{refreshAnnotation: "hard"}, object{}); err != nil {
		return nil, err
	}
	err = a.s.Stack.Await("a refresh", func() (err error) {
		if app, err = a.get(); err == nil && app.Annotations[refreshAnnotation] != "" {
			return errors.New("the controller has not taken it up")
		}
		return err
	})
	return app, err
}

// request asks Argo CD's controller for something, with annotations or with a merge patch.
//
// After each of its own patches the controller copies the result into its cache, even over a newer version. A request
// written between those two steps is lost until the next periodic refresh. So the request waits until the controller has
// finished all that it had begun, and holds only for the version that was read before that.
func (a *App) request(annotations, patch object) error {
	return a.s.Stack.Await("a turn to write to "+a.Name, func() error {
		app, err := a.get()
		if err != nil {
			return err
		}
		if err := a.s.Stack.ControllerIdle(); err != nil {
			return err
		}
		patch["metadata"] = object{"resourceVersion": app.ResourceVersion, "annotations": annotations}
		return a.merge(patch)
	})
}

// checkCache fails unless Argo CD's last comparison saw each object at its present version.
func (a *App) checkCache() error {
	var resources struct {
		Items []struct{ Namespace, LiveState, TargetState string }
	}
	if err := a.s.Stack.Get("/api/v1/applications/"+a.Name+"/managed-resources", &resources); err != nil {
		return err
	}
	for _, item := range resources.Items {
		state := item.LiveState
		if state == "null" {
			state = item.TargetState
		}
		var seen unstructured.Unstructured
		if err := seen.UnmarshalJSON([]byte(state)); err != nil {
			return err
		}
		resource, _ := meta.UnsafeGuessKindToResource(seen.GroupVersionKind())
		client := a.s.Stack.Client.Resource(resource).Namespace(item.Namespace)
		live, err := client.Get(context.Background(), seen.GetName(), metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			live = &unstructured.Unstructured{} // like a desired object, it has no version
		} else if err != nil {
			return err
		}
		if live.GetResourceVersion() != seen.GetResourceVersion() {
			return fmt.Errorf("the controller has not seen the last change to %s/%s", seen.GetKind(), seen.GetName())
		}
	}
	return nil
}
