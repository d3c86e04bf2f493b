package yamlfile

import (
	"testing"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// FuzzMarshalTagged holds that Kubernetes reads back any text as the same text.
func FuzzMarshalTagged(f *testing.F) {
	for _, seed := range []string{"", "yes", "N", "1:30", "1_000", "0o7", "1e3", "~", "*", "<<", "2026-01-01", " a\n", "a: b # c",
		"\t\n", "a\n\n", "\u2028", "\na"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		written, err := MarshalTagged(map[string][]string{"key": {text}})
		if err != nil {
			t.Fatal(err)
		}
		var read map[string][]any
		if err := yaml.Unmarshal(written, &read); err != nil || read["key"][0] != text {
			t.Errorf("%q was written as %q, and read as %#v, %v", text, written, read, err)
		}
	})
}
