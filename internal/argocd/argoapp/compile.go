package argoapp

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Rules are all that apply to one App.
type Rules struct {
	rules.Set
	// Defaults reach it through argocd-cm. They are checked against it, and not compiled into it.
	Defaults []rules.Rule
	// RespectAhead has onSync: keep add Respect before there is any entry.
	RespectAhead bool
	// HadRespect says that an earlier compile has added Respect, and the App has it now.
	HadRespect bool

	// own are the rules that were written for this App alone.
	own []rules.Set
}

// Rules joins the given sets and the App's own with the file's blocks that select it. It returns nil if there is none of either.
func (a *App) Rules(file *rules.File, own ...rules.Set) (*Rules, error) {
	selected, err := file.Select(a.identities()...)
	own = slices.Concat(own, a.OwnRules)
	sets := own
	if selected != nil {
		sets = append(slices.Clip(own), *selected)
	}
	if err != nil || len(sets) == 0 {
		return nil, err
	}
	set, err := sets[0].With(sets[1:]...)
	if err != nil {
		return nil, err
	}
	return &Rules{Set: set, Defaults: file.Defaults, own: own}, nil
}

// IsSelectedBy reports whether a block is for the App.
func (a *App) IsSelectedBy(block rules.Block) bool {
	selected, _ := (&rules.File{Applications: []rules.Block{block}}).Select(a.identities()...) // one block cannot contradict itself
	return selected != nil
}

// identities are what blocks select by. A template, and what it generates, go by the ApplicationSet's name too.
func (a *App) identities() []rules.Application {
	if a.Name == "" && !a.hasSpec {
		return nil
	}
	own := rules.Application{
		Name: a.Name, Project: a.Project, Labels: a.Labels, Namespace: a.Namespace,
		Cluster: a.Destination.Name, Server: a.Destination.Server, Path: a.Path,
	}
	names := []string{a.Name}
	if template := cmp.Or(a.GeneratedBy, a).Template; template != nil {
		own.Labels, names = labels.Merge(template.setLabels, a.Labels), append(names, template.SetName)
	}
	var all []rules.Application
	for _, own.Name = range names {
		for _, own.Path = range append([]string{a.Path}, a.OverlayPaths...) {
			all = append(all, own)
		}
	}
	return all
}

// Environment returns what the compiler needs to know of the App's Argo CD and cluster.
func (a *App) Environment() normalizers.Environment {
	return normalizers.Environment{
		Version: a.Version.String(), CRDs: a.CRDs,
		ServerSideDiff: a.Strategy() == ServerSide, IncludeMutationWebhook: a.IncludesMutationWebhook(),
	}
}

// Compile turns rules into the App's entries, and runs every check that what is known of the App allows. If a check
// refuses, the error is a [rules.Diagnostics].
func (a *App) Compile(r Rules) (*ignoredifferences.Spec, error) {
	spec, err := ignoredifferences.ForApplication(r.Set, ignoredifferences.Application{
		Objects: a.Objects, Namespace: a.Destination.Namespace, Entries: a.Entries, SyncOptions: a.SyncOptions,
		PreparedDefaults: prepared(r.Defaults), Overrides: a.Overrides, Environment: a.Environment(),
		RespectAhead: r.RespectAhead, HadRespect: r.HadRespect,
	})
	if err == nil && a.Template != nil {
		err = a.Template.fit(spec)
	}
	if err != nil {
		return nil, err
	}
	isOwn := map[rules.Position]bool{}
	for _, set := range r.own {
		for _, rule := range set.Rules {
			isOwn[rule.Position] = true
		}
	}
	// A block's rules are meant for many Applications, so it is no news that one of them matches nothing here.
	spec.Diagnostics = slices.DeleteFunc(spec.Diagnostics, func(d rules.Diagnostic) bool {
		return d.Check == check.NoMatch && !isOwn[d.Position]
	})
	return spec, nil
}

type preparedDefaults struct {
	of []rules.Rule
	*ignoredifferences.PreparedDefaults
}

var lastPrepared atomic.Pointer[preparedDefaults]

// prepared keeps the defaults that were used last, since a front end compiles all of its Applications under one file.
func prepared(defaults []rules.Rule) *ignoredifferences.PreparedDefaults {
	if len(defaults) == 0 {
		return nil
	}
	last := lastPrepared.Load()
	if last == nil || len(last.of) != len(defaults) || &last.of[0] != &defaults[0] {
		last = &preparedDefaults{defaults, ignoredifferences.PrepareDefaults(defaults)}
		lastPrepared.Store(last)
	}
	return last.PreparedDefaults
}

// Add appends entries, and Respect if it is asked for, to an Application or to the template of an ApplicationSet.
func Add(object *unstructured.Unstructured, entries []stored.Entry, respect bool) error {
	path := SpecPath(object)
	for _, entry := range entries {
		if err := appendAt(object.Object, stored.Content(entry), slices.Concat(path, []string{"ignoreDifferences"})); err != nil {
			return err
		}
	}
	if !respect {
		return nil
	}
	return appendAt(object.Object, ignoredifferences.Respect, slices.Concat(path, []string{"syncPolicy", "syncOptions"}))
}

func appendAt(content map[string]any, item any, keys []string) error {
	value := kube.ValueAt(content, keys...)
	list, ok := value.([]any)
	if !ok && value != nil {
		return fmt.Errorf("%s is not a list", keys[len(keys)-1])
	}
	return kube.SetAt(content, append(list, item), keys...)
}
