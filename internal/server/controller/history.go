package controller

import (
	"cmp"
	"sync/atomic"
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A history is what is known of an Application between passes. Losing it costs no entry. Only one pass over an
// Application runs at a time, so only what others read is atomic.
type history struct {
	uid   types.UID
	state state
	// baseline is the last rules file that was fully applied.
	baseline atomic.Pointer[rules.File]
	// reported is the last message that was logged.
	reported   string
	reportedAt time.Time

	// record is the annotation that the last patch wrote, and replaced the resourceVersion before it.
	record, replaced string
	writtenAt        time.Time
	// reverts has the next delay for a record. refreshEnd and revertEnd are zero unless a write is waiting.
	reverts               *flowcontrol.Backoff
	refreshEnd, revertEnd time.Time
}

func newHistory(uid types.UID) *history {
	return &history{uid: uid, reverts: flowcontrol.NewBackOff(5*time.Second, time.Hour)}
}

// Argo CD ends a refresh by deleting the annotation that asked for it, with a patch that holds no lock. If there
// was no other, that patch is "annotations: null", and wipes a record written meanwhile. Managed entries would then
// look hand-written for ever. So a first write keeps out of a refresh's way, and a record that is lost anyway is restored.
const (
	longestRefreshWait = 10 * time.Second
	restoreWithin      = 10 * time.Minute
)

// onlyRequests reports whether the Application has no annotation but those that a refresh deletes.
func onlyRequests(app *unstructured.Unstructured) bool {
	for key := range app.GetAnnotations() {
		if key != v1alpha1.AnnotationKeyRefresh && key != v1alpha1.AnnotationKeyHydrate {
			return false
		}
	}
	return true
}

// waitForRefresh returns how much longer a write must wait. The refresh's end brings a pass sooner.
func (h *history) waitForRefresh(app *unstructured.Unstructured) time.Duration {
	if len(app.GetAnnotations()) == 0 || !onlyRequests(app) {
		return 0
	}
	h.refreshEnd = cmp.Or(h.refreshEnd, time.Now().Add(longestRefreshWait))
	return max(0, time.Until(h.refreshEnd))
}

// waitAfterRevert keeps the controller from fighting whoever reverts an Application. The first revert is repaired
// at once, since a person may have saved a stale copy. Each further one waits twice as long as the last.
func (h *history) waitAfterRevert(change managed.Change) time.Duration {
	if change.Record != h.record || !change.Adds() {
		return 0
	}
	if h.revertEnd.IsZero() {
		h.reverts.GC()
		h.revertEnd = time.Now().Add(h.reverts.Get(h.record))
		h.reverts.Next(h.record, time.Now())
	}
	return max(0, time.Until(h.revertEnd))
}

// lostRecord returns a change with a patch if the record that was just written is wiped.
func (h *history) lostRecord(app *unstructured.Unstructured) (managed.Change, error) {
	if h.record == "" || time.Since(h.writtenAt) > restoreWithin || !onlyRequests(app) {
		return managed.Change{}, nil
	}
	return managed.Restore(app, h.record)
}

func (h *history) wrote(change managed.Change) {
	if change.Record != h.record {
		h.reverts.Reset(h.record)
	}
	h.record, h.writtenAt, h.refreshEnd, h.revertEnd = change.Record, time.Now(), time.Time{}, time.Time{}
}
