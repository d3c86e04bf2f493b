// Package normalizers translates rules into what Argo CD's diff normalizer runs: JSON pointers, jq path
// expressions and field managers, each with the rules that it came from.
//
// A literal rule gives plain pointers. Given the manifests, patterns and conditions are decided on the desired
// objects and become entries for exact names; without them they become jq guards. Entries are ordered so that no
// removal shifts an index, or takes away a field, that a later one relies on. The same input gives the same result.
//
// The package uses nothing from Argo CD. Package ignoredifferences writes its result in Argo CD's types.
package normalizers

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Options say what is known of the Application.
type Options struct {
	// Objects are its desired objects, which are not changed. Nil means that they are unknown.
	Objects []*unstructured.Unstructured
	// Namespace is its destination, for objects that name none. Empty means "default".
	Namespace string
	// Respect says that it syncs under RespectIgnoreDifferences=true. That turns on the checks for what
	// such a sync would lose.
	Respect bool
	// ServerSideApply says that it has that sync option, under which Argo CD compares in another way.
	ServerSideApply bool
	Environment
}

// An Environment is what is known of the Argo CD that compares an Application, and of its cluster. It decides which checks apply.
type Environment struct {
	// Version is Argo CD's, such as "3.4" or "2.14.21". Empty means the newest one tested.
	Version string
	// ServerSideDiff and IncludeMutationWebhook say that those compare options are in effect.
	ServerSideDiff, IncludeMutationWebhook bool
	// CRDs give the schemas of custom kinds. One among the Application's own objects comes first.
	CRDs []*unstructured.Unstructured
}

// A Result is compiled rules.
type Result struct {
	// Entries must reach Argo CD in this order.
	Entries []Entry
	// Diagnostics are warnings and notes.
	Diagnostics rules.Diagnostics
}

// An Entry is what to ignore on some objects. Argo CD applies its pointers in order, then its jq.
type Entry struct {
	// Group and Kind are globs, and the empty Group is the core group.
	Group, Kind string
	// Name and Namespace are exact, or empty for any.
	Name, Namespace string

	Pointers, JQ, Managers []Ignore
}

// An Ignore is one pointer, jq path expression or manager's name.
type Ignore struct {
	Text string
	// Rules asked for it. They point into the rules that were compiled, or at an object's marks.
	Rules []*rules.Rule
}

// Compile translates the rules and marks of one Application. If a check refuses, the error is a
// [rules.Diagnostics] that holds all that was found.
func Compile(set rules.Set, options Options) (*Result, error) {
	c := newCompiler(options)
	for i := range set.Rules {
		c.rule(&set.Rules[i])
	}
	if set.Marks {
		c.marks(set)
	}
	return c.result()
}

// CompileDefaults translates rules for argocd-cm, where an entry is for one exact kind or for all, and entries
// run in no fixed order. Objects, if given, only leave out the rules that select none of them.
func CompileDefaults(defaults []rules.Rule, options Options) (*Result, error) {
	c := newCompiler(options)
	c.forDefaults = true
	for i := range defaults {
		c.rule(&defaults[i])
	}
	return c.result()
}

func newCompiler(options Options) *compiler {
	c := &compiler{Options: options, finder: hazard.Finder{Schemas: kube.ReadSchemas(options.CRDs, options.Objects)}}
	if options.Version != "" {
		if err := c.version.Set(options.Version); err != nil {
			c.diagnostics = rules.Diagnostics{{Severity: rules.Error, Check: check.InvalidRules, Message: err.Error()}}
		}
	}
	if options.Objects != nil {
		c.index = match.NewIndex(options.Objects, options.Namespace)
	}
	return c
}

func (c *compiler) result() (*Result, error) {
	c.dropNeedlessCleanups()
	c.checkNumbers()
	c.diagnostics = check.Distinct(c.diagnostics)
	if err := c.diagnostics.Err(); err != nil {
		return nil, err
	}
	return &Result{Entries: arrange(c.removals, c.forDefaults), Diagnostics: c.diagnostics}, nil
}
