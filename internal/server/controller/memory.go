package controller

import (
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/driftrules/driftrules/internal/server/controller/managed"
)

// A memory is what is known of an Application between passes. Losing it costs no entry. Only one pass over an
// Application runs at a time, so it needs no lock.
type memory struct {
	uid     types.UID
	state   state
	said    string
	saidAt  time.Time
	backoff backoff
	// patched is the resourceVersion that our last patch replaced.
	patched string
	// heldSince is when a write was first held back for a refresh.
	heldSince time.Time
}

// Argo CD ends a refresh by deleting the annotation that asked for it, with a patch that holds no lock. If there
// was no other, that patch is "annotations: null", and wipes a record written meanwhile. Our entries would then pass
// for someone else's for ever. So a first write keeps out of a refresh's way, and a record that is lost anyway is restored.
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

// waitForRefresh returns how much longer to hold a write back. The refresh's end brings a pass sooner.
func (m *memory) waitForRefresh(app *unstructured.Unstructured, now time.Time) time.Duration {
	if len(app.GetAnnotations()) == 0 || !onlyRequests(app) {
		return 0
	}
	if m.heldSince.IsZero() {
		m.heldSince = now
	}
	return max(0, longestRefreshWait-now.Sub(m.heldSince))
}

// lostRecord returns a change with a patch if the record that we have just written is wiped.
func (m *memory) lostRecord(app *unstructured.Unstructured, now time.Time) (managed.Change, error) {
	if m.backoff.record == "" || now.Sub(m.backoff.written) > restoreWithin || !onlyRequests(app) {
		return managed.Change{}, nil
	}
	return managed.Restore(app, m.backoff.record)
}

func (m *memory) wrote(change managed.Change, now time.Time) {
	m.backoff.wrote(change, now)
	m.heldSince = time.Time{}
}
