package ignoredifferences_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A story is an object that was synced, then changed in the cluster and in Git, and a path that a rule ignores in it.
type story struct {
	kind
	path                  string
	synced, live, desired any
	// named are the fields that the path names in the cluster or in Git.
	named []string
}

// drawPath walks down a value. It returns the steps, and the keys among them.
func (f *form) drawPath(t *rapid.T, value any) (steps []step, keys []string) {
	var next step
	switch content := value.(type) {
	case map[string]any:
		if len(content) == 0 {
			return nil, nil
		}
		// Each key is as likely as there is much to find below it.
		var weighted []string
		for _, key := range slices.Sorted(maps.Keys(content)) {
			weighted = append(weighted, slices.Repeat([]string{key}, f.fields[key].depth())...)
		}
		key := weighted[rapid.Uint64().Draw(t, "key")*0x9e3779b97f4a7c15>>33%uint64(len(weighted))]
		if next, keys = keyStep(key), []string{key}; rapid.IntRange(0, 19).Draw(t, "every") == 10 {
			next = everyStep
		}
		f, value = f.fields[key], content[key]
	case []any:
		index := rapid.IntRange(0, len(content)-1).Draw(t, "index")
		choices := []step{everyStep, {text: "[" + strconv.Itoa(index) + "]", item: func(i int, _ any) bool { return i == index }}}
		item, _ := content[index].(map[string]any)
		for _, field := range []string{"name", "port", "mountPath", "key"} {
			if item[field] != nil {
				has := func(_ int, other any) bool {
					fields, _ := other.(map[string]any)
					return fields[field] == item[field]
				}
				choices = slices.Insert(choices, 0, step{text: fmt.Sprintf("[%s=%v]", field, item[field]), item: has})
			}
		}
		next, f, value = rapid.SampledFrom(choices).Draw(t, "step"), f.item, content[index]
	default:
		return nil, nil
	}
	if rapid.IntRange(0, 9).Draw(t, "stop") == 5 {
		return []step{next}, keys
	}
	moreSteps, moreKeys := f.drawPath(t, value)
	return append([]step{next}, moreSteps...), append(keys, moreKeys...)
}

func (f *form) depth() int {
	deepest := 0
	for _, child := range f.fields {
		deepest = max(deepest, child.depth())
	}
	if f.item != nil {
		return f.item.depth()
	}
	return deepest + 1
}

func drawStory(t *rapid.T) story {
	s := story{kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
	s.synced = s.form.draw(t)
	steps, near := s.form.drawPath(t, s.synced)
	s.path = s.field
	for _, one := range steps {
		s.path += one.text
	}
	s.live, s.desired = s.synced, s.synced
	for range rapid.IntRange(0, 1).Draw(t, "changes in the cluster") {
		s.live = s.form.edit(t, s.live, near)
	}
	for range rapid.IntRange(1, 2).Draw(t, "changes in Git") {
		s.desired = s.form.edit(t, s.desired, near)
	}
	s.named = slices.Concat(s.form.named(s.field, s.live, steps), s.form.named(s.field, s.desired, steps))
	return s
}

func (s story) names(leaf string) bool {
	return slices.ContainsFunc(s.named, func(field string) bool {
		rest, ok := strings.CutPrefix(leaf, field)
		return ok && (rest == "" || strings.ContainsAny(rest[:1], ".[ "))
	})
}

func (s story) object(content any) object {
	return (&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": s.apiVersion, "kind": s.name, "metadata": map[string]any{"name": "one", "namespace": "default"}, s.field: content,
	}}).DeepCopy()
}

func (s story) leaves(content any) map[string]string {
	leaves := map[string]string{}
	s.form.addLeaves(leaves, s.field, content)
	return leaves
}

// changes lists the fields that are ignored or that changed.
func (s story) changes() string {
	synced, live, desired := s.leaves(s.synced), s.leaves(s.live), s.leaves(s.desired)
	var lines []string
	for _, at := range keysOf(synced, live, desired) {
		if a, b, c := synced[at], live[at], desired[at]; s.names(at) || a != b || a != c {
			lines = append(lines, fmt.Sprintf("%s: synced %q, live %q, Git %q", at, a, b, c))
		}
	}
	return strings.Join(lines, "\n")
}

func keysOf(all ...map[string]string) []string {
	union := map[string]string{}
	for _, leaves := range all {
		maps.Copy(union, leaves)
	}
	return slices.Sorted(maps.Keys(union))
}

// harm syncs under Respect, and compares the outcome with that of a plain sync. It returns "" if they differ only as the rule
// asks, or if a plain sync would fail too.
func (s story) harm(t testing.TB, entries []v1alpha1.ResourceIgnoreDifferences) string {
	live := withLastApplied(s.object(s.synced))
	live.Object[s.field] = s.object(s.live).Object[s.field]
	s.form.setDefaults(live.Object[s.field])
	live.SetUID("1")
	plain, err := applied(s.object(s.desired), live)
	if err != nil || s.form.misfit(plain.Object[s.field]) != "" {
		return ""
	}
	after, err := respected(t, entries, s.object(s.desired), live)
	if err == nil {
		after, err = applied(after, live)
	}
	if err != nil {
		return "the sync fails: " + err.Error()
	}
	s.form.setDefaults(plain.Object[s.field])
	s.form.setDefaults(after.Object[s.field])
	synced, before, inGit := s.leaves(s.synced), s.leaves(live.Object[s.field]), s.leaves(s.desired)
	if why := s.form.misfit(after.Object[s.field]); why != "" {
		// The manual says that an ignored field which Git adds is not created, and that the sync fails if the server needs it.
		for at := range inGit {
			if s.names(at) && before[at] == "" {
				return ""
			}
		}
		return "the API server refuses the sync: " + why
	}
	want, got := s.leaves(plain.Object[s.field]), s.leaves(after.Object[s.field])
	for _, at := range keysOf(want, got) {
		mayStay := s.names(at) || inGit[at] == "" && synced[at] == "" // ignored, or not Git's
		if got[at] != want[at] && (!mayStay || got[at] != before[at]) {
			return fmt.Sprintf("%s is %q; it was %q, and a plain sync makes it %q", at, got[at], before[at], want[at])
		}
	}
	return ""
}

// compile returns the entries for Git's new commit, and the checks that fire on it or that had refused the one before.
func (s story) compile(t *rapid.T, target string, withManifests bool) (entries []v1alpha1.ResourceIgnoreDifferences, fired []string) {
	file, err := rules.Parse("f", fmt.Appendf(nil, "{version: 1, onSync: keep, rules: [{target: %s, paths: [%q]}]}", target, s.path))
	if err != nil {
		t.Fatal(err)
	}
	for commit, content := range []any{s.synced, s.desired} {
		var app application
		if withManifests {
			app.Objects = []object{s.object(content)}
		}
		spec, err := ignoredifferences.ForApplication(file.Set, app)
		if _, refused := errors.AsType[rules.Diagnostics](err); refused {
			return nil, []string{"refused"}
		} else if commit == 0 {
			continue
		}
		for _, d := range spec.Diagnostics {
			if d.Severity != rules.Note || d.Check == check.FrozenSelector {
				fired = append(fired, d.Check)
			}
		}
		if spec.AddRespect {
			entries = spec.Entries
		}
	}
	return entries, fired
}

// explains reports whether a check that fired has warned of a harm. A warning about one thing excuses no other.
func explains(fired []string, harm string) bool {
	return slices.ContainsFunc(fired, func(id string) bool {
		switch id {
		case check.FrozenOrder:
			return strings.Contains(harm, order+" is")
		case check.FrozenSelector:
			return strings.HasPrefix(harm, "spec.selector.matchLabels")
		case check.AddedItem:
			return false // harm passes over what it warns of
		}
		return true
	})
}

const storiesPerCheck = 10

// A sync under Respect must leave each field that no rule names as a plain sync would, and each named one either so or as it was.
// Otherwise a check must have fired. For a wider search, pass -rapid.checks=20000 and another -rapid.seed.
func TestSyncLosesNothingUnreported(t *testing.T) {
	for _, mode := range []string{"with manifests", "without manifests"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			var synced, unreported int
			rapid.Check(t, func(rt *rapid.T) {
				for range storiesPerCheck {
					s := drawStory(rt)
					target := rapid.SampledFrom([]string{"{kind: " + s.name + "}", "{name: one}"}).Draw(rt, "target")
					entries, fired := s.compile(rt, target, mode == "with manifests")
					if entries == nil {
						continue
					}
					if synced++; len(fired) == 0 {
						unreported++
					}
					if mode == "without manifests" {
						fired = append(fired, check.FrozenSelector) // no rule is at fault, so only the manual can say it
					}
					if harm := s.harm(t, entries); harm != "" && !explains(fired, harm) {
						rt.Fatalf("%s\nrule: %s %s\nfired: %v\nentries: %s\n%s", harm, target, s.path, fired, asJSON(entries), s.changes())
					}
				}
			})
			if t.Logf("%d syncs, %d of them without a warning", synced, unreported); unreported < synced/4 {
				t.Error("the checks fire on nearly everything, so the test shows little")
			}
		})
	}
}
