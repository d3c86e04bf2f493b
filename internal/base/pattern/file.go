package pattern

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// FileGlob cleans a glob for files as people type it, with ./ before it or a slash after it.
func FileGlob(text string) (string, error) {
	glob := strings.TrimPrefix(path.Clean(text), "/")
	if text == "" || !doublestar.ValidatePattern(glob) {
		return "", errors.New("it is not a glob; write one such as apps/** or envs/*/shop.yaml")
	}
	return glob, nil
}

// MatchPath is MatchFile for several globs and a file on disk. Those that are relative start from the current directory.
func MatchPath(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		// Only the glob's own text is a pattern, not the name of the current directory.
		name, err := filepath.Abs(file)
		if here, _ := filepath.Abs("."); !filepath.IsAbs(glob) {
			for ; strings.HasPrefix(glob, ".."+string(filepath.Separator)); glob = glob[3:] {
				here = filepath.Dir(here)
			}
			name, err = filepath.Rel(here, name)
		}
		return err == nil && MatchFile(filepath.ToSlash(glob), filepath.ToSlash(name))
	})
}

// MatchFile reports whether a glob matches a slash-separated path, or a folder above it. Only ** crosses slashes.
func MatchFile(glob, file string) bool {
	return glob == "." || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}
