package importer

import (
	"errors"
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A trial compiles rules as they will be used, to learn what each needs and what none can say.
type trial struct{ respect, inDefaults bool }

// join joins those parts of an imported rule that compile, into one rule for each defaultsTo, and adds to its notes.
func (t trial) join(imported *importedRule) []rules.Rule {
	if len(imported.parts) == 0 || !correctTarget(imported) {
		return nil
	}
	var list []rules.Rule
	byDefault := map[string]int{}
	for _, part := range imported.parts {
		part.Target = imported.target
		if !t.keepsPart(imported, &part) {
			continue
		}
		i, found := byDefault[string(part.DefaultsTo)]
		if !found {
			i, list = len(list), append(list, rules.Rule{Target: imported.target, DefaultsTo: part.DefaultsTo})
			byDefault[string(part.DefaultsTo)] = i
		}
		joined := &list[i]
		joined.All = joined.All || part.All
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
	return list
}

// correctTarget takes over the parser's corrections, and reports whether the target is valid.
func correctTarget(imported *importedRule) bool {
	parsed, found := reparse(rules.Rule{Target: imported.target, All: true})
	for _, d := range found {
		switch {
		case d.Severity == rules.Error:
			imported.notes.add(imported.position, check.Dropped, "the rule cannot be expressed: %s", d.Message)
			return false
		case d.Check == check.Corrected:
			imported.notes.add(imported.position, check.Revived, "this had no effect: %s", d.Message)
		case imported.target.Group == "": // a custom group's kinds may be spelt in any way
			noteDoubt(imported, imported.position, d)
		}
	}
	imported.target = parsed.Target
	return true
}

// keepsPart allows the checks that would refuse a part, and reports whether it can stay.
func (t trial) keepsPart(imported *importedRule, part *rules.Rule) bool {
	for _, d := range t.try(*part) {
		switch {
		case d.Check == check.UnknownPath, d.Check == check.NotAPath:
			noteDoubt(imported, part.Position, d)
		case d.Severity != rules.Error, part.Allows(d.Check):
		case check.ByID(d.Check).IsAllowable():
			part.Allow = append(part.Allow, d.Check)
			noteAllowed(imported, part.Position, d)
		case part.DefaultsTo != nil:
			part.Paths, part.DefaultsTo, part.JQ = nil, nil, []string{imported.expressions[part.Position]}
			return t.keepsPart(imported, part)
		case d.Check == check.NoSoundForm && len(part.Paths) > 0:
			// Raw jq is taken as it is, so the rule stays as unsound as it was rather than being lost.
			path, _ := fieldpath.Parse(part.Paths[0], imported.kind())
			part.Paths, part.JQ = nil, []string{path.JQ()}
			return t.keepsPart(imported, part)
		default:
			imported.notes.add(part.Position, check.Dropped, "this cannot be expressed: %s", d.Message)
			return false
		}
	}
	noteArgoKeys(imported, part)
	return true
}

// noteAllowed says what is lost, once for all the parts of a rule that lose the same.
func noteAllowed(imported *importedRule, at rules.Position, d rules.Diagnostic) {
	message := "allow: [" + d.Check + "] is added: " + d.Cause
	if !slices.ContainsFunc(imported.notes, func(note rules.Diagnostic) bool { return note.Message == message }) {
		imported.notes.add(at, check.Allowed, "%s", message)
	}
}

// noteDoubt passes on the parser's doubt, unless the importer has spoken of that position. A newer Kubernetes may have the field.
func noteDoubt(imported *importedRule, at rules.Position, d rules.Diagnostic) {
	if !imported.has(at, check.Dead) && !imported.has(at, check.Doubtful) {
		imported.notes.add(at, check.Doubtful, "%s", d.Message)
	}
}

// noteArgoKeys tells where a part newly spares, or newly hides, the keys that Argo CD relies on.
func noteArgoKeys(imported *importedRule, part *rules.Rule) {
	if part.All || slices.Contains(part.Paths, "") {
		return
	}
	paths, _ := match.Paths(part, imported.kind()) // the part has compiled
	for _, path := range paths {
		if slices.ContainsFunc(path.Last().Except, isLiteral) {
			imported.notes.add(part.Position, check.Narrower,
				"the keys that Argo CD relies on, such as last-applied-configuration and its tracking label, are no longer hidden")
		}
		if path.String() == diagnose.LastApplied.String() && imported.has(part.Position, check.Revived) {
			imported.notes.add(part.Position, check.Broader,
				"with last-applied-configuration hidden, a field that is deleted in Git shows as Synced; better delete this path")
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
