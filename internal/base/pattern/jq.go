package pattern

import (
	"regexp"
	"strings"

	"github.com/driftrules/driftrules/internal/base/jq"
)

// JQ returns the jq condition that p holds the value of subject, which must be a string.
func (p Pattern) JQ(subject string) string {
	if p.IsAny() {
		return "true"
	}
	if text, ok := p.Literal(); ok {
		return subject + " == " + jq.Quote(text)
	}
	if subject == "." {
		return p.filter()
	}
	return "(" + subject + " | " + p.filter() + ")"
}

// filter avoids test where it can: Argo CD's jq compiles the expression anew on each call.
func (p Pattern) filter() string {
	switch {
	case p.regex != nil:
		return "test(" + jq.Quote(p.regex.String()) + ")"
	case len(p.parts) == 2 && p.parts[1] == "":
		return "startswith(" + jq.Quote(p.parts[0]) + ")"
	case len(p.parts) == 2 && p.parts[0] == "":
		return "endswith(" + jq.Quote(p.parts[1]) + ")"
	case len(p.parts) == 3 && p.parts[0] == "" && p.parts[2] == "":
		return "contains(" + jq.Quote(p.parts[1]) + ")"
	}
	quoted := make([]string, len(p.parts))
	for i, part := range p.parts {
		quoted[i] = regexp.QuoteMeta(part)
	}
	return "test(" + jq.Quote("(?s)^"+strings.Join(quoted, ".*")+"$") + ")"
}
