package appset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"dario.cat/mergo"
	"github.com/argoproj/argo-cd/v2/applicationset/utils"

	"github.com/driftrules/driftrules/internal/base/argoversion"
)

// A combination is a matrix or a merge generator.
type combination struct {
	Generators []map[string]any `json:"generators"`
	MergeKeys  []string         `json:"mergeKeys"`
}

func decodeCombination(config any, depth int) (combination, error) {
	if depth > 1 {
		return combination{}, errors.New("matrix and merge generators can be nested only once in Argo CD")
	}
	return decode[combination](config)
}

// child runs a generator of a combination.
func (e *expansion) child(ctx context.Context, index int, generator map[string]any, depth int) ([]params, error) {
	kinds := kindsOf(generator)
	if len(kinds) != 1 {
		return nil, fmt.Errorf("generators[%d]: %w", index, errNoGenerator)
	}
	selector := generator["selector"]
	if depth > 0 && !e.spec.ApplyNestedSelectors && !e.ArgoCD.Has(argoversion.AppliesNestedSelectors) {
		selector = nil
	}
	generated, err := e.generate(ctx, kinds[0], generator[kinds[0]], selector, depth+1)
	if err != nil {
		return nil, fmt.Errorf("generators[%d].%w", index, err)
	}
	return generated, nil
}

// A matrix with a selector may have this many times more pairs than the limit allows Applications.
const pairsPerSelected = 10

func (e *expansion) matrix(ctx context.Context, config any, selected func(params) bool, depth int) ([]params, error) {
	matrix, err := decodeCombination(config, depth)
	if err != nil {
		return nil, err
	}
	if len(matrix.Generators) != 2 {
		return nil, fmt.Errorf("want exactly two generators, got %d", len(matrix.Generators))
	}
	firsts, err := e.child(ctx, 0, matrix.Generators[0], depth)
	if err != nil {
		return nil, err
	}
	maxPairs := e.Limit.Max
	if selected != nil {
		maxPairs *= pairsPerSelected
	}
	// Count the pairs before any is built. The second generator runs again only if the first one's parameters change it.
	seconds := make([][]params, len(firsts))
	var previous map[string]any
	pairs := int64(0)
	for i, first := range firsts {
		second, err := e.interpolate(matrix.Generators[1], first)
		if err != nil {
			return nil, fmt.Errorf("generators[1]: %w", err)
		}
		if i > 0 && reflect.DeepEqual(second, previous) {
			seconds[i] = seconds[i-1]
		} else if seconds[i], err = e.child(ctx, 1, second, depth); err != nil {
			return nil, err
		} else if err := e.templates.retain(seconds[i]); err != nil {
			return nil, err
		}
		if previous, pairs = second, pairs+int64(len(seconds[i])); pairs > maxPairs {
			return nil, e.Limit.Exceeded()
		}
	}
	var generated []params
	for i, first := range firsts {
		for _, second := range seconds[i] {
			pair, err := e.pair(first, second)
			if err != nil {
				return nil, err
			}
			if selected == nil || selected(pair) {
				generated = append(generated, pair)
				err = e.templates.retain(pair)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return generated, nil
}

func (e *expansion) pair(first, second params) (params, error) {
	if !e.spec.GoTemplate {
		texts, err := utils.CombineStringMaps(first, second)
		pair := make(params, len(texts))
		for key, text := range texts {
			pair[key] = text
		}
		return pair, err
	}
	pair := params{}
	err := errors.Join(mergo.Merge(&pair, clone(second), mergo.WithOverride), mergo.Merge(&pair, first, mergo.WithOverride))
	return pair, err
}

// interpolate fills the second generator of a matrix with the first one's parameters.
// Its selector stays as it is, and so do its values, which it fills itself.
func (e *expansion) interpolate(generator map[string]any, p params) (map[string]any, error) {
	if len(p) == 0 {
		return generator, nil
	}
	filled, err := e.interpolateNested(generator, p)
	if err == nil {
		filled["selector"] = generator["selector"]
	}
	return filled, err
}

func (e *expansion) interpolateNested(generator map[string]any, p params) (map[string]any, error) {
	filled := maps.Clone(generator)
	if filled == nil {
		return nil, errNoGenerator
	}
	var err error
	if filled["selector"], err = e.templates.tree(generator["selector"], p); err != nil {
		return nil, err
	}
	for _, kind := range kindsOf(generator) {
		config, isMap := generator[kind].(map[string]any)
		if !isMap {
			continue // reported when it runs
		}
		config = maps.Clone(config)
		for key, value := range config {
			children, _ := value.([]any)
			switch key {
			case "values":
			case "generators":
				children = slices.Clone(children)
				for i := 0; i < len(children) && err == nil; i++ {
					child, _ := children[i].(map[string]any)
					children[i], err = e.interpolateNested(child, p)
				}
				config[key] = children
			default:
				config[key], err = e.templates.tree(value, p)
			}
			if err != nil {
				return nil, err
			}
		}
		filled[kind] = config
	}
	return filled, nil
}

func (e *expansion) merge(ctx context.Context, config any, depth int) ([]params, error) {
	merge, err := decodeCombination(config, depth)
	if err != nil {
		return nil, err
	}
	if len(merge.Generators) < 2 || len(merge.MergeKeys) == 0 {
		return nil, errors.New("want mergeKeys, and two or more generators")
	}
	var merged []params
	byKey := map[string]params{}
	for i, generator := range merge.Generators {
		generated, err := e.child(ctx, i, generator, depth)
		if err != nil {
			return nil, err
		}
		seen := make(map[string]bool, len(generated))
		for _, p := range generated {
			key, err := mergeKey(p, merge.MergeKeys)
			if err != nil {
				return nil, err
			}
			if seen[key] {
				return nil, fmt.Errorf("generators[%d] gives the merge key %.300s twice", i, key)
			}
			seen[key] = true
			switch base := byKey[key]; {
			case i == 0:
				byKey[key], merged = p, append(merged, p)
			case base == nil:
			case !e.spec.GoTemplate:
				maps.Copy(base, p)
			default:
				if err := mergo.Merge(&base, p, mergo.WithOverride); err != nil {
					return nil, err
				}
			}
		}
	}
	return merged, nil
}

func mergeKey(p params, names []string) (string, error) {
	key := make(params, len(names))
	for _, name := range names {
		key[name] = p[name]
	}
	text, err := json.Marshal(key)
	return string(text), err
}
