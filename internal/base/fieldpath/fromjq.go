package fieldpath

import (
	"errors"
	"slices"
	"strconv"

	"github.com/itchyny/gojq"

	"github.com/driftrules/driftrules/internal/base/pattern"
)

// ErrNotAPath is the error for a jq expression that computes a value. Argo CD's del(...) fails on it.
var ErrNotAPath = errors.New("the expression computes a value instead of naming fields")

// maxBranches bounds the paths followed through an expression's commas.
const maxBranches = 256

// A Reach is where a jq path expression leads, as far as can be told without running it.
type Reach struct {
	// Paths are the fields that it may name. Items chosen by a condition that a Path cannot hold have
	// an empty Where, and computed keys are the Keys of any pattern.
	Paths []Path
	// Conditional means that a condition outside Paths may leave some of them alone.
	Conditional bool
	// Partial means that some branch could not be followed, and may name anything.
	Partial bool
}

// FromJQ works out the reach of an expression that people wrote.
func FromJQ(expression string) (Reach, error) {
	query, err := gojq.Parse(expression)
	if err != nil {
		return Reach{}, err
	}
	var r jqReader
	r.Paths = r.query(query, []Path{{}})
	if r.computes && len(r.Paths) == 0 && !r.Partial {
		return Reach{}, ErrNotAPath
	}
	return r.Reach, nil
}

// A jqReader runs a query on paths instead of values.
type jqReader struct {
	Reach
	computes bool
}

func (r *jqReader) query(query *gojq.Query, from []Path) []Path {
	switch {
	case len(from) == 0:
		return nil
	case len(query.FuncDefs) > 0, len(from) > maxBranches:
		return r.giveUp()
	case query.Term != nil:
		return r.term(query.Term, from)
	}
	switch query.Op {
	case gojq.OpPipe:
		return r.query(query.Right, r.query(query.Left, from))
	case gojq.OpComma:
		return slices.Concat(r.query(query.Left, from), r.query(query.Right, from))
	case gojq.OpAlt:
		r.Conditional = true
		return slices.Concat(r.query(query.Left, from), r.query(query.Right, from))
	}
	return r.compute()
}

func (r *jqReader) term(term *gojq.Term, from []Path) []Path {
	if slices.ContainsFunc(term.SuffixList, func(s *gojq.Suffix) bool { return s.Bind != nil }) {
		return r.giveUp()
	}
	paths := r.head(term, from)
	for _, suffix := range term.SuffixList {
		switch {
		case suffix.Index != nil:
			paths = extend(paths, r.index(suffix.Index))
		case suffix.Iter:
			paths = extend(paths, Step{Kind: Every})
		}
	}
	return paths
}

func (r *jqReader) head(term *gojq.Term, from []Path) []Path {
	switch term.Type {
	case gojq.TermTypeIdentity:
		return from
	case gojq.TermTypeIndex:
		return extend(from, r.index(term.Index))
	case gojq.TermTypeQuery:
		return r.query(term.Query, from)
	case gojq.TermTypeTry:
		return r.query(term.Try.Body, from)
	case gojq.TermTypeFunc:
		return r.call(term.Func, from)
	case gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber, gojq.TermTypeString, gojq.TermTypeFormat,
		gojq.TermTypeObject, gojq.TermTypeArray, gojq.TermTypeUnary:
		return r.compute()
	}
	return r.giveUp()
}

func (r *jqReader) call(call *gojq.Func, from []Path) []Path {
	switch call.Name {
	case "select":
		if len(call.Args) == 1 {
			return r.filter(call.Args[0], from)
		}
	case "arrays", "objects", "iterables", "scalars", "strings", "numbers", "booleans", "values":
		return from
	case "empty":
		return nil
	case "del", "map", "map_values", "with_entries", "to_entries", "from_entries", "keys", "length", "has", "not",
		"test", "contains", "startswith", "endswith", "sort", "sort_by", "unique", "walk", "any", "all", "type":
		return r.compute()
	}
	return r.giveUp()
}

// filter turns "every item" into the items that a select lets through.
func (r *jqReader) filter(test *gojq.Query, from []Path) []Path {
	where, understood := conditionOf(test)
	paths := make([]Path, len(from))
	for i, path := range from {
		paths[i] = path
		onItems := len(path) > 0 && path.Last().Kind == Every
		if onItems {
			paths[i] = path[:len(path)-1].Append(Step{Kind: Items, Where: where})
		}
		r.Conditional = r.Conditional || !onItems || !understood
	}
	return paths
}

// conditionOf reads a test of the form .name == "app".
func conditionOf(test *gojq.Query) ([]Condition, bool) {
	if test.Op != gojq.OpEq {
		return nil, false
	}
	var left jqReader
	fields := left.query(test.Left, []Path{{}})
	value, isString := stringOf(test.Right)
	if !isString || len(fields) != 1 || len(fields[0]) == 0 || left.Conditional {
		return nil, false
	}
	condition := Condition{Values: []pattern.Pattern{pattern.Literal(value)}}
	for _, step := range fields[0] {
		if step.Kind != Key {
			return nil, false
		}
		condition.Field = append(condition.Field, step.Key)
	}
	return []Condition{condition}, true
}

func (r *jqReader) index(index *gojq.Index) Step {
	switch {
	case index.Name != "":
		return Step{Kind: Key, Key: index.Name}
	case index.Str != nil && index.Str.Queries == nil:
		return Step{Kind: Key, Key: index.Str.Str}
	case index.IsSlice:
		r.Conditional = true
		return Step{Kind: Items}
	}
	if key, ok := stringOf(index.Start); ok {
		return Step{Kind: Key, Key: key}
	}
	if index.Start != nil {
		if number, err := strconv.Atoi(index.Start.String()); err == nil && number >= 0 {
			return Step{Kind: Index, Index: number}
		} else if err == nil {
			r.Conditional = true
			return Step{Kind: Items}
		}
	}
	r.Conditional = true
	return Step{Kind: Keys}
}

func stringOf(query *gojq.Query) (string, bool) {
	if query == nil || query.Term == nil || query.Term.Type != gojq.TermTypeString || query.Term.SuffixList != nil {
		return "", false
	}
	return query.Term.Str.Str, query.Term.Str.Queries == nil
}

func (r *jqReader) giveUp() []Path {
	r.Partial = true
	return nil
}

func (r *jqReader) compute() []Path {
	r.computes = true
	return nil
}

func extend(paths []Path, step Step) []Path {
	longer := make([]Path, len(paths))
	for i, path := range paths {
		longer[i] = path.Append(step)
	}
	return longer
}
