// Package docs_test keeps the manual true: it generates the reference tables, and runs the examples.
// With UPDATE=1, which make generate sets, it rewrites what is stale.
package docs_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/cli"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/server/sidecar"
	"github.com/driftrules/driftrules/pkg/rules"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"driftrules": func() { os.Exit(cli.Main()) }})
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(paths, "../README.md", "../CONTRIBUTING.md")
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// keepCurrent fails on a stale file, or rewrites it.
func keepCurrent(t *testing.T, path, want string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(read(t, path), want); diff != "" {
		t.Errorf("%s is stale; run make generate (-file +code):\n%s", path, diff)
	}
}

var generated = regexp.MustCompile(`(?s)<!-- generated: ([a-z-]+) -->\n.*?<!-- end generated -->`)

func TestReferenceTablesAreCurrent(t *testing.T) {
	generators := map[string]func() string{
		"commands": commands, "compile-checks": compileChecks, "lint-checks": lintChecks, "import-notes": importNotes,
		"predict-checks": predictChecks, "presets": presets, "parameters": parameters, "settings": variables,
	}
	for _, page := range pages(t) {
		keepCurrent(t, page, generated.ReplaceAllStringFunc(read(t, page), func(region string) string {
			name := generated.FindStringSubmatch(region)[1]
			generate := generators[name]
			if generate == nil {
				t.Fatalf("%s: the table %q is unknown, or stands twice", page, name)
			}
			delete(generators, name)
			return "<!-- generated: " + name + " -->\n" + generate() + "<!-- end generated -->"
		}))
	}
	for name := range generators {
		t.Errorf("no page has the table %q", name)
	}
}

type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	t := &table{}
	t.row(headings...)
	t.WriteString(strings.Repeat("|---", len(headings)) + "|\n")
	return t
}

func (t *table) row(cells ...string) {
	for _, cell := range cells {
		t.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	t.WriteString("|\n")
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

var prose = strings.NewReplacer("*", `\*`, "<", `\<`, "$", `\$`).Replace

func yes(condition bool) string {
	if condition {
		return "yes"
	}
	return ""
}

func commands() string {
	var out strings.Builder
	for _, command := range append(cli.NewCommand().Commands(), sidecar.NewCommand(slog.Default())) {
		fmt.Fprintf(&out, "### %s\n\n`%s`: %s.\n\n", command.Name(), strings.TrimSuffix(command.UseLine(), " [flags]"), command.Short)
		if command.HasAvailableLocalFlags() {
			out.WriteString(flags(command) + "\n")
		}
	}
	return out.String()
}

func flags(command *cobra.Command) string {
	t := newTable("Flag", "Meaning")
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !map[string]bool{"": true, "false": true, "[]": true}[flag.DefValue] {
			usage += " (default " + flag.DefValue + ")"
		}
		t.row(code(name), prose(usage))
	})
	return t.String()
}

func compileChecks() string {
	t := newTable("Check", "`allow` takes it", "Meaning")
	for _, c := range check.All {
		if c.IsCompiled() {
			t.row(code(c.ID), yes(c.IsAllowable()), prose(c.Summary))
		}
	}
	return t.String()
}

func lintChecks() string {
	t := newTable("Check", "Severity", "`--fix`", "Meaning")
	for _, severity := range []string{"error", "warning", "note"} {
		for _, c := range check.All {
			if c.LintSeverity() == severity {
				t.row(code(c.ID), severity, yes(c.IsFixable()), prose(c.Summary))
			}
		}
	}
	return t.String()
}

func importNotes() string { return checksWhere(check.Check.IsImportNote) }

func predictChecks() string { return checksWhere(check.Check.IsPredicted) }

func checksWhere(holds func(check.Check) bool) string {
	t := newTable("Id", "Meaning")
	for _, c := range check.All {
		if holds(c) {
			t.row(code(c.ID), prose(c.Summary))
		}
	}
	return t.String()
}

func presets() string {
	t := newTable("Preset", "Hides", "Why, and what stays visible", "Reports")
	for _, preset := range rules.Presets() {
		var links []string
		for i, source := range preset.Sources {
			links = append(links, fmt.Sprintf("[%d](%s)", i+1, source))
		}
		t.row(code(preset.Name), prose(preset.Summary), prose(preset.Why), strings.Join(links, " "))
	}
	return t.String()
}

func parameters() string {
	t := newTable("Parameter", "Shape", "Meaning")
	for _, parameter := range render.Parameters() {
		t.row(code(parameter.Name), string(parameter.Shape), prose(parameter.Description))
	}
	return t.String()
}

func variables() string {
	t := newTable("Variable", "Default", "Meaning")
	for _, variable := range settings.Table() {
		t.row(code(variable.Name), code(variable.Default), prose(variable.Description))
	}
	return t.String()
}
