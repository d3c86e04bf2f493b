package compare

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/jq"
)

// An engine runs Argo CD's diff code as one Application's controller would.
type engine struct {
	configuration
	app     *App
	version argoversion.Version

	watchdog *jq.Watchdog
	// onEndless is told of each jq expression that Argo CD would give up on.
	onEndless func(*ignore)
}

func newEngine(app *App, watchdog *jq.Watchdog) (e engine, err error) {
	e = engine{app: app, version: cmp.Or(app.Version, app.DefaultVersion), watchdog: watchdog}
	if app.served != nil {
		// The server has left out what is excluded, and its overrides hold the built-in entries.
		e.knownTypes = knownTypesIn(app.served.Overrides)
		return e, nil
	}
	e.configuration, err = readConfiguration(app.ConfigMap, e.version)
	return e, err
}

func (e engine) clientSide() engine {
	application, app := *e.app.App, *e.app
	application.SetStrategy(argoapp.ClientSide)
	app.App, e.app = &application, &app
	return e
}

// storedIgnores returns what Argo CD ignores before any of the rules.
func (e engine) storedIgnores() *ignoreIndex {
	entries := e.app.Entries
	if e.app.served != nil {
		entries = e.app.compared
	}
	return newIndex(
		storedIn(InApplication, entries...), storedIn(InConfigMap, e.app.Overrides...), storedIn("Argo CD", e.builtin...))
}

// An outcome is one comparison: the live object after a sync and before it, without what is ignored.
type outcome struct {
	predicted, live *unstructured.Unstructured
	changes         []Change
	modified        bool
}

func newOutcome(kind schema.GroupKind, predicted, live *unstructured.Unstructured) (outcome, error) {
	changes, err := changesBetween(kind, predicted.Object, live.Object)
	// Where Git has dropped its last annotation, the prediction loses last-applied too, which a sync writes anew.
	if len(changes) > 1 {
		changes = slices.DeleteFunc(changes, func(c Change) bool {
			return c.Desired == nil && c.Steps.Is("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		})
	}
	return outcome{predicted: predicted, live: live, changes: changes}, err
}

// An input is what every strategy starts from: copies of both sides without the fields of the ignored managers, and
// the normalizer for the other ignores.
type input struct {
	desired, live *unstructured.Unstructured
	normalizer    normalizer
	parser        *managedfields.GvkParser
}

// needsSchema reports whether the comparison depends on how the kind's lists merge.
func (e engine) needsSchema(p Pair, ignores []*ignore) bool {
	return slices.ContainsFunc(ignores, (*ignore).isManager) || !p.predicted && e.app.StrategyFor(p.Desired) != argoapp.ClientSide
}

func (e engine) prepare(p Pair, ignores []*ignore) (in input, err error) {
	if e.needsSchema(p, ignores) {
		if in.parser, err = e.app.APIServer.Parser(p.Desired.GroupVersionKind(), p.Live, e.version); err != nil {
			return in, err
		}
	}
	managers := slices.DeleteFunc(slices.Clone(ignores), func(i *ignore) bool { return !i.isManager() })
	tracking := cmp.Or(e.app.served, &argoapp.Settings{}) // offline, the stamp is the live object's own
	config, err := argodiff.NewDiffConfigBuilder().WithDiffSettings(entriesOf(managers), nil, false, patience).
		WithTracking(tracking.AppLabelKey, tracking.TrackingMethod).WithGVKParser(in.parser).WithNoCache().Build()
	if err != nil {
		return in, err
	}
	result, err := argodiff.Normalize([]*unstructured.Unstructured{p.Live}, []*unstructured.Unstructured{p.Desired}, config)
	if err != nil {
		return in, err
	}
	in.desired, in.live = result.Targets[0], result.Lives[0]
	in.normalizer, err = e.normalizer(ignores, len(ignores) >= manyIgnores)
	return in, err
}

// compare runs whichever comparison suits the pair.
func (e engine) compare(p Pair, ignores []*ignore) (outcome, error) {
	if p.predicted {
		return e.compareStates(p, ignores)
	}
	return e.predict(p, ignores)
}

// compareStates compares a prediction that another has made, once Argo CD's normalizers have been over both sides.
func (e engine) compareStates(p Pair, ignores []*ignore) (outcome, error) {
	p.Desired, p.Live = withData(p.Desired), withData(p.Live)
	predicted, live, err := e.normalize(p, ignores)
	if err != nil {
		return outcome{}, err
	}
	found, err := newOutcome(p.GroupKind, withoutBookkeeping(predicted), withoutBookkeeping(live))
	// A field that a rule takes from the desired side alone is one that a sync leaves as it is.
	fields := Finder{}
	found.changes = slices.DeleteFunc(found.changes, func(c Change) bool {
		value := fields.valueAt(c.Steps, p.Desired.Object)
		return c.Desired == nil && value != nil && !reflect.DeepEqual(value, null)
	})
	found.predicted, found.live, found.modified = p.Desired, p.Live, len(found.changes) > 0
	return found, err
}

// normalize returns a prediction and its live object without what the ignores remove.
func (e engine) normalize(p Pair, ignores []*ignore) (predicted, live *unstructured.Unstructured, err error) {
	defer recoverAs(&err)
	// Compiled rules tell the desired side by its having no uid.
	p.Desired = p.Desired.DeepCopy()
	p.Desired.SetUID("")
	in, err := e.prepare(p, ignores)
	if err != nil {
		return nil, nil, err
	}
	return in.desired, in.live, errors.Join(in.normalizer.Normalize(in.desired), in.normalizer.Normalize(in.live))
}

// withoutBookkeeping removes, in place, what the API server and kubectl change with every write.
func withoutBookkeeping(object *unstructured.Unstructured) *unstructured.Unstructured {
	for _, key := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", key)
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if annotations, ok, _ := unstructured.NestedMap(object.Object, "metadata", "annotations"); ok && len(annotations) == 0 {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations")
	}
	return object
}

// recoverAs turns into an error the panics of Argo CD's diff code, which trusts objects to be well formed.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is malformed: %v", cause)
	}
}
