package rules

import (
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

var (
	markKeys   = []string{"paths", "annotations", "labels", "managers", "all", "omit", "omitWhen", "defaultsTo", "allow", "name", "reason"}
	ruleKeys   = slices.Concat([]string{"target"}, markKeys, []string{"except", "jq"})
	presetKeys = slices.Concat(ruleKeys, []string{"when"})
)

// A ruleContext is what a list of rules takes from where it stands.
type ruleContext struct {
	keys   []string
	allow  []string
	target Target // for marks, which have none of their own
}

func (p *parser) rules(node *yaml.Node, what string, context ruleContext) []Rule {
	var rules []Rule
	for _, item := range p.list(node, what) {
		if p.ruleCount++; p.ruleCount == p.limits.Rules.Max+1 {
			p.errorf(item, "%v", p.limits.Rules.Exceeded())
		}
		if p.ruleCount > p.limits.Rules.Max {
			break
		}
		rules = append(rules, p.rule(item, context))
	}
	return rules
}

func (p *parser) rule(node *yaml.Node, context ruleContext) Rule {
	before := len(p.diagnostics)
	fields := p.mapping(node, "a rule", context.keys)
	rule := Rule{
		Position:    p.position(node),
		Name:        p.text(fields["name"], "name"),
		Reason:      p.text(fields["reason"], "reason"),
		Condition:   p.text(fields["when"], "when"),
		Target:      context.target,
		Allow:       p.allow(fields["allow"], context.allow),
		Annotations: p.keys(fields["annotations"], "annotations"),
		Labels:      p.keys(fields["labels"], "labels"),
		Managers:    p.managers(fields["managers"]),
		All:         p.boolean(fields["all"], "all"),
		Omit:        p.boolean(fields["omit"], "omit"),
		OmitWhen:    p.value(fields["omitWhen"], "omitWhen"),
		DefaultsTo:  p.value(fields["defaultsTo"], "defaultsTo"),
	}
	if fields["target"] != nil {
		p.refuseBlank(fields["target"], "target", "object")
		p.noteEmpty(fields["target"], "target")
		rule.Target = p.target(fields["target"], rule.Allow)
	}
	rule.Except = p.exceptions(fields["except"], rule.Allow)
	rule.JQ = p.expressions(fields["jq"], rule.Allow)
	for _, path := range p.scalars(fields["paths"], "paths") {
		p.checkPath(path, rule)
		rule.Paths = append(rule.Paths, path.Value)
	}
	if p.diagnostics[before:].Err() == nil {
		p.checkRule(node, rule)
	}
	return rule
}

// checkRule finds keys that are each right, but wrong together.
func (p *parser) checkRule(node *yaml.Node, rule Rule) {
	namesFields := len(rule.Paths)+len(rule.Annotations)+len(rule.Labels) > 0
	namesOthers := len(rule.Managers)+len(rule.JQ) > 0 || rule.All
	switch {
	case !namesFields && !namesOthers:
		p.errorf(node, "the rule names no field; add paths, annotations, labels, managers or all: true")
	case rule.Omit && rule.OmitWhen != nil:
		p.errorf(node, "omit always leaves the fields out, and omitWhen only sometimes; keep one of them")
	case (rule.Omit || rule.OmitWhen != nil) && rule.DefaultsTo != nil:
		p.errorf(node, "defaultsTo keeps the fields in the manifests, and omit and omitWhen leave them out; keep one of them")
	case rule.DefaultsTo != nil && slices.Contains(rule.Paths, ""):
		p.errorf(node, `defaultsTo is the value of a field, and the path "" is the whole object; name the field`)
	case (rule.Omit || rule.OmitWhen != nil || rule.DefaultsTo != nil) && namesOthers:
		p.errorf(node, "omit, omitWhen and defaultsTo work on paths, annotations and labels; "+
			"move managers, jq and all to a rule of their own")
	}
}

func (p *parser) exceptions(node *yaml.Node, allow []string) []Target {
	if node != nil && yamlfile.IsNull(node) {
		p.report(node, Warning, check.InvalidRules, "except is empty, so the rule leaves out no object; fill it in, or remove the key")
	}
	var targets []Target
	for _, item := range p.list(node, "except") {
		before := len(p.diagnostics)
		target := p.target(item, allow)
		if reflect.ValueOf(target).IsZero() && p.diagnostics[before:].Err() == nil {
			p.errorf(item, "an empty exception leaves out every object; name what to leave out, as in {name: web}")
		}
		targets = append(targets, target)
	}
	return targets
}

// regexLike finds what no Kubernetes key can hold, and a regular expression often does.
var regexLike = regexp.MustCompile(`^\^|\$$|\\\.|/\.[*+]|^\.[*+]|\(.*\|.*\)`)

func (p *parser) keys(node *yaml.Node, what string) []Key {
	var keys []Key
	for _, item := range p.items(node, what) {
		if item.Kind == yaml.MappingNode {
			keys = append(keys, p.regexKey(item, what))
			continue
		}
		switch glob := item.Value; {
		case item.Kind != yaml.ScalarNode || yamlfile.IsNull(item) || glob == "":
			p.errorf(item, "each item of %s must be a key, a glob, or {regex: ...}", what)
		case regexLike.MatchString(glob):
			p.errorf(item, "%q is read as a glob, and would match no key; write {regex: %q}", glob, glob)
		case strings.Contains(glob, "~1"):
			p.errorf(item, "~1 is a pointer's escape; write the key as it is: %s", strings.ReplaceAll(glob, "~1", "/"))
		}
		keys = append(keys, Key{Glob: item.Value})
	}
	return keys
}

func (p *parser) regexKey(node *yaml.Node, what string) Key {
	fields := p.mapping(node, "an item of "+what, []string{"regex"})
	key := Key{Regex: p.text(fields["regex"], "regex")}
	if _, err := pattern.Regex(key.Regex); err != nil {
		p.errorf(fields["regex"], "%v", err)
	} else if key.Regex == "" && len(fields) == len(node.Content)/2 {
		p.errorf(node, `the regex is empty; for every key write "*"`)
	}
	return key
}

func (p *parser) managers(node *yaml.Node) []string {
	var managers []string
	for _, item := range p.scalars(node, "managers") {
		if item.Value == "" || strings.Contains(item.Value, "*") {
			p.errorf(item, "Argo CD compares managers' names exactly; list each one as kubectl get --show-managed-fields prints it")
		}
		managers = append(managers, item.Value)
	}
	return managers
}

func (p *parser) expressions(node *yaml.Node, allow []string) []string {
	var expressions []string
	for _, item := range p.scalars(node, "jq") {
		expression := strings.TrimSpace(item.Value)
		expressions = append(expressions, expression)
		if err := jq.Check(expression); err != nil {
			p.errorf(item, "Argo CD would fail every comparison on this jq: %v", err)
			continue
		}
		reach, err := fieldpath.FromJQ(expression)
		if errors.Is(err, fieldpath.ErrNotAPath) && !slices.Contains(allow, check.NotAPath) {
			p.report(item, Warning, check.NotAPath, "%v, so Argo CD passes over it; end it on the fields to ignore", err)
		}
		if slices.ContainsFunc(reach.Paths, func(path fieldpath.Path) bool { return len(path) == 0 || path.Is("kind") }) {
			p.errorf(item, "deleting the whole object, or its kind, breaks Argo CD's comparison; write all: true")
		}
	}
	return expressions
}

// value reads a field's value as Kubernetes reads manifests, so that no and false are the same value in both.
func (p *parser) value(node *yaml.Node, what string) json.RawMessage {
	if node == nil {
		return nil
	}
	if yamlfile.IsNull(node) && node.Value == "" {
		p.errorf(node, `%s has no value; write the one that the server adds or drops, such as false, 0 or ""`, what)
		return nil
	}
	text, err := yamlfile.JSON(node)
	if err != nil {
		p.errorf(node, "%s must be a value that JSON can hold", what)
		return nil
	}
	return text
}
