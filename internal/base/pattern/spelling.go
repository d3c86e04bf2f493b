package pattern

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the candidate that word most resembles, if one is close enough to suggest.
func Nearest(word string, candidates []string) (string, bool) {
	best, limit := "", min(len(word)/3+1, 3)
	for _, candidate := range candidates {
		if len(word) > len(candidate)+limit {
			continue
		}
		if distance := levenshtein.Distance(strings.ToLower(word), strings.ToLower(candidate), nil); distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best, best != ""
}

// IsTypo reports whether word is so close to a long name that it is hardly a name of its own.
func IsTypo(word, name string) bool {
	return levenshtein.Distance(strings.ToLower(word), strings.ToLower(name), nil) <= len(name)/5
}
