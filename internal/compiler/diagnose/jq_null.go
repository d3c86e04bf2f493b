package diagnose

import (
	"github.com/itchyny/gojq"

	"github.com/driftrules/driftrules/internal/base/check"
)

// judgeNulls finds an iteration that fails on an absent list while the expression has other fields to name.
// Argo CD drops the whole expression for that object.
func judgeNulls(query *gojq.Query) *Problem {
	var w nullWalk
	w.query(query, flow{})
	if w.list == "" {
		return nil
	}
	const cause = "where %s is absent jq fails, and Argo CD then ignores none of the expression's other fields"
	return Problemf(check.FailsOnNull, cause, w.list).Advise("write %s[]?", w.list)
}

// A flow is what is known of the values that reach a point of a query.
type flow struct {
	several bool   // a failure here would cancel other values
	guarded bool   // a filter may have taken the nulls out
	key     string // the last key followed, if the values came straight from one
}

type nullWalk struct{ list string }

func (w *nullWalk) query(query *gojq.Query, in flow) flow {
	switch {
	case query.Term != nil:
		return w.term(query.Term, in)
	case query.Op == gojq.OpPipe:
		return w.query(query.Right, w.query(query.Left, in))
	case query.Op == gojq.OpComma:
		in.several = true
		left, right := w.query(query.Left, in), w.query(query.Right, in)
		return flow{several: true, guarded: left.guarded || right.guarded}
	}
	return flow{guarded: true}
}

func (w *nullWalk) term(term *gojq.Term, at flow) flow {
	suffixes := term.SuffixList
	switch {
	case term.Type == gojq.TermTypeIndex:
		at.key = term.Index.Name
	case term.Type == gojq.TermTypeQuery && (len(suffixes) == 0 || !suffixes[0].Optional):
		at = w.query(term.Query, at)
	case term.Type != gojq.TermTypeIdentity:
		at = flow{guarded: true}
	}
	for i, suffix := range suffixes {
		switch {
		case suffix.Index != nil:
			at.key = suffix.Index.Name
		case suffix.Iter:
			optional := i+1 < len(suffixes) && suffixes[i+1].Optional
			// No pod is without containers.
			if at.several && !at.guarded && !optional && at.key != "" && at.key != "containers" && w.list == "" {
				w.list = "." + at.key
			}
			at.several, at.key = true, ""
		}
	}
	return at
}
