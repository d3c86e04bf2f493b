package importer

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A reader hands each file to its dialect's importer.
type reader struct {
	limits  settings.Limits
	modules map[string][]terraformFile // by directory

	sources []source
	notes   noteList // on what gives no source
}

// These tell the files that matter from the many, well formed or not, that a repository merely holds.
var (
	yamlSigns = regexp.MustCompile(`ignoreDifferences|resource\.customizations|driftDetection|driftIgnoreRules|` +
		`kustomize\.toolkit\.fluxcd\.io/v`)
	// ruleSigns find Flux's and Terraform's rules in a language that is not read.
	ruleSigns = regexp.MustCompile(`\b(driftDetection|driftIgnoreRules|ignore_(annotations|labels|fields)|computed_fields)` +
		`["']?\s*[:=]`)
	terraformSigns = regexp.MustCompile(`kubernetes|kubectl_|kustomization_|helm_release|argocd_|locals`)
	kubeBlocks     = regexp.MustCompile(`(provider|resource)\s+"?kube(rnetes|ctl)|"kube(rnetes|ctl)\w*"\s*:`)
	ignoreSettings = regexp.MustCompile(`ignore_(changes|annotations|labels|fields)|computed_fields`)
)

func (r *reader) read(paths []string, stdin io.Reader) error {
	walked, err := gitops.WalkWith(declared.OtherExtensions, paths...)
	if err != nil {
		return err
	}
	files := declared.Files{Loader: gitops.Loader{Limits: r.limits, Signs: yamlSigns, Stdin: stdin}, OtherSigns: ruleSigns}
	for _, path := range walked {
		if isTerraformFile(path.Name) {
			err = r.readTerraform(path)
		} else {
			_, err = files.Add(path)
		}
		if err != nil {
			return err
		}
	}
	r.readYAML(&files)
	for _, dir := range slices.Sorted(maps.Keys(r.modules)) {
		sources, err := r.importTerraform(r.modules[dir])
		if err != nil {
			return err
		}
		r.sources = append(r.sources, sources...)
	}
	return nil
}

func (r *reader) readTerraform(path gitops.Path) error {
	data, err := yamlfile.ReadFile(path.Name, r.limits.FileSize)
	text, _ := yamlfile.Text(data) // what cannot be decoded shows no sign
	if at, found := declared.Mention(path.Name, text, nil); found {
		r.notes.add(at, check.Dropped, "Argo CD's entries are not read from Terraform; to get them, import the output of kubectl get")
	}
	hasRules := path.Named || kubeBlocks.Match(text) && ignoreSettings.Match(text)
	if !hasRules && errors.Is(err, settings.ErrLimit) || err == nil && !path.Named && !terraformSigns.Match(text) {
		return nil
	}
	dir := filepath.Dir(path.Name)
	r.modules[dir] = append(r.modules[dir], terraformFile{path.Name, data, hasRules})
	return err
}

func (r *reader) readYAML(files *declared.Files) {
	contents := files.Search()
	owners, unread := files.Owners(contents)
	for _, u := range unread {
		r.notes.add(u.Position, check.Dropped, "%s, so its rules are left out; to get them, import %s", u.Cause, u.Source)
	}
	for _, owner := range owners {
		r.add(importArgoCD(owner))
	}
	flux := newFluxReader(contents)
	for _, content := range contents {
		if file := content.File; file.Template && len(file.Documents) > 0 && yamlSigns.MatchString(file.Text) {
			r.notes.add(rules.Position{File: file.Path, Line: 1}, check.Dropped,
				"this is a Helm template, so what its actions add is left out, "+
					"and what they switch off is imported; to be exact, import the output of helm template")
		}
		for _, s := range flux.sources(content) {
			r.add(s)
		}
	}
	r.noteMarks(contents)
}

// add takes a source, or only its notes if it is a part of another object and has no rules.
func (r *reader) add(s source) {
	if !s.isPart || slices.ContainsFunc(s.rules, func(rule importedRule) bool { return len(rule.parts) > 0 }) {
		r.sources = append(r.sources, s)
		return
	}
	r.notes = append(r.notes, s.notes...)
	for _, rule := range s.rules {
		r.notes = append(r.notes, rule.reasonsLeftOut()...)
	}
}

// marks are the labels and annotations that are rules for their own object, with the values that count and what honours them.
var marks = map[string]struct{ values, remedy string }{
	"kustomize.toolkit.fluxcd.io/reconcile": {"disabled", "the preset flux-marks"},
	"kustomize.toolkit.fluxcd.io/ssa":       {"ifnotpresent ignore", "the preset flux-marks"},
	"helm.toolkit.fluxcd.io/driftDetection": {"disabled", "the preset flux-marks"},
	"argocd.argoproj.io/ignore-differences": {"", "marks: true"},
}

// noteMarks names each kind of mark once, since one remedy serves all the objects that have it.
func (r *reader) noteMarks(contents []*declared.Content) {
	places := map[string][]rules.Position{}
	for _, content := range contents {
		for _, m := range content.Mappings {
			labels, annotations := yamlfile.Lookup(m.Node, "metadata", "labels"), yamlfile.Lookup(m.Node, "metadata", "annotations")
			for _, field := range append(yamlfile.Fields(labels), yamlfile.Fields(annotations)...) {
				mark, known := marks[field.Key.Value]
				if known && (mark.values == "" || slices.Contains(strings.Fields(mark.values), strings.ToLower(field.Value.Value))) {
					places[field.Key.Value] = append(places[field.Key.Value], m.Position(field.Key))
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(places)) {
		others := ""
		if n := len(places[key]) - 1; n > 0 {
			others = fmt.Sprintf(", here and in %d more places", n)
		}
		r.notes.add(places[key][0], check.Dropped, "%s stays on its object%s; to honour it, add %s", key, others, marks[key].remedy)
	}
}
