package compare

import (
	"fmt"
	"strings"

	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// The places where Argo CD holds entries.
const (
	InApplication = "spec.ignoreDifferences"
	InConfigMap   = "argocd-cm"
)

// An Entry names one pointer, jq expression or manager that Argo CD holds.
type Entry struct {
	// Source is the entry that lists it: spec.ignoreDifferences[1], or argocd-cm[apps/Deployment].
	Source     string `json:"source"`
	Expression string `json:"expression"`

	Place  string        `json:"-"`
	Ignore stored.Ignore `json:"-"`
}

// EntriesIn names the ignores of the entries in one place.
func EntriesIn(place string, entries ...stored.Entry) (named []Entry) {
	for i, entry := range entries {
		for _, ignore := range stored.Split(entry) {
			named = append(named, NewEntry(place, i, ignore))
		}
	}
	return named
}

// NewEntry names an ignore by its entry's index in an Application, and elsewhere by its kind.
func NewEntry(place string, index int, ignore stored.Ignore) Entry {
	source := fmt.Sprintf("%s[%d]", place, index)
	if place != InApplication {
		source = fmt.Sprintf("%s[%s]", place, strings.TrimPrefix(ignore.Scope.Group+"/"+ignore.Scope.Kind, "/"))
	}
	return Entry{Source: source, Expression: ignore.Text, Place: place, Ignore: ignore}
}

// What returns the expression on one line, and says so if it is a manager's name.
func (e Entry) What() string {
	if e.Ignore.List == stored.Managers {
		return "manager " + e.Expression
	}
	return strings.Join(strings.Fields(e.Expression), " ")
}

func (e Entry) String() string { return strings.TrimSpace(e.Source + " " + e.What()) }

// HiddenByName names what hides a change, for people: its rule, or else the stored entry.
func (c Change) HiddenByName() string {
	if len(c.HiddenBy) > 0 && (c.IgnoredBy == InApplication || c.IgnoredBy == InConfigMap) {
		return c.HiddenBy[0].String()
	}
	return c.IgnoredBy
}
