package jq

import (
	"iter"
	"reflect"

	"github.com/itchyny/gojq"
)

// Operands splits a query at an operator, also inside parentheses: a, (b, c) gives a, b and c.
func Operands(query *gojq.Query, operator gojq.Operator) []*gojq.Query {
	var operands []*gojq.Query
	for rest := []*gojq.Query{query}; len(rest) > 0; {
		next := Bare(rest[len(rest)-1])
		if rest = rest[:len(rest)-1]; next.Op == operator && len(next.FuncDefs) == 0 {
			rest = append(rest, next.Right, next.Left)
		} else {
			operands = append(operands, next)
		}
	}
	return operands
}

// Bare returns a query without the parentheses around it.
func Bare(query *gojq.Query) *gojq.Query {
	for len(query.FuncDefs) == 0 && query.Term != nil && query.Term.Type == gojq.TermTypeQuery && query.Term.SuffixList == nil {
		query = query.Term.Query
	}
	return query
}

// Nodes yields every node of one type in a parse tree, such as each *gojq.Func, outermost first.
func Nodes[T any](query *gojq.Query) iter.Seq[*T] {
	return func(yield func(*T) bool) { walk(reflect.ValueOf(query), yield) }
}

func walk[T any](value reflect.Value, yield func(*T) bool) bool {
	switch value.Kind() {
	case reflect.Pointer:
		node, ok := value.Interface().(*T)
		return value.IsNil() || (!ok || yield(node)) && walk(value.Elem(), yield)
	case reflect.Struct:
		for i := range value.NumField() {
			if !walk(value.Field(i), yield) {
				return false
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			if !walk(value.Index(i), yield) {
				return false
			}
		}
	}
	return true
}
