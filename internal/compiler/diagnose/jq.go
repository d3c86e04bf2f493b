package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
)

func judgeJQ(expression string, kind objectKind) *Problem {
	if quoted, ok := withQuotedKey(expression, kind); ok {
		return Problemf(check.UnquotedKey, "jq reads a dot, a dash or a slash in a key as an operator").
			Advise("quote the key").fixedAs(quoted, judgeJQ(quoted, kind))
	}
	if err := compileAsArgoCD(expression); err != nil {
		return judgeInvalidJQ(expression, kind, err)
	}
	query, err := gojq.Parse(expression)
	if err != nil {
		return nil // it closes Argo CD's del( itself, and may do anything
	}
	reach, _ := fieldpath.FromQuery(query) // judgeBranches reports what is no path
	found := judgeBranches(query, kind, isCompiled(expression))
	if found.IsDead() {
		return found
	}
	if !isCompiled(expression) {
		found = cmp.Or(judgeAlways(query), found, judgeTests(reach, kind))
	}
	if found = cmp.Or(found, judgeNulls(query), judgeSides(reach)); found == nil && reach.Partial {
		return Problemf(check.NotRead, "lint cannot work out which fields this names").Advise("try it with driftrules diff")
	}
	return found
}

// compiledForm finds jq that compile writes and people do not.
var compiledForm = regexp.MustCompile(`\barrays\[|\? \| \.\[\]\?`)

// isCompiled reports whether an expression was pasted from compile's output, and so made with the manifests at hand.
func isCompiled(expression string) bool { return compiledForm.MatchString(expression) }

// compileAsArgoCD is laxer than jq.Check: only what Argo CD itself refuses is an error here.
func compileAsArgoCD(expression string) error {
	query, err := gojq.Parse("del(" + expression + ")")
	if err == nil {
		_, err = gojq.Compile(query)
	}
	return err
}

func judgeInvalidJQ(expression string, kind objectKind, err error) *Problem {
	advice := `correct it, and quote keys as in .metadata.labels["a.b/c-d"]`
	switch {
	case strings.HasPrefix(expression, "/"):
		advice = "list a pointer under jsonPointers"
	case strings.Contains(expression, "[*]"):
		advice = "write []? for every item"
	case strings.Contains(expression, "'"):
		advice = "jq's strings take double quotes"
	}
	found := Problemf(check.InvalidJQ, "Argo CD fails every comparison that loads it (%v)", err).Advise("%s", advice)
	if head, _, _ := strings.Cut(expression, "."); isTopLevelField(head, kind) {
		return found.fixedAs("."+expression, judgeJQ("."+expression, kind))
	}
	return found
}

var (
	plainChain = regexp.MustCompile(`^\.[\w.\[\]?/-]+$`)
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// withQuotedKey quotes what follows a flat map in a plain chain of keys, where jq would not read it as one key.
func withQuotedKey(expression string, kind objectKind) (string, bool) {
	expression = strings.TrimSpace(expression)
	if !plainChain.MatchString(expression) {
		return "", false
	}
	path, err := fieldpath.Parse(expression, kind.GroupKind)
	if err != nil {
		return "", false
	}
	at, flat := flatMapIn(path, kind)
	if !flat || identifier.MatchString(path[at].Key) || !isLegalKey(path[:at], path[at].Key) || reachesIntoFile.MatchString(path[at].Key) {
		return "", false
	}
	parent, unquoted := strings.CutSuffix(expression, "."+path[at].Key)
	return parent + "[" + jq.Quote(path[at].Key) + "]", unquoted
}

// In .data.config.yaml.port the key is more likely config.yaml, and the rest an attempt to reach into it.
var reachesIntoFile = regexp.MustCompile(`\.(ya?ml|json|toml)\.`)

// branches splits a query into those that each name their own fields: .a | (.b, .c) gives .a | .b and .a | .c.
func branches(query *gojq.Query) []*gojq.Query {
	var list []*gojq.Query
	for _, operand := range jq.Operands(query, gojq.OpComma) {
		if operand.Op != gojq.OpPipe || len(operand.FuncDefs) > 0 {
			list = append(list, operand)
			continue
		}
		for _, end := range branches(operand.Right) {
			list = append(list, &gojq.Query{Left: operand.Left, Op: gojq.OpPipe, Right: end})
		}
	}
	return list
}

// judgeBranches finds an expression dead if each of its branches is, or if one makes Argo CD drop it whole.
func judgeBranches(query *gojq.Query, kind objectKind, compiled bool) *Problem {
	var dead, doubt *Problem
	var deadBranch *gojq.Query
	works := false
	for _, branch := range branches(query) {
		switch found := judgeBranch(branch, kind); {
		case !found.IsDead():
			works, doubt = true, cmp.Or(doubt, found)
		case found.Check == check.WholeObject, found.Check == check.NotAPath && !mayYieldNothing(branch):
			return found
		case dead == nil:
			dead, deadBranch = found, branch
		}
	}
	switch {
	case !works:
		return dead
	case compiled: // it has a branch for each type that a field may have
		return nil
	case dead == nil:
		return doubt
	}
	dead.Cause, dead.Partial = fmt.Sprintf("its part %s has no effect: %s", deadBranch, dead.Cause), true
	return dead
}

// mayYieldNothing reports whether a branch has a ? or a try, which can keep its failure from reaching the others.
func mayYieldNothing(branch *gojq.Query) bool {
	for term := range jq.Nodes[gojq.Term](branch) {
		if term.Try != nil || slices.ContainsFunc(term.SuffixList, func(s *gojq.Suffix) bool { return s.Optional }) {
			return true
		}
	}
	return false
}

// judgeBranch finds a branch dead only if all that it may name is.
func judgeBranch(branch *gojq.Query, kind objectKind) *Problem {
	reach, err := fieldpath.FromQuery(branch)
	if errors.Is(err, fieldpath.ErrNotAPath) {
		advice := "end it on the fields, and choose keys with .[keys[] | select(...)]"
		for call := range jq.Nodes[gojq.Func](branch) {
			if call.Name == "fromjson" {
				advice = wholeKey
			}
		}
		return Problemf(check.NotAPath, "%v, so Argo CD skips it", err).Advise("%s", advice)
	}
	if term := branch.Term; term != nil && term.Type == gojq.TermTypeRecurse && term.SuffixList == nil {
		return judgePath(nil, kind)
	}
	if never := judgeNever(branch); never != nil {
		return never
	}
	if reach.Partial {
		return judgeUnfollowed(branch)
	}
	if len(reach.Paths) > 1 && slices.ContainsFunc(reach.Paths, func(path fieldpath.Path) bool { return len(path) == 0 }) {
		found := Problemf(check.WholeObject, "for some objects it names the whole object, which breaks their comparison")
		found.Partial = true
		return found.Advise("end each if with else empty end")
	}
	var found *Problem
	for _, path := range reach.Paths {
		next := cmp.Or(judgePath(path, kind), judgeQuotes(path, kind))
		if next == nil {
			return nil
		}
		if found == nil || !next.IsDead() {
			found = next
		}
	}
	return found
}
