package render_test

import (
	"regexp"
	"testing"

	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

func TestErrorsHoldNoValues(t *testing.T) {
	t.Parallel()
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  password: "
	generator := func(text string) files { return files{"kustomization.yaml": "secretGenerator:\n- name: db\n  " + text} }
	with := func(base files, name, text string) files {
		base[name] = text
		return base
	}
	valued := func(template, values string) files { return with(testutil.Template(template), "values.yaml", values) }
	cases := map[string]struct {
		files        files
		source, want string
	}{
		"a literal":          {generator("literals:\n  - a=hunter\n  - b:hunter"), "", "expected key=value"},
		"a literal, in flow": {generator("literals: [a=hunter, 'hunter two']"), "", "expected key=value"},
		"a repeated literal": {generator("literals: [a=hunter, a=hunter2]"), "", "repeats the key"},
		"literals as text":   {generator("literals: a=hunter"), "", "cannot unmarshal"},
		"a Latin-1 env file": {with(generator("envs: [db.env]"), "db.env", "A=hunter\xe9\n"), "", "db.env"},
		"a missing env file": {generator("literals: [a=hunter]\n  envs: [gone.env]"), "", "gone.env"},
		"an alias":           {testutil.Kustomization(secret + "*hunter"), "", "quote a value that starts with *"},
		"a tag":              {testutil.Kustomization(secret + "!!int hunter"), "", "Secret"},
		"a value as a key":   {testutil.Kustomization(secret + "{{ hunter }}"), "", "Secret"},
		"an inline patch": {files{"kustomization.yaml": "patches:\n- patch: |\n    - op: add\n      value: hunter2\n     path: a"},
			"", "patch"},
		"a quoted patch": {files{"kustomization.yaml": `patches: [{patch: "a: hunter2\n b: c\n"}]`}, "", "patch"},
		"a failed JSON patch": {with(testutil.Kustomization(secret+"hunter"), "kustomization.yaml", "resources: [it.yaml]\npatches:\n"+
			"- target: {kind: Secret}\n  patch: '[{\"op\": \"test\", \"path\": \"/stringData/password\", \"value\": \"hunter2\"}]'"),
			"", "/stringData"},
		"a range": {valued("{{ range .Values.db.url }}{{ end }}", "db:\n  url: pg://u:hunter2@h # why"),
			"", "can't iterate over ***"},
		"a short password":  {valued("{{ range .Values.password }}{{ end }}", "password: hunter"), "", "it.yaml:1:"},
		"a chart's message": {valued(`{{ fail (printf "%q is too short" .Values.a) }}`, `{a: "hunter\"2"}`), "", `"***" is too short`},
		"a tpl call":        {valued("{{ tpl .Values.a . }}", "a: |\n  x=hunter\n  y={{ hunter2 }}"), "", "cannot parse template"},
		"a parameter": {testutil.Template("{{ semver .Values.a }}{{ range .Values.a }}{{ end }}"),
			"helm: {parameters: [{name: a, value: 1.0.0-hunter}]}", "can't iterate"},
		"inline values":    {testutil.Template("{{ range .Values.a }}{{ end }}"), "helm: {valuesObject: {a: hunter2}}", "can't iterate"},
		"a chart's values": {valued("", "a: *hunter"), "", "quote a value that starts with *"},
		"a Jsonnet line":   {files{"a.jsonnet": "{\n  password: 'hunter' x,\n}"}, "", "a.jsonnet:2:"},
		"a Jsonnet variable": {files{"a.jsonnet": "std.parseInt(std.extVar('a'))"},
			"directory: {jsonnet: {extVars: [{name: a, value: hunter2}]}}", "a.jsonnet"},
		"a remote base": {files{"kustomization.yaml": "resources: ['https://u:hunter@git.example.com/a/b.git?ref=v1']"},
			"", "git.example.com/a/b"},
	}
	renderer := newRenderer(t, nil)
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := renderer.Directory(t.Context(), test.files.Write(t), appFor(t, test.source))
			wantError(t, err, test.want)
			if regexp.MustCompile(`hunt|104 117|aHVudGVy`).MatchString(err.Error()) {
				t.Errorf("the error shows a secret: %v", err)
			}
		})
	}
}

func TestTemplateThatIncludesItself(t *testing.T) {
	testutil.NeedsTrueMemory(t)
	t.Parallel()
	root := testutil.Template(`{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`)
	_, err := newRenderer(t, nil).Directory(t.Context(), root.Write(t), render.Request{})
	wantError(t, err, `the template "a" includes itself`)
	if len(err.Error()) > 600 {
		t.Errorf("the error has %d bytes", len(err.Error()))
	}
}
