package importer

import (
	"regexp"
	"strings"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/pkg/rules"
)

// namePattern spells a target's pattern for the parts with any text between each two. One part is a literal.
func namePattern(parts ...string) string {
	want := pattern.Between(parts...)
	if want.IsAny() {
		return ""
	}
	glob := strings.Join(parts, "*")
	if got, err := pattern.Name(glob); err == nil && (glob == "" || got.String() == want.String()) {
		return glob
	}
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = regexp.QuoteMeta(part)
	}
	return strings.Join(quoted, ".*")
}

// placeholder is what a template or Flux's postBuild replaces. Package gitops masks Helm's actions with U+FFFC.
var placeholder = regexp.MustCompile(`\{\{.*?\}\}|\$\{[^}]*\}|\x{FFFC}+`)

// computedMark stands for a computed part of a text.
const computedMark = "\uFFFC"

// knownParts returns the text around a value's placeholders. One part is the whole value.
func knownParts(text string) []string { return placeholder.Split(text, -1) }

// notePlaceholder tells of text that was filled in before it was used, and now is not.
func (r *importedRule) notePlaceholder(at rules.Position, text string) {
	if found := placeholder.FindString(text); found != "" {
		r.notes.add(at, check.Doubtful, "a rules file takes %s literally; if it was a placeholder, write its value", found)
	}
}

// computed returns the pattern for a name of which only the parts are known, and notes that it is broader.
func (r *importedRule) computed(at rules.Position, field string, parts []string) string {
	text := namePattern(parts...)
	switch {
	case len(parts) == 1:
	case text == "":
		r.notes.add(at, check.Broader, "the %s is computed, so the rule matches any %s; write the real one in its target", field, field)
	default:
		r.notes.add(at, check.Broader, "the %s is partly computed, so the rule matches %s; write the real one in its target", field, text)
	}
	return text
}
