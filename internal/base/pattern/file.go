package pattern

import (
	"errors"
	"path"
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

// MatchFile reports whether a glob matches a slash-separated path, or a folder above it. Only ** crosses slashes.
func MatchFile(glob, file string) bool {
	return glob == "." || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}
