// Package argoversion holds the one table of how Argo CD's releases differ.
package argoversion

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// A Version is a release of Argo CD. The zero Version stands for Newest.
type Version struct{ Major, Minor, Patch int }

var (
	// Newest is the newest release that the end-to-end suite runs on.
	Newest = Version{3, 4, 3}
	// Default is the release whose verdicts diff, suggest and compare give for files, unless another is named.
	Default = Version{2, 14, 21}
)

// A Change is a behaviour that came with some release.
type Change int

// The changes.
const (
	// IgnoresEveryStatus: by default /status is ignored on every object, and not only on CRDs.
	IgnoresEveryStatus Change = iota
	// ComparesPreserveUnknownFields: a CRD's spec.preserveUnknownFields is no longer ignored.
	ComparesPreserveUnknownFields
	// TracksByAnnotation: by default an object is stamped with an annotation, and not with a label.
	TracksByAnnotation
	// ShipsExclusions: the argocd-cm of a new installation has resource.exclusions.
	ShipsExclusions
	// IgnoresAfterDryRun: server-side diff takes ignored fields out of the dry run's result, and not out of the manifest.
	IgnoresAfterDryRun
	// ServerSideShowsRemovals: server-side diff shows a field that Git has deleted.
	ServerSideShowsRemovals
	// AllowsAbsentListKeys: structured merge takes a list item that leaves out one of its key fields, and no longer fails.
	AllowsAbsentListKeys
	// OmitsNullTimestamps: built with the types of Kubernetes 1.34, the diff puts no creationTimestamp: null into a template.
	OmitsNullTimestamps
	// NamesProject: the build environment has ARGOCD_APP_PROJECT_NAME.
	NamesProject
	// AppliesNestedSelectors: the selectors inside a nested matrix or merge generator apply without applyNestedSelectors.
	AppliesNestedSelectors
	// ExcludesGeneratorFiles: the Git file generator takes exclude.
	ExcludesGeneratorFiles
	// SkipsMarkedFiles: a manifest that holds +argocd:skip-file-rendering is passed over.
	SkipsMarkedFiles
	// ReadsOCISources: a source may be an OCI artifact.
	ReadsOCISources
	// ExpandsValueFileGlobs: helm.valueFiles may hold globs.
	ExpandsValueFileGlobs
	// RespectSkipsStatus: a sync under RespectIgnoreDifferences no longer copies the live status.
	RespectSkipsStatus
	// RespectRestoresOtherFields: in such a sync, desired values that no entry touches win. A list still counts as one value.
	RespectRestoresOtherFields
)

// since has the first release with each change. Those before the last are fixes to older minor versions, and count only there.
var since = map[Change][]Version{
	IgnoresEveryStatus:            {{3, 0, 0}},
	ComparesPreserveUnknownFields: {{3, 0, 0}},
	TracksByAnnotation:            {{3, 0, 0}},
	ShipsExclusions:               {{3, 0, 0}},
	IgnoresAfterDryRun:            {{3, 2, 0}},
	ServerSideShowsRemovals:       {{2, 14, 13}, {3, 0, 3}},
	AllowsAbsentListKeys:          {{3, 2, 0}},
	OmitsNullTimestamps:           {{3, 2, 0}},
	NamesProject:                  {{3, 0, 0}},
	AppliesNestedSelectors:        {{3, 0, 0}},
	ExcludesGeneratorFiles:        {{3, 1, 0}},
	SkipsMarkedFiles:              {{3, 1, 0}},
	ReadsOCISources:               {{3, 1, 0}},
	ExpandsValueFileGlobs:         {{3, 4, 0}},
	RespectSkipsStatus:            {{3, 3, 12}, {3, 4, 4}, {3, 5, 0}},
	RespectRestoresOtherFields:    {{3, 3, 13}, {3, 4, 5}, {3, 5, 0}},
}

// Has reports whether the release behaves in the changed way.
func (v Version) Has(change Change) bool {
	v = cmp.Or(v, Newest)
	for i, first := range since[change] {
		order := cmp.Or(cmp.Compare(v.Major, first.Major), cmp.Compare(v.Minor, first.Minor))
		if order == 0 && v.Patch >= first.Patch || order > 0 && i == len(since[change])-1 {
			return true
		}
	}
	return false
}

var syntax = regexp.MustCompile(`^[vV]?([2-9])\.(\d{1,3})(?:\.(\d{1,3})(?:[-+].*)?)?$`)

// ended has the last release of the versions that get no more fixes, where it differs from their first.
var ended = map[string]Version{"2.14": Default, "3.0": {3, 0, 23}}

// Parse reads 3.4, 3.4.3, or v3.4.3+abc1234 as the server prints it. Without a patch number it is the first release of
// that version, or the last if the version has ended.
func Parse(text string) (Version, error) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("%q is not a version of Argo CD 2 or later; write it as 2.14 or 3.4.3", text)
	}
	if last, ok := ended[parts[1]+"."+parts[2]]; ok && parts[3] == "" {
		return last, nil
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // no digits are 0
		return n
	}
	return Version{number(parts[1]), number(parts[2]), number(parts[3])}, nil
}

// String returns the three numbers, or "" for the zero Version.
func (v Version) String() string {
	if v == (Version{}) {
		return ""
	}
	return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch)
}

// Set makes a Version a flag's value.
func (v *Version) Set(text string) (err error) {
	*v, err = Parse(text)
	return err
}

// Type names the flag's value in the help.
func (*Version) Type() string { return "VERSION" }
