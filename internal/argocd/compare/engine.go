package compare

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/argoproj/argo-cd/v2/common"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	argodiff "github.com/argoproj/argo-cd/v2/util/argo/diff"
	gitops "github.com/argoproj/gitops-engine/pkg/diff"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// An engine runs Argo CD's diff code as one Application's controller would.
type engine struct {
	appLabelKey, trackingMethod string
	knownTypes                  map[string]v1alpha1.ResourceOverride
	serverSideApply             bool

	watchdog *jq.Watchdog
	// onEndless is told of each jq expression that Argo CD would give up on.
	onEndless func(*ignore)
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

// prepare does what Argo CD does before any strategy: it returns copies of both sides without the fields of the ignored
// managers, and the normalizer for the other ignores.
func (e engine) prepare(p Pair, ignores []*ignore) (Pair, normalizer, error) {
	parser, err := parserFor(p.Desired.GroupVersionKind())
	if err != nil {
		return p, nil, err
	}
	managers := slices.DeleteFunc(slices.Clone(ignores), func(i *ignore) bool { return i.List != stored.Managers })
	config, err := argodiff.NewDiffConfigBuilder().WithDiffSettings(entriesOf(managers), nil, false, patience).
		WithTracking(e.appLabelKey, e.trackingMethod).WithGVKParser(parser).WithNoCache().Build()
	if err != nil {
		return p, nil, err
	}
	result, err := argodiff.Normalize([]*unstructured.Unstructured{p.Live}, []*unstructured.Unstructured{p.Desired}, config)
	if err != nil {
		return p, nil, err
	}
	p.Desired, p.Live = result.Targets[0], result.Lives[0]
	normalizer, err := e.normalizer(ignores)
	return p, normalizer, err
}

// compare runs whichever comparison suits the pair.
func (e engine) compare(p Pair, ignores []*ignore) (outcome, error) {
	if p.predicted {
		return e.compareStates(p, ignores)
	}
	return e.predict(p, ignores)
}

// predict is Argo CD's client-side diff.
func (e engine) predict(p Pair, ignores []*ignore) (_ outcome, err error) {
	defer recoverAs(&err)
	p, normalizer, err := e.prepare(p, ignores)
	if err != nil {
		return outcome{}, err
	}
	parser, _ := parserFor(p.Desired.GroupVersionKind())
	result, err := gitops.Diff(p.Desired, p.Live, gitops.WithNormalizer(normalizer), gitops.WithLogr(logr.Discard()),
		gitops.WithStructuredMergeDiff(e.serverSideApply), gitops.WithManager(common.ArgoCDSSAManager), gitops.WithGVKParser(parser))
	if err != nil {
		return outcome{}, err
	}
	var predicted, live unstructured.Unstructured
	err = errors.Join(json.Unmarshal(result.PredictedLive, &predicted.Object), json.Unmarshal(result.NormalizedLive, &live.Object))
	if err != nil {
		return outcome{}, err
	}
	if !result.Modified {
		return outcome{predicted: &predicted, live: &live}, nil
	}
	found, err := newOutcome(p.GroupKind, &predicted, &live)
	found.modified = true
	return found, err
}

// compareStates compares a prediction that another has made, once Argo CD's normalizers have been over both sides.
func (e engine) compareStates(p Pair, ignores []*ignore) (outcome, error) {
	p.Desired, p.Live = p.Desired.DeepCopy(), p.Live.DeepCopy()
	gitops.NormalizeSecret(p.Desired, gitops.WithLogr(logr.Discard()))
	gitops.NormalizeSecret(p.Live, gitops.WithLogr(logr.Discard()))
	predicted, live, err := e.normalize(p, ignores)
	if err != nil {
		return outcome{}, err
	}
	found, err := newOutcome(p.GroupKind, withoutBookkeeping(predicted), withoutBookkeeping(live))
	// A field that a rule takes from the desired side alone is one that a sync leaves as it is.
	fields := finder{}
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
	p, normalizer, err := e.prepare(p, ignores)
	if err != nil {
		return nil, nil, err
	}
	return p.Desired, p.Live, errors.Join(normalizer.Normalize(p.Desired), normalizer.Normalize(p.Live))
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
