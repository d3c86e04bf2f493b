package fieldpath

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// JQ returns p as a jq path expression that no input makes fail. Argo CD drops a whole expression, and
// says nothing, when any part of it fails.
func (p Path) JQ() string {
	if len(p) == 0 {
		return "."
	}
	var stages []string
	for len(p) > 0 {
		var keys []string
		for ; len(p) > 0 && p[0].Kind == Key; p = p[1:] {
			keys = append(keys, p[0].Key)
		}
		if len(keys) > 0 {
			stages = append(stages, tryKeys(keys))
		}
		if len(p) > 0 {
			stages, p = append(stages, p[0].jq()), p[1:]
		}
	}
	return strings.Join(stages, " | ")
}

// tryKeys yields nothing where something other than a mapping or null is in the way.
func tryKeys(keys []string) string {
	if len(keys) == 1 {
		return jq.Keys(keys...) + "?"
	}
	return "(" + jq.Keys(keys...) + ")?"
}

func (s Step) jq() string {
	switch s.Kind {
	case Keys:
		return s.keysJQ()
	case Index:
		return fmt.Sprintf("arrays[%d]", s.Index)
	case IndexOrKey:
		return fmt.Sprintf("(arrays[%d], objects[%s])", s.Index, jq.Quote(s.Key))
	case Items:
		conditions := make([]string, len(s.Where))
		for i, condition := range s.Where {
			conditions[i] = condition.jq()
		}
		return "arrays[] | select(" + jq.And(conditions...) + ")"
	}
	return ".[]?"
}

func (s Step) keysJQ() string {
	var conditions []string
	if !s.Pattern.IsAny() {
		conditions = append(conditions, s.Pattern.JQ("."))
	}
	for _, except := range s.Except {
		if key, ok := except.Literal(); ok {
			conditions = append(conditions, ". != "+jq.Quote(key))
		} else {
			conditions = append(conditions, jq.Not(except.JQ(".")))
		}
	}
	if len(conditions) == 0 {
		return "objects[]"
	}
	return "objects | .[keys[] | select(" + jq.And(conditions...) + ")]"
}

// jq yields nothing, which select takes as false, for an item without the field.
func (c Condition) jq() string {
	field := tryKeys(c.Field)
	var direct, asText []string
	for _, value := range c.Values {
		if isOnlyText(value) {
			direct = append(direct, value.JQ(field))
		}
		asText = append(asText, value.JQ("."))
	}
	if len(direct) == len(c.Values) {
		return jq.Or(direct...)
	}
	return "(" + field + " | values | scalars | tostring | " + jq.Or(asText...) + ")"
}

// isOnlyText reports whether a pattern is a literal that no number or boolean reads as.
func isOnlyText(value pattern.Pattern) bool {
	text, ok := value.Literal()
	return ok && !json.Valid([]byte(text))
}
