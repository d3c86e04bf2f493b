package lint

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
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
	hasTarget := func(rule *yaml.Node) bool { return yamlfile.Lookup(rule, "target") != nil }
	return yamlfile.Lookup(root, "onSync") != nil || slices.ContainsFunc(yamlfile.Items(yamlfile.Lookup(root, "rules")), hasTarget)
}

// A rulesLinter lints one rules file.
type rulesLinter struct {
	found *findings
	text  *gitops.Outline
	path  gitops.Path
	// file is nil if there are faults.
	file   *rules.File
	faults error
	argoCD diagnose.Installation
	// crds are by kind, and all stand under the empty one. Each rule is compiled by itself, and reads only those that it needs.
	crds map[string][]*unstructured.Unstructured
}

func (r rulesLinter) lint() {
	file := r.file
	if r.faults != nil {
		r.report(diagnosticsOf(nil, r.faults)...)
		return
	}
	r.report(file.Notes...)
	r.set(file.Set)
	for _, block := range file.Applications {
		r.set(block.Set)
	}
	r.report(diagnosticsOf(normalizers.CompileDefaults(file.Defaults, r.options(file.Set, "")))...)
	for _, rule := range file.Defaults {
		r.rule(rule)
	}
}

func (r rulesLinter) options(set rules.Set, kinds string) normalizers.Options {
	parsed, _ := pattern.Name(kinds) // the parser has reported a malformed one
	kind, _ := parsed.Literal()
	environment := normalizers.Environment{Version: r.argoCD.Version.String(), CRDs: r.crds[kind]}
	return normalizers.Options{Respect: set.OnSync == rules.Keep, Environment: environment}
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
			r.found.add(d)
		}
	}
}

func (r rulesLinter) set(set rules.Set) {
	for _, rule := range set.Rules {
		r.rule(rule)
		for _, d := range diagnosticsOf(normalizers.Compile(rules.Set{Rules: []rules.Rule{rule}}, r.options(set, rule.Target.Kind))) {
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
	case check.RemovedItem, check.FrozenType, check.FrozenOrder, check.ShiftedIndex, check.DuplicateKey:
		if len(rule.JQ) == 0 {
			return rules.Note
		}
	case check.FrozenObject:
		if rule.Preset != "" {
			return rules.Note
		}
	case check.FrozenList:
		if rule.Preset != "" || !slices.ContainsFunc(fieldsOf(rule), ruleField.surelyFreezes) {
			return rules.Warning
		}
	}
	return d.Severity
}

// A ruleField is a field that a rule names, in one set of kinds, with the rule's own text for it.
type ruleField struct {
	diagnose.Field
	text string
}

// fieldsOf passes over errors, which the parser has reported.
func fieldsOf(rule rules.Rule) []ruleField {
	var fields []ruleField
	t := rule.Target
	allObjects := strings.Trim(t.Name, ".*")+t.LabelSelector+t.AnnotationSelector == "" && t.Has == nil &&
		rule.OmitWhen == nil && rule.DefaultsTo == nil
	sets, _ := kube.KindSets(t.Group, t.Kind)
	for _, set := range sets {
		kind, _ := set.Only()
		if rule.All {
			fields = append(fields, ruleField{diagnose.Field{Kinds: set, AllObjects: allObjects}, "all"})
		}
		for _, text := range rule.Paths {
			path, _ := fieldpath.Parse(text, kind)
			// Compiling spares last-applied, unless a path names that very key.
			_, literal := path.Pointer()
			field := diagnose.Field{Path: path, Kinds: set, AllObjects: allObjects}
			field.SparesLastApplied = !literal || len(path) != len(diagnose.LastApplied)
			fields = append(fields, ruleField{field, cmp.Or(text, `""`)})
		}
		for _, expression := range rule.JQ {
			reach, _ := fieldpath.FromJQ(expression)
			for _, path := range reach.Paths {
				field := diagnose.Field{Path: path, Kinds: set, AllObjects: allObjects, Conditional: reach.Conditional, HandWrittenJQ: true}
				fields = append(fields, ruleField{field, "jq " + expression})
			}
		}
	}
	return fields
}

// surelyFreezes reports whether a path freezes a list whatever the manifests hold. They may have no object of a
// kind that a pattern matches, and in a custom resource [*] may turn out to be a mapping's keys.
func (f ruleField) surelyFreezes() bool {
	_, oneKind := f.Kinds.Kind.Literal()
	kind, _ := f.Kinds.Only()
	return oneKind && slices.ContainsFunc(hazard.InSet(f.Path, f.Kinds, nil), func(h hazard.Hazard) bool {
		return h.Check == check.FrozenList &&
			(kube.SchemaOf(kind) != nil || f.Path[len(h.Field)].Kind == fieldpath.Index || f.Path[len(h.Field)].Kind == fieldpath.Items)
	})
}

// rule reports what compiling does not look for. A preset has been narrowed as far as it can be.
func (r rulesLinter) rule(rule rules.Rule) {
	warn := func(subject string, problems ...*diagnose.Problem) {
		for _, p := range problems {
			if rule.Preset != "" || rule.Allows(p.Check) {
				continue
			}
			message := subject + ": " + p.Message()
			if check.ByID(p.Check).IsAllowable() {
				message += ", or add allow: [" + p.Check + "]"
			}
			if !isAllowed(r.text, rule.Position.Line, p.Check) {
				d := rules.Diagnostic{Position: rule.Position, Severity: rules.Warning, Check: p.Check, Message: message}
				*r.found = append(*r.found, Finding{Diagnostic: d, Subject: subject, Group: p.Cause, item: subject})
			}
		}
	}
	for _, manager := range rule.Managers {
		warn("manager "+manager, diagnose.Manager(manager)...)
	}
	for _, field := range fieldsOf(rule) {
		warn(field.text, diagnose.Breadth(field.Field)...)
	}
	// Of several kinds, one may have what another lacks.
	var kind schema.GroupKind
	if sets, _ := kube.KindSets(rule.Target.Group, rule.Target.Kind); len(sets) == 1 {
		kind, _ = sets[0].Only()
	}
	for _, expression := range rule.JQ {
		p := r.argoCD.Text(stored.Ignore{Scope: match.Scope{}.OfKind(kind), List: stored.JQ, Text: expression})
		if p != nil && p.Check != check.NotRead && (p.Check != check.NotAPath || !parserFindsNoPath(expression)) {
			warn("jq "+expression, p)
		}
	}
}

func parserFindsNoPath(expression string) bool {
	_, err := fieldpath.FromJQ(expression)
	return err != nil
}
