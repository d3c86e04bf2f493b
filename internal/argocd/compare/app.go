package compare

import (
	"slices"

	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	"github.com/argoproj/gitops-engine/pkg/sync/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// An App is desired and live objects, paired and ready to compare under any rules.
type App struct {
	*argoapp.App
	// Title is the name of an Application that was read from Argo CD, as the argocd CLI takes it.
	Title string
	// OneOfMany leaves out a file's own rules, which are for the one app that it belongs to.
	OneOfMany bool
	Pairs     []Pair

	// DefaultVersion is the release whose verdicts are given if the App's own is unknown. Zero is the newest.
	DefaultVersion argoversion.Version
	// AssumesClientSide says that nothing is known of the Application's options.
	AssumesClientSide bool
	// LiveIsSimulated says that the live objects come from Sync, and so fit the Go types at hand.
	LiveIsSimulated bool
	// DryRun, if set, takes the place of the simulated API server in a server-side diff.
	DryRun DryRun
	// APIServer is the simulated one, with the app's custom kinds.
	APIServer *apiserver.Server
	// RenderAgain, if set, returns the desired objects of a second render.
	RenderAgain func() ([]*unstructured.Unstructured, error)

	// served is set for an Application that Argo CD has compared. It had these entries then.
	served   *argoapp.Settings
	compared []stored.Entry
	// partial says that the app has other objects too, so that a rule which reaches none of these may still be of use.
	partial bool
	// viaPlugin says that a plugin, which may be the sidecar, has rendered the desired objects.
	viaPlugin bool
}

// A Pair is the two sides of one object, of which one may be nil.
type Pair struct {
	kube.Key
	Desired, Live *unstructured.Unstructured
	// Index is that of Desired among the objects that were paired.
	Index int

	// predicted says that Desired is the live object as a sync would leave it.
	predicted bool
	// served is the server's comparison, if there is one.
	served *argoapp.Resource
}

// FromManifests is FromApplication for an app that is known by its manifests alone. Objects that name no namespace
// are in the given one.
func FromManifests(desired, live []*unstructured.Unstructured, namespace string) *App {
	app := FromApplication(argoapp.Of(desired, namespace), live)
	app.DefaultVersion, app.AssumesClientSide = argoversion.Default, true
	return app
}

// FromApplication pairs an Application's objects with live ones. Of the live ones without a partner, those count that
// Argo CD would prune.
func FromApplication(application *argoapp.App, live []*unstructured.Unstructured) *App {
	app := &App{App: application, APIServer: apiserver.New(slices.Concat(application.CRDs, application.Objects, live))}
	pairs := pairUp(application.Objects, live, application.Destination.Namespace, application.CRDs)
	owners := ownersOf(application)
	for _, p := range pairs {
		if p.Desired != nil && p.Live != nil {
			owners[ownerOf(p.Live)] = true
		}
	}
	delete(owners, "")
	app.Pairs = slices.DeleteFunc(pairs, func(p Pair) bool {
		return p.isHook() || p.Desired == nil && (!owners[ownerOf(p.Live)] || !isPrunable(p.Live))
	})
	return app
}

// FromPrediction pairs what kubectl diff and argocd app diff hand to a diff program: live objects, and the same
// as a sync would leave them. A field that only the live side has is therefore one to be deleted.
// The predictions are the Application's Objects.
func FromPrediction(application *argoapp.App, live []*unstructured.Unstructured) *App {
	known := *application
	known.Objects = []*unstructured.Unstructured{}
	app := &App{
		App: &known, Pairs: pairUp(application.Objects, live, known.Destination.Namespace, known.CRDs),
		DefaultVersion: argoversion.Default, APIServer: apiserver.New(slices.Concat(known.CRDs, live)), partial: true,
	}
	for i, p := range app.Pairs {
		switch {
		case p.Desired == nil:
		// A prediction has the live object's uid. Without it this is a manifest, which Argo CD's diff predicts from.
		case p.Live == nil, p.Desired.GetUID() == "" && p.Live.GetUID() != "":
			app.Objects = append(app.Objects, p.Desired)
		default:
			app.Pairs[i].predicted = true
			app.Objects = append(app.Objects, withoutLiveOnlyKeys(p.Desired, p.Live))
		}
	}
	return app
}

// withoutLiveOnlyKeys takes from a prediction the labels and annotations that others have put on the live
// object, so that none of them switches a rule on.
func withoutLiveOnlyKeys(predicted, live *unstructured.Unstructured) *unstructured.Unstructured {
	applied := kube.LastApplied(live)
	if applied == nil {
		return predicted
	}
	predicted = predicted.DeepCopy()
	for _, field := range []string{"labels", "annotations"} {
		wanted, before := kube.Texts(predicted, "metadata", field), kube.Texts(applied, "metadata", field)
		for key, value := range kube.Texts(live, "metadata", field) {
			if _, fromGit := before[key]; !fromGit && wanted[key] == value {
				unstructured.RemoveNestedField(predicted.Object, "metadata", field, key)
			}
		}
	}
	return predicted
}

// pairUp keeps the order of the desired objects. As in Argo CD, the last of several with one key counts.
func pairUp(desired, live []*unstructured.Unstructured, namespace string, crds []*unstructured.Unstructured) []Pair {
	// The scope of a custom kind that the app does not define shows in its CRD, or in a live object.
	clusterScoped := map[schema.GroupKind]bool{}
	for _, crd := range crds {
		kind, _ := apiserver.Defines(crd)
		clusterScoped[kind] = kube.ValueAt(crd.Object, "spec", "scope") == "Cluster"
	}
	for _, object := range live {
		if object.GetNamespace() == "" && object.GetUID() != "" {
			clusterScoped[kube.KeyOf(object).GroupKind] = true
		}
	}
	var pairs []Pair
	positions := map[kube.Key]int{}
	for i, object := range kube.InNamespace(slices.Concat(desired, live), namespace) {
		key := kube.KeyOf(object)
		if clusterScoped[key.GroupKind] {
			object, key.Namespace = object.DeepCopy(), ""
			object.SetNamespace("")
		}
		if _, ok := positions[key]; !ok {
			positions[key], pairs = len(pairs), append(pairs, Pair{Key: key})
		}
		if i < len(desired) {
			pairs[positions[key]].Desired, pairs[positions[key]].Index = object, i
		} else {
			pairs[positions[key]].Live = object
		}
	}
	return pairs
}

// ObjectFor returns the verdict on a pair that nothing is wrong with.
func (a *App) ObjectFor(p Pair) Object {
	return Object{
		Application: a.Title, Group: p.Group, Kind: p.Kind, Namespace: p.Namespace, Name: p.Name,
		Status: Synced, Strategy: a.strategyFor(p.Desired),
	}
}

// strategyFor returns the strategy for a desired object, or for nil the Application's own.
func (a *App) strategyFor(desired *unstructured.Unstructured) argoapp.Strategy {
	switch {
	case a.served != nil:
		return Server
	case desired == nil || a.partial:
		return a.Strategy()
	}
	return a.StrategyFor(desired)
}

// isHook reports whether Argo CD gives the object no sync status.
func (p Pair) isHook() bool {
	return p.Desired != nil && (hook.IsHook(p.Desired) || hook.Skip(p.Desired)) || p.Live != nil && hook.IsHook(p.Live)
}

// isPrunable reports whether a tracked object that Git lacks makes its app OutOfSync. Kubernetes copies labels
// to the Endpoints of a Service and the claims of a StatefulSet, which have no owner reference to tell by.
func isPrunable(live *unstructured.Unstructured) bool {
	derived := (live.GetKind() == "Endpoints" || live.GetKind() == "PersistentVolumeClaim") && kube.LastApplied(live) == nil
	return !derived && len(live.GetOwnerReferences()) == 0 && !isExtraneous(live)
}

func isExtraneous(live *unstructured.Unstructured) bool {
	return resource.HasAnnotationOption(live, "argocd.argoproj.io/compare-options", "IgnoreExtraneous")
}
