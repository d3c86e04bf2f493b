// Package importer makes one rules file from Argo CD, Flux and Terraform configuration.
package importer

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Import reads files, directories and, for "-", YAML on stdin. It returns a rules file that parses and compiles,
// and notes on all that differs from the original. The notes come with an error too.
func Import(paths []string, stdin io.Reader, limits settings.Limits) ([]byte, rules.Diagnostics, error) {
	r := &reader{limits: limits, modules: map[string][]terraformFile{}}
	if err := r.read(paths, stdin); err != nil {
		return nil, nil, err
	}
	var ruleCount int64
	for _, s := range r.sources {
		ruleCount += int64(len(s.rules))
	}
	if err := limits.Rules.Check(ruleCount); err != nil {
		return nil, nil, err
	}
	l := newLayout(r.sources, limits)
	l.leaveOut(r.notes)
	file := l.file()
	if len(file.Rules)+len(file.Defaults)+len(file.Applications) == 0 {
		return nil, l.notes, nothingToImport(r.sources, l.notes)
	}
	text, err := verified(file, l.defaults, limits)
	if err != nil {
		return nil, l.notes, fmt.Errorf("the imported rules would not compile: %w", err)
	}
	return text, l.notes, nil
}

func nothingToImport(sources []source, notes rules.Diagnostics) error {
	switch {
	case len(notes) > 0:
		return errors.New("nothing to import: the notes above say why each rule was left out")
	case len(sources) == 0:
		return errors.New("nothing to import: found no Application, ApplicationSet, argocd-cm, Flux Kustomization or HelmRelease, " +
			"and no Kubernetes provider or resource in a .tf file")
	case len(sources) == 1:
		return fmt.Errorf("nothing to import: %s at %s ignores no field", sources[0].title, sources[0].position)
	}
	return fmt.Errorf("nothing to import: neither %s nor the %d others found ignore any field", sources[0].title, len(sources)-1)
}

// verified prints the file, and proves that the text parses and compiles.
func verified(file rulesfile.Draft, defaults trial, limits settings.Limits) ([]byte, error) {
	text, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	parsed, err := rulesfile.Parse(limits, "the result", text)
	if err != nil {
		return nil, err
	}
	errs := []error{defaults.compile(parsed.Defaults)}
	for _, block := range slices.Concat(parsed.Applications, []rules.Block{{Set: parsed.Set}}) {
		errs = append(errs, trial{respect: block.OnSync == rules.Keep}.compile(block.Rules))
	}
	return text, errors.Join(errs...)
}
