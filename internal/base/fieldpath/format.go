package fieldpath

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/pattern"
)

var (
	plainKey   = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	plainValue = regexp.MustCompile(`^[\w./:*-]+$`)
)

// String returns p as a field path, which Parse reads back for every kind. What only the compiler can
// build, such as a pattern with exceptions, is shown in a form that Parse refuses.
func (p Path) String() string {
	var out strings.Builder
	for i, step := range p {
		// After a flat map a bare key would swallow the rest of the path.
		swallows := i < len(p)-1 && p[:i].mayHoldOneKey(step.Key)
		if step.Kind == IndexOrKey || step.Kind == Key && plainKey.MatchString(step.Key) && !swallows {
			out.WriteString("." + step.Key)
		} else {
			out.WriteString("[" + step.choice() + "]")
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

func (p Path) mayHoldOneKey(next string) bool {
	for _, kind := range []schema.GroupKind{ConfigMap, Service} {
		if p.holdsOneKey(kind, next) {
			return true
		}
	}
	return false
}

func (s Step) choice() string {
	switch s.Kind {
	case Key:
		return quote(pattern.Literal(s.Key))
	case Keys:
		text := quote(s.Pattern)
		for _, except := range s.Except {
			text += " but " + quote(except)
		}
		return text
	case Index:
		return strconv.Itoa(s.Index)
	case Items:
		conditions := make([]string, len(s.Where))
		for i, condition := range s.Where {
			conditions[i] = condition.String()
		}
		if len(conditions) == 0 {
			return "..."
		}
		return strings.Join(conditions, ",")
	}
	return "*"
}

// String returns the condition as it stands between brackets.
func (c Condition) String() string {
	field := strings.Join(c.Field, ".")
	if len(c.Field) == 1 && !plainKey.MatchString(field) {
		field = quote(pattern.Literal(field))
	}
	values := make([]string, len(c.Values))
	for i, value := range c.Values {
		if values[i] = value.String(); !plainValue.MatchString(values[i]) || len(c.Values) > 1 {
			values[i] = quote(value)
		}
	}
	return field + "=" + strings.Join(values, "|")
}

func quote(p pattern.Pattern) string {
	if p.Parts() == nil {
		return p.String()
	}
	var parts []string
	for _, part := range p.Parts() {
		quoted := strconv.Quote(part)
		parts = append(parts, strings.ReplaceAll(quoted[1:len(quoted)-1], "*", `\*`))
	}
	return `"` + strings.Join(parts, "*") + `"`
}
