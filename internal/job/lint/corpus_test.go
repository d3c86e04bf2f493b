package lint_test

import (
	"os"
	"strings"
	"testing"
)

// corpus holds ignore rules from public repositories, model-labelled. It is not part of this repository.
const corpus = "../../../../shared/corpus"

func TestCorpus(t *testing.T) {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("the corpus of public files is absent")
	}
	read := func(name string) string { return readFile(t, corpus, name) }
	clean := strings.Fields(read("clean.txt"))
	for _, name := range clean {
		if found := errorsIn(findings(t, read(name))); len(found) > 0 {
			t.Errorf("%s works, but has %v", name, found)
		}
	}
	broken := map[string]bool{}
	for _, row := range strings.Split(strings.TrimSpace(read("labels.tsv")), "\n")[1:] {
		name, _, _ := strings.Cut(row, "\t")
		broken[name] = true
	}
	var missed []string
	for name := range broken {
		if len(errorsIn(findings(t, read(name)))) == 0 {
			missed = append(missed, name)
		}
		fixed(t, read(name))
	}
	t.Logf("%d clean files; of %d broken ones, missed %v", len(clean), len(broken), missed)
	if len(missed) > 2 {
		t.Error("want at most 2 missed")
	}
}
