package report_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/fleet"
)

var manualExample = regexp.MustCompile("(?s)```text\n.*?```")

// With UPDATE=1, which make generate sets, it rewrites the manual.
func TestAuditExampleIsCurrent(t *testing.T) {
	const page = "../../docs/audit.md"
	var out strings.Builder
	r := fleet.Example(t, "blog", "cart-prod", "checkout-prod", "gateway", "ledger-prod", "shop-prod")
	testutil.Must(t, report.Audit(&out, r, false, false))
	text, err := os.ReadFile(page)
	testutil.Must(t, err)
	want := manualExample.ReplaceAllLiteralString(string(text), "```text\n"+out.String()+"```")
	if os.Getenv("UPDATE") != "" {
		testutil.Must(t, os.WriteFile(page, []byte(want), 0o644))
	} else if diff := cmp.Diff(string(text), want); diff != "" {
		t.Errorf("%s is stale; run make generate (-file +code):\n%s", page, diff)
	}
}

func TestAuditDetailsCannotSteerATerminal(t *testing.T) {
	const evil = "\x1b[2J\nforged"
	r := fleet.Audit(t, nil, fleet.App{
		Project: evil, Synced: fleet.Deployment, Entries: `[{group: apps, kind: Deployment, jsonPointers: [/spec, "\e[2J\nforged"]}]`,
		Edits: []fleet.Edit{fleet.ContainerEdit(evil, `image: "\e[2J\nforged"`)},
	})
	var out strings.Builder
	testutil.Must(t, report.Audit(&out, r, true, false))
	text := out.String()
	if strings.Contains(text, "\x1b") || strings.Contains(text, "\nforged") ||
		!strings.Contains(text, "  active spec.ignoreDifferences[0] /spec\n      it hides 1 change\n") {
		t.Errorf("got:\n%s", text)
	}
}
