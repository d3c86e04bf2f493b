// Package fieldpath is the language that names fields: it parses paths, finds them in objects, and writes
// them as JSON pointers and as jq.
package fieldpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"

	"github.com/driftrules/driftrules/internal/base/pattern"
)

// A Path names a set of fields. The empty path is the whole object.
type Path []Step

// A Step leads from a mapping or a list to some of its values.
type Step struct {
	Kind    StepKind
	Key     string            // for Key and IndexOrKey
	Index   int               // for Index and IndexOrKey
	Pattern pattern.Pattern   // for Keys
	Except  []pattern.Pattern // for Keys
	Where   []Condition       // for Items; all must hold
}

// A StepKind says how a step chooses.
type StepKind uint8

// The kinds of step.
const (
	Key        StepKind = iota // one key of a mapping
	Keys                       // the keys that a pattern holds
	Index                      // one item of a list
	Items                      // the items that meet conditions
	IndexOrKey                 // digits that do not say which of the two they are
	Every                      // every item or key
)

// A Condition holds for a list item whose field, read as text, is one of the values.
type Condition struct {
	Field  []string
	Values []pattern.Pattern
}

// Of returns the path through literal keys.
func Of(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i] = Step{Kind: Key, Key: key}
	}
	return path
}

// KeyStep returns the step to the keys that a pattern holds.
func KeyStep(keys pattern.Pattern) Step {
	if key, ok := keys.Literal(); ok {
		return Step{Kind: Key, Key: key}
	}
	return Step{Kind: Keys, Pattern: keys}
}

// ItemStep returns the step to the items whose field has one of the values.
func ItemStep(field string, values ...string) Step {
	condition := Condition{Field: []string{field}}
	for _, value := range values {
		condition.Values = append(condition.Values, pattern.Literal(value))
	}
	return Step{Kind: Items, Where: []Condition{condition}}
}

// Append returns a longer path, and leaves p as it is.
func (p Path) Append(steps ...Step) Path { return slices.Concat(p, steps) }

// Last returns the final step of a path that is not empty.
func (p Path) Last() Step { return p[len(p)-1] }

// Is reports whether p consists of exactly these literal keys.
func (p Path) Is(keys ...string) bool { return len(p) == len(keys) && p.HasPrefix(keys...) }

// HasPrefix reports whether p starts with these literal keys.
func (p Path) HasPrefix(keys ...string) bool {
	return len(p) >= len(keys) && slices.EqualFunc(p[:len(keys)], keys, Step.isKey)
}

// HasSuffix reports whether p ends with these literal keys.
func (p Path) HasSuffix(keys ...string) bool {
	return len(p) >= len(keys) && p[len(p)-len(keys):].HasPrefix(keys...)
}

func (s Step) isKey(key string) bool { return s.Kind == Key && s.Key == key }

// TakesKey reports whether the step leads to this key of a mapping.
func (s Step) TakesKey(key string) bool {
	switch s.Kind {
	case Key, IndexOrKey:
		return s.Key == key
	case Keys:
		return s.Pattern.Match(key) && !slices.ContainsFunc(s.Except, func(p pattern.Pattern) bool { return p.Match(key) })
	}
	return s.Kind == Every
}

// OnLists reports whether the step can lead to a list's items.
func (s Step) OnLists() bool { return s.Kind != Key && s.Kind != Keys }

// IsIndex reports whether the step can choose an item by its position.
func (s Step) IsIndex() bool { return s.Kind == Index || s.Kind == IndexOrKey }

// IsWildcard reports whether the step can lead to several keys.
func (s Step) IsWildcard() bool { return s.Kind == Keys || s.Kind == Every }

// Overlaps reports whether one path may lead to, into or above a field of the other. It errs toward true.
func (p Path) Overlaps(other Path) bool {
	n := min(len(p), len(other))
	return slices.EqualFunc(p[:n], other[:n], Step.overlaps)
}

func (s Step) overlaps(other Step) bool {
	switch {
	case s.IsIndex() && other.IsIndex():
		return s.Index == other.Index || s.Index < 0 != (other.Index < 0) // a negative index counts from the end
	case s.OnLists() && other.OnLists():
		return true
	case s.Kind == Key || s.Kind == IndexOrKey:
		return other.TakesKey(s.Key)
	case other.Kind == Key || other.Kind == IndexOrKey:
		return s.TakesKey(other.Key)
	}
	return s.IsWildcard() && other.IsWildcard() && s.Pattern.Overlaps(other.Pattern)
}

// Shifts reports whether removing p may move a list item that the other path counts to.
func (p Path) Shifts(other Path) bool {
	last := len(p) - 1
	if last < 0 || last >= len(other) || !other[last].IsIndex() || !p[:last].Overlaps(other) {
		return false
	}
	return p[last].Kind == Items || p[last].IsIndex() && (p[last].Index <= other[last].Index || other[last].Index < 0)
}

// Pointer returns p as an RFC 6901 pointer, if it has only literal keys and indexes.
func (p Path) Pointer() (string, bool) {
	var out strings.Builder
	for _, step := range p {
		switch step.Kind {
		case Key, IndexOrKey:
			out.WriteString("/" + jsonpointer.Escape(step.Key))
		case Index:
			out.WriteString("/" + strconv.Itoa(step.Index))
		default:
			return "", false
		}
	}
	return out.String(), true
}

// FromPointer reads a pointer literally, as Argo CD does: with no wildcards and no flat maps.
func FromPointer(pointer string) (Path, error) {
	parsed, err := jsonpointer.New(pointer)
	if err != nil {
		return nil, err
	}
	var path Path
	for _, token := range parsed.DecodedTokens() {
		path = append(path, tokenStep(token))
	}
	return path, nil
}

// tokenStep reads a literal that stands between slashes or dots.
func tokenStep(token string) Step {
	if index, err := strconv.Atoi(token); err == nil && index >= 0 && strconv.Itoa(index) == token {
		return Step{Kind: IndexOrKey, Key: token, Index: index}
	}
	return Step{Kind: Key, Key: token}
}
