package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
)

func reportWith(text string) *compare.Report {
	change := compare.Change{Field: text, Desired: text, Live: map[string]any{text: text}, Manager: text}
	hidden := change
	hidden.IgnoredBy = text
	return &compare.Report{
		Strategy: compare.Server, UnusedRules: []string{text}, Failures: []compare.Failure{{Application: text, Message: text}},
		Objects: []compare.Object{
			{Application: text, Kind: text, Name: text, Status: compare.Drifted, Changes: []compare.Change{change, hidden}},
		},
	}
}

func text(t *testing.T, r *compare.Report, color bool) string {
	t.Helper()
	var out strings.Builder
	if err := Text(&out, r, color); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func markdown(t *testing.T, r *compare.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Markdown(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestUsersTextCannotSteerATerminal(t *testing.T) {
	got, plain := text(t, reportWith("a\x1b[2J\r\n\u009b\u202e\u2028"), false), text(t, reportWith("a"), false)
	if strings.ContainsAny(got, "\x1b\r\u009b\u202e\u2028") || strings.Count(got, "\n") != strings.Count(plain, "\n") {
		t.Errorf("got %q", got)
	}
	if !strings.Contains(text(t, reportWith("a"), true), "\x1b[31mdrifted\x1b[0m") {
		t.Error("there is no color")
	}
}

// outsideCode returns what a CommonMark reader finds outside a line's code spans.
func outsideCode(line string) string {
	var outside strings.Builder
	open := 0
	for line != "" {
		run := len(line) - len(strings.TrimLeft(line, "`"))
		switch {
		case run == 0 && open == 0:
			outside.WriteByte(line[0])
		case open == 0:
			open = run
		case run == open:
			open = 0
		}
		line = line[max(run, 1):]
	}
	return outside.String()
}

func TestUsersTextStaysInCodeSpans(t *testing.T) {
	want := outsideCode(markdown(t, reportWith("a")))
	for _, text := range []string{"`@all`", "`` <img> ```", "\n\n# title\n</details>", "[a](b) | *c*", `\`, "`",
		strings.Repeat("`", 2000)} {
		if got := outsideCode(markdown(t, reportWith(text))); got != want {
			t.Errorf("%q gives:\n%s", text, got)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	r := &compare.Report{Strategy: argoapp.ClientSide}
	for i := range 5000 {
		change := compare.Change{Field: "data.key", Desired: strings.Repeat("é", 9000), Live: "b", IgnoredBy: "rule"}
		r.Objects = append(r.Objects,
			compare.Object{Kind: "ConfigMap", Name: fmt.Sprint(i), Status: compare.Synced, Changes: []compare.Change{change}})
	}
	r.Objects = append(r.Objects, compare.Object{Kind: "Service", Name: "last", Status: compare.Missing})
	got := markdown(t, r)
	if len(got) > 65536 {
		t.Errorf("it has %d bytes", len(got))
	}
	for _, want := range []string{"`Service last`: **missing**", "</details>", "more lines did not fit", "5001 objects"} {
		if !strings.Contains(got, want) {
			t.Errorf("it lacks %q", want)
		}
	}
}

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	same := strings.Repeat("x", 5000)
	got := compare.Change{Desired: same + "OLD" + same, Live: same + "NEW" + same}.Describe()
	if len(got) > 300 || !strings.Contains(got, "OLD") || !strings.Contains(got, "NEW") {
		t.Errorf("got %s", got)
	}
}
