// Package ignoredifferences speaks Argo CD's dialect: it compiles rules into an Application's ignoreDifferences
// and into the keys of argocd-cm, beside what people have already written there.
package ignoredifferences

import (
	"fmt"
	"slices"
	"sync"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Respect is the sync option under which a sync leaves ignored fields alone.
const Respect = "RespectIgnoreDifferences=true"

const noRespect = "RespectIgnoreDifferences=false"

// An Application is what is known of the one to compile for. The zero value is a new one, with unknown manifests.
type Application struct {
	// Objects are its desired objects, or nil if they are unknown.
	Objects []*unstructured.Unstructured
	// Namespace is its destination. Empty means "default".
	Namespace string
	// Entries and SyncOptions are those that it has from others, without any that an earlier compile added.
	Entries     []v1alpha1.ResourceIgnoreDifferences
	SyncOptions []string
	// Environment is the Argo CD that compares it.
	Environment normalizers.Environment

	// Defaults and Overrides are what argocd-cm adds to it: compiled from rules, and written by others
	// (see [Overrides]). They are checked, not compiled.
	Defaults  []rules.Rule
	Overrides []v1alpha1.ResourceIgnoreDifferences
	// PreparedDefaults, unless nil, are used in place of Defaults.
	PreparedDefaults *PreparedDefaults

	// RespectAhead has onSync: keep add Respect before there is any entry.
	RespectAhead bool
	// HadRespect says that an earlier compile has added Respect. A refusal would then no longer keep an entry from freezing
	// its objects, so that is a warning.
	HadRespect bool
}

// A Spec is what to add to an Application's spec.
type Spec struct {
	// Entries go after the Application's own, in this order.
	Entries []v1alpha1.ResourceIgnoreDifferences
	// Compiled is all that the rules give, with the rules behind each part. Entries leaves out of it what the
	// Application already has.
	Compiled []normalizers.Entry
	// AddRespect says that [Respect] must be added to its sync options.
	AddRespect bool
	// Diagnostics are warnings and notes.
	Diagnostics rules.Diagnostics
}

// ForApplication compiles a set of rules for an Application. If a check refuses, the error is a
// [rules.Diagnostics] that holds all that was found.
func ForApplication(set rules.Set, app Application) (*Spec, error) {
	if err := checkOnSync(set, app.SyncOptions); err != nil {
		return nil, err
	}
	hasRespect := slices.Contains(app.SyncOptions, Respect)
	options := normalizers.Options{
		Objects: app.Objects, Namespace: app.Namespace, Environment: app.Environment,
		Respect: hasRespect || set.OnSync == rules.Keep, ServerSideApply: slices.Contains(app.SyncOptions, "ServerSideApply=true"),
	}
	compiled, err := normalizers.Compile(set, options)
	if err != nil {
		return nil, err
	}
	spec := &Spec{Compiled: compiled.Entries, Diagnostics: compiled.Diagnostics}
	others := newExisting(app.Entries)
	for _, entry := range compiled.Entries {
		if entry, needed := others.missing(entry); needed {
			spec.Entries = append(spec.Entries, entry)
		}
	}
	if app.PreparedDefaults == nil {
		app.PreparedDefaults = PrepareDefaults(app.Defaults)
	}
	defaults := app.PreparedDefaults
	objects := sync.OnceValue(func() *match.Index { return match.NewIndex(app.Objects, app.Namespace) })
	found := defaults.check(options, objects, spec.Entries)

	hasEntry := len(compiled.Entries) > 0
	spec.AddRespect = options.Respect && !hasRespect && (hasEntry || app.RespectAhead || defaults.summary().reach(app, objects))
	if hasRespect || spec.AddRespect {
		fromRules := []sets.Set[stored.Ignore]{sets.New(stored.Split(entriesOf(spec.Compiled)...)...), defaults.summary().ignores}
		c := respectCheck{set: set, app: app, objects: objects, adding: spec.AddRespect, fromRules: fromRules}
		found = append(found, c.run()...)
	} else if set.OnSync == "" && hasEntry {
		found = append(found, syncOverwrites(set))
	}
	spec.Diagnostics = check.Distinct(slices.Concat(spec.Diagnostics, others.diagnostics, found))
	if err := spec.Diagnostics.Err(); err != nil {
		return nil, err
	}
	return spec, nil
}

func checkOnSync(set rules.Set, syncOptions []string) error {
	contrary := map[rules.OnSync]string{rules.Keep: noRespect, rules.Overwrite: Respect}[set.OnSync]
	if contrary == "" || !slices.Contains(syncOptions, contrary) {
		return nil
	}
	return rules.Diagnostics{{
		Position: set.Position, Severity: rules.Error, Check: check.SyncConflict,
		Message: fmt.Sprintf("onSync: %s contradicts the Application's own sync option %s; remove one of the two", set.OnSync, contrary),
	}}
}

func syncOverwrites(set rules.Set) rules.Diagnostic {
	return rules.Diagnostic{
		Position: set.Position, Severity: rules.Note, Check: check.SyncOverwrites,
		Message: "the fields are hidden from the diff, but without " + Respect + " a sync will still overwrite them; " +
			"set onSync: keep to prevent that, or onSync: overwrite to accept it",
	}
}

// Entry returns a compiled entry in Argo CD's type.
func Entry(entry normalizers.Entry) v1alpha1.ResourceIgnoreDifferences {
	return v1alpha1.ResourceIgnoreDifferences{
		Group: entry.Group, Kind: entry.Kind, Name: entry.Name, Namespace: entry.Namespace,
		JSONPointers: texts(entry.Pointers), JQPathExpressions: texts(entry.JQ), ManagedFieldsManagers: texts(entry.Managers),
	}
}

func entriesOf(compiled []normalizers.Entry) []stored.Entry {
	entries := make([]stored.Entry, len(compiled))
	for i, entry := range compiled {
		entries[i] = Entry(entry)
	}
	return entries
}

func texts(ignores []normalizers.Ignore) []string {
	var list []string
	for _, ignore := range ignores {
		list = append(list, ignore.Text)
	}
	return list
}
