// Package plan describes what a rules file would change on the Applications in a cluster, and works out which live
// values a sync would then overwrite.
package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Plan is the answer of controller --plan. Its JSON form is a public contract, and it holds no Secret value.
type Plan struct {
	// Applications are those that would change, in order of namespace and name.
	Applications []Application `json:"applications"`
	Unchanged    int           `json:"unchanged"`
	// Holds say why the controller would hold the removals back.
	Holds    []string `json:"holds,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Skipped would stay as they are for now. Failures were refused by a check, or could not be read.
	Skipped  []compare.Failure `json:"skipped,omitempty"`
	Failures []compare.Failure `json:"errors,omitempty"`
}

// An Application is one that would change.
type Application struct {
	Name      string   `json:"name"`
	Namespace string   `json:"namespace"`
	Added     []Ignore `json:"added,omitempty"`
	Removed   []Ignore `json:"removed,omitempty"`
	// Respect is "added" or "removed". RespectRule is where the onSync stands that adds it.
	Respect     string `json:"respect,omitempty"`
	RespectRule string `json:"respectRule,omitempty"`

	Overwritten []Overwrite `json:"overwritten,omitempty"`
	// OverwrittenUnknown says why Overwritten could not be worked out.
	OverwrittenUnknown string `json:"overwrittenUnknown,omitempty"`
	SelfHeal           bool   `json:"selfHeal,omitempty"`
}

// An Ignore is one pointer, jq expression or manager of an entry.
type Ignore struct {
	Group      string      `json:"group,omitempty"`
	Kind       string      `json:"kind"`
	Namespace  string      `json:"namespace,omitempty"`
	Name       string      `json:"name,omitempty"`
	List       stored.List `json:"list"`
	Expression string      `json:"expression"`
	// Rules is empty if the Application does not record which rules an entry came from.
	Rules []string `json:"rules,omitempty"`
}

// An Overwrite is a field that is ignored now, and that a sync would set to the value in Git.
type Overwrite struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	compare.Change
}

// Key returns the identity of the field's object.
func (o Overwrite) Key() kube.Key {
	return compare.Object{Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}.Key()
}

// Overwritten returns the changes that one list of entries hides and the next does not. If the Application loses
// Respect, a sync overwrites all that is hidden. If an object cannot be compared, the others' changes come with an error.
func Overwritten(state *argoapp.State, settings *argoapp.Settings, before, after []stored.Entry, losesRespect bool) ([]Overwrite, error) {
	hidden, err := hiddenBy(before, state, settings)
	if losesRespect {
		return hidden, err
	}
	stillHidden, laterErr := hiddenBy(after, state, settings)
	type field struct {
		kube.Key
		path string
	}
	stays := map[field]bool{}
	for _, o := range stillHidden {
		stays[field{o.Key(), o.Field}] = true
	}
	return slices.DeleteFunc(hidden, func(o Overwrite) bool { return stays[field{o.Key(), o.Field}] }), cmp.Or(err, laterErr)
}

// hiddenBy returns what the entries would hide, together with argocd-cm's.
func hiddenBy(entries []stored.Entry, state *argoapp.State, settings *argoapp.Settings) ([]Overwrite, error) {
	supposed := *state
	supposed.Application = state.Application.DeepCopy()
	supposed.Application.Status.Sync.ComparedTo.IgnoreDifferences = entries
	app, err := compare.FromServer(&supposed, settings)
	if err != nil {
		return nil, err
	}
	comparer, err := compare.NewComparer(&rules.File{})
	if err != nil {
		return nil, err
	}
	report, err := comparer.Compare(app)
	if err != nil {
		return nil, err
	}
	var hidden []Overwrite
	pairs := app.PairsByKey()
	for _, object := range report.Objects {
		for _, change := range object.Changes {
			if change.IgnoredBy != "" {
				change = change.ForSharing(pairs[object.Key()])
				change.IgnoredBy = ""
				hidden = append(hidden, Overwrite{object.Group, object.Kind, object.Namespace, object.Name, change})
			}
		}
	}
	if len(report.Unexamined) > 0 {
		const advice = "for the cause, run: driftrules diff --app"
		return hidden, fmt.Errorf("%s cannot be compared; %s %s", report.Unexamined[0], advice, settings.NameOf(state.Application))
	}
	return hidden, nil
}
