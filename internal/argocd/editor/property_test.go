package editor_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// TestMain seeds rapid, so that a run can be repeated. Flags on the command line still win.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil || flag.Set("rapid.checks", "500") != nil {
		os.Exit(2)
	}
	m.Run()
}

// fields are ways to write each field of a spec.
var fields = [][]string{
	{"project: a", "project: 'it''s # no comment'", "project: two\n  'lines", "project: \"two\n  - lines\""},
	{
		"source:\n  helm:\n    values: |\n      a: 1\n      # driftrules:end",
		"source:\n  helm:\n    values: |+\n      {{ x }}\n", "source: {path: a,\n  chart: b}",
	},
	{
		"ignoreDifferences:", "ignoreDifferences: []", "ignoreDifferences: ~ # none", "ignoreDifferences: &list [{kind: A}]",
		"ignoreDifferences:\n- kind: A\n  jsonPointers:\n  - /x",
		"ignoreDifferences: &list\n    -\n      kind: A\n\n    # more\n    - {kind: B}",
		"ignoreDifferences:\n  - kind: A\n    jqPathExpressions:\n      - |-\n        .a\n        # why",
	},
	{
		"syncPolicy:", "syncPolicy: {}", "syncPolicy: {automated: {}, syncOptions: [A=1]}", "syncPolicy:\n   automated: {}",
		"syncPolicy:\n  syncOptions:", "syncPolicy:\n  syncOptions: null", "syncPolicy:\n  syncOptions: [ 'A=1' ] # why\n  retry: {}",
		"syncPolicy:\n  syncOptions:\n  - A=1 # why\n  # - B=1",
	},
}

func drawApplication(t *rapid.T) string {
	margin := strings.Repeat(" ", rapid.IntRange(1, 4).Draw(t, "indent"))
	text := application + "spec:\n" + margin + "destination: {name: here}\n"
	for _, ways := range rapid.Permutation(fields).Draw(t, "order") {
		if rapid.Bool().Draw(t, "present") {
			text += margin + strings.ReplaceAll(rapid.SampledFrom(ways).Draw(t, "way"), "\n", "\n"+margin) + "\n"
			text += rapid.SampledFrom([]string{"", "", "\n", "# note\n", margin + "# note\n"}).Draw(t, "filler")
		}
	}
	return text + rapid.SampledFrom([]string{"", "status: {}\n"}).Draw(t, "tail")
}

// specs reads Applications with Kubernetes' parser, which is not the editor's.
func specs(t *rapid.T, data string) []v1alpha1.ApplicationSpec {
	text, _ := yamlfile.Text([]byte(data))
	var found []v1alpha1.ApplicationSpec
	for document := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n---\n") {
		var app v1alpha1.Application
		if err := yaml.Unmarshal([]byte(document), &app); err != nil {
			t.Fatalf("%v, in:\n%s", err, document)
		}
		found = append(found, app.Spec)
	}
	return found
}

func TestWriteThenUndo(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		"\n", "\r", "\u2028", " ", "#", ": ", "'", `"`, `\`, "{{", "# driftrules:end", "~", "*", "é", "\x00",
	})
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(rapid.SliceOfN(rapid.Custom(drawApplication), 1, 3).Draw(t, "documents"), "# next\n---\n")
		if rapid.Bool().Draw(t, "open") {
			before = strings.TrimSuffix(before, "\n")
		}
		before = savings[rapid.SampledFrom([]string{"LF", "CRLF", "BOM", "UTF-16"}).Draw(t, "saving")](before)
		pointer := strings.Join(rapid.SliceOfN(awkward, 1, 4).Draw(t, "pointer"), "")

		after := mustWrite(t, before, pointer)
		want := specs(t, before)
		for i := range want {
			want[i].IgnoreDifferences = append(want[i].IgnoreDifferences, stored.Entry{Kind: "Service", JSONPointers: []string{pointer}})
			if want[i].SyncPolicy == nil {
				want[i].SyncPolicy = &v1alpha1.SyncPolicy{}
			}
			want[i].SyncPolicy.SyncOptions = append(want[i].SyncPolicy.SyncOptions, ignoredifferences.Respect)
		}
		if diff := cmp.Diff(want, specs(t, after), cmp.AllowUnexported(v1alpha1.ApplicationDestination{})); diff != "" {
			t.Fatalf("content (-want +got):\n%s", diff)
		}
		same(t, "written again", after, mustWrite(t, after, pointer))
		same(t, "undone", before, mustWrite(t, after, ""))
	})
}

// FuzzWrite holds the editor to refusing a file, or else to writing what it can read back and take out again.
func FuzzWrite(f *testing.F) {
	for _, l := range layouts(f) {
		f.Add(l.before)
		f.Add(l.after)
	}
	f.Fuzz(func(t *testing.T, before string) {
		after, err := write(before, "/a")
		if err != nil {
			return
		}
		same(t, "written again", after, mustWrite(t, after, "/a"))
		undone := mustWrite(t, after, "")
		if isReversible(before) {
			same(t, "undone", before, undone)
		}
	})
}

// isReversible leaves out files that hold driftrules' comments already, and flow values that are not on their key's line.
func isReversible(text string) bool {
	file, _ := gitops.Parse("", []byte(text), settings.DefaultLimits())
	lines := slices.Concat(file.Lines, gitops.NewOutline(strings.ReplaceAll(file.Text, "|", "")).Lines)
	return !strings.Contains(strings.ToLower(file.Text), "driftrules") && !slices.ContainsFunc(lines, func(l gitops.Line) bool {
		return l.Kind == gitops.ContinuedLine || l.Kind == gitops.CodeLine && !l.Item && l.ValueAt == 0
	})
}
