package editor

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An oldEntry is an entry, a key of argocd-cm or an item in one, that is taken out of the file to be written again.
// One without ignores holds comments that belong to no entry.
type oldEntry struct {
	line     int // from 1
	ignores  []stored.Ignore
	comments []string
	// byHand says that driftrules does not write it this way.
	byHand bool
}

// commentsStart returns the first of the comment lines that stand directly above a line. A comment that is indented
// further belongs to what stands before it.
func commentsStart(o *gitops.Outline, line int) int {
	start := line
	for start > 0 && o.Lines[start-1].Kind == gitops.CommentLine && !isMarker(o.Lines[start-1]) &&
		o.Lines[start-1].Indent <= o.Lines[line].Indent+2 {
		start--
	}
	return start
}

var inFlowStyle = regexp.MustCompile(`^[\s-]*(\w+:\s+)?[\[{]`)

func oldEntryAt(o *gitops.Outline, line int, ignores []stored.Ignore) oldEntry {
	lines := o.Lines[commentsStart(o, line):o.End(line)]
	old := oldEntry{line: line + 1, ignores: ignores, comments: comments(lines)}
	old.byHand = len(old.comments) > 0 || slices.ContainsFunc(lines, func(l gitops.Line) bool { return inFlowStyle.MatchString(l.Text) })
	return old
}

func oldKeyAt(o *gitops.Outline, line int, field yamlfile.Field) oldEntry {
	old := oldEntryAt(o, line, ignoresOfKey(field.Key.Value, field.Value.Value))
	old.comments = append(old.comments, comments(gitops.NewOutline(field.Value.Value).Lines)...)
	return old
}

// readOld notes what stands between a target's markers, before that is taken out.
func (e *Editor) readOld(t *Target) {
	generated := func(line int) bool { return e.file.Generated(line + 1) }
	if t.Kind == gitops.Application {
		t.readOldEntries(e.file.Outline, e.index.Child(t.Node, entriesKey), generated)
		return
	}
	t.readOldKeys(e.file.Outline, t.Node, generated)
}

func (t *Target) readOldEntries(o *gitops.Outline, list *yaml.Node, generated func(line int) bool) {
	for i, item := range yamlfile.Items(list) {
		line := list.Content[i].Line - 1
		if line > 0 && strings.TrimSpace(o.Lines[line-1].Text) == "-" {
			line--
		}
		if generated(line) {
			entries := stored.Read([]any{yamlfile.Value(item)})
			t.OldEntries = append(t.OldEntries, entries...)
			t.old = append(t.old, oldEntryAt(o, line, stored.Split(entries...)))
		}
	}
}

func (t *Target) readOldKeys(o *gitops.Outline, data *yaml.Node, generated func(line int) bool) {
	for _, field := range yamlfile.Fields(data) {
		key, line := field.Key.Value, field.Key.Line-1
		switch {
		case !strings.HasPrefix(key, stored.KeyPrefix):
		case generated(line):
			t.old = append(t.old, oldKeyAt(o, line, field))
		case field.Value.Style&yaml.LiteralStyle != 0:
			value, _ := parseValue(field.Value.Value)
			inner := gitops.NewOutline(field.Value.Value)
			for _, list := range stored.Lists {
				for _, item := range yamlfile.Items(yamlfile.Lookup(value, string(list))) {
					if at := field.Value.Line + item.Line; generated(at - 1) {
						old := oldEntryAt(inner, item.Line-1, []stored.Ignore{{Scope: scopeOfKey(key), List: list, Text: item.Value}})
						old.line = at
						t.old = append(t.old, old)
					}
				}
			}
		}
	}
}

// readLooseComments notes the comments in a block that no entry has taken.
func (t *Target) readLooseComments(o *gitops.Outline, block gitops.MarkedBlock) {
	var taken []string
	for _, old := range t.old {
		taken = append(taken, old.comments...)
	}
	if loose := without(comments(o.Lines[block.Begin:block.End]), taken); len(loose) > 0 {
		t.old = append(t.old, oldEntry{comments: loose})
	}
}

// carriedComments are those of old entries, on their way to the generated entries that name the same fields.
type carriedComments struct {
	old     []oldEntry
	byField map[stored.Ignore][]int
	loose   []string
}

func (t *Target) carried() *carriedComments {
	c := &carriedComments{old: slices.Concat(t.adopted, t.old), byField: map[stored.Ignore][]int{}}
	for i, old := range c.old {
		if len(old.ignores) == 0 {
			c.loose = append(c.loose, old.comments...)
		} else if len(old.comments) > 0 {
			for _, field := range fieldsOf(old.ignores) {
				c.byField[field] = append(c.byField[field], i)
			}
		}
	}
	return c
}

// take returns the comments that go above the lines of some ignores. Each is returned once.
func (c *carriedComments) take(ignores []stored.Ignore) []string {
	if len(c.byField) == 0 {
		return nil
	}
	found := sets.New[int]()
	for _, field := range fieldsOf(ignores) {
		found.Insert(c.byField[field]...)
	}
	var lines []string
	for _, i := range sets.List(found) {
		lines, c.old[i].comments = append(lines, c.old[i].comments...), nil
	}
	return lines
}

// close ends the lines of a block, if there are any, with the comments that belong to no entry.
func (c *carriedComments) close(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return append(lines, c.loose...)
}

func (c *carriedComments) entries(s style, entries []stored.Entry) []string {
	var lines []string
	for _, entry := range entries {
		lines = append(append(lines, c.take(stored.Split(entry))...), s.entry(entry)...)
	}
	return c.close(lines)
}

// reportRemoved names what stood between the markers and is ignored no longer, since someone may have added it by hand.
// Where all of it goes, only what looks hand-written is named.
func (e *Editor) reportRemoved() {
	for _, t := range e.Targets {
		if t.stays() || len(t.old) == 0 {
			continue
		}
		remaining := sets.New(fieldsOf(t.ignores())...)
		var routine []stored.Ignore
		for _, old := range t.old {
			gone := slices.DeleteFunc(slices.Clone(old.ignores), func(ignore stored.Ignore) bool {
				return remaining.HasAll(fieldsOf([]stored.Ignore{ignore})...)
			})
			if !old.byHand {
				routine = append(routine, gone...)
			} else if len(gone) > 0 {
				e.say(old.line, rules.Warning, check.EntriesRemoved, removedMessage, describe(gone))
			}
		}
		if len(routine) > 0 && t.getsEntries() {
			e.say(t.Line, rules.Note, check.EntriesRemoved, removedMessage, describe(routine))
		}
	}
}

const removedMessage = "removing %s from between the markers, since the rules do not give it; " +
	`to keep it, add it to the rules or write it above "` + gitops.BeginComment + `"`

// ignores returns what the target is to get, with what people wrote in it.
func (t *Target) ignores() []stored.Ignore {
	if t.Kind == gitops.Application {
		entries := slices.Concat(t.Entries, stored.Read(yamlfile.Value(yamlfile.Lookup(t.Node, entriesKey))))
		for _, branch := range t.Branches {
			entries = append(entries, branch.Entries...)
		}
		for _, list := range entriesInPatch(t.Patch) {
			entries = append(entries, stored.Read(yamlfile.Value(list))...)
		}
		return stored.Split(entries...)
	}
	var ignores []stored.Ignore
	data := t.Data()
	maps.Copy(data, t.Keys)
	for key, value := range data {
		if strings.HasPrefix(key, stored.KeyPrefix) {
			ignores = append(ignores, ignoresOfKey(key, value)...)
		}
	}
	return ignores
}

func describe(ignores []stored.Ignore) string {
	const shown = 5
	var parts []string
	for _, ignore := range ignores[:min(shown, len(ignores))] {
		parts = append(parts, fmt.Sprintf("%q on %s", strings.TrimSpace(ignore.Text), describeScope(ignore.Scope)))
	}
	if len(ignores) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(ignores)-shown))
	}
	return strings.Join(parts, ", ")
}

func describeScope(scope match.Scope) string {
	if scope.Kind == "*" {
		scope.Kind = "every kind"
	}
	return strings.TrimSpace(scope.Kind + " " + strings.Trim(scope.Namespace+"/"+scope.Name, "/"))
}
