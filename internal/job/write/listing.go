package write

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/load/repo"
)

// A Listing is what a repository resolves to. Its JSON form is a public contract.
type Listing struct {
	Applications []Listed     `json:"applications"`
	Unexpanded   []Unexpanded `json:"unexpanded"`
}

// An Origin says where something is declared.
type Origin struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	File      string `json:"file"`
	Line      int    `json:"line"`
}

// A Listed is one Application.
type Listed struct {
	Origin
	// GeneratedBy is its ApplicationSet, or else the Application that deploys it, as KIND/NAME.
	GeneratedBy string      `json:"generatedBy,omitempty"`
	Destination Destination `json:"destination"`
	Rendered    bool        `json:"rendered"`
	Objects     *int        `json:"objects,omitempty"`
	Rules       []string    `json:"rules,omitempty"`
	// Reason and Message say why it is not rendered. Message may also name a cycle.
	Reason  repo.Reason `json:"reason,omitempty"`
	Message string      `json:"message,omitempty"`
	Entries State       `json:"entries"`
	// LeftOut says why a run would leave its entries stale.
	LeftOut string `json:"leftOut,omitempty"`
}

// A Destination is where an Application deploys to.
type Destination struct {
	Name      string `json:"name,omitempty"`
	Server    string `json:"server,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// An Unexpanded is an ApplicationSet or a Helm template whose Applications are not all known.
type Unexpanded struct {
	Origin
	Reason  repo.Reason `json:"reason"`
	Message string      `json:"message"`
	Rules   []string    `json:"rules,omitempty"`
	Entries State       `json:"entries"`
}

// A State says how the entries in the files stand to the rules.
type State string

// The states.
const (
	Current State = "current"
	Stale   State = "stale"
	// Given entries are from manifests or rules that a run over a directory does not have.
	Given State = "given"
	// None means that no rules reach the Application, and that it has no entries from an earlier run.
	None State = "none"
)

// IsComplete reports whether every Application that rules reach is rendered and current.
func (l Listing) IsComplete() bool {
	fallsShort := func(a Listed) bool { return a.Entries != None && (a.Entries != Current || !a.Rendered) }
	return !slices.ContainsFunc(l.Applications, fallsShort) &&
		!slices.ContainsFunc(l.Unexpanded, func(u Unexpanded) bool { return u.Entries != None })
}

func (p *planner) listing() Listing {
	l := Listing{Applications: []Listed{}, Unexpanded: []Unexpanded{}}
	for _, a := range p.apps {
		origin := Origin{a.Name, a.Namespace, filepath.ToSlash(a.Position.File), a.Position.Line}
		if a.Unexpanded != nil {
			if a.Template != nil {
				origin.Name = a.Template.SetName
			}
			if origin.Name == "" || gitops.IsMasked(origin.Name+origin.Namespace) {
				origin.Name, origin.Namespace = filepath.Base(origin.File), ""
			}
			state := a.state()
			if a.IsExpanded() {
				state = None // its Applications have their own
			}
			l.Unexpanded = append(l.Unexpanded, Unexpanded{origin, a.Unexpanded.Reason, a.Unexpanded.Error(), a.ruleNames(), state})
		}
		if a.IsTemplate() {
			continue
		}
		listed := Listed{
			Origin: origin, Destination: Destination{a.Destination.Name, a.Destination.Server, a.Destination.Namespace},
			Rendered: a.unrendered == nil, Objects: &a.objects, Rules: a.ruleNames(), Entries: a.state(), LeftOut: a.leftOut,
		}
		if a.Set != nil && !a.Set.IsExpanded() && a.leftOut == "" {
			listed.Entries, listed.LeftOut = p.byApp[a.Set].state(), p.byApp[a.Set].leftOut
		}
		if by := cmp.Or(a.Set, a.Parent); by != nil {
			listed.GeneratedBy = strings.Replace(by.String(), " ", "/", 1)
		}
		if a.Cycle != nil {
			listed.Message = cycleMessage(a.Application)
		}
		if a.unrendered != nil {
			listed.Objects, listed.Reason, listed.Message = nil, a.unrendered.Reason, a.unrendered.Error()
		}
		l.Applications = append(l.Applications, listed)
	}
	slices.SortStableFunc(l.Applications, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return l
}

func (a *application) state() State {
	switch {
	case a.given && a.keeps && a.leftOut == "":
		return Given
	case a.leftOut != "" || !a.want.equal(a.has):
		return Stale
	case a.rules == nil:
		return None
	}
	return Current
}

func (a *application) ruleNames() []string {
	if a.rules == nil {
		return nil
	}
	var names []string
	for _, rule := range a.rules.Rules {
		names = append(names, rule.String())
	}
	return check.Distinct(names)
}

func cycleMessage(a *repo.Application) string {
	if len(a.Cycle) == 1 {
		return a.Title() + " deploys itself, a cycle that is followed once"
	}
	return a.Title() + " deploys itself through " + strings.Join(a.Cycle[1:], " and ") + ", a cycle that is followed once"
}
