package lint

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// An input is what the paths hold.
type input struct {
	options Options
	argoCD  diagnose.Installation
	files   declared.Files
	// serverSideDiff says that a file turns it on for every Application.
	serverSideDiff bool
	// rulesFiles are linted once the repository sections of all are known.
	rulesFiles []rulesLinter
	repository rules.Repository
	// unfixable are the findings in rules files and in files that are not YAML, which fixing does not change.
	unfixable findings
}

func read(paths []string, options Options) (*input, error) {
	in := &input{options: options, repository: rules.Repository{Exclude: options.Exclude}}
	in.files = declared.Files{Loader: gitops.Loader{Limits: options.Limits, Stdin: options.Stdin}, At: options.At}
	walked, err := gitops.WalkWith(declared.OtherExtensions, paths...)
	if err != nil {
		return nil, err
	}
	// Rules files come first, since they may exclude others.
	for _, path := range walked {
		if hasRulesName(path.Name) && !in.excludes(path) {
			data, err := yamlfile.ReadFile(path.Name, options.Limits.RulesSize)
			if err != nil {
				return nil, err
			}
			in.readRules(path, data)
		}
	}
	for _, path := range walked {
		if !hasRulesName(path.Name) && !in.excludes(path) {
			if err := in.read(path); err != nil {
				return nil, err
			}
		}
	}
	var crds []*unstructured.Unstructured
	if options.Environment != nil {
		if in.argoCD.Version, crds, err = options.Environment(in.repository); err != nil {
			return nil, err
		}
	}
	in.argoCD.Schemas = kube.ReadSchemas(crds)
	byKind := map[string][]*unstructured.Unstructured{"": crds}
	for _, crd := range crds {
		kind, _ := kube.ValueAt(crd.Object, "spec", "names", "kind").(string)
		byKind[kind] = append(byKind[kind], crd)
	}
	for _, r := range in.rulesFiles {
		if r.argoCD, r.crds = in.argoCD, byKind; !in.excludes(r.path) {
			r.lint()
		}
	}
	return in, nil
}

func (in *input) excludes(path gitops.Path) bool {
	return !path.Named && pattern.MatchPath(in.repository.Exclude, path.Name)
}

func (in *input) read(path gitops.Path) error {
	file, err := in.files.Add(path)
	if syntax, malformed := errors.AsType[*yamlfile.Error](err); malformed && !errors.Is(err, settings.ErrLimit) {
		at := rules.Position{File: syntax.File, Line: syntax.Line, Column: syntax.Column}
		in.unfixable.add(rules.Diagnostic{Position: at, Severity: rules.Error, Check: check.InvalidYAML, Message: syntax.Err.Error()})
		return nil
	}
	in.serverSideDiff = in.serverSideDiff || file != nil && file.EnablesServerSideDiff()
	if file != nil && path.Named && slices.ContainsFunc(file.Documents, holdsRules) && len(file.Locations(in.options.At)) == 0 {
		in.readRules(gitops.Path{Name: file.Path, Named: true}, file.Data)
	}
	return err
}

func (in *input) readRules(path gitops.Path, data []byte) {
	text, _ := yamlfile.Text(data) // the parser reports what cannot be decoded
	r := rulesLinter{found: &in.unfixable, path: path, text: gitops.NewOutline(string(text))}
	if r.file, r.faults = rulesfile.Parse(in.options.Limits, path.Name, data); r.faults == nil {
		in.repository = in.repository.With(r.file.Repository)
	}
	in.rulesFiles = append(in.rulesFiles, r)
}

// lint sets the result's findings and notes.
func (in *input) lint(result *Result) error {
	owners, unread := in.files.Owners(in.files.Search())
	switch {
	case len(owners)+len(in.rulesFiles)+len(in.unfixable) > 0:
	case len(unread) > 0:
		return fmt.Errorf("%w; at %s %s, so lint %s", errNothing, unread[0].Position, unread[0].Cause, unread[0].Source)
	default:
		return errNothing
	}
	for _, owner := range owners {
		if owner.App != nil {
			owner.App.ServerSideDiffByDefault = in.serverSideDiff && owner.Patch == nil
		}
	}
	found := append(lintOwners(in.argoCD, owners), in.unfixable...)
	outlines := map[string]*gitops.Outline{}
	for _, file := range in.files.YAML {
		outlines[file.Path] = file.Outline
	}
	for _, u := range unread {
		found.addUnread(u, outlines[u.Position.File])
	}
	result.Findings, result.Notes = nil, nil
	for _, f := range found.sorted() {
		if f.Severity == rules.Note {
			result.Notes = append(result.Notes, f)
		} else {
			result.Findings = append(result.Findings, f)
		}
	}
	return nil
}

// maxPasses bounds fixing. One edit can uncover or overlap another, as when a lone string is also a bad pointer.
const maxPasses = 8

// fix edits in memory until nothing is left to fix, and then saves all files or none.
func (in *input) fix(result *Result) error {
	originals := slices.Clone(in.files.YAML)
	for pass := 0; slices.ContainsFunc(result.Findings, Finding.Fixable); pass++ {
		if pass == maxPasses {
			return errors.New("the fixes keep giving rise to others, so no file was changed")
		}
		if err := in.applyEdits(result); err != nil {
			return err
		}
		if err := in.lint(result); err != nil {
			return err
		}
	}
	var changes []gitops.Change
	for i, file := range in.files.YAML {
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
	for i, file := range in.files.YAML {
		if len(edits[file.Path]) == 0 {
			continue
		}
		edited, err := file.With(file.Apply(edits[file.Path]))
		if err != nil {
			return fmt.Errorf("fixing would break a file, so none was changed: %w", err)
		}
		in.files.YAML[i] = edited
	}
	return nil
}
