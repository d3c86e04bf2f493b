package rules_test

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A presetExample is the manifests in testdata/presets. In them hidden(git|live) is drift that the preset must
// hide, and shown(git|live) is a neighbouring change that it must not.
type presetExample string

var changeMarker = regexp.MustCompile(`(hidden|shown)\(([^|\n]*)\|([^)\n]*)\)`)

// objects returns the manifests with the chosen changes made. They are counted from 0.
func (e presetExample) objects(t *testing.T, changes ...int) []*unstructured.Unstructured {
	i := -1
	return testutil.Objects(t, changeMarker.ReplaceAllStringFunc(string(e), func(marker string) string {
		sides := changeMarker.FindStringSubmatch(marker)
		if i++; slices.Contains(changes, i) {
			return sides[3]
		}
		return sides[2]
	}))
}

func (e presetExample) changes() (hidden, shown []int) {
	for i, marker := range changeMarker.FindAllStringSubmatch(string(e), -1) {
		if marker[1] == "hidden" {
			hidden = append(hidden, i)
		} else {
			shown = append(shown, i)
		}
	}
	return hidden, shown
}

func (e presetExample) hasNeighbours() bool {
	var otherField, lookAlike bool
	for document := range strings.SplitSeq(string(e), "\n---\n") {
		hidden, shown := presetExample(document).changes()
		otherField = otherField || shown != nil && hidden != nil
		lookAlike = lookAlike || shown != nil && hidden == nil
	}
	return otherField && lookAlike
}

// The presets that cannot be used everywhere, with the check that refuses them.
var (
	refusedUnderKeep = map[string]string{
		"argo-rollouts-istio":    check.FrozenList,
		"flux-marks":             check.FrozenObject,
		"openshift-pull-secrets": check.FrozenList,
	}
	refusedWithoutManifests = map[string]string{
		"argo-rollouts":       check.NeedsManifests,
		"argo-rollouts-istio": check.NeedsManifests,
		"autoscaled-replicas": check.NeedsManifests,
	}
)

func TestPresetsHideTheirDriftAndNoMore(t *testing.T) {
	for _, preset := range rules.Presets() {
		t.Run(preset.Name, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile("testdata/presets/" + preset.Name + ".yaml")
			example := presetExample(text)
			if err != nil || !example.hasNeighbours() {
				t.Fatalf("each preset needs an example with its drift, another changed field and a look-alike object: %v", err)
			}
			checkEachPartMatters(t, example, preset)
			git := example.objects(t)
			for _, use := range []struct {
				name    string
				onSync  rules.OnSync
				objects []*unstructured.Unstructured
				refusal string
			}{
				{"overwrite", rules.Overwrite, git, ""},
				{"keep", rules.Keep, git, refusedUnderKeep[preset.Name]},
				{"without manifests", rules.Overwrite, nil, refusedWithoutManifests[preset.Name]},
			} {
				t.Run(use.name, func(t *testing.T) {
					spec, err := compilePreset(rules.Set{OnSync: use.onSync, Rules: preset.Rules}, use.objects)
					if refusal := firstRefusal(err); refusal != use.refusal {
						t.Fatalf("refused by %q, want %q: %v", refusal, use.refusal, err)
					}
					if err == nil {
						checkVerdicts(t, example, spec)
					}
				})
			}
		})
	}
}

func compilePreset(set rules.Set, objects []*unstructured.Unstructured) (*ignoredifferences.Spec, error) {
	return ignoredifferences.ForApplication(set, ignoredifferences.Application{Objects: objects, Namespace: testutil.Namespace})
}

func firstRefusal(err error) string {
	found, _ := errors.AsType[rules.Diagnostics](err)
	for _, diagnostic := range found {
		if diagnostic.Severity == rules.Error {
			return diagnostic.Check
		}
	}
	return ""
}

func checkVerdicts(t *testing.T, example presetExample, spec *ignoredifferences.Spec) {
	git := example.objects(t)
	hidden, shown := example.changes()
	if drifted := testutil.Drifted(t, spec.Entries, nil, git, example.objects(t, hidden...)); len(drifted) > 0 {
		t.Errorf("%v still drifted under %+v", drifted, spec.Entries)
	}
	for _, change := range shown {
		if len(testutil.Drifted(t, spec.Entries, nil, git, example.objects(t, append(hidden, change)...))) != 1 {
			t.Errorf("change %d is hidden by %+v", change, spec.Entries)
		}
	}
}

// checkEachPartMatters holds an example to real drift, and to exercising every rule.
func checkEachPartMatters(t *testing.T, example presetExample, preset rules.Preset) {
	git := example.objects(t)
	hidden, _ := example.changes()
	for _, change := range hidden {
		if len(testutil.Drifted(t, nil, nil, git, example.objects(t, change))) != 1 {
			t.Errorf("change %d is no drift even without the preset", change)
		}
	}
	for i := range preset.Rules {
		spec, err := compilePreset(rules.Set{Rules: slices.Delete(slices.Clone(preset.Rules), i, i+1)}, git)
		if err != nil || len(testutil.Drifted(t, spec.Entries, nil, git, example.objects(t, hidden...))) == 0 {
			t.Errorf("the example does not need rule %d: %v", i, err)
		}
	}
}

func TestPresetsExplainThemselvesAndAllowNothing(t *testing.T) {
	report := regexp.MustCompile(`^https://github\.com/[\w.-]+/[\w.-]+/(issues|pull)/\d+$`)
	for _, preset := range rules.Presets() {
		if preset.Summary == "" || preset.Why == "" || !slices.ContainsFunc(preset.Sources, report.MatchString) {
			t.Errorf("%s needs a summary, a why and a report", preset.Name)
		}
		if slices.ContainsFunc(preset.Rules, func(rule rules.Rule) bool { return len(rule.Allow) > 0 }) {
			t.Errorf("%s allows a check, which only its user may do", preset.Name)
		}
	}
}
