// Package editor keeps generated entries in a file that people own. It takes out what an earlier run wrote, adds what
// the rules now give, and checks that the result means exactly the hand-written content plus the generated.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

const (
	entriesKey = "ignoreDifferences"
	policyKey  = "syncPolicy"
	optionsKey = "syncOptions"
)

// An Editor changes one file, in memory.
type Editor struct {
	// Targets are the file's locations as people wrote them. The caller sets what each is to get.
	Targets []*Target
	// Strays are the lines, from 1, of blocks that look generated but belong to none of the targets.
	Strays []int

	original, file *gitops.File
	index          yamlfile.Index
	style          style
	// want is what the documents must come to mean, and suspect the likely cause if they do not.
	want    []any
	suspect error
}

// A Target is a location that can be written to.
type Target struct {
	gitops.Location
	// Line is where it stands in the file as it was read.
	Line int
	// HadEntries and HadRespect say what an earlier run had written.
	HadEntries, HadRespect bool
	// Unmarked says that it is in a Helm template that has no markers for its entries.
	Unmarked bool

	// Entries and Respect are for an Application.
	Entries []stored.Entry
	Respect bool
	// Keys are for argocd-cm, each with its whole value: what people wrote under it, then what is generated.
	Keys map[string]string

	next  successor
	pairs []markerPair
}

// Open takes what is generated out of a file's locations. Errors are of type *yamlfile.Error.
func Open(file *gitops.File, at gitops.At) (*Editor, error) {
	e := &Editor{original: file, file: file, index: yamlfile.Index{}}
	if file.Template {
		return e, e.openTemplate(at)
	}
	e.findTargets(at)
	return e, e.strip()
}

func (e *Editor) findTargets(at gitops.At) {
	for _, location := range e.file.Locations(at) {
		e.Targets = append(e.Targets, &Target{Location: location, Line: location.Owner.Line, Unmarked: e.original.Template})
	}
}

// Result returns the file with what the targets are to get. It is the one that was opened, if that is up to date.
func (e *Editor) Result() (*gitops.File, error) {
	if e.original.Template {
		return e.fillTemplate()
	}
	adopted := e.want != nil
	if e.file == e.original && !slices.ContainsFunc(e.Targets, (*Target).getsAny) {
		return e.original, nil
	}
	if err := e.add(); err != nil {
		return nil, err
	}
	// People's formatters may have restyled the generated lines, which does not make them stale.
	if !adopted && reflect.DeepEqual(meaning(e.original), e.want) {
		return e.original, nil
	}
	return e.file, nil
}

func (t *Target) getsAny() bool { return len(t.Entries) > 0 || t.Respect || len(t.Keys) > 0 }

// apply makes edits, and finds the targets again.
func (e *Editor) apply(edits []gitops.Edit) error { return e.setText(e.file.Apply(edits)) }

func (e *Editor) setText(text string) error {
	file, err := e.file.With(text)
	if found, ok := errors.AsType[*yamlfile.Error](err); ok && found.Line > 0 || err == nil && file.Template && !e.original.Template {
		return e.unsafe()
	} else if err != nil || file == e.file {
		return err
	}
	e.file, e.index = file, yamlfile.Index{}
	for _, target := range e.Targets {
		target.Location = target.In(file, e.index)
	}
	return nil
}

func (e *Editor) unsafe() error {
	return cmp.Or(e.suspect, e.errorf(0, "the edit would change more than the generated entries; "+
		"look for anchors, tags or unusual layout around them, or merge the output of compile by hand"))
}

// errorf returns an error for a line that counts from 1.
func (e *Editor) errorf(line int, format string, args ...any) error {
	return &yamlfile.Error{File: e.file.Path, Line: line, Err: fmt.Errorf(format, args...)}
}
