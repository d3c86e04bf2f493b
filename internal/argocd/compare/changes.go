package compare

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-openapi/jsonpointer"
	"github.com/wI2L/jsondiff"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// null is a field's value where it is there, and null.
var null = json.RawMessage("null")

// changesBetween returns the fields in which two objects differ, with their steps and values.
func changesBetween(kind schema.GroupKind, desired, live map[string]any) ([]Change, error) {
	a := &aligner{kind: kind, steps: map[string]fieldpath.Step{}}
	before, after := a.align(nil, kube.SchemaOf(kind), desired, live)
	patch, err := jsondiff.Compare(before, after, jsondiff.UnmarshalFunc(unmarshalExactly))
	if err != nil {
		return nil, err
	}
	changes := a.wholes
	for _, operation := range patch {
		change := Change{Steps: a.stepsOf(operation.Path)}
		if operation.Type != jsondiff.OperationAdd {
			change.Desired = orNull(operation.OldValue)
		}
		if operation.Type != jsondiff.OperationRemove {
			change.Live = orNull(operation.Value)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// unmarshalExactly keeps integers above 2^53 apart.
func unmarshalExactly(data []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(value)
}

func orNull(value any) any {
	if value == nil {
		return null
	}
	return value
}

// An aligner turns the lists of two objects into mappings in which partners share a key. By index alone, one
// injected container would look like a change to every field of every other.
type aligner struct {
	kind schema.GroupKind
	// steps holds what each made-up key stands for.
	steps map[string]fieldpath.Step
	// wholes are the changes to a value as a whole.
	wholes []Change
}

func (a *aligner) align(path fieldpath.Path, at *kube.Schema, desired, live any) (any, any) {
	if reflect.DeepEqual(desired, live) {
		return true, true
	}
	if isSecret(a.kind) && isOneValue(path, desired) {
		return a.asWhole(path, desired, live)
	}
	switch desired := desired.(type) {
	case map[string]any:
		if live, ok := live.(map[string]any); ok {
			return a.alignMaps(path, at, desired, live)
		}
	case []any:
		if live, ok := live.([]any); ok {
			return a.alignLists(path, at, desired, live)
		}
	}
	return desired, live
}

// asWhole notes one change, and returns two values in which jsondiff finds no other.
func (a *aligner) asWhole(path fieldpath.Path, desired, live any) (any, any) {
	a.wholes = append(a.wholes, Change{Steps: path, Desired: orNull(desired), Live: orNull(live)})
	return true, true
}

func (a *aligner) alignMaps(path fieldpath.Path, at *kube.Schema, desired, live map[string]any) (any, any) {
	desired, live = maps.Clone(desired), maps.Clone(live)
	for _, key := range check.Distinct(slices.Concat(slices.Sorted(maps.Keys(desired)), slices.Sorted(maps.Keys(live)))) {
		field := path.Append(fieldpath.Step{Kind: fieldpath.Key, Key: key})
		if field.IsFlatMap(a.kind) {
			openFlatMap(key, desired, live)
			openFlatMap(key, live, desired)
		}
		_, inDesired := desired[key]
		if _, inLive := live[key]; inDesired && inLive {
			desired[key], live[key] = a.align(field, at.Field(key), desired[key], live[key])
		}
	}
	return desired, live
}

// openFlatMap gives the side that lacks a flat map an empty one, so that each of the other's keys is a change of its own.
func openFlatMap(key string, lacking, other map[string]any) {
	if keys, _ := other[key].(map[string]any); len(keys) > 0 && lacking[key] == nil {
		lacking[key] = map[string]any{}
	}
}

func (a *aligner) alignLists(path fieldpath.Path, at *kube.Schema, desired, live []any) (any, any) {
	field, desiredKeys, liveKeys := itemKeys(at, desired, live)
	if field == "" && len(desired) != len(live) && !slices.ContainsFunc(slices.Concat(desired, live), isMap) {
		// Plain values have no partners, so such a list is one value.
		return a.asWhole(path, desired, live)
	}
	before, after := map[string]any{}, map[string]any{}
	tokens := map[any]string{}
	tokenOf := func(keys []string, i int) string {
		var id any = i
		step := fieldpath.Step{Kind: fieldpath.Index, Index: i}
		if field != "" {
			id, step = keys[i], fieldpath.ItemStep(field, keys[i])
		}
		if tokens[id] == "" {
			tokens[id] = fmt.Sprintf("\x00%09d", len(a.steps))
			a.steps[tokens[id]] = step
		}
		return tokens[id]
	}
	for i, item := range desired {
		before[tokenOf(desiredKeys, i)] = item
	}
	for i, item := range live {
		token := tokenOf(liveKeys, i)
		after[token] = item
		if partner, ok := before[token]; ok {
			before[token], after[token] = a.align(path.Append(a.steps[token]), at.Elem(), partner, item)
		}
	}
	a.noteOrder(path, desiredKeys, liveKeys)
	return before, after
}

func (a *aligner) noteOrder(path fieldpath.Path, desired, live []string) {
	if desired, live := shared(desired, live), shared(live, desired); !slices.Equal(desired, live) {
		a.wholes = append(a.wholes, Change{Steps: path, Desired: desired, Live: live, Reordered: true})
	}
}

// shared returns the keys that others have too.
func shared(keys, others []string) []string {
	set := sets.New(others...)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !set.Has(key) })
}

func isMap(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

// itemKeys returns a field that tells the items of both lists apart, and its values; or "" if there is none.
func itemKeys(at *kube.Schema, desired, live []any) (field string, desiredKeys, liveKeys []string) {
	mergeKey, _ := at.Merge()
	for _, field := range []string{mergeKey, "name", "key", "type"} {
		desiredKeys, desiredOK := keysBy(field, desired)
		if liveKeys, liveOK := keysBy(field, live); field != "" && desiredOK && liveOK {
			return field, desiredKeys, liveKeys
		}
	}
	return "", nil, nil
}

func keysBy(field string, items []any) ([]string, bool) {
	keys := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if keys[i], ok = fieldpath.TextAt(item, field); !ok {
			return nil, false
		}
	}
	return keys, sets.New(keys...).Len() == len(keys)
}

func (a *aligner) stepsOf(pointer string) fieldpath.Path {
	parsed, _ := jsonpointer.New(pointer) // jsondiff has written it
	var path fieldpath.Path
	for _, token := range parsed.DecodedTokens() {
		step, ok := a.steps[token]
		if !ok {
			step = fieldpath.Step{Kind: fieldpath.Key, Key: token}
		}
		path = append(path, step)
	}
	return path
}

// likeness is equal for the same change in two comparisons, though a rule may have shifted the indexes.
func (c Change) likeness() string {
	values, _ := json.Marshal([]any{c.Desired, c.Live}) // they have come from JSON
	return withoutIndexes(c.Steps).String() + "\n" + string(values)
}

func withoutIndexes(path fieldpath.Path) fieldpath.Path {
	path = slices.Clone(path)
	for i, step := range path {
		if step.IsIndex() {
			path[i] = fieldpath.Step{Kind: fieldpath.Every}
		}
	}
	return path
}
