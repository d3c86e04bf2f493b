package predict

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A controllerRule names fields that a controller changes, in the objects of a selection.
type controllerRule struct {
	controller string
	rule       *rules.Rule
	selection  match.Selection
}

var controllerRules = sync.OnceValue(func() (found []controllerRule) {
	for _, preset := range rules.Presets() {
		for i := range preset.Rules {
			selections, _ := match.Selections(&preset.Rules[i]) // a test holds every preset faultless
			for _, selection := range selections {
				if preset.Controller != "" {
					found = append(found, controllerRule{preset.Controller, &preset.Rules[i], selection})
				}
			}
		}
	}
	return found
})

// runControllers gives another live value to each field that Git sets and that, by a preset, a controller changes. It
// returns the objects that it has changed, and whether each was synced before.
func (p *Predictor) runControllers(app *compare.App) (map[kube.Key]bool, error) {
	positions := map[kube.Key]int{}
	for i, pair := range app.Pairs {
		positions[pair.Key] = i
	}
	before := *app
	before.Pairs = nil
	wasSynced := map[kube.Key]bool{}
	index := match.NewIndex(app.Objects, app.Destination.Namespace)
	for _, c := range controllerRules() {
		for _, object := range index.Select(c.selection) {
			i, ok := positions[object.Key]
			if !ok || app.Pairs[i].Live == nil {
				continue
			}
			pair := app.Pairs[i]
			if app.Pairs[i].Live = c.change(app, pair); app.Pairs[i].Live == pair.Live {
				continue
			}
			if _, isChanged := wasSynced[pair.Key]; !isChanged {
				wasSynced[pair.Key], before.Pairs = false, append(before.Pairs, pair)
			}
		}
	}
	if len(before.Pairs) == 0 {
		return nil, nil
	}
	report, err := p.explainer.Compare(&before)
	if err != nil {
		return nil, err
	}
	for _, object := range report.Objects {
		wasSynced[object.Key()] = object.Status == compare.Synced
	}
	return wasSynced, nil
}

// change returns the live object after the controller's update, or the same one if there is nothing to update.
func (c controllerRule) change(app *compare.App, p compare.Pair) *unstructured.Unstructured {
	paths, _ := match.Paths(c.rule, p.GroupKind) // a test holds every preset faultless
	var patch kube.Patch
	for _, path := range paths {
		for field, value := range path.Find(p.Desired.Object) {
			pointer, _ := field.Pointer()
			text, _ := json.Marshal(anotherValue(field, value)) // it has come from JSON
			patch = append(patch, kube.Operation{Op: kube.Add, Path: pointer, Value: text})
		}
	}
	changed, err := patch.Apply(p.Live)
	if err == nil && len(patch) > 0 {
		if changed, err = app.APIServer.Update(changed, p.Live, c.controller); err == nil {
			return changed
		}
	}
	return p.Live
}

// placeholder is valid in a field of text and in one of bytes.
var placeholder = base64.StdEncoding.EncodeToString([]byte("another value"))

func anotherValue(field fieldpath.Path, value any) any {
	switch value := value.(type) {
	case int64:
		return value + 1
	case []any:
		return append(slices.Clone(value), map[string]any{"resources": []any{placeholder}})
	case map[string]any:
		other := maps.Clone(value)
		other["another-key"] = placeholder
		return other
	}
	if field.HasSuffix("failurePolicy") {
		return "Fail" // a controller only ever switches its webhook on
	}
	return placeholder
}

// hidePlaceholders takes made-up values out of a verdict, so that it is the same in every run. An object that only a
// preset's controller has made drift is likely to.
func hidePlaceholders(object *compare.Object, wasSynced map[kube.Key]bool) {
	if wasSynced[object.Key()] && object.Status == compare.Drifted {
		object.Status = compare.Likely
	}
	for i, change := range object.Changes {
		isRandom := change.Cause == compare.Random && change.Desired != nil && change.Live != nil
		if isRandom {
			object.Changes[i].Desired = "(one value)"
		}
		if isRandom || slices.ContainsFunc(controllerRules(), func(c controllerRule) bool { return c.controller == change.Manager }) {
			object.Changes[i].Live = "(another value)"
		}
	}
}
