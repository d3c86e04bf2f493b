package compat_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/cli"
	"github.com/driftrules/driftrules/internal/server/sidecar"
	"github.com/driftrules/driftrules/internal/testutil"
)

// interface.txt has one fact a line. A later build may add facts, but must keep each of them.
func TestInterfaceIsKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		today := facts{sets.New[string]()}
		today.addCommand(cli.NewCommand())
		today.addCommand(sidecar.NewCommand(slog.Default()))
		today.addReferenceTables(t)
		today.addReports(t, r)
		for fact := range strings.Lines(r.recorded(t, "interface.txt", func() string { return strings.Join(sets.List(today.Set), "") })) {
			if !today.Has(fact) {
				t.Errorf("the release had this, and today's build does not: %s", fact)
			}
		}
	})
}

type facts struct{ sets.Set[string] }

func (f facts) add(words ...any) { f.Insert(fmt.Sprintln(words...)) }

func (f facts) addCommand(command *cobra.Command) {
	f.add("command", command.CommandPath())
	addFlag := func(flag *pflag.Flag) {
		name := "flag " + command.CommandPath() + " --" + flag.Name
		if choices := strings.Split(flag.Value.Type(), "|"); len(choices) > 1 {
			for _, choice := range choices {
				f.add(name, "takes", choice)
			}
		} else {
			f.add(name, "is", flag.Value.Type())
		}
		if flag.Shorthand != "" {
			f.add(name, "is also", "-"+flag.Shorthand)
		}
		f.add(name, "defaults to", fmt.Sprintf("%q", flag.DefValue))
	}
	command.LocalFlags().VisitAll(addFlag)
	command.InheritedFlags().VisitAll(addFlag)
	for _, subcommand := range command.Commands() {
		f.addCommand(subcommand)
	}
}

var (
	referenceTable = regexp.MustCompile(`(?s)<!-- generated: [a-z-]*(check|parameter|preset|setting)s -->.*?<!-- end generated -->`)
	referenceRow   = regexp.MustCompile("(?m)^\\| `([^`]+)` \\| ([^|]*) \\|")
)

// addReferenceTables reads the manual's generated tables, which the tests of docs/ hold to the code.
func (f facts) addReferenceTables(t *testing.T) {
	for _, page := range glob(t, root+"/docs/*.md") {
		for _, table := range referenceTable.FindAllStringSubmatch(read(t, page), -1) {
			for _, row := range referenceRow.FindAllStringSubmatch(table[0], -1) {
				f.add(table[1], row[1])
				if table[1] == "parameter" {
					f.add(table[1], row[1], "is", row[2])
				}
			}
		}
	}
}

// addReports runs commands on input that makes them print every field.
func (f facts) addReports(t *testing.T, r release) {
	for _, run := range []struct {
		name string
		code int
		args string
	}{
		{"compile", 0, "compile -o json objects.yaml -r rules/every-key.yaml -n demo"},
		{"compile", 0, "compile -o json -r reports/driftrules.yaml"},
		{"compile", 0, "compile -o json -r rules/every-key.yaml --to argocd-cm"},
		{"diff", 1, "diff -o json reports/desired.yaml --live reports/live.yaml -r reports/driftrules.yaml"},
		{"compare", 1, "compare -o json reports/live.yaml reports/desired.yaml -r reports/driftrules.yaml"},
		{"lint", 1, "lint -o json reports/mistaken.yaml"},
		{"sarif", 1, "lint -o sarif reports/mistaken.yaml"},
	} {
		f.addJSON(t, run.name, []byte(driftrules(t, string(r), run.code, run.args)))
	}
	// diff prints these fields only when it reads from an Argo CD server.
	text, err := json.Marshal(compare.Report{Objects: []compare.Object{{Application: "shop"}}, Failures: []compare.Failure{{}}})
	testutil.Must(t, err)
	f.addJSON(t, "diff", text)
}

func (f facts) addJSON(t *testing.T, name string, text []byte) {
	var document any
	testutil.Must(t, json.Unmarshal(text, &document))
	f.addValue("json "+name+" ", document)
}

func (f facts) addValue(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if strings.HasSuffix(path, " .data") {
				key = "*" // argocd-cm's keys depend on the rules
			}
			f.addValue(path+"."+key, field)
		}
	case []any:
		for _, item := range value {
			f.addValue(path+"[]", item)
		}
	case float64:
		f.add(path, "is number")
	default:
		f.add(path, fmt.Sprintf("is %T", value))
	}
}
