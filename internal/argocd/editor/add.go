package editor

import (
	"errors"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

var errUnusual = errors.New("its layout is too unusual to edit; write it with a key or an item on each line")

// add writes what the places are to get, and verifies it. Each step makes one edit in a place at most, or edits that
// cannot meet.
func (e *Editor) add() error {
	if e.want == nil {
		e.want = meaning(e.file)
	}
	s := styleOf(e.file.Outline)
	for _, step := range []func(*Target, style) ([]gitops.Edit, error){e.addEntries, e.addRespect, e.extendKeys, e.addKeys} {
		var all []gitops.Edit
		// Of two insertions on one line, that of a place inside another must come first.
		for _, place := range slices.Backward(e.Targets) {
			edits, err := step(place, s)
			if errors.Is(err, errShared) {
				// It may get the same through its alias, which only the result can tell.
				e.suspect = e.errorf(place.Line, "%w", err)
			} else if err != nil {
				return e.errorf(place.Line, "%w", err)
			}
			all = append(all, edits...)
		}
		if err := e.apply(all); err != nil {
			return err
		}
	}
	return e.verify()
}

func (e *Editor) addEntries(p *Target, s style) ([]gitops.Edit, error) {
	if len(p.Entries) == 0 {
		return nil, nil
	}
	for _, entry := range p.Entries {
		e.expectItem(p, contentOf(entry), listKey)
	}
	return e.insert(p, insertion{lines: s.entries(p.Entries), style: s, next: p.next}, listKey)
}

func (e *Editor) addRespect(p *Target, s style) ([]gitops.Edit, error) {
	if !p.Respect {
		return nil, nil
	}
	e.expectItem(p, ignoredifferences.Respect, policyKey, optionsKey)
	return e.insert(p, insertion{lines: items([]string{ignoredifferences.Respect}), style: s, tagged: true}, policyKey, optionsKey)
}

func (e *Editor) insert(p *Target, in insertion, keys ...string) ([]gitops.Edit, error) {
	kind := yaml.SequenceNode
	if in.keys {
		kind = yaml.MappingNode
	}
	if p.Kind == gitops.Application && p.Node == nil {
		return nil, errors.New("it has no spec to write to")
	}
	r, err := e.route(p, kind, keys...)
	if err != nil {
		return nil, err
	}
	e.noteAnchors(p, keys)
	edit, err := in.into(r.from, r.path)
	return []gitops.Edit{edit}, err
}

func (e *Editor) noteAnchors(p *Target, keys []string) {
	node := e.file.Documents[p.Document]
	for _, key := range slices.Concat(p.Path, keys) {
		if node = e.index.Child(node, key); node != nil && node.Anchor != "" && e.suspect == nil {
			e.suspect = e.errorf(p.Line, "%s has the anchor &%s, so what we add would also reach its aliases; write those out", key, node.Anchor)
		}
	}
}
