package importer

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

// importArgoCD returns the source for an Application, an ApplicationSet or argocd-cm.
func importArgoCD(owner *declared.Owner) source {
	s := source{title: owner.String(), position: owner.Position, scope: everyApplication, isPart: owner.Patch != nil}
	if owner.App != nil {
		s.scope, s.name, s.identity = oneApplication, owner.Name(), identityOf(owner)
		s.staysInEffect = s.isPart
		s.isPart = s.isPart || owner.InValues && owner.App.Template != nil
		setOnSync(&s, owner)
	}
	for _, mistake := range owner.Mistakes {
		noteMistake(&s.notes, mistake)
	}
	for _, at := range owner.Computed {
		s.notes.add(at, check.Dropped, "a template computes this; to get its entries, import what the template gives")
	}
	generated := false
	isGenerated := func(at rules.Position) bool {
		if owner.File.Generated(at.Line) && !generated {
			generated = true
			s.notes.add(at, check.Dropped, "what stands between the driftrules comments is left out, since a rules file already holds it")
		}
		return owner.File.Generated(at.Line)
	}
	others := map[string]bool{}
	for _, entry := range owner.Entries {
		switch {
		case isGenerated(entry.Position):
		case entry.Feature == declared.IgnoreDifferences:
			s.rules = append(s.rules, importEntry(entry, isGenerated))
		case len(entry.Items) > 0 && !others[entry.Feature]:
			others[entry.Feature] = true
			s.notes.add(entry.Position, check.Dropped, "%s is another feature of Argo CD; leave it where it is", entry.Feature)
		}
	}
	switch patch := owner.Patch; {
	case len(s.rules) == 0 || owner.App == nil:
	case patch != nil && patch.InSet:
		s.dropPatch(owner.List, "the Applications that the set generates, as kubectl get prints them")
	case patch != nil && patch.Name == "":
		s.dropPatch(owner.List, "the output of kustomize build")
	case owner.NameIsGuessed && s.name != "":
		s.notes.add(owner.List, check.Doubtful, "these values are taken to be for an Application named %s; check that name", s.name)
	}
	return s
}

// setOnSync leaves onSync to the Application where a patch gives some of them other options.
func setOnSync(s *source, owner *declared.Owner) {
	options := owner.OptionOwners()
	keeping := len(slices.DeleteFunc(slices.Clone(options), func(o *declared.Owner) bool { return o.Respect.Line == 0 }))
	overwriting := len(slices.DeleteFunc(options, func(o *declared.Owner) bool {
		return o.Respect.Line > 0 || o.Patch != nil && !o.SetsOptions
	}))
	switch {
	case keeping > 0 && overwriting == 0:
		s.onSync = rules.Keep
	case keeping == 0 && overwriting > 0 && (!owner.Open || !owner.InValues):
		s.onSync = rules.Overwrite
	default:
		s.mayKeep = keeping > 0
	}
}

func noteMistake(notes *noteList, mistake *declared.Mistake) {
	if mistake.ReadAs == "" {
		notes.add(mistake.Position, check.Dropped, "%s", mistake.Cause)
	} else {
		notes.revive(mistake.Position, mistake.Cause, mistake.ReadAs)
	}
}

func importEntry(entry *declared.Entry, isGenerated func(rules.Position) bool) importedRule {
	rule, deadKind := importedRule{position: entry.Position}, ""
	if entry.Partial {
		rule.notes.add(rule.position, check.Dropped, partialPatch)
		return rule
	}
	for _, mistake := range entry.Mistakes {
		switch field := mistake.Field; {
		case field != "" && mistake.Check == check.WrongType:
			if noteMistake(&rule.notes, mistake); mistake.ReadAs == "" {
				return rule
			}
		case (field == "group" || field == "kind") && mistake.IsDead():
			deadKind = cmp.Or(deadKind, mistake.Cause)
		case field == "" && mistake.Check != check.NoPaths:
			noteMistake(&rule.notes, mistake)
		}
	}
	if len(entry.Items) == 0 && (!entry.Unclear || len(rule.notes) == 0) {
		rule.notes.add(rule.position, check.Dropped, "the entry names no field, so it had no effect; "+
			"to ignore a whole object, write a rule with all: true")
	}
	setKind(&rule, entry, deadKind)
	rule.target.Name = exactName(&rule, entry.Fields["name"], "name", entry.Written.Name)
	rule.target.Namespace = exactName(&rule, entry.Fields["namespace"], "namespace", entry.Written.Namespace)
	for _, item := range entry.Items {
		switch {
		case isGenerated(item.Position):
		case item.List == stored.Pointers:
			rule.addPointer(item.Position, item.Text)
		case item.List == stored.JQ:
			addExpression(&rule, item.Position, item.Text)
		case gitops.IsMasked(item.Text):
			rule.notes.add(item.Position, check.Dropped, "a template computes this manager")
		default:
			rule.notePlaceholder(item.Position, item.Text)
			rule.parts = append(rule.parts, rules.Rule{Position: item.Position, Managers: []string{item.Text}})
		}
	}
	return rule
}

// setKind reads Argo CD's two globs, in which the empty group is the core group. Cause says why they match nothing, if so.
func setKind(rule *importedRule, entry *declared.Entry, cause string) {
	written := schema.GroupKind{Group: entry.Written.Group, Kind: entry.Written.Kind}
	meant := schema.GroupKind{Group: entry.Scope.Group, Kind: entry.Scope.Kind}
	if written.Kind == "" {
		meant = schema.GroupKind{Group: cmp.Or(meant.Group, "*"), Kind: "*"}
	} else if meant == written && written.Group == "" {
		meant.Group = "*"
	}
	switch {
	case cause == "":
		meant = written
	case meant == written:
		rule.notes.add(rule.position, check.Dead, "the entry has no effect: %s", cause)
	default:
		rule.notes.revive(rule.position, cause, "the kind "+meant.Kind+" in the group "+cmp.Or(meant.Group, kube.CoreGroup))
	}
	rule.target.Kind = globPattern(rule, "kind", meant.Kind)
	rule.target.Group = globPattern(rule, "group", cmp.Or(meant.Group, kube.CoreGroup))
	implied, builtin := kube.GroupOf(meant.Kind)
	switch {
	case builtin && implied == meant.Group:
		rule.target.Group = ""
	case rule.target.Group == "" && rule.target.Kind != "":
		rule.target.Group = "*" // or a built-in kind would imply its own
	}
}

// exactName reads what Argo CD compares exactly, and takes a pattern there for what it was meant to be.
func exactName(rule *importedRule, at rules.Position, field, text string) string {
	meant := text
	switch parts := knownParts(text); {
	case text == "":
		return ""
	case len(parts) > 1:
		return rule.computed(at, field, parts)
	case strings.Contains(text, ".*"), strings.ContainsAny(text, `^$|(+\`):
	case pattern.IsArgoGlob(text):
		meant = globPattern(rule, field, text)
	default:
		return namePattern(text)
	}
	rule.notes.revive(at, "Argo CD compares a "+field+" exactly", "the pattern "+text)
	return meant
}

func globPattern(rule *importedRule, field, glob string) string {
	if parts := knownParts(glob); len(parts) > 1 {
		return rule.computed(rule.position, field, parts)
	}
	if parts := pattern.ArgoGlob(glob).Parts(); parts != nil {
		return namePattern(parts...)
	}
	regex := pattern.ArgoGlobAsRegex(glob)
	if strings.ContainsAny(regex, "([") {
		return regex
	}
	return "(" + regex + ")" // or it would be read as a literal
}
