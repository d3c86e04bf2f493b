package controller

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/server/controller/managed"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// A timeline is an Application that the controller and other people change in turn. Entries go by their kind, of
// which there are few, so that others often write the very entry that the rules compile to.
type timeline struct {
	app *unstructured.Unstructured

	ownEntries, ownOptions []string
	ruled                  []string
	keep                   bool
}

var (
	someKind    = rapid.SampledFrom([]string{"ConfigMap", "Pod", "Service"})
	entriesPath = []string{"spec", "ignoreDifferences"}
	optionsPath = []string{"spec", "syncPolicy", "syncOptions"}
)

func (h *timeline) list(path []string) []any {
	items, _ := kube.ValueAt(h.app.Object, path...).([]any)
	return items
}

func (h *timeline) insert(t *rapid.T, path []string, item any) {
	items := h.list(path)
	put(h.app.Object, slices.Insert(items, rapid.IntRange(0, len(items)).Draw(t, "at"), item), path...)
}

func (h *timeline) addEntry(t *rapid.T) {
	kind := someKind.Draw(t, "kind")
	h.insert(t, entriesPath, map[string]any{"kind": kind, "jsonPointers": []any{"/metadata/generateName"}})
	h.ownEntries = append(h.ownEntries, kind)
}

func (h *timeline) addOption(t *rapid.T) {
	option := rapid.SampledFrom([]string{ignoredifferences.Respect, "Validate=false"}).Draw(t, "option")
	h.insert(t, optionsPath, option)
	h.ownOptions = append(h.ownOptions, option)
}

// revert takes both lists away and leaves the annotation, as applying a manifest without them can.
func (h *timeline) revert(t *rapid.T) {
	h.app.Object["spec"], h.ownEntries, h.ownOptions = map[string]any{}, nil, nil
	h.reconcile(t)
}

func (h *timeline) changeRules(t *rapid.T) {
	h.ruled, h.keep = rapid.SliceOfDistinct(someKind, rapid.ID).Draw(t, "ruled"), rapid.Bool().Draw(t, "keep")
}

func (h *timeline) reconcile(t *rapid.T) {
	var list []string
	for _, kind := range h.ruled {
		list = append(list, "{target: {kind: "+kind+"}, paths: [/metadata/generateName]}")
	}
	content := "rules: [" + strings.Join(list, ", ") + "]"
	if h.keep {
		content += ", onSync: keep"
	}
	file := parseRules(t, block(content))
	desired := func(app *argoapp.App) error {
		app.Objects = []*unstructured.Unstructured{}
		return nil
	}
	_, err := step(t, file, h.app, desired)
	must(t, err)
	if d, err := step(t, file, h.app, desired); err != nil || d.change.Patch != nil {
		t.Fatalf("a second pass gives %s, %v", d.change.Patch, err)
	}
	h.checkUpToDate(t)
}

// checkUpToDate wants all hand-written entries, and after them just the managed ones that those lack.
func (h *timeline) checkUpToDate(t *rapid.T) {
	var kinds, options []string
	for _, entry := range h.list(entriesPath) {
		kinds = append(kinds, entry.(map[string]any)["kind"].(string))
	}
	for _, option := range h.list(optionsPath) {
		options = append(options, option.(string))
	}
	added := slices.DeleteFunc(slices.Clone(h.ruled), func(kind string) bool { return slices.Contains(h.ownEntries, kind) })
	split := min(len(kinds), len(h.ownEntries))
	wantOptions := h.ownOptions
	addsRespect := h.keep && !slices.Contains(wantOptions, ignoredifferences.Respect)
	if addsRespect {
		wantOptions = append(slices.Clone(wantOptions), ignoredifferences.Respect)
	}
	_, recorded := h.app.GetAnnotations()[managed.Annotation]
	got, want := fmt.Sprint(sorted(kinds[:split]), sorted(kinds[split:]), sorted(options), recorded),
		fmt.Sprint(sorted(h.ownEntries), sorted(added), sorted(wantOptions), len(added) > 0 || addsRespect)
	if got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }

func TestNoTimelineLosesAnEntry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := &timeline{app: application(t, "")}
		t.Repeat(map[string]func(*rapid.T){
			"add an entry": h.addEntry, "add an option": h.addOption, "revert": h.revert,
			"change the rules": h.changeRules, "reconcile": h.reconcile,
		})
		h.ruled, h.keep = nil, false
		h.reconcile(t)
	})
}
