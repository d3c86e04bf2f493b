package remote

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

func isExactVersion(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// isRange is Argo CD's test: "1.2" is a version to it, and "1.2.*" a range.
func isRange(revision string) bool {
	_, notVersion := semver.NewVersion(revision)
	_, notRange := semver.NewConstraint(revision)
	return notVersion != nil && notRange == nil
}

// chooseVersion picks as Helm does: the version that is spelt the same, or else the highest that fits.
func chooseVersion(wanted string, available []string) (string, error) {
	if wanted != "" && slices.Contains(available, wanted) {
		return wanted, nil
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", fmt.Errorf("%q is neither a version nor a range of versions", wanted)
	}
	var best, newest *semver.Version
	for _, text := range available {
		version, err := semver.NewVersion(text)
		if err != nil {
			continue
		}
		if newest == nil || version.GreaterThan(newest) {
			newest = version
		}
		if constraint.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	switch {
	case best != nil:
		return best.Original(), nil
	case newest != nil:
		return "", fmt.Errorf("no version fits; the newest is %s", newest.Original())
	}
	return "", fmt.Errorf("no version fits %q", wanted)
}
