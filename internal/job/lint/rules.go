package lint

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

var rulesFileName = regexp.MustCompile(`(?i)(^|\.)driftrules\.(ya?ml|json)$`)

func hasRulesName(path string) bool { return rulesFileName.MatchString(filepath.Base(path)) }

// holdsRules tells a rules file, even a faulty one, from the other YAML that a hook or a shell's glob may name.
func holdsRules(root *yaml.Node) bool {
	fields := yamlfile.Fields(root)
	if yamlfile.Lookup(root, "apiVersion") != nil {
		return false
	}
	if version := yamlfile.Lookup(root, "version"); version != nil && version.Value == "1" {
		return len(fields) == 1 || slices.ContainsFunc(fields, func(f yamlfile.Field) bool {
			_, near := pattern.Nearest(f.Key.Value, []string{"rules", "defaults", "applications", "presets", "onSync", "marks", "allow"})
			return near
		})
	}
	return yamlfile.Lookup(root, "onSync") != nil ||
		slices.ContainsFunc(yamlfile.Items(yamlfile.Lookup(root, "rules")), func(rule *yaml.Node) bool { return yamlfile.Lookup(rule, "target") != nil })
}

// A rulesLinter lints one rules file.
type rulesLinter struct {
	*linter
	text *gitops.Outline
}

func (l *linter) rulesFile(name string, data []byte) {
	text, _ := yamlfile.Text(data) // the parser reports what cannot be decoded
	r := rulesLinter{l, gitops.NewOutline(string(text))}
	file, err := rulesfile.Parse(l.limits, name, data)
	if err != nil {
		r.report(diagnosticsOf(nil, err)...)
		return
	}
	r.report(file.Notes...)
	r.set(file.Set)
	for _, block := range file.Applications {
		r.set(block.Set)
	}
	r.report(diagnosticsOf(normalizers.CompileDefaults(file.Defaults, normalizers.Options{Respect: file.OnSync == rules.Keep}))...)
	for _, rule := range file.Defaults {
		r.breadth(rule)
	}
}

func diagnosticsOf(result *normalizers.Result, err error) rules.Diagnostics {
	if err == nil {
		return result.Diagnostics
	}
	diagnostics, _ := errors.AsType[rules.Diagnostics](err) // parsing and compiling have no other errors
	return diagnostics
}

// report keeps errors whatever a comment says, since compile will refuse them.
func (r rulesLinter) report(diagnostics ...rules.Diagnostic) {
	for _, d := range diagnostics {
		if d.Check == check.UnknownPath {
			d.Severity = rules.Warning
		}
		if d.Severity == rules.Error || d.Severity == rules.Warning && !isAllowed(r.text, d.Position.Line, d.Check) {
			r.add(Finding{Diagnostic: d})
		}
	}
}

func (r rulesLinter) set(set rules.Set) {
	for _, rule := range set.Rules {
		r.breadth(rule)
		for _, d := range diagnosticsOf(normalizers.Compile(rules.Set{Rules: []rules.Rule{rule}}, normalizers.Options{Respect: set.OnSync == rules.Keep})) {
			d.Severity = givenManifests(d, rule)
			r.report(d)
		}
	}
}

// givenManifests returns the severity that a diagnostic is sure to keep when its rule is compiled with the manifests.
func givenManifests(d rules.Diagnostic, rule rules.Rule) rules.Severity {
	switch d.Check {
	case check.NeedsManifests, check.OneSidedCondition:
		return rules.Note
	case check.RemovedItem:
		if len(rule.JQ) == 0 {
			return rules.Note
		}
	case check.FrozenObject:
		if rule.Preset != "" {
			return rules.Note
		}
	case check.FrozenList:
		if rule.Preset != "" || !slices.ContainsFunc(namedBy(rule), named.surelyFreezes) {
			return rules.Warning
		}
	}
	return d.Severity
}

// A named is a path that a rule names, in one set of kinds.
type named struct {
	path fieldpath.Path
	set  kube.KindSet
	// subject is the rule's own text. Raw says that it is jq, which may be conditional.
	subject          string
	raw, conditional bool
}

// namedBy passes over errors, which the parser has reported.
func namedBy(rule rules.Rule) []named {
	var list []named
	sets, _ := kube.KindSets(rule.Target.Group, rule.Target.Kind)
	for _, set := range sets {
		kind, _ := set.Only()
		for _, text := range rule.Paths {
			path, _ := fieldpath.Parse(text, kind)
			list = append(list, named{path: path, set: set, subject: text})
		}
		for _, expression := range rule.JQ {
			reach, _ := fieldpath.FromJQ(expression)
			for _, path := range reach.Paths {
				list = append(list, named{path, set, "jq " + expression, true, reach.Conditional})
			}
		}
	}
	return list
}

// surelyFreezes reports whether a path freezes a list whatever the manifests hold. They may have no object of a
// kind that a pattern matches, and in a custom resource [*] may turn out to be a mapping's keys.
func (n named) surelyFreezes() bool {
	if _, oneKind := n.set.Kind.Literal(); !oneKind {
		return false
	}
	kind, _ := n.set.Only()
	return slices.ContainsFunc(hazard.InSet(n.path, n.set, nil), func(h hazard.Hazard) bool {
		return h.Check == check.FrozenList && (kube.SchemaOf(kind) != nil || slices.Contains([]fieldpath.StepKind{fieldpath.Index, fieldpath.Items}, n.path[len(h.Field)].Kind))
	})
}

// breadth reports a rule's dangerous ignores. A preset has been narrowed as far as it can be.
func (r rulesLinter) breadth(rule rules.Rule) {
	if rule.Preset != "" {
		return
	}
	warn := func(subject string, found *fault) {
		if found != nil && !rule.Allows(found.check) {
			message := subject + ": " + found.message + ", or add allow: [" + found.check + "]"
			r.report(rules.Diagnostic{Position: rule.Position, Severity: rules.Warning, Check: found.check, Message: message})
		}
	}
	for _, manager := range rule.Managers {
		warn("manager "+manager, judgeManager(manager))
	}
	t := rule.Target
	wholesale := strings.Trim(t.Name, ".*")+t.LabelSelector+t.AnnotationSelector == "" && t.Has == nil && rule.OmitWhen == nil
	for _, n := range namedBy(rule) {
		if n.raw {
			warn(n.subject, judgeWholeContainer(n.path))
		}
		if n.conditional {
			continue
		}
		warn(n.subject, judgeBreadth(n.path, n.set, wholesale))
		// Compiling spares last-applied, unless a path names that very key.
		if _, literal := n.path.Pointer(); n.raw || literal && len(n.path) == len(lastApplied) {
			warn(n.subject, judgeLastApplied(n.path))
		}
	}
}
