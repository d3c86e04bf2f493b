package lint

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An input is what the paths hold.
type input struct {
	options Options
	// files hold Argo CD's configuration.
	files []*gitops.File
	// unfixable are the findings in the rest, which fixing does not change.
	unfixable findings
	unread    []string
	found     bool
}

func read(paths []string, options Options) (*input, error) {
	in := &input{options: options}
	walked, err := gitops.Walk(paths...)
	if err != nil {
		return nil, err
	}
	for _, path := range walked {
		if err := in.read(path); err != nil {
			return nil, err
		}
	}
	switch {
	case in.found:
		return in, nil
	case len(in.unread) > 0:
		return nil, fmt.Errorf("%w; %s is not YAML until it is rendered, so lint the rendered output", errNothing, in.unread[0])
	}
	return nil, errNothing
}

var mentionsRules = regexp.MustCompile(`ignoreDifferences|resource\.customizations`)

func (in *input) read(path gitops.Path) error {
	if hasRulesName(path.Name) {
		data, err := yamlfile.ReadFile(path.Name, in.options.Limits.RulesSize)
		if err == nil {
			in.readRules(path.Name, data)
		}
		return err
	}
	file, err := gitops.Loader{Limits: in.options.Limits, Stdin: in.options.Stdin}.Load(path)
	syntax, malformed := errors.AsType[*yamlfile.Error](err)
	switch {
	case malformed && !errors.Is(err, settings.ErrLimit):
		in.readMalformed(path, syntax)
	case err != nil || file == nil:
		return err
	case len(file.Locations(in.options.At)) > 0:
		in.files, in.found = append(in.files, file), true
	case path.Named && slices.ContainsFunc(file.Documents, holdsRules):
		in.readRules(file.Path, file.Data)
	case file.Template && len(file.Documents) == 0 && mentionsRules.MatchString(file.Text):
		in.unread = append(in.unread, file.Path)
	}
	return nil
}

func (in *input) readRules(name string, data []byte) {
	in.unfixable = append(in.unfixable, lintRules(name, data, in.options.Limits)...)
	in.found = true
}

// otherTemplate finds the statements of Jinja and of ERB, and a placeholder that opens a line.
var otherTemplate = regexp.MustCompile(`(?m)\{%|<%|^\s*(%\{|\$\{)`)

func (in *input) readMalformed(path gitops.Path, syntax *yamlfile.Error) {
	if path.Name != gitops.Stdin {
		if data, err := yamlfile.ReadFile(path.Name, in.options.Limits.FileSize); err == nil && otherTemplate.Match(data) {
			in.unread = append(in.unread, path.Name)
			return
		}
	}
	at := rules.Position{File: syntax.File, Line: syntax.Line, Column: syntax.Column}
	invalid := rules.Diagnostic{Position: at, Severity: rules.Error, Check: check.InvalidYAML, Message: syntax.Err.Error()}
	in.unfixable, in.found = append(in.unfixable, Finding{Diagnostic: invalid}), true
}

func (in *input) lint() []Finding {
	var owners []*declared.Owner
	for _, file := range in.files {
		owners = append(owners, declared.Read(file, in.options.At, in.options.Limits)...)
	}
	return append(lintOwners(owners), in.unfixable...).sorted()
}

// maxPasses bounds fixing. One edit can uncover or overlap another, as when a lone string is also a bad pointer.
const maxPasses = 8

// fix edits in memory until nothing is left to fix, and then saves all files or none.
func (in *input) fix(result *Result) error {
	originals := slices.Clone(in.files)
	for pass := 0; slices.ContainsFunc(result.Findings, Finding.Fixable); pass++ {
		if pass == maxPasses {
			return errors.New("the fixes keep giving rise to others, so no file was changed")
		}
		if err := in.applyEdits(result); err != nil {
			return err
		}
		result.Findings = in.lint()
	}
	var changes []gitops.Change
	for i, file := range in.files {
		if file != originals[i] {
			changes = append(changes, gitops.Change{Path: file.Path, Old: originals[i].Data, New: file.Data})
		}
	}
	return gitops.Save(changes)
}

func (in *input) applyEdits(result *Result) error {
	edits := map[string][]gitops.Edit{}
	var last rules.Position
	for _, f := range result.Findings {
		// A second edit at one position waits for the next pass.
		if f.Fixable() && f.Position != last {
			edits[f.Position.File], last = append(edits[f.Position.File], *f.edit), f.Position
			result.Fixed = append(result.Fixed, f)
		}
	}
	for i, file := range in.files {
		if len(edits[file.Path]) == 0 {
			continue
		}
		edited, err := file.With(file.Apply(edits[file.Path]))
		if err != nil {
			return fmt.Errorf("fixing would break a file, so none was changed: %w", err)
		}
		in.files[i] = edited
	}
	return nil
}
