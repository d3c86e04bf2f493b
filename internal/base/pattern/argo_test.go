package pattern

import (
	"io"
	"strings"
	"testing"

	argoglob "github.com/argoproj/argo-cd/v2/util/glob"
	"github.com/sirupsen/logrus"
)

// argoMatches asks Argo CD. Its glob library panics on a few patterns, which then have no answer to compare with.
func argoMatches(glob, text string) (matches, answered bool) {
	defer func() { _ = recover() }()
	return argoglob.Match(glob, text), true
}

// words returns every sequence of up to length parts.
func words(length int, parts ...string) []string {
	all := []string{""}
	for i := 0; i < len(all); i++ {
		for _, part := range parts {
			if strings.Count(all[i], " ") < length {
				all = append(all, all[i]+" "+part)
			}
		}
	}
	for i := range all {
		all[i] = strings.ReplaceAll(all[i], " ", "")
	}
	return all
}

func TestArgoGlobMatchesAsArgoCDDoes(t *testing.T) {
	logrus.SetOutput(io.Discard) // Argo CD logs each malformed glob
	texts := words(2, "a", "b", ".")
	for _, glob := range words(3, "a", "b", ".", "*", "?", "{a,b}", "{a,ab}", "[a-b]", "[!a]", `\*`, "{", "}", "[", "]", ",") {
		p := ArgoGlob(glob)
		for _, text := range texts {
			want, answered := argoMatches(glob, text)
			if got := p.Match(text); answered && got != want {
				t.Errorf("%q on %q: got %v, Argo CD says %v", glob, text, got, want)
			}
			if want && !p.Overlaps(Glob(text+"*")) {
				t.Errorf("%q matches %q, so it overlaps with %s*", glob, text, text)
			}
			if want && text != glob && !IsArgoGlob(glob) {
				t.Errorf("%q matches %q, so it is a glob", glob, text)
			}
		}
	}
}
