package importer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// ignore returns text in the rule's kind, as Argo CD would hold it. Flux reads pointers in the same way.
func (r *importedRule) ignore(list stored.List, text string) stored.Ignore {
	return stored.Ignore{Scope: match.Scope{}.OfKind(r.kind()), List: list, Text: text}
}

// whyDead returns why a pointer or a jq expression does nothing. For one that may work it returns nil, and notes any doubt.
func (r *importedRule) whyDead(at rules.Position, list stored.List, text string) *diagnose.Problem {
	switch problem := diagnose.Text(r.ignore(list, text)); {
	case problem == nil || declared.IsTemplated(list, text):
	case problem.IsDead():
		return problem
	case problem.Partial, problem.Check == check.AlwaysTrue:
		r.notes.add(at, check.Doubtful, "%s", problem.Message())
	}
	return nil
}

// addPointer adds a JSON pointer. Where that names nothing and the meaning is clear, it adds what was meant.
func (r *importedRule) addPointer(at rules.Position, pointer string) {
	dead, paths := r.whyDead(at, stored.Pointers, pointer), r.ignore(stored.Pointers, pointer).Reach().Paths
	meant, isPattern := r.readAsPattern(pointer)
	switch {
	case gitops.IsMasked(pointer), dead == nil && (len(paths) == 0 || placeholder.MatchString(strings.Split(pointer, "/")[0])):
		r.notes.add(at, check.Dropped, "a template computes this pointer")
	case dead == nil:
		r.notePlaceholder(at, pointer)
		r.addLiteral(at, pointer)
	case dead.Fixable:
		r.notes.revive(at, dead.Cause, dead.Replacement)
		r.addLiteral(at, dead.Replacement)
	case isPattern:
		r.notes.revive(at, dead.Cause, meant.String())
		r.addPath(at, meant.String())
	case dead.Check == check.NoLeadingSlash, len(paths) == 0, paths[0].Last().Key == "":
		r.notes.add(at, check.Dropped, "%q had no effect: %s", pointer, dead.Cause)
	default:
		r.notes.add(at, check.Dead, "%s has no effect: %s", pointer, dead.Cause)
		r.addLiteral(at, pointer)
	}
}

func (r *importedRule) addLiteral(at rules.Position, pointer string) {
	ignore := r.ignore(stored.Pointers, pointer)
	path := ignore.Reach().Paths[0]
	if _, item, shifted := r.removed.Shifting(ignore); shifted {
		r.notes.add(at, check.Revived, "%s named a later item, since %s was removed first; now it names the item at that index", path,
			item)
	}
	r.removed.Add(ignore)
	// Argo CD reads -1 and 01 as indexes, and a rules file's paths do not.
	if slices.ContainsFunc(path, func(s fieldpath.Step) bool { return s.IsIndex() && (s.Index < 0 || s.Key != strconv.Itoa(s.Index)) }) {
		r.addJQ(at, asJQ(path))
		return
	}
	// A rules file reads some pointers in a way of its own.
	text, _ := path.Pointer()
	if parsed, err := fieldpath.Parse(text, r.kind()); err != nil || parsed.String() != path.String() {
		text = path.String()
	}
	r.addPath(at, text)
}

func asJQ(path fieldpath.Path) string {
	stages := make([]string, len(path))
	for i, step := range path {
		if stages[i] = (fieldpath.Path{step}).JQ(); step.Index < 0 {
			stages[i] = "arrays[" + step.Key + "]"
		}
	}
	return strings.Join(stages, " | ")
}

// readAsPattern reads a pointer with stars or brackets, or a field path that is listed as a pointer.
func (r *importedRule) readAsPattern(pointer string) (fieldpath.Path, bool) {
	if !strings.ContainsAny(pointer, "*[") {
		return nil, false
	}
	literal, err := fieldpath.FromPointer(pointer)
	if err == nil && !strings.Contains(pointer, "[") {
		return r.wildcards(literal)
	}
	if err == nil {
		pointer = strings.ReplaceAll(pointer[1:], "/", ".")
	}
	path, err := fieldpath.Parse(pointer, r.kind())
	return path, err == nil
}

// wildcards reads the stars in a path's keys, which no Kubernetes key holds, and reports whether it has any.
func (r *importedRule) wildcards(path fieldpath.Path) (fieldpath.Path, bool) {
	var meant fieldpath.Path
	found := false
	for i, step := range path {
		if _, flat := path[:i+1].FlatParent(r.kind()); flat {
			key := joinKeys(path[i:])
			return append(meant, fieldpath.KeyStep(pattern.Glob(strings.ReplaceAll(key, ".*", "*")))), found || strings.Contains(key, "*")
		}
		if step.Key == "*" {
			step, found = fieldpath.Step{Kind: fieldpath.Every}, true
		}
		meant = append(meant, step)
	}
	return meant, found
}

func joinKeys(path fieldpath.Path) string {
	keys := make([]string, len(path))
	for i, step := range path {
		keys[i] = step.Key
	}
	return strings.Join(keys, "/")
}
