package write

import (
	"context"
	"errors"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// byDeclaration groups the Applications by where they are declared, or their ApplicationSet is.
func (p *planner) byDeclaration() map[*editor.Target][]*application {
	groups := map[*editor.Target][]*application{}
	for _, a := range p.apps {
		if target := a.declaration().Declared; target != nil && !a.IsExpanded() {
			groups[target] = append(groups[target], a)
		}
	}
	return groups
}

// A list is one of the two that driftrules adds to. Kustomize replaces a list whole, so the last patch that sets it counts.
type list struct {
	keys []string
	// part returns what an addition puts into the list.
	part func(addition) addition
	// write gives a target that part. A patch that does not have the list yet must repeat what it would hide.
	write func(target *editor.Target, a *application, repeat bool)
	// canRepeat reports whether write can do so.
	canRepeat func(a *application) bool
}

var lists = []list{{
	keys: []string{"ignoreDifferences"},
	part: func(a addition) addition { return addition{entries: a.entries, patch: a.patch} },
	write: func(target *editor.Target, a *application, repeat bool) {
		target.Entries, target.Patch, target.Given = a.want.entries, a.want.patch, a.given
		if repeat && len(a.want.entries) > 0 {
			target.Entries = slices.Concat(a.Entries, a.want.entries)
		}
	},
	canRepeat: func(*application) bool { return true },
}, {
	keys:      []string{"syncPolicy", "syncOptions"},
	part:      func(a addition) addition { return addition{respect: a.respect} },
	write:     func(target *editor.Target, a *application, _ bool) { target.Respect = a.want.respect },
	canRepeat: func(a *application) bool { return len(a.SyncOptions) == 0 },
}}

// An assignment has one target carry one list. It is made only once no Application is stuck.
type assignment func()

// distribute decides which file carries what, so that each Application gets exactly its own.
func (p *planner) distribute(ctx context.Context) {
	var declared []*application
	users := map[*editor.Target][]*application{}
	for _, a := range p.apps {
		if a.IsExpanded() {
			p.fitSet(ctx, a)
		}
		if a.Set == nil {
			declared = append(declared, a)
			for _, target := range a.targets() {
				users[target] = append(users[target], a)
			}
		}
	}
	for _, write := range p.assign(declared, users) {
		write()
	}
	for _, f := range p.Files {
		for _, target := range f.Targets {
			// One that no Application uses is a patch of something outside this run, or is switched off.
			if target.Kind == gitops.Application && !slices.ContainsFunc(users[target], func(a *application) bool { return !a.keeps }) {
				target.Keep()
			}
		}
	}
}

func (p *planner) assign(apps []*application, users map[*editor.Target][]*application) []assignment {
	var assignments []assignment
	for _, l := range lists {
		var order []*editor.Target
		groups := map[*editor.Target][]*application{}
		for _, a := range apps {
			target := l.effectiveTarget(a)
			if groups[target] == nil {
				order = append(order, target)
			}
			groups[target] = append(groups[target], a)
		}
		for _, target := range order {
			found, stuck := l.assign(target, groups[target], users)
			assignments = append(assignments, found...)
			// All that share a file with it then keep what they have, which that file can say.
			if stuck != nil && p.refuseShared(stuck, users) {
				return p.assign(apps, users)
			}
		}
	}
	return assignments
}

// effectiveTarget returns the target whose list an Application ends up with, or nil if that cannot be edited.
func (l list) effectiveTarget(a *application) *editor.Target {
	for _, patch := range slices.Backward(a.Patches) {
		if !yamlfile.IsNull(yamlfile.Lookup(patch.Node, l.keys...)) {
			return patch
		}
	}
	if a.Declared == nil || a.Declared.Unmarked {
		return nil
	}
	return a.Declared
}

// assign writes into the shared target what all of its Applications want. If they differ, each gets its own in a
// branch of their Helm template, or in a patch that is its alone. Stuck is one that has neither.
func (l list) assign(shared *editor.Target, apps []*application, users map[*editor.Target][]*application) (
	found []assignment, stuck *application) {
	if shared != nil && !slices.ContainsFunc(apps, func(a *application) bool { return !l.part(a.want).equal(l.part(apps[0].want)) }) {
		return []assignment{func() { l.write(shared, apps[0], false) }}, nil
	}
	if branches := l.branches(shared, apps); branches != nil {
		return []assignment{func() { shared.Branches = append(shared.Branches, branches...) }}, nil
	}
	for _, a := range apps {
		own := slices.IndexFunc(a.Patches, func(patch *editor.Target) bool { return len(users[patch]) == 1 && patch.Node != nil })
		switch {
		case l.part(a.want).isEmpty():
		case own >= 0 && l.canRepeat(a):
			found = append(found, func() { l.write(a.Patches[own], a, true) })
		case !a.keeps || shared != nil:
			return nil, a
		}
	}
	return found, nil
}

// refuseShared has an Application keep what it has, with all that share a target with it. It reports whether that is news.
func (p *planner) refuseShared(a *application, users map[*editor.Target][]*application) bool {
	var others []*application
	for _, target := range a.targets() {
		others = append(others, users[target]...)
	}
	others = slices.DeleteFunc(check.Distinct(append(others, a)), func(other *application) bool { return other.keeps })
	if len(others) == 0 {
		return false
	}
	why := "it shares its file with Applications that get other entries or another onSync; give it a Kustomize patch of its own " +
		"that repeats its syncOptions, or give all of them the same rules"
	if a.InTemplate {
		why = "its Helm template makes Applications that get other entries or another onSync, and they cannot be told apart there; " +
			"write metadata.name on one line without if or range, give all of them the same rules, or use the controller"
	}
	p.report.fail(a.subject(), errors.New(why))
	for _, other := range others {
		p.leaveOutAll(other, "shared file")
	}
	return true
}

// leaveOutAll has an Application keep what it has, or an ApplicationSet and all that it generates.
func (p *planner) leaveOutAll(a *application, why string) {
	a.leaveOut(why)
	for _, generated := range a.Generated {
		if app := p.byApp[generated]; app.want.equal(app.has) {
			app.keep()
		} else {
			app.leaveOut(why)
		}
	}
}
