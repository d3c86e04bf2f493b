package compare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"github.com/argoproj/argo-cd/v2/common"
	gitops "github.com/argoproj/gitops-engine/pkg/diff"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// A judge compares each object twice, with and without what is ignored: the changes that go away are the hidden ones.
type judge struct {
	app                   *App
	engine                engine
	stored, own, defaults *ignoreIndex
	report                *Report
	notes                 notes
	excluded              map[schema.GroupKind]bool
}

// minShare is the number of pairs that is worth a core of its own.
const minShare = 16

// addAll judges on every core, and keeps the order.
func (j *judge) addAll(pairs []Pair) {
	var others []*judge
	var group sync.WaitGroup
	for share := range slices.Chunk(pairs, max(minShare, len(pairs)/runtime.GOMAXPROCS(0)+1)) {
		other := *j
		other.report, other.notes, other.excluded = newReport(""), notes{}, map[schema.GroupKind]bool{}
		others = append(others, &other)
		group.Go(func() {
			for _, p := range share {
				other.add(p)
			}
		})
	}
	group.Wait()
	for _, other := range others {
		j.report.Objects = append(j.report.Objects, other.report.Objects...)
		j.report.Failures = append(j.report.Failures, other.report.Failures...)
		maps.Copy(j.report.used, other.report.used)
		for _, format := range other.notes.formats {
			for _, object := range other.notes.objects[format] {
				j.notes.add(format, object)
			}
		}
	}
}

// add puts the verdict on a pair into the report, or the reason why there is none.
func (j *judge) add(p Pair) {
	if j.app.served == nil && !j.app.partial && j.isExcluded(p.GroupKind) {
		if p.Desired != nil {
			j.notes.add(noteExcluded, p.Key)
		}
		return
	}
	object := j.app.ObjectFor(p)
	if err := j.judge(p, &object); err != nil {
		j.report.Failures = append(j.report.Failures, FailureOf(object, err))
	} else {
		j.report.Objects = append(j.report.Objects, object)
	}
}

// isExcluded asks once for each kind, since Argo CD compiles every glob anew.
func (j *judge) isExcluded(kind schema.GroupKind) bool {
	if _, ok := j.excluded[kind]; !ok {
		j.excluded[kind] = j.engine.filter.IsExcludedResource(kind.Group, kind.Kind, j.app.Destination.Server)
	}
	return j.excluded[kind]
}

func (j *judge) judge(p Pair, object *Object) error {
	if p.Desired != nil && p.served == nil {
		if err := j.app.APIServer.CheckCRD(p.Desired); err != nil {
			return err
		}
	}
	switch {
	case p.Live == nil:
		object.Status = Missing
		return nil
	case p.Desired == nil:
		object.Status = Extra
		return nil
	case p.served == nil:
		j.noteOwnership(p, object.Strategy)
		if p = p.asInArgoCD(); j.own.hasScopeOf(p) && !p.predicted {
			copyMarks(p.Desired, p.Live)
		}
	}
	j.engine.onEndless = func(i *ignore) { j.notes.add(noteEndless(i), p.Key) }
	keys := p.keys()
	stored, compiled := j.stored.find(p, keys), slices.Concat(j.own.find(p, keys), j.defaults.find(p, keys))
	result, err := j.engine.verdict(p, stored, compiled)
	if (err != nil || result.modified) && p.served == nil && !p.predicted {
		err = cmp.Or(j.misfit(p.Desired), err)
	}
	if err != nil {
		return err
	}
	if result.modified {
		object.Status = Drifted
	}
	object.Changes = result.changes
	ignores := slices.Concat(compiled, stored)
	if slices.ContainsFunc(ignores, (*ignore).isWorthCrediting) {
		object.Changes = j.withHidden(p, result.changes, ignores)
	}
	if p.served != nil {
		j.markWithheld(p, object.Changes, stored)
		if result.modified && len(compiled) == 0 {
			j.noteMarks(p)
		}
	}
	if p.served == nil && j.engine.needsSchema(p, ignores) && !j.app.APIServer.Knows(p.Desired.GroupVersionKind()) {
		// A prediction says so in the object's status.
		if object.NoSchema = true; !j.app.LiveIsSimulated || result.modified {
			j.notes.add(noteNoSchema, p.Key)
		}
	}
	describe(object.Changes, p, result.predicted)
	return nil
}

// misfit names a value that the API server would refuse by its type. Argo CD shows it as drift, or fails without saying where.
func (j *judge) misfit(desired *unstructured.Unstructured) error {
	if !j.app.APIServer.Knows(desired.GroupVersionKind()) {
		return nil
	}
	_, err := j.app.APIServer.Apply(desired, nil, apiserver.Replace)
	// The object is live in its version, so a CRD that lacks the version is out of date.
	if rejection, ok := apiserver.AsRejection(err); ok && rejection.Field != "" && rejection.Field != "apiVersion" {
		return rejection
	}
	return nil
}

// FailureOf names the field at fault, where there is one.
func FailureOf(object Object, err error) Failure {
	failure := Failure{Application: object.Application, Group: object.Group, Kind: object.Kind, Namespace: object.Namespace,
		Name: object.Name}
	if rejection, ok := apiserver.AsRejection(err); ok {
		failure.Field, err = rejection.Field, rejection
	}
	if isSecret(object.Key().GroupKind) && failure.Field == "" {
		err = errors.New("it is malformed, and the cause is not shown since it may quote a value")
	}
	failure.Message = fmt.Sprintf("%s cannot be compared: %v", object.Key(), err)
	return failure
}

// asInArgoCD adds what objects from files may lack: the tracking stamp, and the uid by which rules tell the live side.
func (p Pair) asInArgoCD() Pair {
	p.Desired = withTracking(p.Desired, p.Live)
	p.Live = p.Live.DeepCopy()
	p.Live.SetUID(cmp.Or(p.Live.GetUID(), p.Desired.GetUID(), "unknown"))
	forgetAppliedStatus(p.Live)
	return p
}

// withHidden returns the visible changes, then the hidden ones. The verdict stands, so where Argo CD cannot compare
// the pair without its ignores, there is only less to tell.
func (j *judge) withHidden(p Pair, visible []Change, ignores []*ignore) []Change {
	bare, err := j.engine.compare(p, nil)
	if err != nil && p.served != nil {
		// The cluster may know fields that the schemas at hand do not, and the client-side strategy needs none.
		bare, err = j.engine.clientSide().compare(p, nil)
	}
	if err != nil {
		j.notes.add(noteHiddenUnknown, p.Key)
		return visible
	}
	unmatched := map[string][]int{}
	for i, change := range visible {
		unmatched[change.likeness()] = append(unmatched[change.likeness()], i)
	}
	var gone []Change
	for _, change := range bare.changes {
		if like := change.likeness(); len(unmatched[like]) > 0 {
			visible[unmatched[like][0]].Steps, unmatched[like] = change.Steps, unmatched[like][1:]
		} else if !change.Steps.HasSuffix("$retainKeys") { // a patch's directive, which Argo CD can leave in its prediction
			gone = append(gone, change)
		}
	}
	if len(gone) == 0 {
		return visible
	}
	j.credit(p, bare, gone, ignores)
	stillDiffers := map[string]bool{}
	for _, positions := range unmatched {
		for _, i := range positions {
			stillDiffers[visible[i].Steps.String()] = true
		}
	}
	// A change that no ignore touches has only followed from another: Argo CD replaces a custom resource's list
	// whole, so one changed item shows the defaults of all.
	return append(visible, slices.DeleteFunc(gone, func(c Change) bool { return c.IgnoredBy == "" || stillDiffers[c.Steps.String()] })...)
}

// describe fills in what a report shows of each change, and masks a Secret's values.
func describe(changes []Change, p Pair, predicted *unstructured.Unstructured) {
	if len(changes) == 0 {
		return
	}
	owners, applied, fields := managersOf(p.Live), kube.LastApplied(p.Live), Finder{}
	if isSecret(p.GroupKind) {
		p.Desired, applied = withData(p.Desired), withData(applied)
	}
	for i := range changes {
		c := &changes[i]
		c.Field = c.Steps.String()
		c.Path = fields.pointerTo(c.Steps, p.Live.Object, p.Desired.Object, cmp.Or(predicted, p.Live).Object)
		if exact, value := fields.Find(c.Steps, p.Live.Object); value != nil && !c.Reordered {
			// Server-side apply records the key under the name that the manifest has for it.
			if c.Manager = owners.of(exact); c.Manager == "" && isSecret(p.GroupKind) && exact.HasPrefix("data") {
				c.Manager = owners.of(fieldpath.Of("stringData").Append(exact[1:]...))
			}
		}
		c.Pending = isPending(*c, p, applied, fields)
		if isSecret(p.GroupKind) {
			c.Desired, c.Live = masked(c.Steps, c.Desired, desiredMask), masked(c.Steps, c.Live, liveMask)
		}
	}
}

// withData returns a copy of an object, which may be nil. A Secret has its stringData in its data there, as Argo CD compares it.
func withData(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	gitops.NormalizeSecret(object, gitops.WithLogr(logr.Discard()))
	return object
}

// isPending reports whether a change comes from Git: the cluster still holds what the last sync wrote.
func isPending(c Change, p Pair, applied *unstructured.Unstructured, fields Finder) bool {
	if applied == nil {
		return c.Manager == common.ArgoCDSSAManager
	}
	before := fields.valueAt(c.Steps, applied.Object)
	if reflect.DeepEqual(before, fields.valueAt(c.Steps, p.Desired.Object)) {
		return false
	}
	// The API server may have written the applied value in its own way, as it does with quantities.
	return reflect.DeepEqual(before, fields.valueAt(c.Steps, p.Live.Object)) || c.SetBySync()
}
