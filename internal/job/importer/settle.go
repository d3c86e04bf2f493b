package importer

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A trial compiles rules as they will be used, to learn what each needs and what none can say.
type trial struct{ respect, inDefaults bool }

// settle joins those parts of an imported rule that compile, and adds to its notes. It reports whether any does.
func (t trial) settle(imported *Rule) (rules.Rule, bool) {
	if len(imported.Parts) == 0 || !settleTarget(imported) {
		return rules.Rule{}, false
	}
	joined, found := rules.Rule{Target: imported.Target}, false
	for _, part := range imported.Parts {
		part.Target = imported.Target
		if !t.settlePart(imported, &part) {
			continue
		}
		found, joined.All = true, joined.All || part.All
		joined.Paths = append(joined.Paths, part.Paths...)
		joined.Annotations = append(joined.Annotations, part.Annotations...)
		joined.Labels = append(joined.Labels, part.Labels...)
		joined.Managers = append(joined.Managers, part.Managers...)
		joined.JQ = append(joined.JQ, part.JQ...)
		for _, id := range part.Allow {
			if !joined.Allows(id) {
				joined.Allow = append(joined.Allow, id)
			}
		}
	}
	return joined, found
}

// settleTarget takes over the parser's corrections, and reports whether the target is valid.
func settleTarget(imported *Rule) bool {
	parsed, found := reparse(rules.Rule{Target: imported.Target, All: true})
	for _, d := range found {
		switch {
		case d.Severity == rules.Error:
			imported.Notes.Add(imported.Position, Dropped, "the rule cannot be expressed: %s", d.Message)
			return false
		case d.Check == check.Corrected:
			imported.Notes.Add(imported.Position, Revived, "this had no effect: %s", d.Message)
		case imported.Target.Group == "": // a custom group's kinds may be spelt in any way
			noteDead(imported, imported.Position, d)
		}
	}
	imported.Target = parsed.Target
	return true
}

// settlePart allows the checks that would refuse a part, and reports whether it can stay.
func (t trial) settlePart(imported *Rule, part *rules.Rule) bool {
	for _, d := range t.try(*part) {
		switch {
		case d.Check == check.UnknownPath, d.Check == check.NotAPath:
			noteDead(imported, part.Position, d)
		case d.Severity != rules.Error, part.Allows(d.Check):
		case slices.Contains(check.Allowable(), d.Check):
			part.Allow = append(part.Allow, d.Check)
			noteAllowed(imported, part.Position, d)
		case d.Check == check.NoSoundForm && len(part.Paths) > 0:
			// Raw jq is taken as it is, so the rule stays as unsound as it was rather than being lost.
			path, _ := fieldpath.Parse(part.Paths[0], imported.Kind())
			part.Paths, part.JQ = nil, []string{path.JQ()}
			return t.settlePart(imported, part)
		default:
			imported.Notes.Add(part.Position, Dropped, "this cannot be expressed: %s", d.Message)
			return false
		}
	}
	noteArgoKeys(imported, part)
	return true
}

// noteAllowed says what is lost, once for all the parts of a rule that lose the same.
func noteAllowed(imported *Rule, at rules.Position, d rules.Diagnostic) {
	loss, _, _ := strings.Cut(d.Message, "; ")
	if _, predicate, ok := strings.Cut(loss, ": it "); ok {
		loss = "the rule " + predicate
	}
	message := "allow: [" + d.Check + "] is added: " + loss
	if !slices.ContainsFunc(imported.Notes, func(note rules.Diagnostic) bool { return note.Message == message }) {
		imported.Notes.Add(at, Allowed, "%s", message)
	}
}

// noteDead passes on the parser's doubt, unless the importer has spoken of that place.
func noteDead(imported *Rule, at rules.Position, d rules.Diagnostic) {
	if !imported.Notes.Has(at, Dead) {
		imported.Notes.Add(at, Dead, "this seems to have no effect: %s", d.Message)
	}
}

// noteArgoKeys tells where a part newly spares, or newly hides, the keys that Argo CD relies on.
func noteArgoKeys(imported *Rule, part *rules.Rule) {
	if part.All || slices.Contains(part.Paths, "") {
		return
	}
	paths, _ := match.Paths(part, imported.Kind()) // the part has compiled
	for _, path := range paths {
		if slices.ContainsFunc(path.Last().Except, isLiteral) {
			imported.Notes.Add(part.Position, Narrower, "the keys that Argo CD relies on, such as last-applied-configuration and its tracking label, are no longer hidden")
		}
		if path.Is("metadata", "annotations", corev1.LastAppliedConfigAnnotation) && imported.Notes.Has(part.Position, Revived) {
			imported.Notes.Add(part.Position, Broader, "with last-applied-configuration hidden, a field that is deleted in Git shows as Synced; better delete this path")
		}
	}
}

func isLiteral(p pattern.Pattern) bool {
	_, literal := p.Literal()
	return literal
}

// try returns all that parsing and compiling have to say of a rule.
func (t trial) try(rule rules.Rule) rules.Diagnostics {
	parsed, found := reparse(rule)
	if found.Err() != nil {
		return found
	}
	refusal, _ := errors.AsType[rules.Diagnostics](t.compile([]rules.Rule{parsed}))
	return append(found, refusal...)
}

func (t trial) compile(list []rules.Rule) (err error) {
	if t.inDefaults {
		_, err = normalizers.CompileDefaults(list, normalizers.Options{Respect: t.respect})
	} else {
		_, err = normalizers.Compile(rules.Set{Rules: list}, normalizers.Options{Respect: t.respect})
	}
	return err
}

// reparse prints a rule and reads it back.
func reparse(rule rules.Rule) (rules.Rule, rules.Diagnostics) {
	text, err := rulesfile.Draft{DraftSet: rulesfile.DraftSet{Rules: []rulesfile.DraftRule{{Rule: rule}}}}.Bytes()
	if err != nil {
		return rule, rules.Diagnostics{{Severity: rules.Error, Check: check.InvalidRules, Message: err.Error()}}
	}
	file, err := rules.Parse("", text)
	if faults, refused := errors.AsType[rules.Diagnostics](err); refused {
		return rule, faults
	}
	return file.Rules[0], file.Notes
}
