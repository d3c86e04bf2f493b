package explain

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// An object is a drifted one, with what has been found out about it.
type object struct {
	compare.Pair
	fields compare.Finder

	// hasSchema says that the simulated API server knows its kind. Schema names the fields.
	hasSchema bool
	schema    *kube.Schema
	// appliedServerSide says that no annotation records the manifest of the last sync.
	appliedServerSide bool

	// synced is the live object after a sync, if the schema shows it, and lasting has the changes that still show then.
	synced  *unstructured.Unstructured
	lasting map[string]bool
	// renders are two renders of it, as a server would store them, if its source can be rendered again.
	renders [2]*unstructured.Unstructured
	// orders has, by path, what is known of the order of its lists.
	orders map[string]order
	// spreads are by general field, and covered has the results of coveredBy by path.
	spreads map[string]spread
	covered map[string]string
}

// examine renders the drifted objects again, and tries a sync on each.
func (x *Explanation) examine() error {
	isDrifted := map[kube.Key]bool{}
	for _, verdict := range x.Report.Objects {
		isDrifted[verdict.Key()] = verdict.Status == compare.Drifted
	}
	for _, p := range x.App.Pairs {
		if isDrifted[p.Key] {
			x.byKey[p.Key] = &object{
				Pair: p, fields: compare.Finder{}, lasting: map[string]bool{}, orders: map[string]order{},
				spreads: map[string]spread{}, covered: map[string]string{},
			}
			x.objects = append(x.objects, x.byKey[p.Key])
		}
	}
	if len(x.objects) == 0 {
		return nil
	}
	schemas := kube.ReadSchemas(x.App.CRDs, x.App.Objects)
	var synced []compare.Pair
	after, errs := x.App.SyncAll(x.driftedPairs())
	for i, o := range x.objects {
		o.hasSchema, o.schema = x.App.APIServer.Knows(o.Desired.GroupVersionKind()), schemas.Of(o.GroupKind)
		o.appliedServerSide = x.App.MethodFor(o.Desired) == apiserver.ServerSide ||
			kube.LastApplied(o.Live) == nil && slices.ContainsFunc(o.Live.GetManagedFields(), compare.IsServerSideSync)
		if errs[i] == nil && o.hasSchema {
			o.synced, synced = after[i].Live, append(synced, after[i])
		}
	}
	report, err := x.compareSimulated(synced)
	if err != nil {
		return err
	}
	for _, verdict := range report.Objects {
		for _, change := range verdict.Changes {
			x.byKey[verdict.Key()].lasting[change.Field] = change.IgnoredBy == ""
		}
	}
	return x.renderAgain()
}

func (x *Explanation) renderAgain() error {
	if x.App.RenderAgain == nil {
		return nil
	}
	again, err := x.App.RenderAgain()
	if err != nil {
		return fmt.Errorf("rendering a second time, to find the values that differ: %w", err)
	}
	stored := func(desired *unstructured.Unstructured) *unstructured.Unstructured {
		if stored, err := x.App.APIServer.Apply(desired, nil, apiserver.Replace); err == nil {
			return stored
		}
		return desired
	}
	for _, p := range x.App.PairUp(again) {
		switch o := x.byKey[p.Key]; {
		case o == nil:
		case isEqual(o.Desired.Object, p.Desired.Object):
			o.renders = [2]*unstructured.Unstructured{o.Desired, o.Desired}
		default:
			o.renders = [2]*unstructured.Unstructured{stored(o.Desired), stored(p.Desired)}
		}
	}
	return nil
}
