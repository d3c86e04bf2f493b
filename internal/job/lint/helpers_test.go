package lint_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/pkg/rules"
)

const (
	applicationHead = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n"
	configMapHead   = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata:\n"
	respect         = "  syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}\n"
)

// application has entries that are written in flow style.
func application(entries ...string) string {
	return applicationHead + "  ignoreDifferences:\n  - " + strings.Join(entries, "\n  - ") + "\n"
}

func configMap(data string) string {
	return configMapHead + "  " + strings.ReplaceAll(strings.TrimSpace(data), "\n", "\n  ") + "\n"
}

func options(t testing.TB) lint.Options {
	t.Helper()
	s, err := settings.Parse(func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return lint.Options{Limits: s.Limits}
}

func findings(t testing.TB, text string) []lint.Finding {
	t.Helper()
	o := options(t)
	o.Stdin = strings.NewReader(text)
	result, err := lint.Run([]string{gitops.Stdin}, o)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return result.Findings
}

func errorsIn(found []lint.Finding) []lint.Finding {
	return slices.DeleteFunc(slices.Clone(found), func(f lint.Finding) bool { return f.Severity != rules.Error })
}

// wantChecks compares the ids found with those in want, in order.
func wantChecks(t testing.TB, found []lint.Finding, want string) {
	t.Helper()
	var ids []string
	for _, f := range found {
		ids = append(ids, f.Check)
	}
	if !slices.Equal(ids, strings.Fields(want)) {
		t.Errorf("want [%s], got %v", want, found)
	}
}

// fixed returns text after --fix, and checks that nothing is then left to fix.
func fixed(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	o := options(t)
	o.Fix = true
	if _, err := lint.Run([]string{path}, o); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(findings(t, string(data)), lint.Finding.Fixable) {
		t.Errorf("a second run has more to fix in:\n%s", data)
	}
	return string(data)
}
