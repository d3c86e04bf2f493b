// Package docs_test keeps the manual true: it generates the reference tables, and runs the examples.
// With UPDATE=1, which make generate sets, it rewrites what is stale.
package docs_test

import (
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// A flagGroup is a set of flags that several commands take as a whole.
type flagGroup struct {
	title string
	names []string
}

var flagGroups = []flagGroup{
	{"Login flags", []string{
		"argocd-context", "argocd-namespace", "auth-token", "core", "grpc-web", "grpc-web-root-path",
		"insecure", "plaintext", "server", "server-crt",
	}},
	{"Rendering flags", []string{"allow-remote", "checkout", "clusters", "exclude", "helm", "kustomize", "parameter", "plugin"}},
}

// A flagRow is a flag as the manual describes it.
type flagRow struct{ syntax, meaning string }

// commands describes each shared flag once, and under a command only what is special to it.
func commands() string {
	all := append(cli.NewCommand().Commands(), sidecar.NewCommand(slog.Default()))
	shared := sharedFlags(all)
	var out strings.Builder
	for _, command := range all {
		out.WriteString(commandSection(command, shared))
	}
	other := maps.Clone(shared)
	for _, group := range flagGroups {
		fmt.Fprintf(&out, "### %s\n\n%s\n", group.title, flagTable(group.names, shared))
		for _, name := range group.names {
			delete(other, name)
		}
	}
	fmt.Fprintf(&out, "### Other shared flags\n\n%s", flagTable(slices.Sorted(maps.Keys(other)), other))
	return out.String()
}

func commandSection(command *cobra.Command, shared map[string]flagRow) string {
	rows := flagRows(command)
	var takes, grouped, own []string
	for _, group := range flagGroups {
		if !slices.ContainsFunc(group.names, func(name string) bool { return rows[name] == flagRow{} }) {
			title := strings.ToLower(group.title)
			takes = append(takes, fmt.Sprintf("the [%s](#%s)", title, strings.ReplaceAll(title, " ", "-")))
			grouped = append(grouped, group.names...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		if rows[name] != shared[name] {
			own = append(own, name)
		} else if !slices.Contains(grouped, name) {
			takes = append(takes, code("--"+name))
		}
	}
	text := fmt.Sprintf("### %s\n\n`%s`: %s.\n\n", command.Name(), strings.TrimSuffix(command.UseLine(), " [flags]"), command.Short)
	if len(own) > 0 {
		text += flagTable(own, rows) + "\n"
	}
	if len(takes) > 0 {
		text += "Shared flags: " + strings.Join(takes, ", ") + ".\n\n"
	}
	return text
}

// sharedFlags returns the most common description of each flag, if two or more commands have it.
// The formats of --output differ too much for that, so it stays with each command.
func sharedFlags(all []*cobra.Command) map[string]flagRow {
	shared, uses := map[string]flagRow{}, map[flagRow]int{}
	for _, command := range all {
		for name, row := range flagRows(command) {
			uses[row]++
			if name != "output" && uses[row] > max(1, uses[shared[name]]) {
				shared[name] = row
			}
		}
	}
	return shared
}

func flagRows(command *cobra.Command) map[string]flagRow {
	rows := map[string]flagRow{}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		syntax := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			syntax = "-" + flag.Shorthand + ", " + syntax
		}
		if !slices.Contains([]string{"", "false", "[]", "0"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		rows[flag.Name] = flagRow{syntax, usage}
	})
	return rows
}

func flagTable(names []string, rows map[string]flagRow) string {
	t := newTable("Flag", "Meaning")
	for _, name := range names {
		t.row(code(rows[name].syntax), prose(rows[name].meaning))
	}
	return t.String()
}

func compileChecks() string {
	return "`allow` accepts these:\n\n" + checksWhere(func(c check.Check) bool { return c.IsCompiled() && c.IsAllowable() }) +
		"\n`allow` does not accept these:\n\n" + checksWhere(func(c check.Check) bool { return c.IsCompiled() && !c.IsAllowable() })
}

// lintChecks only names the checks that compileChecks describes.
func lintChecks() string {
	var sections []string
	for _, severity := range []struct{ id, title string }{{"error", "Errors"}, {"warning", "Warnings"}, {"note", "Notes"}} {
		t := newTable("Id", "Meaning")
		var described []string
		for _, c := range check.All {
			switch {
			case c.LintSeverity() != severity.id:
			case c.IsFixable():
				t.row(code(c.ID), prose(c.Summary)+" (`--fix`)")
			case c.IsCompiled():
				described = append(described, code(c.ID))
			default:
				t.row(code(c.ID), prose(c.Summary))
			}
		}
		section := fmt.Sprintf("### %s of lint\n\n%s", severity.title, t)
		if len(described) > 0 {
			section += "\nAlso, from [the checks of rules](#checks-of-rules): " + strings.Join(described, ", ") + ".\n"
		}
		sections = append(sections, section)
	}
	return strings.Join(sections, "\n")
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
