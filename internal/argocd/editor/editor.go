// Package editor keeps generated entries in a file that people own. It takes out what an earlier run wrote, adds what
// the rules now give, and checks that the result means exactly the hand-written content plus the generated.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/rules"
)

const (
	entriesKey = "ignoreDifferences"
	patchKey   = "templatePatch"
	policyKey  = "syncPolicy"
	optionsKey = "syncOptions"
)

// An Editor changes one file, in memory.
type Editor struct {
	// Targets are the file's locations as people wrote them. The caller sets what each is to get.
	Targets []*Target
	// Strays are the lines, from 1, of blocks that look generated but belong to none of the targets.
	Strays []int
	// Diagnostics are the warnings and notes of Open, Adopt and Result, such as on entries that are removed.
	Diagnostics rules.Diagnostics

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
	// HadEntries and HadRespect say what an earlier run had written. A block in the templatePatch counts as entries.
	HadEntries, HadRespect bool
	// OldEntries are those between the markers in an Application's list, and OldPatch is the text between the markers
	// in its templatePatch.
	OldEntries []stored.Entry
	OldPatch   string
	// HadBranches says that what stood between its markers in a Helm template was for some Applications only.
	HadBranches bool
	// WasGiven says that a block of it opened with "# driftrules:begin given".
	WasGiven bool
	// Unmarked says that it is in a Helm template that has no markers for its entries.
	Unmarked bool

	// Entries and Respect are for an Application.
	Entries []stored.Entry
	Respect bool
	// Patch is for the template of an ApplicationSet. Its lines are written as they are, between markers, at the end
	// of spec.templatePatch, which is made if it is absent. Their margin is that of the hand-written text.
	Patch string
	// Branches are for a Helm template whose Applications do not all get the same.
	Branches []Branch
	// Keys are for argocd-cm, each with its whole value: what people wrote under it, then what is generated.
	Keys map[string]string
	// Given opens its blocks with "# driftrules:begin given". A target that is current is not changed just for that.
	Given bool

	// kept is set by Keep, and current by Result for a target that is to get what it has.
	kept, current bool
	// old is what stood between its markers, and adopted what Adopt took out, for which the rules gave offered.
	old, adopted      []oldEntry
	offered           *Target
	next, nextToPatch successor
	pairs             []markerPair
}

// Keep leaves the target as it is in the file, byte for byte, whatever it is set to get and whatever Adopt has taken
// from it. Result still rewrites the file's other targets.
func (t *Target) Keep() { t.kept = true }

func (t *Target) stays() bool { return t.kept || t.current }

func (t *Target) hadAny() bool { return t.HadEntries || t.HadRespect }

func (t *Target) getsEntries() bool {
	return len(t.Entries)+len(t.Keys)+len(t.Branches) > 0 || t.Patch != ""
}

// Open takes what is generated out of a file's locations. Errors are of type *yamlfile.Error.
func Open(file *gitops.File, at gitops.At) (*Editor, error) {
	e := &Editor{original: file, file: file, index: yamlfile.Index{}}
	// Markers in another project's file say that someone wants it edited all the same.
	if file.Vendored != "" && !mentionsMarkers(file) {
		if locations := file.Locations(at); len(locations) > 0 {
			e.say(locations[0].Owner.Line, rules.Note, check.NotWritten,
				"this file is left alone, since %s is a copy of another project; to edit it, name it with --write", file.Vendored)
		}
		return e, nil
	}
	if file.Template {
		return e, e.openTemplate(at)
	}
	e.findTargets(at)
	if !mentionsMarkers(file) {
		return e, nil
	}
	for _, t := range e.Targets {
		if err := e.checkRepeatedKeys(t); err != nil {
			return e, err
		}
		e.readOld(t)
	}
	return e, e.strip()
}

var markerWord = regexp.MustCompile(`(?im)#[# \t]*driftrules(:begin|:end|:was|\s*$)`)

func mentionsMarkers(file *gitops.File) bool {
	return slices.ContainsFunc(file.Lines, func(l gitops.Line) bool {
		return strings.Contains(l.Text, "#") && markerWord.MatchString(l.Text)
	})
}

func (e *Editor) findTargets(at gitops.At) {
	for _, location := range e.file.Locations(at) {
		e.Targets = append(e.Targets, &Target{Location: location, Line: location.Owner.Line, Unmarked: e.original.Template})
	}
}

// Result returns the file with what the targets are to get. It is the one that was opened, if that is up to date.
// The targets still show the hand-written content afterwards.
func (e *Editor) Result() (*gitops.File, error) {
	handWritten := e.file
	for _, t := range e.Targets {
		t.current = false
	}
	write := e.write
	if e.original.Template {
		write = e.fillTemplate
	}
	result, err := write()
	if e.setFile(handWritten); err != nil || result == e.original {
		return result, err
	}
	if e.original.IsSealed() {
		return nil, e.errorf(0, "SOPS could not decrypt this file after an edit; decrypt it, run the command again, and encrypt it")
	}
	e.reportRemoved()
	return result, nil
}

func (e *Editor) write() (*gitops.File, error) {
	changes := func(t *Target) bool { return !t.kept && (t.getsEntries() || t.Respect) }
	if e.file == e.original && !slices.ContainsFunc(e.Targets, changes) {
		return e.original, nil
	}
	if err := e.add(); err != nil {
		return nil, err
	}
	// A formatter may have restyled the generated lines, which does not make them stale.
	before, adopted, again := meaning(e.original), false, false
	for _, t := range e.Targets {
		same := t.isSameIn(before, e.want)
		if t.kept && !same {
			return nil, e.errorf(t.Line, "this is to stay as it is, but shares an anchor with what is to change; write the alias out")
		}
		t.current = same && len(t.adopted) == 0
		adopted, again = adopted || !t.kept && len(t.adopted) > 0, again || t.current && !t.kept && t.hadAny()
	}
	if !adopted && reflect.DeepEqual(before, e.want) {
		return e.original, nil
	}
	if again {
		if err := e.add(); err != nil {
			return nil, err
		}
	}
	return e.file, nil
}

// apply makes edits, and finds the targets again.
func (e *Editor) apply(edits []gitops.Edit) error { return e.setText(e.file.Apply(edits)) }

func (e *Editor) setText(text string) error {
	file, err := e.file.With(text)
	if found, ok := errors.AsType[*yamlfile.Error](err); ok && found.Line > 0 || err == nil && file.Template && !e.original.Template {
		return e.unsafe()
	} else if err != nil {
		return err
	}
	e.setFile(file)
	return nil
}

func (e *Editor) setFile(file *gitops.File) {
	if file == e.file {
		return
	}
	e.file, e.index = file, yamlfile.Index{}
	for _, t := range e.Targets {
		if t.Path != nil {
			t.Location = t.In(file, e.index)
		}
	}
}

func (e *Editor) unsafe() error {
	return cmp.Or(e.suspect, e.errorf(0, "the edit would change more than the generated entries; "+
		"look for anchors, tags or unusual layout around them, or merge the output of compile by hand"))
}

func (e *Editor) say(line int, severity rules.Severity, id, format string, args ...any) {
	at := rules.Position{File: e.original.Path, Line: line}
	said := rules.Diagnostic{Position: at, Severity: severity, Check: id, Message: fmt.Sprintf(format, args...)}
	e.Diagnostics = append(e.Diagnostics, said)
}

// errorf returns an error for a line that counts from 1.
func (e *Editor) errorf(line int, format string, args ...any) error {
	return &yamlfile.Error{File: e.file.Path, Line: line, Err: fmt.Errorf(format, args...)}
}
