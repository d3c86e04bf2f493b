package ignoredifferences_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/argosync"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A defaultedField stands at FIELD in its manifest.
type defaultedField struct{ kind, path, manifest string }

var defaultedFields = []defaultedField{
	{"Widget", "spec.size", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {other: 1, FIELD}}"},
	{"Widget", "spec.l[*].size", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {l: [{name: a, FIELD}]}}"},
	{"Pod", "spec.priority", "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostname: a, FIELD}}"},
	{
		"Pod", "spec.tolerations[*].tolerationSeconds",
		"{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {tolerations: [{key: a, FIELD}]}}",
	},
}

// with returns the object with a value in the field, or without the field.
func (f defaultedField) with(t *testing.T, value string) object {
	if value != "" {
		value = f.path[strings.LastIndex(f.path, ".")+1:] + ": " + value
	}
	return testutil.Objects(t, strings.Replace(f.manifest, "FIELD", value, 1))[0]
}

// changedTo returns the live object, after a sync of one value and a change to another.
func (f defaultedField) changedTo(t *testing.T, synced, value string) object {
	live := withLastApplied(f.with(t, synced))
	live.Object["spec"] = f.with(t, value).Object["spec"]
	live.SetUID("1")
	return live
}

func (f defaultedField) rules(t *testing.T) *rules.File {
	return parse(t, fmt.Sprintf("rules: [{target: {kind: %s}, paths: [%q], defaultsTo: 1}]", f.kind, f.path))
}

func TestDefaultsToHidesNoOtherValueUnreported(t *testing.T) {
	values := []string{"", "1", "2"}
	for _, f := range defaultedFields {
		for _, inGit := range values {
			desired := []object{f.with(t, inGit)}
			spec, said := compile(t, f.rules(t), application{Objects: desired})
			hidesOther := false
			for _, inCluster := range values {
				live := []object{f.changedTo(t, inGit, inCluster)}
				drifts := len(testutil.Drifted(t, spec.Entries, nil, desired, live)) > 0
				didDrift := len(testutil.Drifted(t, nil, nil, desired, live)) > 0
				if same := (inGit == "2") == (inCluster == "2"); same && drifts {
					t.Errorf("%s: %q in Git and %q in the cluster drift", f.path, inGit, inCluster)
				} else if !same && didDrift && !drifts {
					hidesOther = true
				}
			}
			if hidesOther != (said == "warning "+check.HiddenValue) {
				t.Errorf("%s with %q in Git: another value is hidden: %v; compiling says %q", f.path, inGit, hidesOther, said)
			}
		}
	}
}

func TestDefaultsToIsRefusedWhereASyncLosesAChange(t *testing.T) {
	for _, f := range defaultedFields {
		file := f.rules(t)
		spec, _ := compile(t, file, application{})
		after, err := argosync.Respected(t, spec.Entries, f.with(t, "2"), f.changedTo(t, "", "1"))
		if err != nil {
			t.Fatal(err)
		}
		path, _ := fieldpath.Parse(f.path, after.GroupVersionKind().GroupKind())
		for _, value := range path.Find(after.Object) {
			if value != int64(1) {
				t.Errorf("%s: the sync applies %v, so there is nothing to refuse", f.path, value)
			}
		}
		file.OnSync = rules.Keep
		for _, objects := range [][]object{nil, {f.with(t, "")}} {
			if _, said := compile(t, file, application{Objects: objects}); !strings.HasPrefix(said, "error "+check.FrozenValue) {
				t.Errorf("%s: got %q", f.path, said)
			}
		}
	}
	for rule, want := range map[string]string{
		"rules: [{target: {kind: Pod}, paths: [spec.hostNetwork], defaultsTo: false}]":                  "",
		"rules: [{target: {kind: Pod}, paths: ['spec.tolerations[*].value'], defaultsTo: ''}]":          "",
		"rules: [{target: {kind: APIService}, paths: [spec.insecureSkipTLSVerify], defaultsTo: false}]": "",
		"rules: [{target: {kind: Pod}, paths: [spec.hostNetwork], defaultsTo: true}]":                   "error frozen-value",
		"rules: [{target: {kind: Pod}, paths: [spec.hostUsers], defaultsTo: false}]":                    "error frozen-value",
		"rules: [{target: {kind: Widget}, paths: [spec.off], defaultsTo: false}]":                       "error frozen-value",
		"rules: [{paths: [spec.size], defaultsTo: 1, allow: [frozen-value]}]":                           "",
		"defaults: [{paths: [spec.size], defaultsTo: 1}]":                                               "error frozen-value",
	} {
		if _, got := compile(t, parse(t, "onSync: keep\n"+rule), application{}); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}
