package editor

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

var errUnusual = errors.New("its layout is too unusual to edit; write it with a key or an item on each line")

// add writes what the targets are to get. If some are to stay as they are, it starts again from the file as it was read.
func (e *Editor) add() error {
	if slices.ContainsFunc(e.Targets, func(t *Target) bool { return t.stays() && (t.hadAny() || len(t.adopted) > 0) }) {
		e.setFile(e.original)
		if err := e.strip(); err != nil {
			return err
		}
		if err := e.adopt(); err != nil {
			return err
		}
	}
	return e.inSteps(e.addEntries, e.addRespect, e.addPatch, e.extendKeys, e.addKeys)
}

// inSteps takes all targets through each step together, so that the file is parsed once a step, and verifies
// the result. The edits that a step makes in one target must not meet.
func (e *Editor) inSteps(steps ...func(*Target) ([]gitops.Edit, error)) error {
	e.style, e.want, e.suspect = styleOf(e.file.Outline), meaning(e.file), nil
	for _, step := range steps {
		var all []gitops.Edit
		// Of two insertions on one line, that of a target inside another must come first.
		for _, t := range slices.Backward(e.Targets) {
			if t.stays() {
				continue
			}
			edits, err := step(t)
			if errors.Is(err, errShared) {
				// It may get the same through its alias, which only the result can tell.
				e.suspect = e.errorf(t.Line, "%w", err)
			} else if err != nil {
				return e.errorf(t.Line, "%w", err)
			}
			all = append(all, edits...)
		}
		if err := e.apply(all); err != nil {
			return err
		}
	}
	// The edits went by lines, and the parser now says whether they did what was meant.
	if !reflect.DeepEqual(meaning(e.file), e.want) {
		return e.unsafe()
	}
	return nil
}

func (e *Editor) addEntries(t *Target) ([]gitops.Edit, error) {
	for _, entry := range t.Entries {
		e.expectItem(t, interpret("", stored.Content(entry)), entriesKey)
	}
	return e.insert(t, insertion{lines: t.carried().entries(e.style, t.Entries), next: t.next}, yaml.SequenceNode, entriesKey)
}

func (e *Editor) addRespect(t *Target) ([]gitops.Edit, error) {
	if !t.Respect {
		return nil, nil
	}
	e.expectItem(t, ignoredifferences.Respect, policyKey, optionsKey)
	return e.insert(t, insertion{lines: items(ignoredifferences.Respect), tagged: true}, yaml.SequenceNode, policyKey, optionsKey)
}

// insert adds to the list or the mapping at keys under a target.
func (e *Editor) insert(t *Target, in insertion, kind yaml.Kind, keys ...string) ([]gitops.Edit, error) {
	if len(in.lines) == 0 {
		return nil, nil
	}
	if t.Kind == gitops.Application && t.Node == nil {
		return nil, errors.New("it has no spec to write to")
	}
	r, err := e.route(t, kind, keys...)
	if err != nil {
		return nil, err
	}
	e.suspect = cmp.Or(e.suspect, r.anchored)
	in.style, in.keys, in.given = e.style, kind == yaml.MappingNode, t.Given
	edit, err := in.into(r.from, r.path)
	return []gitops.Edit{edit}, err
}
