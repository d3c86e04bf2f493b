package rules

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	file, err := Parse("f", []byte(text))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return file
}

var content = cmp.Options{cmpopts.IgnoreTypes(Position{}), cmpopts.EquateEmpty()}

func TestParseEveryField(t *testing.T) {
	file := mustParse(t, `version: 1
onSync: keep
marks: true
allow: [removed-item]
rules:
  - name: vpa
    reason: It resizes.
    target: {group: apps, version: v1, kind: Deployment, name: "web-*", namespace: shop,
      labelSelector: tier=web, annotationSelector: a, has: [spec.paused]}
    except: [{name: 007}]
    paths: [spec.replicas]
    annotations: ["a/*", {regex: ^b}]
    labels: [c]
    managers: [d]
    jq: [.e]
    all: true
    allow: [frozen-list]
  - {paths: [spec.a], omit: true}
  - {paths: [spec.b], omitWhen: no}
`)
	want := Set{OnSync: Keep, Marks: true, Allow: []string{"removed-item"}, Rules: []Rule{
		{
			Name: "vpa", Reason: "It resizes.",
			Target: Target{"apps", "v1", "Deployment", "web-*", "shop", "tier=web", "a", []string{"spec.paused"}},
			Except: []Target{{Name: "007"}},
			Paths:  []string{"spec.replicas"}, Annotations: []Key{{Glob: "a/*"}, {Regex: "^b"}}, Labels: []Key{{Glob: "c"}},
			Managers: []string{"d"}, JQ: []string{".e"}, All: true, Allow: []string{"frozen-list", "removed-item"},
		},
		{Paths: []string{"spec.a"}, Omit: true, Allow: []string{"removed-item"}},
		{Paths: []string{"spec.b"}, OmitWhen: []byte("false"), Allow: []string{"removed-item"}},
	}}
	if diff := cmp.Diff(want, file.Set, content); diff != "" || len(file.Notes) > 0 {
		t.Errorf("%s%v", diff, file.Notes)
	}
	if got := fmt.Sprint(file.Rules); got != "[vpa f:18 f:19]" {
		t.Errorf("the rules are called %s", got)
	}
}

func TestParseAsPeopleSave(t *testing.T) {
	const clean = "version: 1\nrules:\n- target: {kind: Service}\n  paths: [spec.type]\n- target: {kind: Service}\n  paths: [spec.ports]\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(clean),
		"empty documents":  "---\n# a comment\n---\n" + clean + "---\n",
		"twice":            clean + "---\n" + clean,
		"empty keys":       clean + "defaults:\npresets: []\nonSync:\n",
		"merge keys":       "version: '1'\nrules:\n- &a {target: {kind: Service}, paths: [spec.type]}\n- {<<: *a, paths: [spec.ports]}\n",
		"JSON": "{\n\t\"version\": 1,\n\t\"rules\": [" +
			`{"target": {"kind": "Service"}, "paths": ["spec.type"]}, {"target": {"kind": "Service"}, "paths": ["spec.ports"]}]}`,
	} {
		if diff := cmp.Diff(mustParse(t, clean).Set, mustParse(t, text).Set, content); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestTyposGetTheCleanResultAndANote(t *testing.T) {
	for typo, clean := range map[string]string{
		"{target: {group: apps/v1, kind: Deployment}, all: true}":      "{target: {group: apps, kind: Deployment}, all: true}",
		"{target: {apiVersion: apps/v1, kind: Deployment}, all: true}": "{target: {group: apps, kind: Deployment}, all: true}",
		"{target: {apiVersion: v1, kind: Secret}, all: true}":          "{target: {group: core, kind: Secret}, all: true}",
		"{target: {group: Apps}, all: true}":                           "{target: {group: apps}, all: true}",
		"{target: {kind: configmap}, paths: [data.a.b]}":               "{target: {kind: ConfigMap}, paths: [data.a.b]}",
		"{target: {kind: ClusterRole, namespace: a}, all: true}":       "{target: {kind: ClusterRole}, all: true}",
		"{paths: /spec/replicas}":                                      "{paths: [/spec/replicas]}",
		"{annotations: a}":                                             "{annotations: [a]}",
		"{all: true, allow: [Frozen-List]}":                            "{all: true, allow: [frozen-list]}",
	} {
		got, want := mustParse(t, "version: 1\nrules: ["+typo+"]"), mustParse(t, "version: 1\nrules: ["+clean+"]")
		if diff := cmp.Diff(want.Set, got.Set, content); diff != "" ||
			len(want.Notes) != 0 || len(got.Notes) != 1 || got.Notes[0].Check != "corrected" {
			t.Errorf("%s: notes %v, and when clean %v\n%s", typo, got.Notes, want.Notes, diff)
		}
	}
}

func TestDoubts(t *testing.T) {
	for rule, want := range map[string]string{
		"{target: {kind: Deploymnet}, all: true}": `warning: "Deploymnet" is no built-in kind; did you mean "Deployment"?`,
		"{target: {kind: Deployment}, paths: [spec.replica]}": `note: path "spec.replica": a Deployment has no spec.replica; ` +
			`did you mean "replicas"?`,

		"{target: {kind: widget}, all: true}":                                                     "warning: kinds start with a capital",
		"{target: {kind: Pod}, paths: [spec.containers.image]}":                                   "as in spec.containers[*]",
		"{jq: ['.a == 1']}":                                                                       "[not-a-path]",
		"{jq: ['.a == 1'], allow: [not-a-path]}":                                                  "",
		"{target: {kind: Rule}, all: true}":                                                       "",
		"{target: {group: serving.knative.dev, kind: Service}, paths: [spec.x]}":                  "",
		"{target: {kind: (Deployment|Service)}, paths: [spec.replicas]}":                          "",
		"{except: [{kind: Secret}], paths: [data.a], omitWhen: ''}":                               "",
		"{target: {kind: HorizontalPodAutoscaler}, paths: [/spec/metrics/0/type]}":                "",
		"{target: {kind: HorizontalPodAutoscaler}, paths: [spec.targetCPUUtilizationPercentage]}": "",
	} {
		got := mustParse(t, "version: 1\nrules: ["+rule+"]").Notes.Error()
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestFileErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "f:1:1: error: the file is empty",
		"rules: []":                             "f:1:1: error: version is missing",
		"version: 2\nnew: key":                  `f:1:10: error: version "2" is unknown; this release reads version: 1 [invalid-rules]`,
		"- paths: [a]":                          "put the list under rules",
		"apiVersion: v1\nkind: ConfigMap":       "a Kubernetes object",
		"version: 1\nrules:\n\t- a":             "f:3:1: error: invalid YAML: a tab",
		"version: 1\nonsync: keep":              `f:2:1: error: unknown key "onsync" in a rules file; did you mean "onSync"?`,
		"version: 1\nonSync: true":              "the choices are keep, overwrite",
		"version: 1\nrules: []\nrules: []":      "f:3:1: error: rules stands twice",
		"version: 1\nrules: {paths: [a]}":       "must be a list",
		"version: 1\npresets: [flux-mark]":      `did you mean "flux-marks"?`,
		"version: 1\nallow: [frozen-lists]":     `did you mean "frozen-list"?`,
		"version: 1\nallow: [invalid-rules]":    "unknown check",
		"version: 1\nmarks: 'true'":             "true or false",
		"version: 1\napplications: [{name: a}]": "it belongs under select",
		"version: 1\napplications: [{select: {labelSelector: a=b=}}]": "labelSelector",
		"version: 1\nonSync: keep\n---\nversion: 1\nonSync: overwrite": "f:5:9: error: " +
			"onSync: overwrite contradicts onSync: keep at f:2:9",
		"version: 1\nrules: &a [*a]": "contains itself",
		"version: 1\nrules: [" + strings.Repeat("{all: true},", 10_001) + "]": "the number of rules is past the limit of 10000 " +
			"(DRIFTRULES_MAX_RULES)",
		"version: 1\n#" + strings.Repeat("x", 4<<20): "DRIFTRULES_MAX_RULES_SIZE",
	} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestRuleErrors(t *testing.T) {
	for rule, want := range map[string]string{
		"spec.replicas":                                                    "a rule must be a mapping",
		"{target: {kind: Pod}}":                                            "names no field",
		"{path: [a]}":                                                      `did you mean "paths"?`,
		"{jsonPointers: [/a]}":                                             `did you mean "paths"?`,
		"{kind: Pod, all: true}":                                           "it belongs under target",
		"{target: {paths: [a]}}":                                           "it belongs beside target",
		"{when: autoscaled, all: true}":                                    "unknown key",
		"{target: {group: apps, kind: Secret}, all: true}":                 "Secret is in the group core, not apps",
		"{target: {group: rbac, kind: Role}, all: true}":                   "Role is in the group rbac.authorization.k8s.io",
		"{target: {group: core, kind: Job}, all: true}":                    "Job is in the group batch",
		"{target: {kind: deployments}, all: true}":                         `did you mean "Deployment"?`,
		"{target: {kind: apps/Deployment}, all: true}":                     "the kind alone",
		"{target: {kind: [Pod, Job]}, all: true}":                          `"(a|b)"`,
		"{target: {name: }, all: true}":                                    "name has no value",
		"{target: {name: 'web-('}, all: true}":                             "regular expression",
		"{target: {labelSelector: {a: b}}, all: true}":                     `such as "tier=web`,
		"{target: {has: ['a[']}, all: true}":                               `path "a["`,
		"{except: [{}], all: true}":                                        "leaves out every object",
		"{paths: [kind]}":                                                  "breaks Argo CD's comparison",
		"{paths: [{a: b}]}":                                                "must be a string",
		"{paths: [/metadata/annotations/example.com/*]}":                   `annotations: ["example.com/*"]`,
		"{annotations: ['^a.*']}":                                          "{regex:",
		"{annotations: [a~1b]}":                                            "a/b",
		"{labels: [{regex: '('}]}":                                         "missing closing )",
		"{labels: [{regex: ''}]}":                                          "the regex is empty",
		"{managers: ['kube-*']}":                                           "exactly",
		"{jq: ['.a) | del(.b']}":                                           "fail every comparison",
		"{jq: ['.a # comment']}":                                           "del(...)",
		"{jq: ['nosuch(1)']}":                                              "not defined",
		"{jq: ['.']}":                                                      "all: true",
		"{all: true, omit: true}":                                          "a rule of their own",
		"{paths: [a], omit: true, omitWhen: 0}":                            "keep one",
		"{paths: [a], defaultsTo: }":                                       "defaultsTo has no value",
		"{paths: [a], defaultsTo: 0, omitWhen: 0}":                         "keep one",
		"{managers: [a], defaultsTo: 0}":                                   "a rule of their own",
		"{target: {kind: Pod}, paths: [''], defaultsTo: 0}":                "name the field",
		"{paths: [data.a], defaultsTo: hunter2}":                           "defaultsTo is refused on Secret data",
		"{paths: [a], omitWhen: }":                                         "has no value",
		"{paths: [''], omit: true}":                                        "identity",
		"{paths: [metadata.name], omit: true}":                             "identity",
		"{target: {kind: Deployment}, paths: [spec.selector], omit: true}": "requires this field",
		"{target: {kind: Secret}, paths: [data.a], omitWhen: hunter2}":     "refused on Secret data",
		"{paths: [stringData.a], omitWhen: hunter2}":                       "refused on Secret data",
	} {
		_, err := Parse("f", []byte("version: 1\nrules: ["+rule+"]"))
		if found, _ := errors.AsType[Diagnostics](err); len(found) != 1 ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want one error with %q", rule, err, want)
		}
	}
}

func TestSelect(t *testing.T) {
	file := mustParse(t, `version: 1
allow: [frozen-list]
rules: [{name: own, all: true}]
applications:
  - {select: {name: "team-*"}, onSync: keep, rules: [{name: team, all: true}]}
  - {select: {project: pay, labelSelector: env=prod}, marks: true, rules: [{name: pay, all: true}, {name: team, all: true}]}
  - {select: {name: team-legacy}, onSync: overwrite}
`)
	set, err := file.Select(Application{Name: "team-a", Project: "pay", Labels: map[string]string{"env": "prod"}})
	if err != nil || fmt.Sprint(set.Rules) != "[team pay]" || set.OnSync != Keep || !set.Marks || !set.Rules[0].Allows("frozen-list") {
		t.Errorf("got %+v, %v", set, err)
	}
	if set, err := file.Select(Application{Name: "other", Project: "pay"}); set != nil || err != nil {
		t.Errorf("got %+v, %v, want no set", set, err)
	}
	if _, err := file.Select(Application{Name: "team-legacy"}); err == nil || !strings.Contains(err.Error(), "[sync-conflict]") {
		t.Errorf("got %v, want a conflict", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: 1\npresets: flux-marks\n" +
		"rules: [{target: {kind: pod, has: a}, except: [{name: a}], paths: ['a[b=c]'], labels: [{regex: a}], omitWhen: {a: 1}}]")
	f.Add("version: 1\napplications: [{select: {name: a}, rules: [&r {jq: .a}, {<<: *r}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := Parse("f", []byte(text)); (file == nil) == (err == nil) {
			t.Errorf("got %v and %v", file, err)
		}
	})
}
