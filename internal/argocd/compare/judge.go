package compare

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/argoproj/argo-cd/v2/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A judge compares each object twice, with and without what is ignored: the changes that go away are the hidden ones.
type judge struct {
	app           *App
	own, defaults *ignoreIndex
	report        *Report
}

func (j *judge) object(p Pair) (Object, error) {
	object := Object{Application: j.app.Title, Group: p.Group, Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, Status: Synced}
	switch {
	case p.Live == nil:
		object.Status = Missing
		return object, nil
	case p.Desired == nil:
		object.Status = Extra
		return object, nil
	case p.served == nil:
		if p = p.asInArgoCD(); j.own.hasScopeOf(p) && !p.predicted {
			copyMarks(p.Desired, p.Live)
		}
	}
	keys := p.keys()
	stored, compiled := j.app.stored.find(p, keys), slices.Concat(j.own.find(p, keys), j.defaults.find(p, keys))
	result, err := j.app.engine.verdict(p, stored, compiled)
	if err != nil {
		return object, err
	}
	if result.modified {
		object.Status = Drifted
	}
	object.Changes = result.changes
	if ignores := slices.Concat(compiled, stored); len(ignores) > 0 {
		object.Changes = j.withHidden(p, result.changes, ignores)
	}
	describe(object.Changes, p, result.predicted)
	return object, nil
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
	bare, err := j.app.engine.compare(p, nil)
	if err != nil {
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
		} else {
			gone = append(gone, change)
		}
	}
	if len(gone) == 0 {
		return visible
	}
	states := Pair{Key: p.Key, Desired: bare.predicted, Live: bare.live}
	for _, ignore := range ignores {
		j.credit(ignore, states, gone)
	}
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

// credit has Argo CD apply one ignore alone, and gives it the changes that it touches.
func (j *judge) credit(by *ignore, states Pair, changes []Change) {
	// Every Argo CD ignores the status of some kinds, which is not worth a line.
	if by.source != "" && by.Text == "/status" {
		return
	}
	predicted, live, err := j.app.engine.normalize(states, []*ignore{by})
	if err != nil {
		return
	}
	for i, change := range changes {
		if isTouched(change.Steps, states.Desired, predicted) || isTouched(change.Steps, states.Live, live) {
			changes[i].IgnoredBy = cmp.Or(change.IgnoredBy, j.creditRules(by, states, change.Steps))
		}
	}
}

// isTouched reports whether a value has changed or gone, and has not just moved up its list.
func isTouched(path fieldpath.Path, before, after *unstructured.Unstructured) bool {
	value := valueAt(path, before.Object)
	if value == nil || reflect.DeepEqual(value, valueAt(path, after.Object)) {
		return false
	}
	copies := func(object *unstructured.Unstructured) (n int) {
		for _, other := range withoutIndexes(path).Find(object.Object) {
			if reflect.DeepEqual(value, orNull(other)) {
				n++
			}
		}
		return n
	}
	return copies(after) < copies(before)
}

// creditRules counts an ignore's rules as used, and names it. The compiler joins the paths of rules that would
// disturb each other, so of several rules those count that name the field.
func (j *judge) creditRules(by *ignore, p Pair, field fieldpath.Path) string {
	isUnrelated := func(rule *rules.Rule) bool { return len(by.rules) > 1 && !mayName(rule, p, field) }
	credited := slices.DeleteFunc(slices.Clone(by.rules), isUnrelated)
	if len(credited) == 0 {
		credited = by.rules
	}
	name := by.source
	for _, rule := range credited {
		j.report.used[idOf(rule)] = true
		name = cmp.Or(name, idOf(rule).name)
	}
	return name
}

func mayName(rule *rules.Rule, p Pair, field fieldpath.Path) bool {
	paths, _ := match.Paths(rule, p.GroupKind) // it has compiled
	if template, ok := match.PodTemplate(p.GroupKind, p.Desired.Object); ok {
		keys, _ := match.KeyPaths(rule, template)
		paths = append(paths, keys...)
	}
	return len(rule.JQ)+len(rule.Managers) > 0 || slices.ContainsFunc(paths, field.Overlaps)
}

// describe fills in what a report shows of each change, and masks a Secret's values.
func describe(changes []Change, p Pair, predicted *unstructured.Unstructured) {
	if len(changes) == 0 {
		return
	}
	owners, applied := managersOf(p.Live), kube.LastApplied(p.Live)
	for i := range changes {
		c := &changes[i]
		c.Field = c.Steps.String()
		c.Path = pointerTo(c.Steps, p.Live, p.Desired, predicted)
		if exact, value := find(c.Steps, p.Live.Object); value != nil && !c.Reordered {
			c.Manager = owners.of(exact)
		}
		c.Pending = isPending(*c, p, applied)
		if isSecret(p.GroupKind) {
			c.Desired, c.Live = masked(c.Steps, c.Desired, desiredMask), masked(c.Steps, c.Live, liveMask)
		}
	}
}

// pointerTo counts list items in the first of the objects that has them.
func pointerTo(path fieldpath.Path, objects ...*unstructured.Unstructured) string {
	keyed := len(path)
	for keyed > 0 && path[keyed-1].Kind != fieldpath.Items {
		keyed--
	}
	for _, object := range objects {
		if object == nil {
			continue
		}
		if exact, value := find(path[:keyed], object.Object); value != nil {
			pointer, _ := exact.Append(path[keyed:]...).Pointer()
			return pointer
		}
	}
	return ""
}

// isPending reports whether a change comes from Git: the cluster still holds what the last sync wrote.
func isPending(c Change, p Pair, applied *unstructured.Unstructured) bool {
	if applied == nil {
		return c.Manager == common.ArgoCDSSAManager
	}
	before := valueAt(c.Steps, applied.Object)
	if reflect.DeepEqual(before, valueAt(c.Steps, p.Desired.Object)) {
		return false
	}
	// The API server may have written the applied value in its own way, as it does with quantities.
	return reflect.DeepEqual(before, valueAt(c.Steps, p.Live.Object)) || c.SetBySync()
}
