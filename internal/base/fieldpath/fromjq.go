package fieldpath

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/driftrules/driftrules/internal/base/jq"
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
	// Tests are the fields that its conditions read.
	Tests []Test
}

// A Test is a field that a condition reads, to choose among the values at Subject.
type Test struct{ Subject, Field Path }

// FromJQ works out the reach of an expression that people wrote.
func FromJQ(expression string) (Reach, error) {
	query, err := gojq.Parse(expression)
	if err != nil {
		return Reach{}, err
	}
	return FromQuery(query)
}

// FromQuery is FromJQ for an expression that has been parsed.
func FromQuery(query *gojq.Query) (Reach, error) {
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
		return r.pipe(query, from)
	case gojq.OpComma:
		return slices.Concat(r.query(query.Left, from), r.query(query.Right, from))
	case gojq.OpAlt:
		r.Conditional = true
		return slices.Concat(r.query(query.Left, from), r.query(query.Right, from))
	}
	return r.compute()
}

func (r *jqReader) pipe(query *gojq.Query, from []Path) []Path {
	wasPartial := r.Partial
	left := r.query(query.Left, from)
	if len(left) > 0 || wasPartial || !r.Partial {
		return r.query(query.Right, left)
	}
	// Wherever the left side leads, the right side may compute a value from it.
	if _, err := FromQuery(query.Right); err != nil {
		r.Partial, r.computes = false, true
	}
	return nil
}

func (r *jqReader) term(term *gojq.Term, from []Path) []Path {
	// In "SOURCE as $x | BODY", the body starts where the source did.
	if n := len(term.SuffixList); n > 0 && term.SuffixList[n-1].Bind != nil {
		source := *term
		source.SuffixList = term.SuffixList[:n-1]
		r.test(&gojq.Query{Term: &source}, from)
		r.Conditional = true
		return r.query(term.SuffixList[n-1].Bind.Body, from)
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
	case gojq.TermTypeIf:
		return r.choice(term.If, from)
	case gojq.TermTypeFunc:
		return r.call(term.Func, from)
	case gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber, gojq.TermTypeString, gojq.TermTypeFormat,
		gojq.TermTypeObject, gojq.TermTypeArray, gojq.TermTypeUnary:
		return r.compute()
	}
	return r.giveUp()
}

func (r *jqReader) choice(choice *gojq.If, from []Path) []Path {
	r.Conditional = true
	var paths []Path
	for _, branch := range append([]*gojq.IfElif{{Cond: choice.Cond, Then: choice.Then}}, choice.Elif...) {
		r.test(branch.Cond, from)
		paths = append(paths, r.query(branch.Then, from)...)
	}
	if choice.Else == nil {
		return append(paths, from...)
	}
	return append(paths, r.query(choice.Else, from)...)
}

// computing are the builtins that make a new value. jq takes a value that comes back unchanged for the field itself, so
// those that may return their input, such as tostring, are not among them.
var computing = strings.Fields(`add all any capture combinations contains del delpaths endswith env explode
	flatten from_entries fromdate fromjson fromstream group_by has implode in index indices inside join keys keys_unsorted leaf_paths
	length map map_values match max max_by min min_by not path paths pick range reverse rindex scan setpath sort sort_by split splits
	startswith test to_entries todate tojson tostream transpose type unique unique_by walk with_entries IN INDEX`)

func (r *jqReader) call(call *gojq.Func, from []Path) []Path {
	switch fmt.Sprint(call.Name, "/", len(call.Args)) {
	case "select/1":
		return r.filter(call.Args[0], from)
	case "arrays/0", "objects/0", "iterables/0", "scalars/0", "strings/0", "numbers/0", "booleans/0", "values/0":
		return from
	case "empty/0":
		return nil
	case "first/0":
		return extend(from, Step{Kind: Index})
	case "last/0", "nth/1":
		r.Conditional = true
		return extend(from, Step{Kind: Items})
	case "first/1", "limit/2":
		r.Conditional = true
		return r.query(call.Args[len(call.Args)-1], from)
	case "getpath/1":
		return r.getpath(call.Args[0], from)
	}
	if slices.Contains(computing, call.Name) {
		return r.compute()
	}
	return r.giveUp()
}

// getpath follows a list of keys and indexes that is written out.
func (r *jqReader) getpath(list *gojq.Query, from []Path) []Path {
	if list.Term == nil || list.Term.Array == nil || list.Term.Array.Query == nil || list.Term.SuffixList != nil {
		return r.giveUp()
	}
	for _, key := range jq.Operands(list.Term.Array.Query, gojq.OpComma) {
		if key.Term == nil || key.Term.Type != gojq.TermTypeString && key.Term.Type != gojq.TermTypeNumber {
			return r.giveUp()
		}
		from = extend(from, r.index(&gojq.Index{Start: key}))
	}
	return from
}

// test notes the fields that a condition reads.
func (r *jqReader) test(condition *gojq.Query, subjects []Path) {
	for _, subject := range subjects {
		for _, field := range fieldsRead(condition, []Path{subject}) {
			r.Tests = append(r.Tests, Test{subject, field})
		}
	}
}

// fieldsRead follows each operand as far as it is a path.
func fieldsRead(query *gojq.Query, from []Path) []Path {
	switch {
	case len(from) == 0, len(from) > maxBranches, len(query.FuncDefs) > 0:
		return nil
	case query.Op == gojq.OpPipe:
		var left jqReader
		reached := left.query(query.Left, from)
		if len(reached) == 0 {
			return fieldsRead(query.Left, from)
		}
		if right := fieldsRead(query.Right, reached); len(right) > 0 {
			return right
		}
		return reached
	case query.Term == nil:
		return slices.Concat(fieldsRead(query.Left, from), fieldsRead(query.Right, from))
	case query.Term.Type == gojq.TermTypeQuery && query.Term.SuffixList == nil:
		return fieldsRead(query.Term.Query, from)
	}
	return new(jqReader).term(query.Term, from)
}

// filter turns "every item" into the items that a select lets through.
func (r *jqReader) filter(test *gojq.Query, from []Path) []Path {
	r.test(test, from)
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
