package audit

import (
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Report is the answer of audit. Its JSON form is a public contract, and it holds no Secret value.
type Report struct {
	// Entries are those of the Applications, in order, and then those of argocd-cm.
	Entries []Entry `json:"entries"`
	// Findings have the errors first.
	Findings []Finding `json:"findings"`
	// Drift has the most widespread first.
	Drift        []Drift           `json:"drift"`
	Failures     []compare.Failure `json:"errors"`
	Applications []Application     `json:"applications"`
	// Notes say what the audit had to assume.
	Notes []string `json:"notes,omitempty"`
}

// HasErrors reports whether a finding is an error.
func (r *Report) HasErrors() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == rules.Error })
}

// An Entry is one pointer, jq expression or manager, and what it does now.
type Entry struct {
	// Application is empty for argocd-cm.
	Application string `json:"application,omitempty"`
	compare.Entry
	List  stored.List `json:"list,omitempty"`
	Group string      `json:"group,omitempty"`
	Kind  string      `json:"kind,omitempty"`
	State State       `json:"state"`
	// Hides counts changes. One that two entries cover counts for both.
	Hides int `json:"hides"`
	// Check is the id under which lint reports a dead entry.
	Check  string `json:"check,omitempty"`
	Reason string `json:"reason,omitempty"`
	Fix    string `json:"fix,omitempty"`
	// Warnings are the harm that the entry can do, whether or not it does now.
	Warnings []string `json:"warnings,omitempty"`
}

// A State is what an entry does now.
type State string

// The states.
const (
	// Active hides a change.
	Active State = "active"
	// Idle could work, and hides nothing now.
	Idle State = "idle"
	// Dead cannot work.
	Dead State = "dead"
)

// A Finding is a change that an entry hides or withholds, and that someone should look at.
type Finding struct {
	Check       string         `json:"check"`
	Severity    rules.Severity `json:"severity"`
	Application string         `json:"application"`
	Group       string         `json:"group,omitempty"`
	Kind        string         `json:"kind"`
	Namespace   string         `json:"namespace,omitempty"`
	Name        string         `json:"name"`
	Field       string         `json:"field"`
	compare.Entry
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// Key returns the identity of the field's object.
func (f Finding) Key() kube.Key {
	return compare.Object{Group: f.Group, Kind: f.Kind, Namespace: f.Namespace, Name: f.Name}.Key()
}

// A Drift is one field that Argo CD shows as changed for one cause, wherever in the fleet.
type Drift struct {
	Group        string        `json:"group,omitempty"`
	Kind         string        `json:"kind"`
	Field        string        `json:"field"`
	Cause        compare.Cause `json:"cause"`
	Applications []string      `json:"applications"`
	// Example names the object, in the first Application, that Cures and Advice are written for. Each cure is of a
	// kind that every object of the group has.
	Example string         `json:"example"`
	Cures   []compare.Cure `json:"cures"`
	Advice  string         `json:"advice,omitempty"`
}

// An Application is one that was audited.
type Application struct {
	Name    string `json:"name"`
	Project string `json:"project"`
	// Status is Argo CD's: Synced, OutOfSync or Unknown.
	Status  string `json:"status"`
	Respect bool   `json:"respect"`
	// Objects are those that are out of sync or have hidden changes.
	Objects []compare.Object `json:"objects,omitempty"`

	// These are its share of the report's lists.
	Entries  []Entry           `json:"-"`
	Findings []Finding         `json:"-"`
	Failures []compare.Failure `json:"-"`

	settings   *argoapp.Settings
	notes      []string
	unexamined []kube.Key
	// hides counts the changes that each stored ignore covers.
	hides map[held]int
}

// A Tally counts what Argo CD shows and what it does not. A missing or extra object counts as one visible change.
type Tally struct{ Visible, Hidden int }

// Add counts an object's changes.
func (t *Tally) Add(object compare.Object) {
	visible := 0
	for _, change := range object.Changes {
		if change.IgnoredBy == "" {
			visible++
		} else {
			t.Hidden++
		}
	}
	if object.Status != compare.Synced {
		t.Visible += max(visible, 1)
	}
}

// Tally counts the Application's changes.
func (a Application) Tally() (t Tally) {
	for _, object := range a.Objects {
		t.Add(object)
	}
	return t
}

// InState returns the entries that are in a state.
func InState(entries []Entry, state State) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.State != state })
}
