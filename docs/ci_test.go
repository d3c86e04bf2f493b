package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// gate runs a script on an example that is in step, and again once an entry is dead and a field is misspelt.
func gate(t *testing.T, script string) (clean, broken int) {
	t.Helper()
	dir := checkout(t)
	output, clean := run(t, dir, script)
	t.Log(output)
	path := filepath.Join(dir, "examples/commit/application.yaml")
	if err := os.WriteFile(path, []byte(strings.Replace(read(t, path), "com~1neg", "com/neg", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(dir, "examples/commit/shop/web.yaml")
	if err := os.WriteFile(path, []byte(strings.Replace(read(t, path), "replicas:", "replica:", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	output, broken = run(t, dir, script)
	t.Log(output)
	return clean, broken
}

func TestActionScript(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ Name, Run string } }
	}
	if err := yaml.Unmarshal([]byte(read(t, "../action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	script := action.Runs.Steps[len(action.Runs.Steps)-1].Run
	for _, inputs := range []string{"INPUT_LINT=true", "INPUT_CHECK=true", "INPUT_PREDICT=true"} {
		clean, broken := gate(t, "export DRIFTRULES_FILE= INPUT_PATH=examples/commit INPUT_STRICT=true "+inputs+"\n"+script)
		if clean != 0 || broken != 1 {
			t.Errorf("%s: exit codes %d and %d, want 0 and 1", inputs, clean, broken)
		}
	}
	const misspelt = "sed -i.old s/replicas:/replica:/ examples/commit/shop/web.yaml\ntrap 'cat summary' EXIT\n" +
		"export INPUT_PREDICT=warn INPUT_PATH=examples/commit GITHUB_STEP_SUMMARY=summary\n"
	output, code := run(t, checkout(t), misspelt+script)
	annotated := strings.Contains(output, "::error file=examples/commit/shop/web.yaml,line=")
	if !annotated || !strings.Contains(output, "### Drift predicted") || code != 0 {
		t.Errorf("want an annotation, a summary and success, got %d after:\n%s", code, output)
	}
	// Each line of an input is one flag, and stays text.
	echo := "driftrules() { printf '[%s]' \"$@\"; }\n" +
		"INPUT_CHECK=true INPUT_PATH=. INPUT_EXCLUDE=$'a b/*\\n\\n$(c)\\n' INPUT_PLUGINS=k=helm\n"
	want := "[compile][--check][--write=.][--exclude=a b/*][--exclude=$(c)][--plugin=k=helm]"
	if output, _ := run(t, t.TempDir(), echo+script); output != want {
		t.Errorf("got %s, want %s", output, want)
	}
}

func TestPreCommitHooks(t *testing.T) {
	var hooks []struct{ ID, Entry string }
	if err := yaml.Unmarshal([]byte(read(t, "../.pre-commit-hooks.yaml")), &hooks); err != nil || len(hooks) == 0 {
		t.Fatal(hooks, err)
	}
	for _, hook := range hooks {
		// As pre-commit does, count a changed file as a failure.
		script := fmt.Sprintf("cd examples/commit; cp application.yaml ../before; %s . && cmp application.yaml ../before", hook.Entry)
		if clean, broken := gate(t, script); clean != 0 || broken != 1 {
			t.Errorf("%s: exit codes %d and %d, want 0 and 1", hook.ID, clean, broken)
		}
	}
}
