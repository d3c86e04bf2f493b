package diagnose

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
)

func judgeJQ(expression string, kind schema.GroupKind) *Problem {
	if quoted, ok := withQuotedKey(expression, kind); ok {
		return Problemf(check.UnquotedKey, "jq reads a dot, a dash or a slash in a key as an operator").
			Advise("quote the key").fixedAs(quoted, judgeJQ(quoted, kind))
	}
	if err := compileAsArgoCD(expression); err != nil {
		return judgeInvalidJQ(expression, kind, err)
	}
	query, err := gojq.Parse(expression)
	if err != nil {
		return nil //nolint:nilerr // it closes Argo CD's del( itself, and may do anything
	}
	var doubt *Problem
	for _, branch := range branches(query) {
		found := judgeBranch(branch, kind)
		if found.IsDead() {
			return found
		}
		doubt = cmp.Or(doubt, found)
	}
	return cmp.Or(doubt, judgeNulls(query), judgeCondition(query))
}

// compileAsArgoCD is laxer than jq.Check: only what Argo CD itself refuses is an error here.
func compileAsArgoCD(expression string) error {
	query, err := gojq.Parse("del(" + expression + ")")
	if err == nil {
		_, err = gojq.Compile(query)
	}
	return err
}

func judgeInvalidJQ(expression string, kind schema.GroupKind, err error) *Problem {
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
func withQuotedKey(expression string, kind schema.GroupKind) (string, bool) {
	expression = strings.TrimSpace(expression)
	if !plainChain.MatchString(expression) {
		return "", false
	}
	path, err := fieldpath.Parse(expression, kind)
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

// branches splits a query at its outermost commas.
func branches(query *gojq.Query) []*gojq.Query {
	var list []*gojq.Query
	for ; query.Op == gojq.OpComma && len(query.FuncDefs) == 0; query = query.Left {
		list = append(list, query.Right)
	}
	if len(query.FuncDefs) > 0 && len(list) > 0 {
		return nil
	}
	list = append(list, query)
	slices.Reverse(list)
	return list
}

// judgeBranch finds a branch dead only if all that it may name is.
func judgeBranch(branch *gojq.Query, kind schema.GroupKind) *Problem {
	reach, err := fieldpath.FromJQ(branch.String())
	if errors.Is(err, fieldpath.ErrNotAPath) {
		return Problemf(check.NotAPath, "%v, so Argo CD passes over it", err).
			Advise("end it on the fields, and choose keys with .[keys[] | select(...)]")
	}
	var found *Problem
	for _, path := range reach.Paths {
		next := judgePath(path, kind)
		if next == nil || reach.Partial {
			return nil
		}
		if found == nil || !next.IsDead() {
			found = next
		}
	}
	return found
}

var readsMarks = regexp.MustCompile(`\.metadata\.(labels|annotations)\b`)

// judgeCondition finds an expression that starts by testing the object's labels or annotations.
func judgeCondition(query *gojq.Query) *Problem {
	for query.Op == gojq.OpPipe && query.Left.String() == "." {
		query = query.Right
	}
	if query.Op == gojq.OpPipe {
		query = query.Left
	}
	var condition *gojq.Query
	switch term := query.Term; {
	case term == nil:
	case term.If != nil:
		condition = term.If.Cond
	case term.Func != nil && term.Func.Name == "select" && len(term.Func.Args) == 1:
		condition = term.Func.Args[0]
	}
	if condition == nil || !readsMarks.MatchString(condition.String()) {
		return nil
	}
	return Problemf(check.OneSidedCondition, "Argo CD tests the condition on the live and the desired object separately: where they "+
		"disagree it shows false drift, and a sync under RespectIgnoreDifferences=true can delete the field").
		Advise("name the objects instead")
}
