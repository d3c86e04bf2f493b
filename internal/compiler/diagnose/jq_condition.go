package diagnose

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// A constant is the result of a condition that does not depend on the object, with the way to say what was meant.
type constant struct {
	value  bool
	advice string
}

const compareEach = `compare each value by itself, as in .name == "A" or .name == "B"`

// constantOf returns nil for a condition that may be true or false. A plain true is nobody's mistake, and counts as that.
func constantOf(condition *gojq.Query) *constant {
	q := jq.Bare(condition)
	switch q.Op {
	case gojq.OpOr, gojq.OpComma:
		return joined(jq.Operands(q, q.Op), true, gojq.OpNe)
	case gojq.OpAnd:
		return joined(jq.Operands(q, q.Op), false, gojq.OpEq)
	case gojq.OpAssign, gojq.OpModify:
		return &constant{true, "= sets a field; write == to compare it"}
	case gojq.OpEq, gojq.OpNe:
		if right := jq.Bare(q.Right); (right.Op == gojq.OpOr || right.Op == gojq.OpAnd) && isLiteral(right.Right) {
			return &constant{q.Op == gojq.OpNe, compareEach}
		}
	case gojq.OpAlt:
		if isLiteral(q.Right) || q.Right.String() == "true" {
			return &constant{true, "// gives its right side for null and for false; compare the field instead"}
		}
	case gojq.OpPipe:
		if q.Right.String() != "not" {
			return constantOf(q.Right)
		}
		if c := constantOf(q.Left); c != nil {
			return &constant{!c.value, c.advice}
		}
	default:
		if isLiteral(q) {
			return &constant{true, compareEach}
		}
		if t := q.Term; t != nil && t.Func != nil && matchesAnyText(t.Func) {
			return &constant{true, "every text holds the empty one, so take out the empty part of the pattern"}
		}
		if t := q.Term; t != nil && t.SuffixList == nil && (t.Array != nil || t.Func != nil && slices.Contains(neverFalse, t.Func.Name)) {
			return &constant{true, "to jq only false and null are false, so compare the result, as in length > 0"}
		}
	}
	return nil
}

// matchesAnyText finds startswith(""), and a regular expression such as "A|B|" or "A*".
func matchesAnyText(call *gojq.Func) bool {
	var text string
	if len(call.Args) != 1 || json.Unmarshal([]byte(call.Args[0].String()), &text) != nil {
		return false
	}
	if call.Name != "test" {
		return text == "" && slices.Contains([]string{"startswith", "endswith", "contains"}, call.Name)
	}
	pattern, err := regexp.Compile(text)
	return err == nil && !strings.ContainsAny(text, `^$\`) && pattern.MatchString("")
}

// neverFalse are builtins that people use as tests, and that give a number, a list or a string.
var neverFalse = []string{"keys", "length", "map", "split", "tostring", "type"}

// joined judges the operands of or, which one true operand decides, or of and, which a false one does. So do two
// comparisons of one field with different values: by != under or, and by == under and.
func joined(operands []*gojq.Query, decisive bool, comparison gojq.Operator) *constant {
	compared := map[string]string{}
	for _, operand := range operands {
		if c := constantOf(operand); c != nil && c.value == decisive {
			return c
		}
		if operand.Op != comparison || !isLiteral(operand.Right) || !isOneField(operand.Left) {
			continue
		}
		field, value := operand.Left.String(), operand.Right.String()
		if other, ok := compared[field]; ok && other != value && decisive {
			return &constant{true, "no value equals both, so join the two tests with and"}
		} else if ok && other != value {
			return &constant{false, "no value equals both, so join the two tests with or"}
		}
		compared[field] = value
	}
	return nil
}

// isLiteral reports whether a query is a string or a number.
func isLiteral(query *gojq.Query) bool {
	term := jq.Bare(query).Term
	return term != nil && term.SuffixList == nil && (term.Type == gojq.TermTypeString || term.Type == gojq.TermTypeNumber)
}

func isOneField(query *gojq.Query) bool {
	reach, _ := fieldpath.FromQuery(query) // what is no path has none
	return len(reach.Paths) == 1 && !reach.Conditional && !reach.Partial && !slices.ContainsFunc(reach.Paths[0], fieldpath.Step.IsWildcard)
}

// selected returns the condition of a query that is one select, and nil for any other.
func selected(query *gojq.Query) *gojq.Query {
	if term := query.Term; term != nil && term.Func != nil && term.Func.Name == "select" && len(term.Func.Args) == 1 {
		return term.Func.Args[0]
	}
	return nil
}

// judgeNever finds a select that lets nothing through a branch.
func judgeNever(branch *gojq.Query) *Problem {
	for _, stage := range jq.Operands(branch, gojq.OpPipe) {
		condition := selected(stage)
		if condition == nil {
			continue
		}
		if c := constantOf(condition); c != nil && !c.value {
			return Problemf(check.NeverTrue, "the condition %s is never true, so it selects nothing", condition).Advise("%s", c.advice)
		}
		switch q := jq.Bare(condition); {
		case q.Op != gojq.OpEq || q.Right.Term == nil || q.Right.Term.SuffixList != nil:
		case isUnquoted(q.Right.Term) && isText(q.Left, branch):
			return Problemf(check.NeverTrue, "%s is a string, so it never equals %s", q.Left, q.Right).
				Advise("put quotes around %s", q.Right)
		case q.Left.String() != ".name":
		case q.Right.Term.Array != nil:
			return Problemf(check.NeverTrue, "a name never equals a list, so it selects nothing").Advise(`write .name | IN("A", "B")`)
		case q.Right.Term.Str != nil && len(q.Right.Term.Str.Str) > 1 && strings.HasSuffix(q.Right.Term.Str.Str, "*"):
			return Problemf(check.NeverTrue, "== takes the star in %s literally, so it selects nothing", q.Right).
				Advise(`write .name | startswith("...")`)
		}
	}
	return nil
}

var envItems = regexp.MustCompile(`\.env\??\[\]`)

// isText reports whether a field that a branch tests holds a string in every kind.
func isText(field, branch *gojq.Query) bool {
	return field.String() == ".name" || field.String() == ".value" && envItems.MatchString(branch.String())
}

func isUnquoted(term *gojq.Term) bool {
	return term.Type == gojq.TermTypeNumber || term.Type == gojq.TermTypeTrue || term.Type == gojq.TermTypeFalse
}

// judgeQuotes finds items that are chosen by comparing a number or a boolean with a string.
func judgeQuotes(path fieldpath.Path, kind objectKind) *Problem {
	for i, step := range path {
		for _, condition := range step.Where {
			field := path[:i+1].Append(fieldpath.Of(condition.Field...)...)
			if taken, reached := kind.schema.Walk(field); taken == len(field) && len(reached) == 1 && reached[0].RefusesText() {
				return Problemf(check.NeverTrue, "%s is not a string, so it never equals one", field.Last().Key).
					Advise("remove the quotes around %s", condition.Values[0])
			}
		}
	}
	return nil
}

// rewriting are the builtins with which people try to ignore a part of a text.
var rewriting = []string{"ascii_downcase", "ascii_upcase", "gsub", "ltrim", "ltrimstr", "rtrim", "rtrimstr", "sub", "tonumber", "trim"}

// judgeUnfollowed speaks of a branch whose fields cannot be worked out.
func judgeUnfollowed(branch *gojq.Query) *Problem {
	for _, stage := range jq.Operands(branch, gojq.OpPipe) {
		if stage.Term != nil && stage.Term.Func != nil && slices.Contains(rewriting, stage.Term.Func.Name) {
			const cause = "%s makes a new value, so Argo CD skips the expression wherever that differs from the field's"
			found := Problemf(check.NotAPath, cause, stage.Term.Func.Name).Advise(wholeKey)
			found.Partial = true
			return found
		}
	}
	return nil
}

const wholeKey = "jq cannot ignore a part of a text, so ignore the whole key"

// judgeAlways finds a condition, or a part of one, that holds for everything.
func judgeAlways(query *gojq.Query) *Problem {
	var conditions []*gojq.Query
	for node := range jq.Nodes[gojq.Query](query) {
		if condition := selected(node); condition != nil {
			conditions = append(conditions, jq.Operands(condition, gojq.OpAnd)...)
		} else if node.Term != nil && node.Term.If != nil {
			conditions = append(conditions, jq.Operands(node.Term.If.Cond, gojq.OpAnd)...)
		}
	}
	for _, condition := range conditions {
		if c := constantOf(condition); c != nil && c.value {
			return Problemf(check.AlwaysTrue, "the condition %s is true for everything, so the entry hides more than was meant", condition).
				Advise("%s", c.advice)
		}
	}
	return nil
}

// judgeTests finds a condition that reads a field which no object has. The expression may still select something.
func judgeTests(reach fieldpath.Reach, kind objectKind) *Problem {
	for _, test := range reach.Tests {
		if len(test.Field) == 0 || test.Field.Is("kind") || judgeSchema(test.Subject, kind) != nil {
			continue
		}
		if found := judgeSchema(test.Field, kind); found != nil {
			found.Cause, found.Partial = "a condition reads a field that is not there: "+found.Cause, true
			return found
		}
	}
	return nil
}

// IsOneSided reports whether a condition reads labels or annotations, other than the very one that is ignored.
func IsOneSided(reach fieldpath.Reach) bool {
	return slices.ContainsFunc(reach.Tests, func(test fieldpath.Test) bool {
		return len(test.Field) > 1 && holdsMetadataKeys(test.Field[:2]) && !slices.ContainsFunc(reach.Paths, test.Field.Overlaps)
	})
}

func judgeSides(reach fieldpath.Reach) *Problem {
	if !IsOneSided(reach) {
		return nil
	}
	return Problemf(check.OneSidedCondition, "Argo CD tests the condition on the live and the desired object separately: where they "+
		"disagree it shows false drift, and a sync under RespectIgnoreDifferences=true can delete the field").
		Advise("name the objects instead")
}

// isDesiredOnly reports whether an expression acts only on an object without a uid, which is the desired one.
func isDesiredOnly(ignore stored.Ignore) bool {
	if ignore.List != stored.JQ || !strings.Contains(ignore.Text, "uid") {
		return false
	}
	query, err := gojq.Parse(ignore.Text)
	if err != nil {
		return false
	}
	for node := range jq.Nodes[gojq.Query](query) {
		if node.Op == gojq.OpEq && node.Right.String() == "null" || node.Op == gojq.OpPipe && node.Right.String() == "not" {
			if reach, _ := fieldpath.FromQuery(node.Left); len(reach.Paths) == 1 && reach.Paths[0].Is("metadata", "uid") {
				return true
			}
		}
	}
	return false
}

// WhileEqual reads jq that names a field only while it holds one value, such as .spec.paused | select(. == false).
// It returns the expression without that test, and the value.
func WhileEqual(expression string) (string, json.RawMessage, bool) {
	query, err := gojq.Parse(expression)
	if err != nil {
		return "", nil, false
	}
	stages := jq.Operands(query, gojq.OpPipe)
	// The test is the last stage, or the one before the field.
	at := len(stages) - 1
	if at > 0 && selected(stages[at]) == nil {
		at--
	}
	test := jq.Bare(cmp.Or(selected(stages[at]), &gojq.Query{}))
	if test.Op != gojq.OpEq || len(query.FuncDefs) > 0 {
		return "", nil, false
	}
	field, literal := test.Left, test.Right
	if json.Valid([]byte(field.String())) {
		field, literal = literal, field
	}
	var value any
	if json.Unmarshal([]byte(literal.String()), &value) != nil || value == nil {
		return "", nil, false
	}
	rest := &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIdentity, SuffixList: stages[at].Term.SuffixList}}
	if at+1 < len(stages) {
		rest = &gojq.Query{Left: rest, Op: gojq.OpPipe, Right: stages[at+1]}
	}
	tested, _ := fieldpath.FromQuery(field) // what is no path has none
	named, _ := fieldpath.FromQuery(rest)
	if !isOneField(field) || !isOneField(rest) || tested.Paths[0].String() != named.Paths[0].String() {
		return "", nil, false
	}
	var texts []string
	for _, stage := range append(stages[:at], field) {
		texts = append(texts, "("+stage.String()+")")
	}
	encoded, err := json.Marshal(value)
	return strings.Join(texts, " | "), encoded, err == nil
}
