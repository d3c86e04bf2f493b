package appset

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/applicationset/utils"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// generatorKinds are in the order in which Argo CD runs those that share a list item.
var generatorKinds = []string{
	"list", "clusters", "git", "scmProvider", "clusterDecisionResource", "pullRequest", "matrix", "merge", "plugin",
}

var errNoGenerator = errors.New("want one of " + strings.Join(generatorKinds, ", "))

func kindsOf(generator map[string]any) []string {
	return slices.DeleteFunc(slices.Clone(generatorKinds), func(kind string) bool { return generator[kind] == nil })
}

// generate runs one generator, and keeps what its selector matches. depth counts the generators around it.
func (e *expansion) generate(ctx context.Context, kind string, config, selector any, depth int) ([]params, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	selected, err := parseSelector(selector)
	if err != nil {
		return nil, fmt.Errorf("selector: %w", err)
	}
	var generated []params
	switch kind {
	case "list":
		generated, err = e.list(config)
	case "clusters":
		generated, err = e.clusters(config)
	case "git":
		generated, err = e.git(ctx, config)
	case "matrix":
		generated, err = e.matrix(ctx, config, selected, depth)
		selected = nil
	case "merge":
		generated, err = e.merge(ctx, config, depth)
	default:
		generated, err = e.service(kind, config)
	}
	if selected != nil {
		generated = slices.DeleteFunc(generated, func(p params) bool { return !selected(p) })
	}
	if err == nil {
		err = e.Limit.Check(int64(len(generated)))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kind, err)
	}
	return generated, nil
}

// parseSelector returns nil if there is no selector.
func parseSelector(content any) (func(params) bool, error) {
	if content == nil {
		return nil, nil
	}
	declared, err := decode[metav1.LabelSelector](content)
	if err != nil {
		return nil, err
	}
	selector, err := utils.LabelSelectorAsSelector(&declared)
	if err != nil {
		return nil, err
	}
	return func(p params) bool { return selector.Matches(labels.Set(utils.ConvertToMapStringString(flatten(p)))) }, nil
}

func (e *expansion) list(config any) ([]params, error) {
	list, err := decode[struct {
		Elements     []stdjson.RawMessage `json:"elements"`
		ElementsYaml string               `json:"elementsYaml"`
	}](config)
	if err != nil {
		return nil, err
	}
	generated := make([]params, len(list.Elements))
	for i, element := range list.Elements {
		err := plainTypeError(stdjson.Unmarshal(element, &generated[i]))
		if err == nil && !e.spec.GoTemplate {
			generated[i], err = plainElement(generated[i])
		}
		if err != nil {
			return nil, fmt.Errorf("elements[%d]: %w", i, err)
		}
	}
	if list.ElementsYaml == "" {
		return generated, nil
	}
	more, err := parseYAML[[]params]("elementsYaml", []byte(list.ElementsYaml), e.Limits)
	return append(generated, more...), err
}

// plainElement reads an element for a set without goTemplate, where only strings are allowed.
func plainElement(element params) (params, error) {
	for key, value := range element {
		texts := map[string]any{key: value}
		if key == "values" {
			var isMap bool
			if texts, isMap = value.(map[string]any); !isMap {
				return nil, errors.New("values must be a mapping")
			}
		}
		for name, text := range texts {
			if _, ok := text.(string); !ok {
				return nil, fmt.Errorf("%s must be a string: quote it, or set goTemplate: true", name)
			}
		}
	}
	return flatten(element), nil
}
