package pattern

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/itchyny/gojq"
)

func TestName(t *testing.T) {
	for _, test := range []struct {
		pattern       string
		holds, spares []string
	}{
		{"", []string{"", "a"}, nil},
		{"a.b", []string{"a.b"}, []string{"axb", "a.bc"}},
		{"web-*", []string{"web-", "web-a"}, []string{"web", "old-web-a"}},
		{"*.example.com", []string{"a.example.com"}, []string{"axexample.com"}},
		{"a*a", []string{"aa", "aba"}, []string{"a"}},
		{"system:*:x", []string{"system:a:x"}, []string{"system:x"}},
		{"worker-.*", []string{"worker-a"}, []string{"old-worker-a"}},
		{"a|b", []string{"a", "b"}, []string{"ab", "ax", "xb"}},
		{"^$", []string{""}, []string{"a"}},
	} {
		p, err := Name(test.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range slices.Concat(test.holds, test.spares) {
			if want := slices.Contains(test.holds, text); p.Match(text) != want {
				t.Errorf("%q on %q: want %v", test.pattern, text, want)
			}
		}
	}
	for _, bad := range []string{"a)|(b", "*.*", "(a"} {
		if _, err := Name(bad); err == nil {
			t.Errorf("%q: want an error", bad)
		}
	}
}

func TestAlternatives(t *testing.T) {
	for text, want := range map[string]string{
		"(Deployment|DaemonSet)": "[DaemonSet Deployment]",
		"web-a|web-b":            "[web-a web-b]",
		`^a\.b$`:                 "[a.b]",
		"a.b|c":                  "[/^(?:a.b|c)$/]",
		"(?i)ab":                 "[/^(?:(?i)ab)$/]",
		"web-*":                  "[web-*]",
	} {
		if p, _ := Name(text); fmt.Sprint(p.Alternatives()) != want {
			t.Errorf("%s: got %v, want %s", text, p.Alternatives(), want)
		}
	}
}

// FuzzPattern holds that every view of a pattern agrees with Match.
func FuzzPattern(f *testing.F) {
	for _, seed := range [][2]string{
		{"a*b*c", "a\nbc"}, {`a\*`, "a*"}, {"*a*", "bab"}, {"(a|b)c", "bc"}, {"a.*b", "ab"},
		{"^a|b$", "ax"}, {`"\(x)*`, `"\(x)`}, {"a{2}|", ""}, {"(?i)a.*", "A"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, written, text string) {
		if !utf8.ValidString(written) || !utf8.ValidString(text) {
			return
		}
		patterns := []Pattern{Glob(written)}
		for _, read := range []func(string) (Pattern, error){Name, Regex} {
			if p, err := read(written); err == nil {
				patterns = append(patterns, p)
			}
		}
		for _, p := range patterns {
			want := p.Match(text)
			query, err := gojq.Parse(p.JQ("."))
			if err != nil {
				t.Fatalf("%s: %v", p.JQ("."), err)
			}
			if got, _ := query.Run(text).Next(); got != want {
				t.Errorf("%s on %q: got %v, want %v", p.JQ("."), text, got, want)
			}
			if got := slices.ContainsFunc(p.Alternatives(), func(a Pattern) bool { return a.Match(text) }); got != want {
				t.Errorf("alternatives of %s on %q: got %v, want %v", p, text, got, want)
			}
			if prefix, suffix := p.Affixes(); want && (!strings.HasPrefix(text, prefix) || !strings.HasSuffix(text, suffix)) {
				t.Errorf("%s matches %q, which lacks its affixes %q and %q", p, text, prefix, suffix)
			}
		}
	})
}
