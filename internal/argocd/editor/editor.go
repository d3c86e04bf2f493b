// Package editor keeps our entries in a file that people own. It takes out what an earlier run wrote, adds what the
// rules now give, and checks that the result means exactly people's content plus ours.
package editor

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

const (
	listKey    = "ignoreDifferences"
	policyKey  = "syncPolicy"
	optionsKey = "syncOptions"
)

// An Editor changes one file, in memory.
type Editor struct {
	// Targets are the file's sites as people wrote them. The caller sets what each is to get.
	Targets []*Target
	// Strays are the lines, from 1, of blocks that look like ours but belong to none of the places.
	Strays []int

	original, file *gitops.File
	index          yamlfile.Index
	// want is what the documents must come to mean, and suspect the likely cause if they do not.
	want    []any
	suspect error
}

// A Target is a site that can be written to.
type Target struct {
	gitops.Location
	// Line is where it stands in the file as it was read.
	Line int
	// HadEntries and HadRespect say what an earlier run had written.
	HadEntries, HadRespect bool
	// Unmarked says that it is in a Helm template that has no markers for its entries.
	Unmarked bool

	// Entries and Respect are for an Application.
	Entries []v1alpha1.ResourceIgnoreDifferences
	Respect bool
	// Keys are for argocd-cm, each with its whole value: what people wrote under it, then ours.
	Keys map[string]string

	next  successor
	slots []slot
}

// Open takes what is ours out of a file's sites. Errors are of type *yamlfile.Error.
func Open(file *gitops.File, at gitops.At) (*Editor, error) {
	e := &Editor{original: file, file: file, index: yamlfile.Index{}}
	if file.Template {
		return e, e.openTemplate(at)
	}
	for _, site := range file.Locations(at) {
		e.Targets = append(e.Targets, &Target{Location: site, Line: site.Owner.Line})
	}
	return e, e.strip()
}

// Result returns the file with what the places are to get. It is the one that was opened, if that is up to date.
func (e *Editor) Result() (*gitops.File, error) {
	if e.file.Template {
		return e.fillTemplate()
	}
	adopted := e.want != nil
	if e.file == e.original && !slices.ContainsFunc(e.Targets, (*Target).getsAny) {
		return e.original, nil
	}
	if err := e.add(); err != nil {
		return nil, err
	}
	// People's formatters may have restyled our lines, which does not make them stale.
	if !adopted && reflect.DeepEqual(meaning(e.original), e.want) {
		return e.original, nil
	}
	return e.file, nil
}

func (p *Target) getsAny() bool { return len(p.Entries) > 0 || p.Respect || len(p.Keys) > 0 }

// apply makes edits, and finds the places again.
func (e *Editor) apply(edits []gitops.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	return e.setText(e.file.Apply(edits))
}

func (e *Editor) setText(text string) error {
	file, err := e.file.With(text)
	if found, ok := errors.AsType[*yamlfile.Error](err); ok && found.Line > 0 {
		return e.unsafe()
	} else if err != nil {
		return err
	}
	if file.Template != e.file.Template {
		return e.unsafe()
	}
	e.file, e.index = file, yamlfile.Index{}
	for _, place := range e.Targets {
		place.Location = place.In(file, e.index)
	}
	return nil
}

func (e *Editor) unsafe() error {
	if e.suspect != nil {
		return e.suspect
	}
	return e.errorf(0, "the edit would change more than our entries; look for anchors, tags or unusual layout around them, or merge the output of compile by hand")
}

// errorf places an error on a line that counts from 1.
func (e *Editor) errorf(line int, format string, args ...any) error {
	return &yamlfile.Error{File: e.file.Path, Line: line, Err: fmt.Errorf(format, args...)}
}

// blocks is [outline.Outline.Blocks] for a part of the file that starts on a line.
func (e *Editor) blocks(o *gitops.Outline, first int) ([]gitops.MarkedBlock, error) {
	blocks, err := o.MarkedBlocks()
	if found, ok := errors.AsType[*yamlfile.Error](err); ok {
		found.File, found.Line = e.file.Path, first+found.Line
	}
	return blocks, err
}
