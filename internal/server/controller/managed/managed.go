// Package managed tells the controller's entries and sync option on an Application from everyone else's, works out
// the patch that replaces them, and says whether an ApplicationSet or a parent app would revert it. It reads no cluster.
package managed

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// The fields that the controller writes to.
const (
	entriesField = "ignoreDifferences"
	policyField  = "syncPolicy"
	optionsField = "syncOptions"
)

// An Application is one as it stands, with what is managed told apart.
type Application struct {
	object *unstructured.Unstructured
	record record

	// entries, policy and options are nil where the field is absent.
	entries []any
	policy  map[string]any
	options []any

	ownEntries, ownOptions []any
	// managedEntries are those recorded entries that are still there.
	managedEntries []any
}

// Read fails if the annotation is corrupt or from a later release. Nothing may then be changed.
func Read(object *unstructured.Unstructured) (*Application, error) {
	var declared Application
	if applied := kube.LastApplied(object); applied != nil {
		// A manifest exported from the cluster carries the controller's record along, and so does not claim what that lists.
		if read, err := split(applied, &declared); err == nil {
			declared = *read
		}
	}
	return split(object, &declared)
}

// split leaves to others what their manifest declares: applying it has put their copy in the place of the managed one.
func split(object *unstructured.Unstructured, declared *Application) (*Application, error) {
	a := &Application{object: object}
	if text, ok := object.GetAnnotations()[Annotation]; ok {
		var err error
		if a.record, err = parseRecord(text); err != nil {
			return nil, err
		}
	}
	spec, _ := object.Object["spec"].(map[string]any)
	a.entries, _ = spec[entriesField].([]any)
	a.policy, _ = spec[policyField].(map[string]any)
	a.options, _ = a.policy[optionsField].([]any)

	a.ownEntries, a.managedEntries = takeOut(a.entries, digest, a.record.Entries, declared.ownEntries)
	var options []string
	if a.record.Respect {
		options = []string{ignoredifferences.Respect}
	}
	a.ownOptions, _ = takeOut(a.options, optionText, options, declared.ownOptions)
	return a, nil
}

func optionText(option any) string {
	text, _ := option.(string)
	return text
}

// takeOut removes one item for each recorded name, from the end, so that a copy which someone else added stays.
// It leaves at least the declared items.
func takeOut(items []any, nameOf func(any) string, recorded []string, declared []any) (rest, taken []any) {
	names, spare, owed := make([]string, len(items)), map[string]int{}, map[string]int{}
	for i, item := range items {
		names[i] = nameOf(item)
		spare[names[i]]++
	}
	for _, item := range declared {
		spare[nameOf(item)]--
	}
	for _, name := range recorded {
		owed[name]++
	}
	for i, name := range slices.Backward(names) {
		if owed[name] > 0 && spare[name] > 0 {
			owed[name]--
			spare[name]--
			taken = append(taken, items[i])
		} else {
			rest = append(rest, items[i])
		}
	}
	slices.Reverse(rest)
	slices.Reverse(taken)
	return rest, taken
}

// HasRecord reports whether the Application carries the controller's record.
func (a *Application) HasRecord() bool { return a.record.Version != 0 }

// HasRespect reports whether the Application has the sync option from the controller.
func (a *Application) HasRespect() bool { return len(a.ownOptions) < len(a.options) }

// Unmanaged returns the Application without what is managed, to compile for.
func (a *Application) Unmanaged() *argoapp.App {
	app, _ := argoapp.Read(a.object)
	others := argoapp.ReadSpec(map[string]any{entriesField: a.ownEntries, policyField: map[string]any{optionsField: a.ownOptions}})
	app.Entries, app.SyncOptions = others.Entries, others.SyncOptions
	return app
}
