package gitops

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestSaveKeepsWhatIsSavedMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	var changes []Change
	for _, name := range []string{"a", "b"} {
		changes = append(changes, Change{name, []byte("old"), []byte("new")})
		if err := os.WriteFile(name, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	err := save(changes, func(string) {
		if err := os.WriteFile("b", []byte("theirs"), 0o600); err != nil {
			t.Fatal(err)
		}
	})
	a, _ := os.ReadFile("a")
	b, _ := os.ReadFile("b")
	left, _ := filepath.Glob(".driftrules-*")
	if !errors.Is(err, errChanged) || string(a) != "old" || string(b) != "theirs" || len(left) > 0 {
		t.Errorf("got %v, with a: %s, b: %s and %v", err, a, b, left)
	}
}
