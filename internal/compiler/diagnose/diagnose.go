// Package diagnose says why an ignore that Argo CD holds does nothing, or hides or loses more than was meant, and how to
// fix it. It judges values, wherever they were read: in a file, or from Argo CD's API.
//
// People gate merges on it, so a false error is worse than a miss: what only a cluster could settle is a warning at most.
package diagnose

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Unknown stands for a part of a scope that a template will fill in. It is never judged.
const Unknown = "{{}}"

// A Problem is one thing that is wrong with an entry.
type Problem struct {
	Check string
	// Field is group, kind, name or namespace for a problem with the scope, and otherwise empty.
	Field string
	// Cause says what is wrong, and Advice what to do about it.
	Cause, Advice string
	// Fixable says that there is no doubt what was meant. Replacement is then the text to write instead.
	Fixable     bool
	Replacement string
	// Partial says that it concerns one part of the text, such as a branch of a jq expression, and that the rest may work.
	Partial bool
}

// Problemf returns a problem with a formatted cause.
func Problemf(id, format string, args ...any) *Problem {
	return &Problem{Check: id, Cause: fmt.Sprintf(format, args...)}
}

// Advise sets the advice.
func (p *Problem) Advise(format string, args ...any) *Problem {
	p.Advice = fmt.Sprintf(format, args...)
	return p
}

// Suggest advises to write other text, as firmly as the problem allows.
func (p *Problem) Suggest(text string) *Problem {
	if p.Fixable {
		return p.Advise("write %s", text)
	}
	return p.Advise("you may mean %s", text)
}

// Message joins the cause and the advice.
func (p *Problem) Message() string {
	if p.Advice == "" {
		return p.Cause
	}
	return p.Cause + "; " + p.Advice
}

// Severity is an error where Argo CD rejects the ignore or passes over it.
func (p *Problem) Severity() rules.Severity {
	return rules.Severity(check.ByID(p.Check).LintSeverity())
}

// IsDead reports whether there is a problem, and it leaves the ignore without effect.
func (p *Problem) IsDead() bool { return p != nil && !p.Partial && p.Severity() == rules.Error }

// WhyDead returns all that keeps an ignore of an Application from working, or nothing if it may work.
func WhyDead(ignore stored.Ignore) []*Problem { return whyDead(Scope(ignore.Scope), ignore) }

// WhyDeadOverride is WhyDead for an ignore that argocd-cm holds under a name.
func WhyDeadOverride(name stored.OverrideName, list stored.List, text string) []*Problem {
	return whyDead(Override(name, list == stored.Managers).ScopeResult, stored.Ignore{List: list, Text: text})
}

func whyDead(scope ScopeResult, ignore stored.Ignore) []*Problem {
	ignore.Scope = scope.Meant
	return slices.DeleteFunc(append(scope.Problems, Text(ignore)), func(p *Problem) bool { return !p.IsDead() })
}

// Text returns what is wrong with a pointer or a jq expression in the kinds of its scope, or nil. It knows no CRD.
func Text(ignore stored.Ignore) *Problem { return Installation{}.Text(ignore) }

// Text also holds the paths of a custom kind against its schema.
func (in Installation) Text(ignore stored.Ignore) *Problem {
	kind := in.kind(kindOf(ignore.Scope))
	switch ignore.List {
	case stored.Pointers:
		return judgePointer(ignore.Text, kind)
	case stored.JQ:
		return judgeJQ(ignore.Text, kind)
	}
	return nil
}

func (in Installation) kind(kind schema.GroupKind) objectKind {
	if kind == applicationKind {
		return objectKind{kind, applicationSchema()}
	}
	return objectKind{kind, in.Schemas.Of(kind)}
}

// An objectKind is the kind of the objects that a path is for. Its schema is nil where that is not known.
type objectKind struct {
	schema.GroupKind
	schema *kube.Schema
}

// fixedAs offers other text for a dead pointer or expression, provided that it works or can be fixed in its turn.
func (p *Problem) fixedAs(text string, next *Problem) *Problem {
	if next != nil && !next.Fixable {
		return p
	}
	if p.Fixable, p.Replacement = true, text; next != nil {
		p.Replacement = next.Replacement
	}
	return p.Suggest(p.Replacement)
}
