package ignoredifferences_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/testutil/argosync"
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

// drawPath returns steps along the keys, or along the first of them. The items that it names are in the value.
func (f *form) drawPath(r *rand.Rand, value any, keys []string) []step {
	var next step
	switch items, _ := value.([]any); {
	case len(items) > 0:
		index := r.IntN(len(items))
		choices := []step{everyStep, {text: "[" + strconv.Itoa(index) + "]", item: func(i int, _ any) bool { return i == index }}}
		item, _ := items[index].(map[string]any)
		for _, field := range []string{"name", "port", "mountPath", "key"} {
			has := func(_ int, other any) bool {
				fields, _ := other.(map[string]any)
				return fields[field] == item[field]
			}
			if item[field] != nil {
				choices = append(choices, step{text: fmt.Sprintf("[%s=%v]", field, item[field]), item: has})
			}
		}
		next, f, value = pick(r, choices), f.item, items[index]
	case f.item == nil && len(keys) > 0:
		if next = keyStep(keys[0]); r.IntN(20) == 0 {
			next = everyStep
		}
		content, _ := value.(map[string]any)
		f, value, keys = f.fields[keys[0]], content[keys[0]], keys[1:]
	default:
		return nil
	}
	if r.IntN(12) == 0 {
		return []step{next}
	}
	return append([]step{next}, f.drawPath(r, value, keys)...)
}

// drawStory keeps the changes near the rule's path, since that is where a rule does harm.
func drawStory(r *rand.Rand) story {
	s := story{kind: pick(r, kinds)}
	if r.IntN(3) == 0 {
		s.kind = kinds[0] // a workload has the most to go wrong
	}
	keys := s.form.drawKeys(r)
	near := func() []string { return keys[:max(len(keys)-r.IntN(5), 0)] }
	s.synced = s.form.draw(r, keys)
	steps := s.form.drawPath(r, s.synced, keys)
	s.path = s.field
	for _, one := range steps {
		s.path += one.text
	}
	s.live, s.desired = s.synced, s.synced
	for range r.IntN(2) {
		s.live = s.form.edit(r, s.live, near())
	}
	for range 1 + r.IntN(3) {
		s.desired = s.form.edit(r, s.desired, near())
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

var otherProtocol = strings.NewReplacer("=TCP", "=UDP", "=UDP", "=TCP")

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
	after, err := argosync.Respected(t, entries, s.object(s.desired), live)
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
		// A patch knows a port by its number alone, so an ignored field also stays when Git changes the protocol.
		stays := got[at] == before[at] || s.names(at) && got[at] == before[otherProtocol.Replace(at)]
		if got[at] != want[at] && (!mayStay || !stays) {
			return fmt.Sprintf("%s is %q; it was %q, and a plain sync makes it %q", at, got[at], before[at], want[at])
		}
	}
	return ""
}

// compile returns the entries for Git's new commit, and the checks that fire on it or that had refused the one before.
func (s story) compile(t *testing.T, target string, withManifests bool) (entries []v1alpha1.ResourceIgnoreDifferences, fired []string) {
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
		case check.RemovedItem:
			return strings.HasPrefix(harm, "the ") || strings.HasSuffix(harm, `makes it ""`) // a failure, or something that comes back
		case check.AddedItem:
			return false // harm passes over what it warns of
		}
		return true
	})
}

var (
	seed    = flag.Uint64("sync.seed", 1, "the seed of the stories that TestSyncLosesNothingUnreported draws")
	stories = flag.Int("sync.stories", 1000, "how many stories it draws, with and without manifests")
)

// A sync under Respect must leave each field that no rule names as a plain sync would, and each named one either so or as it was.
// Otherwise a check must have fired. For a wider search, pass -sync.stories=50000 and another -sync.seed.
func TestSyncLosesNothingUnreported(t *testing.T) {
	for _, mode := range []string{"with manifests", "without manifests"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			var synced, unreported, harmed int
			for i := range *stories {
				r := rand.New(rand.NewPCG(*seed, uint64(i)))
				s := drawStory(r)
				target := pick(r, []string{"{kind: " + s.name + "}", "{kind: " + s.name + "}", "{name: one}"})
				entries, fired := s.compile(t, target, mode == "with manifests")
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
					t.Errorf("story %d: %s\nrule: %s %s\nfired: %v\nentries: %s\n%s",
						i, harm, target, s.path, fired, asJSON(entries), s.changes())
					if harmed++; harmed == 10 {
						t.FailNow()
					}
				}
			}
			if t.Logf("%d syncs, %d of them without a warning", synced, unreported); unreported < synced/4 {
				t.Error("the checks fire on nearly everything, so the test shows little")
			}
		})
	}
}
