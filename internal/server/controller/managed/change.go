package managed

import (
	"encoding/json"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// A Change makes an Application match the rules.
type Change struct {
	// Patch is a JSON merge patch that holds only for the version that was read. It is nil if nothing changes.
	Patch []byte
	// Record is the annotation's value afterwards, and is empty if nothing is then managed.
	Record string

	// Entries is how many are managed afterwards, of which Added are not there now. Removed are managed only now.
	Entries, Added, Removed int
	// Gained and Lost are what the patch makes Argo CD ignore, and no longer ignore. After are all entries then.
	// They are set only along with a patch.
	Gained, Lost []Ignore
	After        []stored.Entry
	// Respect says that the sync option is managed afterwards, and HadRespect that it is now.
	Respect, HadRespect bool
	// Restores says that the patch only puts a lost record back.
	Restores bool
}

// Adds reports whether the patch puts anything in, rather than only moving or removing.
func (c Change) Adds() bool { return c.Added > 0 || c.Respect && !c.HadRespect || c.Restores }

// Set returns the change after which exactly what was compiled is managed. The zero Spec releases the Application.
func (a *Application) Set(compiled ignoredifferences.Spec) Change {
	next := record{Respect: compiled.AddRespect}
	entries := slices.Clone(a.ownEntries)
	for _, entry := range compiled.Entries {
		content := stored.Content(entry)
		entries = append(entries, content)
		next.Entries = append(next.Entries, digest(content))
	}
	next.Empty = a.emptyBefore(next)

	before, after := sets.New[string](), sets.New(next.Entries...)
	for _, entry := range a.managedEntries {
		before.Insert(digest(entry))
	}
	change := Change{
		Record:  next.String(),
		Entries: len(next.Entries), Added: after.Difference(before).Len(), Removed: before.Difference(after).Len(),
		Respect: next.Respect, HadRespect: a.HasRespect(),
	}
	spec := map[string]any{}
	if !slices.EqualFunc(entries, a.entries, func(x, y any) bool { return reflect.DeepEqual(x, y) || digest(x) == digest(y) }) {
		spec[entriesField] = a.listPatch(entriesField, entries)
	}
	if change.Respect != change.HadRespect {
		spec[policyField] = a.policyPatch(change.Respect)
	}
	if len(spec) == 0 && change.Record == a.record.String() && a.HasRecord() == (change.Record != "") {
		return change
	}
	recorded := a.recordedOrigins()
	had, _ := named(stored.Split(stored.Read(a.managedEntries)...), recorded)
	has, origins := named(stored.Split(compiled.Entries...), OriginsOf(compiled.Compiled), recorded)
	change.After = stored.Read(entries)
	change.Gained, change.Lost = uncovered(has, stored.Read(a.entries)), uncovered(had, change.After)
	change.Patch = a.patch(spec, change.Record, origins)
	return change
}

// Restore returns the change that gives an Application the record that it has lost. It has no patch if all
// that the record lists is gone too.
func Restore(object *unstructured.Unstructured, record string) (Change, error) {
	recorded := object.DeepCopy()
	recorded.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{Annotation: record}))
	a, err := Read(recorded)
	if err != nil || len(a.managedEntries) == 0 && !a.HasRespect() {
		return Change{}, err
	}
	respect, patch := a.HasRespect(), a.patch(map[string]any{}, record, nil)
	return Change{Patch: patch, Record: record, Entries: len(a.managedEntries), Respect: respect, HadRespect: respect, Restores: true}, nil
}

func (a *Application) patch(spec map[string]any, record string, origins Origins) []byte {
	annotations := map[string]any{Annotation: nil, RulesAnnotation: origins.annotation()}
	if record != "" {
		annotations[Annotation] = record
	}
	text, _ := json.Marshal(map[string]any{
		"metadata": map[string]any{"resourceVersion": a.object.GetResourceVersion(), "annotations": annotations},
		"spec":     spec,
	}) // plain data
	return text
}

// emptyBefore names the fields that the next record fills, and that would be empty rather than absent without it.
func (a *Application) emptyBefore(next record) []string {
	var empty []string
	note := func(field string, isEmpty bool) {
		if isEmpty || a.wasEmpty(field) {
			empty = append(empty, field)
		}
	}
	if len(next.Entries) > 0 {
		note(entriesField, a.entries != nil && len(a.entries) == 0)
	}
	if next.Respect {
		note(policyField, a.policy != nil && len(a.policy) == 0)
		note(optionsField, a.options != nil && len(a.options) == 0)
	}
	return empty
}

func (a *Application) wasEmpty(field string) bool { return slices.Contains(a.record.Empty, field) }

// listPatch returns nil, which deletes the field, for a list that only the controller had brought about.
func (a *Application) listPatch(field string, items []any) any {
	if len(items) == 0 && !a.wasEmpty(field) {
		return nil
	}
	return append([]any{}, items...)
}

func (a *Application) policyPatch(respect bool) any {
	options := a.ownOptions
	if respect {
		options = append(slices.Clone(options), ignoredifferences.Respect)
	}
	list := a.listPatch(optionsField, options)
	if list == nil && len(a.policy) == 1 && !a.wasEmpty(policyField) {
		return nil
	}
	return map[string]any{optionsField: list}
}
