package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/live"
	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A hold stores nothing. An Application's baseline is the last rules file that was fully applied to it, and an edit is
// the difference between that and the current file. After a restart there is no baseline, so every select counts as
// new and every removal as the edit's, and the same hold is found again.

// reviewLifetime is how often a hold is looked at again, since Applications come and go.
const reviewLifetime = time.Minute

// A removal is what an Application would lose.
type removal struct {
	ignores []managed.Ignore
	respect bool
}

func (r removal) isEmpty() bool { return len(r.ignores) == 0 && !r.respect }

func removalOf(change managed.Change) removal {
	return removal{change.Lost, change.HadRespect && !change.Respect}
}

// removedByEdit leaves out of a decision's removal what the baseline would remove too, such as a deleted mark's entry.
// It also gives the decision the baseline's names for the rules that went.
func removedByEdit(d decision, file, baseline *rules.File, app *unstructured.Unstructured, read readFunc) removal {
	all := removalOf(d.change)
	if all.isEmpty() || baseline == nil {
		return all
	}
	if baseline == file {
		return removal{}
	}
	old, err := decide(baseline, app, read)
	if err != nil || old.waiting != nil {
		return all
	}
	anyway := sets.New[stored.Ignore]()
	for _, ignore := range old.change.Lost {
		anyway.Insert(ignore.Ignore)
	}
	byEdit, origins := removal{respect: all.respect && !removalOf(old.change).respect}, managed.OriginsOf(old.compiled)
	for i, ignore := range all.ignores {
		if names := origins.Of(ignore.Ignore); names != nil {
			all.ignores[i].Rules = names
		}
		if !anyway.Has(ignore.Ignore) {
			byEdit.ignores = append(byEdit.ignores, all.ignores[i])
		}
	}
	return byEdit
}

// holding returns the decision that makes the additions alone.
func holding(kept removal, reasons []string, file *rules.File, app *unstructured.Unstructured, read readFunc) decision {
	d, err := decideKeeping(kept, file, app, read)
	if c := d.change; len(c.Gained)+len(c.Lost) == 0 && c.Respect == c.HadRespect {
		d.change = managed.Change{}
	}
	var what []string
	if names := managed.RuleNames(kept.ignores); len(names) > 0 {
		what = append(what, "the entries of "+strings.Join(names, ", "))
	} else if len(kept.ignores) > 0 {
		what = append(what, "entries")
	}
	if kept.respect {
		what = append(what, ignoredifferences.Respect)
	}
	d.held = fmt.Sprintf("the removal of %s is held back: %s", strings.Join(what, " and "), strings.Join(reasons, "; "))
	if err != nil {
		d.held += "; additions wait too, since a check refuses them beside what is kept"
	}
	return d
}

// A review is what one version of the rules does to the whole fleet.
type review struct {
	file   *rules.File
	madeAt time.Time
	// unmatched are the blocks that select no Application, and do not allow that.
	unmatched []rules.Block
	// losing are the Applications that the edit takes something from, including those that it already has.
	losing sets.Set[client.ObjectKey]
	// unreachable and uncompared count the Applications of which that is unknown.
	unreachable, uncompared int
}

func unmatchedBlocks(file *rules.File, objects []unstructured.Unstructured) []rules.Block {
	apps := make([]*argoapp.App, len(objects))
	for i := range objects {
		apps[i], _ = argoapp.Read(&objects[i])
	}
	return slices.DeleteFunc(slices.Clone(file.Applications), func(block rules.Block) bool {
		return slices.Contains(block.Allow, check.NoApplication) ||
			slices.ContainsFunc(apps, func(app *argoapp.App) bool { return app.IsSelectedBy(block) })
	})
}

func (v *review) count(app *unstructured.Unstructured, d decision, byEdit removal) {
	switch {
	case !byEdit.isEmpty():
		v.losing.Insert(client.ObjectKeyFromObject(app))
	case app.GetAnnotations()[managed.Annotation] == "":
	case errors.Is(d.waiting, live.ErrUnreachable), errors.Is(d.waiting, live.ErrToken):
		v.unreachable++
	case errors.Is(d.waiting, live.ErrNotCompared):
		v.uncompared++
	}
}

// reasons says why the edit since a baseline must remove nothing, each with the way out. A nil limit is none.
func (v *review) reasons(baseline *rules.File, limit *int) (reasons []string) {
	for _, block := range v.unmatched {
		isSame := func(old rules.Block) bool { return old.Selector() == block.Selector() }
		if baseline == nil || !slices.ContainsFunc(baseline.Applications, isSame) {
			reasons = append(reasons, unmatchedMessage(block))
		}
	}
	if !isLimited(v.file, limit) {
		return reasons
	}
	unknown := v.unreachable
	// A running controller does not wait for Applications that may be broken for good.
	if baseline == nil {
		unknown += v.uncompared
	}
	const wayOut = "if that is meant, add allow: [" + check.MassRemoval + "] at the top of the file"
	if n := v.losing.Len(); n > *limit {
		return append(reasons, fmt.Sprintf("the rules would take entries from %d of the Applications, more than --max-removals %d; %s",
			n, *limit, wayOut))
	} else if n+unknown > *limit {
		return append(reasons, fmt.Sprintf("until Argo CD gives their manifests, the rules may take entries from more Applications "+
			"than --max-removals %d; %s", *limit, wayOut))
	}
	return reasons
}

func unmatchedMessage(block rules.Block) string {
	return fmt.Sprintf("%s: select %s matches no Application; correct it, or add allow: [%s] to the block",
		block.Position, block.Selector(), check.NoApplication)
}

func isLimited(file *rules.File, limit *int) bool {
	return limit != nil && !slices.Contains(file.Allow, check.MassRemoval)
}

// holdReasons is for an Application that the edit takes something from. No removal passes before the fleet is reviewed.
func (r *reconciler) holdReasons(ctx context.Context, file, baseline *rules.File, key client.ObjectKey) []string {
	r.reviewMu.Lock()
	defer r.reviewMu.Unlock()
	v := &r.review
	if v.file != file {
		*v = review{file: file, losing: sets.New[client.ObjectKey]()}
	}
	mayPass := isLimited(file, r.maxRemovals) && v.losing.Len() <= *r.maxRemovals
	if time.Since(v.madeAt) > reviewLifetime || mayPass && !v.losing.Has(key) {
		apps := newList(applicationKind)
		if err := r.cache.List(ctx, apps); err != nil {
			return []string{"cannot list Applications: " + err.Error()}
		}
		v.unmatched = unmatchedBlocks(file, apps.Items)
		if mayPass {
			v.losing.Insert(key)
			r.countRemovals(ctx, v, apps.Items)
		}
		v.madeAt = time.Now()
	}
	return v.reasons(baseline, r.maxRemovals)
}

func (r *reconciler) countRemovals(ctx context.Context, v *review, apps []unstructured.Unstructured) {
	decisions, removals := make([]decision, len(apps)), make([]removal, len(apps))
	var isDown atomic.Bool // one timeout is enough
	workqueue.ParallelizeUntil(ctx, Workers, len(apps), func(i int) {
		app, read := &apps[i], r.argoCD.reader(ctx, &apps[i])
		if isDown.Load() {
			read = func(*argoapp.App) error { return live.ErrUnreachable }
		}
		if app.GetAnnotations()[managed.Annotation] == "" || app.GetDeletionTimestamp() != nil {
			return
		}
		var baseline *rules.File
		if h, ok := r.histories.Load(client.ObjectKeyFromObject(app)); ok {
			baseline = h.(*history).baseline.Load()
		}
		if baseline != v.file {
			d, _ := decide(v.file, app, read) // a refusal removes nothing
			decisions[i].waiting, removals[i] = d.waiting, removedByEdit(d, v.file, baseline, app, read)
		}
		if errors.Is(decisions[i].waiting, live.ErrUnreachable) {
			isDown.Store(true)
		}
	})
	v.unreachable, v.uncompared = 0, 0
	for i := range apps {
		v.count(&apps[i], decisions[i], removals[i])
	}
}
