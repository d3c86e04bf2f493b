package editor

import (
	"reflect"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// restore takes generated entries out, and then undoes what was done only to make room for them.
func restore(o *gitops.Outline, removals []gitops.Edit) string {
	o = o.Edited(removals...)
	o = o.Edited(dropTaggedKeys(o)...)
	return o.Apply(restoreValues(o))
}

// holdsGenerated reports whether lines still hold generated entries, for a mapping that this run does not name.
func holdsGenerated(lines []gitops.Line) bool {
	return slices.ContainsFunc(lines, func(l gitops.Line) bool { return l.Is(gitops.BeginComment) || isGeneratedRespect(l) })
}

func isTaggedKey(l gitops.Line) bool {
	return l.Kind == gitops.CodeLine && !l.Item && l.ValueAt > 0 && l.Value() == "" && l.Comment() == gitops.TagComment
}

// dropTaggedKeys removes the keys that were made for Respect. One under which people have written loses only its tag.
func dropTaggedKeys(o *gitops.Outline) []gitops.Edit {
	var edits []gitops.Edit
	for i, l := range o.Lines {
		if !isTaggedKey(l) {
			continue
		}
		switch body := o.Lines[i+1 : o.KeyEnd(i)]; {
		case holdsGenerated(body):
		case slices.ContainsFunc(body, func(l gitops.Line) bool { return l.Kind == gitops.CodeLine && !isTaggedKey(l) }):
			edits = append(edits, withoutComment(l))
		default:
			edits = append(edits, o.Replace(i, i+1))
		}
	}
	return edits
}

// restoreValues brings back each value that was commented out, unless people have changed the block that it became.
func restoreValues(o *gitops.Outline) []gitops.Edit {
	var edits []gitops.Edit
	for i, l := range o.Lines {
		old, found := strings.CutPrefix(l.Text[l.CommentAt:], gitops.WasComment)
		if !found || l.ValueAt == 0 {
			continue
		}
		end := o.KeyEnd(i)
		comment := gitops.Edit{Start: l.Start + l.CommentAt, End: l.Start + l.CommentAt + len(gitops.WasComment)}
		switch body := o.Lines[i+1 : end]; {
		case holdsGenerated(body):
		case !slices.ContainsFunc(body, hasOwnComment) && sameValue(old, o.Slice(i+1, end)):
			edits = append(edits, comment, o.Replace(i+1, end))
		default:
			// The value goes, and the comment that followed it stays.
			comment = withoutComment(l)
			if rest := gitops.NewOutline(old).Lines; len(rest) > 0 && rest[0].Comment() != "" {
				comment.Text = " " + rest[0].Comment()
			}
			edits = append(edits, comment)
		}
	}
	return edits
}

func withoutComment(l gitops.Line) gitops.Edit {
	return gitops.Edit{Start: l.Start + len(strings.TrimRight(l.Text[:l.CommentAt], " \t")), End: l.Start + len(l.Text)}
}

func hasOwnComment(l gitops.Line) bool {
	return l.Comment() != "" && !strings.HasPrefix(l.Comment(), gitops.WasComment)
}

// sameValue reports whether a block means the same as the value that it was made from.
func sameValue(old, block string) bool {
	before, err := parseValue(old)
	if err != nil {
		return false
	}
	after, err := parseValue(block)
	if after == nil {
		return err == nil && (before == nil || isCollection(before) && len(before.Content) == 0)
	}
	return reflect.DeepEqual(yamlfile.Value(before), yamlfile.Value(after))
}
