package compare

import (
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/compiler/hazard"
	"github.com/driftrules/driftrules/pkg/normalizers"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Comparer compares apps under one rules file. It is safe for concurrent use.
type Comparer struct {
	file     *rules.File
	defaults *ignoreIndex
	warnings rules.Diagnostics
	watchdog jq.Watchdog
}

// NewComparer compiles a file's defaults. If a check refuses, the error is a [rules.Diagnostics].
func NewComparer(file *rules.File) (*Comparer, error) {
	compiled, err := normalizers.CompileDefaults(file.Defaults, normalizers.Options{Respect: file.OnSync == rules.Keep})
	if err != nil {
		return nil, err
	}
	return &Comparer{file: file, defaults: newIndex(compiledIgnores(compiled.Entries)), warnings: compiled.Diagnostics}, nil
}

// Compare judges an app under the file's defaults, the rules that the file has for it, and any more. If a check
// refuses, the error is a [rules.Diagnostics]. An object that cannot be compared is among the report's failures.
func (c *Comparer) Compare(app *App, more ...rules.Rule) (*Report, error) {
	set, err := c.setFor(app, more)
	if err != nil {
		return nil, err
	}
	spec, err := app.Compile(*set)
	if err != nil {
		return nil, err
	}
	engine, err := newEngine(app, &c.watchdog)
	if err != nil {
		return nil, err
	}
	report := newReport(app.strategyFor(nil))
	isNote := func(d rules.Diagnostic) bool { return d.Severity == rules.Note }
	report.Warnings = slices.DeleteFunc(slices.Concat(c.warnings, spec.Diagnostics), isNote)
	j := &judge{
		app: app, engine: engine, report: report,
		stored: engine.storedIgnores(), own: newIndex(compiledIgnores(spec.Compiled)), defaults: c.defaults,
	}
	j.addAll(app.Pairs)
	report.Notes, report.Unexamined = j.notes.texts(), j.notes.objects[noteHiddenUnknown]
	for _, failure := range report.Failures {
		report.Unexamined = append(report.Unexamined, failure.Key())
	}
	// A rule may have been meant for an object that has failed.
	if !app.partial && len(report.Failures) == 0 {
		for _, rule := range slices.Concat(set.Rules, c.file.Defaults) {
			report.tried = append(report.tried, idOf(&rule))
			// What the sidecar has left out never reaches the server, so nobody can tell what the rule hides.
			if app.viaPlugin && (rule.Omit || rule.OmitWhen != nil || rule.DefaultsTo != nil) {
				report.used[idOf(&rule)] = true
			}
		}
	}
	report.finish()
	return report, nil
}

func (c *Comparer) setFor(app *App, more []rules.Rule) (*argoapp.Rules, error) {
	own := c.file.Set
	if app.OneOfMany {
		own = rules.Set{}
	}
	set, err := app.Rules(c.file, own, rules.Set{Rules: more})
	if err != nil {
		return nil, err
	}
	// The sidecar needs no entry for an omitted field, so a sync under Respect loses nothing there.
	for i, rule := range set.Rules {
		if rule.Omit {
			set.Rules[i].Allow = slices.Concat(rule.Allow, hazard.Checks)
		}
	}
	return set, nil
}
