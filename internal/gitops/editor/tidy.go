package editor

import (
	"reflect"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/gitops"
	"github.com/driftrules/driftrules/internal/gitops/outline"
)

// tidy takes our entries out, and then undoes what was done only to make room for them.
func tidy(o *outline.Outline, removals []outline.Edit) string {
	o = o.Like(o.Apply(removals))
	o = o.Like(o.Apply(dropTaggedKeys(o)))
	return o.Apply(restoreValues(o))
}

// holdsOurs reports whether lines still hold entries of ours, for a mapping that this run does not name.
func holdsOurs(lines []outline.Line) bool {
	return slices.ContainsFunc(lines, func(l outline.Line) bool { return l.Is(outline.Begin) || isOurRespect(l) })
}

func isTaggedKey(l outline.Line) bool {
	return l.Kind == outline.Code && !l.Item && l.ValueAt > 0 && l.Value() == "" && l.Comment() == outline.Tag
}

// dropTaggedKeys removes the keys that we made for Respect. One under which people have written becomes theirs.
func dropTaggedKeys(o *outline.Outline) []outline.Edit {
	var edits []outline.Edit
	for i, l := range o.Lines {
		if !isTaggedKey(l) {
			continue
		}
		switch body := o.Lines[i+1 : o.KeyEnd(i)]; {
		case holdsOurs(body):
		case slices.ContainsFunc(body, func(l outline.Line) bool { return l.Kind == outline.Code && !isTaggedKey(l) }):
			edits = append(edits, outline.Edit{Start: l.Start + l.ValueAt, End: l.Start + len(l.Text)})
		default:
			edits = append(edits, o.Replace(i, i+1))
		}
	}
	return edits
}

// restoreValues brings back each value that was commented out, unless people have changed the block that it became.
func restoreValues(o *outline.Outline) []outline.Edit {
	var edits []outline.Edit
	for i, l := range o.Lines {
		old, found := strings.CutPrefix(l.Text[l.CommentAt:], outline.Was)
		if !found || l.ValueAt == 0 {
			continue
		}
		end := o.KeyEnd(i)
		comment := outline.Edit{Start: l.Start + l.CommentAt, End: l.Start + l.CommentAt + len(outline.Was)}
		switch body := o.Lines[i+1 : end]; {
		case holdsOurs(body):
		case !slices.ContainsFunc(body, hasOwnComment) && sameValue(old, o.Slice(i+1, end)):
			edits = append(edits, comment, o.Replace(i+1, end))
		default:
			// The value goes, and the comment that followed it stays.
			comment.Start, comment.End = l.Start+len(strings.TrimRight(l.Text[:l.CommentAt], " \t")), l.Start+len(l.Text)
			if rest := outline.New(old).Lines; len(rest) > 0 && rest[0].Comment() != "" {
				comment.Text = " " + rest[0].Comment()
			}
			edits = append(edits, comment)
		}
	}
	return edits
}

func hasOwnComment(l outline.Line) bool {
	return l.Comment() != "" && !strings.HasPrefix(l.Comment(), outline.Was)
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
	return reflect.DeepEqual(gitops.Value(before), gitops.Value(after))
}
