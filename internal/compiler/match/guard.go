package match

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	operator "k8s.io/apimachinery/pkg/selection"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// A Guard is jq tests that must all hold. Argo CD runs them on the live and the desired object separately.
type Guard []Test

// A Test is a jq condition that always yields one boolean.
type Test struct {
	JQ    string
	Reads []fieldpath.Path
	// OnContent is set where the test looks past the object's identity, so that the two sides can disagree.
	OnContent bool
}

// Before puts the guard in front of a path expression.
func (g Guard) Before(expression string) string {
	if len(g) == 0 {
		return expression
	}
	return "select(" + g.merged().JQ + ") | " + expression
}

// OnContent reports whether any test looks past the object's identity.
func (g Guard) OnContent() bool { return g.merged().OnContent }

// Reads lists the fields that the tests look at.
func (g Guard) Reads() []fieldpath.Path { return g.merged().Reads }

// OnIdentity returns the tests that no change to an object's content affects.
func (g Guard) OnIdentity() Guard {
	return slices.DeleteFunc(slices.Clone(g), func(test Test) bool { return test.OnContent })
}

func (g Guard) merged() Test {
	var all Test
	conditions := make([]string, len(g))
	for i, test := range g {
		conditions[i] = test.JQ
		all.Reads = append(all.Reads, test.Reads...)
		all.OnContent = all.OnContent || test.OnContent
	}
	all.JQ = jq.And(conditions...)
	return all
}

// NeedsOthers reports whether the selection depends on the app's other objects, and so has no guard.
func (s Selection) NeedsOthers() bool {
	found, ok := LookupCondition(s.condition)
	return ok && found.JQ == ""
}

// IsWhole reports whether the selection is all of its scope.
func (s Selection) IsWhole() bool {
	return len(s.except) == 0 && s.condition == "" && len(s.guardWithin(s.Scope())) == 0
}

// Guard returns the guard that picks the selection out of its scope. It reports false where an exception
// leaves nothing to pick.
func (s Selection) Guard() (Guard, bool) {
	scope := s.Scope()
	guard := s.guardWithin(scope)
	for _, except := range s.except {
		tests := except.guardWithin(scope)
		if len(tests) == 0 {
			return nil, false
		}
		test := tests.merged()
		test.JQ = jq.Not(test.JQ)
		guard = append(guard, test)
	}
	if found, ok := LookupCondition(s.condition); ok {
		guard = append(guard, Test{found.JQ, found.Reads, true})
	}
	return guard, true
}

// guardWithin returns the tests of the target that the scope does not already make.
func (t target) guardWithin(scope Scope) Guard {
	var guard Guard
	if !implies(scope.Group, t.Kinds.Group) {
		guard = append(guard, identityTest(groupJQ(t.Kinds.Group), "apiVersion"))
	}
	if !implies(scope.Kind, t.Kinds.Kind) {
		guard = append(guard, identityTest(t.Kinds.Kind.JQ(".kind"), "kind"))
	}
	if !t.takesEveryVersion() {
		guard = append(guard, identityTest(t.version.JQ(`(.apiVersion | tostring | split("/")[-1])`), "apiVersion"))
	}
	guard = append(guard, nameTest("name", t.name, scope.Name)...)
	guard = append(guard, nameTest("namespace", t.namespace, scope.Namespace)...)
	for _, requirement := range t.labels {
		guard = append(guard, selectorTest("labels", requirement))
	}
	for _, requirement := range t.annotations {
		guard = append(guard, selectorTest("annotations", requirement))
	}
	for _, text := range t.has {
		guard = append(guard, hasTest(text, scope.Kinds()))
	}
	return guard
}

// implies reports whether all that a scope's glob matches is in the pattern.
func implies(glob string, p pattern.Pattern) bool {
	return p.IsAny() || p.Parts() != nil && p.String() == glob || !strings.Contains(glob, "*") && p.Match(glob)
}

func (t target) takesEveryVersion() bool {
	version, literal := t.version.Literal()
	kind, one := t.Kinds.Only()
	return t.version.IsAny() || literal && one && kube.IsOnlyVersion(kind, version)
}

func identityTest(condition string, field ...string) Test {
	return Test{JQ: condition, Reads: []fieldpath.Path{fieldpath.Of(field...)}}
}

func groupJQ(group pattern.Pattern) string {
	if name, literal := group.Literal(); literal && name == "" {
		return `.apiVersion == "v1"`
	}
	return group.JQ(`(.apiVersion | tostring | split("/")[-2] // "")`)
}

func nameTest(field string, p pattern.Pattern, inScope string) Guard {
	if p.IsAny() || inScope != "" && p.Match(inScope) {
		return nil
	}
	subject := jq.Keys("metadata", field)
	if name, _ := p.Literal(); name == "" {
		subject = "(" + subject + ` // "" | tostring)`
	}
	return Guard{identityTest(p.JQ(subject), "metadata", field)}
}

func selectorTest(field string, requirement labels.Requirement) Test {
	path := fieldpath.Of("metadata", field, requirement.Key())
	value := "(" + jq.Keys("metadata", field, requirement.Key()) + "? // null)"
	values := slices.Sorted(slices.Values(requirement.ValuesUnsorted()))
	equals := make([]string, len(values))
	for i, text := range values {
		equals[i] = value + " == " + jq.Quote(text)
	}
	var test string
	switch requirement.Operator() {
	case operator.Equals, operator.DoubleEquals, operator.In:
		test = jq.Or(equals...)
	case operator.NotEquals, operator.NotIn:
		test = jq.Not(jq.Or(equals...))
	case operator.Exists:
		test = value + " != null"
	case operator.DoesNotExist:
		test = value + " == null"
	case operator.GreaterThan:
		test = compareJQ(value, ">", values[0])
	case operator.LessThan:
		test = compareJQ(value, "<", values[0])
	}
	return Test{test, []fieldpath.Path{path}, true}
}

func compareJQ(value, comparison, integer string) string {
	return fmt.Sprintf(`any(%s | strings | select(test("^[-+]?[0-9]+$")); tonumber %s (%s | tonumber))`,
		value, comparison, jq.Quote(integer))
}

func hasTest(text string, set kube.KindSet) Test {
	kind, _ := set.Only()
	test := Test{OnContent: true}
	var expressions []string
	for _, k := range append([]schema.GroupKind{kind}, fieldpath.ConfigMap, fieldpath.Secret, fieldpath.Service) {
		if k != kind && !set.Has(k) {
			continue
		}
		for _, path := range readings(text, k) {
			if expression := "(" + path.JQ() + ")"; !slices.Contains(expressions, expression) {
				expressions = append(expressions, expression)
				test.Reads = append(test.Reads, readByHas(path, k))
			}
		}
	}
	test.JQ = "any(" + strings.Join(expressions, ", ") + "; . != null)"
	if len(expressions) == 0 {
		test.JQ = "false"
	}
	return test
}

// readByHas counts a flat map's keys as read, since the map goes with the last of them.
func readByHas(path fieldpath.Path, kind schema.GroupKind) fieldpath.Path {
	if path.IsFlatMap(kind) {
		return path.Append(fieldpath.KeyStep(pattern.Pattern{}))
	}
	return path
}
