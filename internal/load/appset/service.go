package appset

import (
	"encoding/json"
	"fmt"

	"github.com/argoproj/argo-cd/v2/applicationset/utils"
	"github.com/gosimple/slug"
)

// service stands in for a generator that calls a service, with the answers that the user gave.
func (e *expansion) service(kind string, config any) ([]params, error) {
	generator, err := decode[struct {
		Values map[string]string `json:"values"`
		Input  struct {
			Parameters map[string]any `json:"parameters"`
		} `json:"input"`
	}](config)
	if err != nil {
		return nil, err
	}
	if e.Answers == nil {
		return nil, missingInput{fmt.Errorf("this generator %w", ErrNeedsService)}
	}
	var generated []params
	data, err := json.Marshal(e.Answers)
	if err == nil {
		err = json.Unmarshal(data, &generated)
	}
	if err != nil {
		return nil, fmt.Errorf("its answers: %w", err)
	}
	for i, p := range generated {
		if kind != "plugin" {
			completeAnswer(kind, p, e.Answers[i])
		}
		if !e.spec.GoTemplate || p == nil {
			p = flatten(p)
		}
		if kind == "plugin" {
			p["generator"] = params{"input": params{"parameters": generator.Input.Parameters}}
		}
		if kind == "clusterDecisionResource" { // its values are no templates
			e.setGroup(p, "values", generator.Values)
		} else if err := e.addValues(p, generator.Values); err != nil {
			return nil, err
		}
		generated[i] = p
	}
	return generated, nil
}

type derivedParam struct {
	name, from string
	derive     func(string) string
}

// derivedParams are those that Argo CD works out from others, so that an answer need not hold them.
var derivedParams = map[string][]derivedParam{
	"pullRequest": {
		{"branch_slug", "branch", branchSlug},
		{"target_branch_slug", "target_branch", branchSlug},
		{"head_short_sha", "head_sha", firstBytes(8)},
		{"head_short_sha_7", "head_sha", firstBytes(7)},
	},
	"scmProvider": {
		{"branchNormalized", "branch", utils.SanitizeName},
		{"short_sha", "sha", firstBytes(8)},
		{"short_sha_7", "sha", firstBytes(7)},
	},
}

// completeAnswer makes numbers strings, as these generators give them, and adds the derived parameters.
func completeAnswer(kind string, p, given params) {
	for key, value := range p {
		if _, isNumber := value.(float64); isNumber {
			p[key] = fmt.Sprint(given[key])
		}
	}
	for _, param := range derivedParams[kind] {
		if from, ok := p[param.from].(string); ok && p[param.name] == nil {
			p[param.name] = param.derive(from)
		}
	}
}

func firstBytes(n int) func(string) string {
	return func(text string) string { return text[:min(n, len(text))] }
}

func branchSlug(branch string) string {
	slugOptions.Lock()
	defer slugOptions.Unlock()
	slug.MaxLength, slug.EnableSmartTruncate = 50, true
	return slug.Make(slug.Substitute(branch, map[string]string{"_": "-"}))
}
