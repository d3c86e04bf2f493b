package write

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An addition is what driftrules adds to one Application.
type addition struct {
	entries []stored.Entry
	respect bool
	// patch is a block for the templatePatch of an ApplicationSet.
	patch string
}

func (a addition) sameEntries(other addition) bool {
	return a.patch == other.patch && equality.Semantic.DeepEqual(a.entries, other.entries)
}

func (a addition) equal(other addition) bool {
	return a.respect == other.respect && a.sameEntries(other)
}

func (a addition) isEmpty() bool { return a.equal(addition{}) }

// An application is one Application as people wrote it, with what it has from an earlier run and what it is to get.
type application struct {
	*repo.Application
	has, want addition
	// rules is nil if none reach it.
	rules *argoapp.Rules
	// named says that the user named it, so that it gets the run's own rules and SOURCE.
	named bool
	// ownsRules says that its rules were written for these very manifests, which are then always used.
	ownsRules bool
	// given says that a run over a directory would not find its rules or its manifests.
	given bool
	// keeps says that it keeps what it has, and leftOut why that is not what the rules give.
	keeps   bool
	leftOut string

	// objects counts its manifests, unless unrendered says why there are none.
	objects    int
	unrendered *repo.Problem
	// matches holds, for each of its rules that is no preset's, whether it selects an object.
	matches map[rules.Position]bool

	diagnostics rules.Diagnostics
	err         error
}

func (a *application) subject() subject { return subject{a.Title(), a.Position} }

// declaration is the Application to edit for this one.
func (a *application) declaration() *repo.Application { return cmp.Or(a.Set, a.Application) }

// targets are all that it is made from.
func (a *application) targets() []*editor.Target {
	d := a.declaration()
	return slices.DeleteFunc(append([]*editor.Target{d.Declared}, d.Patches...), func(t *editor.Target) bool { return t == nil })
}

func (a *application) keep() { a.keeps, a.want = true, a.has }

func (a *application) leaveOut(why string) {
	a.keep()
	a.leftOut = cmp.Or(a.leftOut, why)
}
