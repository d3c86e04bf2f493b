package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Kind returns the one kind that the rule targets, or the empty kind.
func (r *Rule) Kind() schema.GroupKind {
	sets, _ := kube.KindSets(r.Target.Group, r.Target.Kind)
	if len(sets) != 1 {
		return schema.GroupKind{}
	}
	kind, _ := sets[0].Only()
	return kind
}

// AddPointer adds a JSON pointer that its tool reads literally, as Argo CD and Flux do. Where that names
// nothing and the meaning is plain, it adds what was meant.
func (r *Rule) AddPointer(at rules.Position, pointer string) {
	cause, mended := lint.WhyDeadPointer(pointer, r.Kind())
	literal, err := fieldpath.FromPointer(rooted(cmp.Or(mended, pointer)))
	meant, isPattern := r.readAsPattern(pointer)
	switch {
	case gitops.IsMasked(pointer):
		r.Notes.Add(at, Dropped, "a template computes this pointer")
	case cause != "" && mended == "" && isPattern:
		r.Revive(at, cause, meant.String())
		r.AddPath(at, meant.String())
	case err != nil || len(literal) == 0 || literal.Last().Key == "":
		r.Notes.Add(at, Dropped, "%q had no effect: %s", pointer, cause)
	case mended != "":
		r.Revive(at, cause, mended)
		r.addLiteral(at, literal)
	case cause != "":
		r.Notes.Add(at, Dead, "%s has no effect: %s", pointer, cause)
		r.addLiteral(at, literal)
	default:
		r.addLiteral(at, literal)
	}
}

// Revive notes that something had no effect, and what it is now read as.
func (r *Rule) Revive(at rules.Position, cause, reading string) {
	r.Notes.Add(at, Revived, "this had no effect: %s; read as %s", cause, reading)
}

// rooted drops a mark before the first slash, as the tools' pointer library does.
func rooted(pointer string) string { return strings.TrimLeft(pointer, ".#$ ") }

func (r *Rule) addLiteral(at rules.Position, literal fieldpath.Path) {
	r.noteShift(at, literal)
	if slices.ContainsFunc(literal, isNegativeIndex) {
		r.AddJQ(at, withNegativeIndexes(literal))
		return
	}
	// A rules file reads some pointers in a way of its own.
	text, _ := literal.Pointer()
	if ours, err := fieldpath.Parse(text, r.Kind()); err != nil || ours.String() != literal.String() {
		text = literal.String()
	}
	r.AddPath(at, text)
}

// readAsPattern reads a pointer with stars or brackets, or a field path in a pointer's place.
func (r *Rule) readAsPattern(pointer string) (fieldpath.Path, bool) {
	if !strings.ContainsAny(pointer, "*[") {
		return nil, false
	}
	literal, err := fieldpath.FromPointer(pointer)
	if err == nil && !strings.Contains(pointer, "[") {
		return r.Wildcards(literal)
	}
	if err == nil {
		pointer = strings.ReplaceAll(pointer[1:], "/", ".")
	}
	path, err := fieldpath.Parse(pointer, r.Kind())
	return path, err == nil
}

// Wildcards reads the stars in a path's keys, which no Kubernetes key holds, and reports whether it has any.
func (r *Rule) Wildcards(path fieldpath.Path) (fieldpath.Path, bool) {
	var meant fieldpath.Path
	found := false
	for i, step := range path {
		if _, flat := path[:i+1].FlatParent(r.Kind()); flat {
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

var negativeIndex = regexp.MustCompile(`^-[0-9]{1,9}$`)

func isNegativeIndex(step fieldpath.Step) bool { return negativeIndex.MatchString(step.Key) }

// withNegativeIndexes writes as jq what a path cannot say.
func withNegativeIndexes(path fieldpath.Path) string {
	stages := make([]string, len(path))
	for i, step := range path {
		if stages[i] = (fieldpath.Path{step}).JQ(); isNegativeIndex(step) {
			stages[i] = "arrays[" + step.Key + "]"
		}
	}
	return strings.Join(stages, " | ")
}

// noteShift tells of an index that an earlier pointer made name another item.
func (r *Rule) noteShift(at rules.Position, path fieldpath.Path) {
	if i := slices.IndexFunc(r.removedItems, func(item fieldpath.Path) bool { return item.Shifts(path) }); i >= 0 {
		r.Notes.Add(at, Revived, "%s named a later item, since %s was removed first; now it names the one that it counts to", path, r.removedItems[i])
	} else if path.Last().IsIndex() {
		r.removedItems = append(r.removedItems, path)
	}
}
