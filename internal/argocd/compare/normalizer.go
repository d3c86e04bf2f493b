package compare

import (
	"slices"
	"time"

	argonormalizers "github.com/argoproj/argo-cd/v2/util/argo/normalizers"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// patience is longer than Argo CD's second, after which it skips an expression: a busy laptop must not change a verdict.
var patience = argonormalizers.IgnoreNormalizerOpts{JQExecutionTimeout: 10 * time.Second}

// manyIgnores is the number from which plain pointers bypass Argo CD's normalizer, which parses the object anew for each.
const manyIgnores = 32

// A normalizer takes from an object what pointers and jq expressions name, in their order.
type normalizer []func(*unstructured.Unstructured) error

func (n normalizer) Normalize(object *unstructured.Unstructured) error {
	for _, step := range n {
		if err := step(object); err != nil {
			return err
		}
	}
	return nil
}

// normalizer returns Argo CD's normalizer for the ignores. An expression that may loop runs only where it is seen to end.
// With bypass, plain pointers do without it.
func (e engine) normalizer(ignores []*ignore, bypass bool) (normalizer, error) {
	var steps normalizer
	isPlain := func(i *ignore) bool { return bypass && i.plainKeys() != nil }
	mayNotEnd := func(i *ignore) bool { return i.List == stored.JQ && jq.MayNotEnd(i.Text) }
	for rest := ignores; len(rest) > 0; {
		first, count := rest[0], 1
		if isPlain(first) {
			steps, rest = append(steps, first.removeKeys), rest[1:]
			continue
		}
		for count < len(rest) && !mayNotEnd(first) && !mayNotEnd(rest[count]) && !isPlain(rest[count]) {
			count++
		}
		argo, err := argonormalizers.NewIgnoreNormalizer(entriesOf(rest[:count]), nil, patience)
		if err != nil {
			return nil, err
		}
		steps, rest = append(steps, func(object *unstructured.Unstructured) error {
			if mayNotEnd(first) && !e.watchdog.Ends(first.Text, object.Object) {
				e.onEndless(first)
				return nil
			}
			return argo.Normalize(object)
		}), rest[count:]
	}
	knownTypes, err := argonormalizers.NewKnownTypesNormalizer(e.knownTypes)
	if err != nil {
		return nil, err
	}
	return append(steps, knownTypes.Normalize), nil
}

func entriesOf(ignores []*ignore) []stored.Entry {
	entries := make([]stored.Entry, len(ignores))
	for i, ignore := range ignores {
		entries[i] = ignore.Entry()
	}
	return entries
}

// plainKeys returns the keys of a pointer that cannot lead through a list, else nil.
func (i *ignore) plainKeys() (keys []string) {
	if i.List != stored.Pointers {
		return nil
	}
	for _, step := range slices.Concat(i.Reach().Paths...) {
		if step.Kind != fieldpath.Key || step.Key == "" {
			return nil
		}
		keys = append(keys, step.Key)
	}
	return keys
}

func (i *ignore) removeKeys(object *unstructured.Unstructured) error {
	if i.Scope.Has(kube.KeyOf(object)) {
		unstructured.RemoveNestedField(object.Object, i.plainKeys()...)
	}
	return nil
}
