// Package compare gives Argo CD's verdict on each object of an app under a rules file, with the changes behind it
// and the rule that hid each. Verdicts come from Argo CD's own diff code, or from its server.
package compare

import (
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/common"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Report is the verdicts on one app or several. Its JSON form is a public contract, and it holds no Secret value.
type Report struct {
	Strategy    argoapp.Strategy `json:"strategy"`
	UnusedRules []string         `json:"unusedRules,omitempty"`
	Objects     []Object         `json:"objects"`
	Failures    []Failure        `json:"errors,omitempty"`
	// Notes say what a verdict had to assume, or to leave out.
	Notes []string `json:"notes,omitempty"`
	// Applications counts those that were joined, and OutOfSync those of them that have drift.
	Applications int `json:"-"`
	OutOfSync    int `json:"-"`
	// Unexamined are the objects of one app of which it is not known what their entries hide.
	Unexamined []kube.Key `json:"-"`
	// Warnings are the compiler's.
	Warnings rules.Diagnostics `json:"-"`

	// tried lists the rules that applied, in order, and used holds those that hid something.
	tried []ruleID
	used  map[ruleID]bool
}

// What stands in the place of a strategy.
const (
	// Server says that Argo CD has computed the states.
	Server argoapp.Strategy = "server"
	// Mixed is for several Applications that have different ones.
	Mixed argoapp.Strategy = "mixed"
)

// A Failure is an object, or else a whole Application, that could not be compared.
type Failure struct {
	Application string `json:"application"`
	Group       string `json:"group,omitempty"`
	Kind        string `json:"kind,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Name        string `json:"name,omitempty"`
	// Field is the one at fault, in the object or in its CRD.
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Position is where the app is declared, if that is known.
	Position rules.Position `json:"-"`
}

func (f Failure) Error() string { return strings.TrimPrefix(f.Application+": "+f.Message, ": ") }

// Key returns the identity of the object that has failed.
func (f Failure) Key() kube.Key {
	return Object{Group: f.Group, Kind: f.Kind, Namespace: f.Namespace, Name: f.Name}.Key()
}

// An Object is the verdict on one.
type Object struct {
	Application string           `json:"application,omitempty"`
	Group       string           `json:"group,omitempty"`
	Kind        string           `json:"kind"`
	Namespace   string           `json:"namespace,omitempty"`
	Name        string           `json:"name"`
	Status      Status           `json:"status"`
	Strategy    argoapp.Strategy `json:"strategy"`
	// NoSchema says that the verdict needed the kind's schema, and had to do without.
	NoSchema bool     `json:"noSchema,omitempty"`
	Changes  []Change `json:"changes,omitempty"`

	// A prediction says why an object is Rejected or Unknown, and where one that is not Synced is declared.
	Field   string `json:"field,omitempty"`
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
}

// Key returns the object's identity within its app.
func (o Object) Key() kube.Key {
	return kube.Key{GroupKind: schema.GroupKind{Group: o.Group, Kind: o.Kind}, Namespace: o.Namespace, Name: o.Name}
}

// A Status is a verdict. Argo CD shows Drifted, Missing and Extra as OutOfSync.
type Status string

// The verdicts.
const (
	Synced  Status = "synced"
	Drifted Status = "drifted"
	Missing Status = "missing"
	Extra   Status = "extra"
	// A prediction has three more: a controller will change the object, its sync would fail, or its schema was not found.
	Likely   Status = "likely"
	Rejected Status = "rejected"
	Unknown  Status = "unknown"
)

// A Change is a field that a sync without any rule would change.
type Change struct {
	// Path is a JSON pointer into the live object, or into the desired one for a list item that only it has.
	Path string `json:"path"`
	// Field names list items by key where they have one.
	Field string `json:"field"`
	// Desired and Live are nil on the side that lacks the field.
	Desired any `json:"desired,omitempty"`
	Live    any `json:"live,omitempty"`
	// Reordered says that the field is a list, and the two values are its items' keys in their two orders.
	Reordered bool   `json:"reordered,omitempty"`
	Manager   string `json:"manager,omitempty"`
	IgnoredBy string `json:"ignoredBy,omitempty"`
	// HiddenBy has every stored entry that covers it. WithheldBy is one that leaves it visible, yet keeps syncs from applying it.
	HiddenBy   []Entry `json:"hiddenBy,omitempty"`
	WithheldBy *Entry  `json:"withheldBy,omitempty"`

	// Package explain gives a visible change its Cause and its Cures, best first. Advice words them, and quotes no value.
	Cause  Cause  `json:"cause,omitempty"`
	Cures  []Cure `json:"cures,omitempty"`
	Advice string `json:"advice,omitempty"`
	// Line is where a prediction has found the field, or the nearest one around it, in the object's File.
	Line int `json:"line,omitempty"`

	// Steps is Field, parsed.
	Steps fieldpath.Path `json:"-"`
	// Pending says that it is Git that has changed since the last sync, not the cluster.
	Pending bool `json:"-"`
}

// SetBySync reports whether the live value's manager is one that a sync writes as.
func (c Change) SetBySync() bool {
	return c.Manager == common.ArgoCDSSAManager || c.Manager == "kubectl-client-side-apply"
}

// HasDrift reports whether any object is out of sync.
func (r *Report) HasDrift() bool {
	return slices.ContainsFunc(r.Objects, func(o Object) bool { return o.Status != Synced })
}

// A ruleID is the same for a rule in every app, and for all the rules of a preset where a file names it.
type ruleID struct {
	position rules.Position
	name     string
}

func idOf(rule *rules.Rule) ruleID {
	if rule.Preset != "" {
		return ruleID{rule.Position, rule.Preset}
	}
	return ruleID{rule.Position, rule.String()}
}

func newReport(strategy argoapp.Strategy) *Report {
	return &Report{Strategy: strategy, Objects: []Object{}, used: map[ruleID]bool{}}
}

// Join makes one report of many Applications'. A rule is unused if it hid nothing in any that it applied to,
// or if it is in one of the given blocks and applied to none.
func Join(reports []*Report, failures []Failure, blocks []rules.Block) *Report {
	joined := newReport(Server)
	joined.Failures, joined.Applications = failures, len(reports)
	for _, block := range blocks {
		for _, rule := range block.Rules {
			joined.tried = append(joined.tried, idOf(&rule))
		}
	}
	for i, r := range reports {
		if i == 0 {
			joined.Strategy = r.Strategy
		} else if r.Strategy != joined.Strategy {
			joined.Strategy = Mixed
		}
		if r.HasDrift() {
			joined.OutOfSync++
		}
		joined.Failures = append(joined.Failures, r.Failures...)
		joined.Objects = append(joined.Objects, r.Objects...)
		joined.Warnings = append(joined.Warnings, r.Warnings...)
		joined.Notes = append(joined.Notes, r.Notes...)
		joined.tried = append(joined.tried, r.tried...)
		for id := range r.used {
			joined.used[id] = true
		}
	}
	joined.finish()
	return joined
}

func (r *Report) finish() {
	r.tried, r.Warnings, r.Notes = check.Distinct(r.tried), check.Distinct(r.Warnings), check.Distinct(r.Notes)
	for _, id := range r.tried {
		if !r.used[id] {
			r.UnusedRules = append(r.UnusedRules, id.name)
		}
	}
}
