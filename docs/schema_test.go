package docs_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/pkg/rules"
)

const schemaFile = "../driftrules.schema.json"

func TestSchemaListsAreCurrent(t *testing.T) {
	var presetNames []string
	for _, preset := range rules.Presets() {
		presetNames = append(presetNames, preset.Name)
	}
	text := read(t, schemaFile)
	for definition, names := range map[string][]string{"preset": presetNames, "check": check.Allowable()} {
		list := regexp.MustCompile(`"` + definition + `": \{"enum": \[.*\]\}`)
		text = list.ReplaceAllLiteralString(text, fmt.Sprintf(`%q: {"enum": ["%s"]}`, definition, strings.Join(names, `", "`)))
	}
	keepCurrent(t, schemaFile, text)
}

// The parser lists the keys that it knows when it meets one that is like none of them.
func TestSchemaHasTheParsersKeys(t *testing.T) {
	type object struct {
		Properties  map[string]json.RawMessage
		Definitions map[string]object
	}
	var root object
	if err := json.Unmarshal([]byte(read(t, schemaFile)), &root); err != nil {
		t.Fatal(err)
	}
	for text, definition := range map[string]object{
		"zzzzzzzz: 1":                                 root,
		"applications: [{zzzzzzzz: 1}]":               root.Definitions["block"],
		"applications: [{select: {zzzzzzzz: 1}}]":     root.Definitions["select"],
		"repository: {zzzzzzzz: 1}":                   root.Definitions["repository"],
		"rules: [{zzzzzzzz: 1}]":                      root.Definitions["rule"],
		"rules: [{target: {zzzzzzzz: 1}, all: true}]": root.Definitions["target"],
	} {
		_, err := rules.Parse("f", []byte("version: 1\n"+text))
		_, choices, _ := strings.Cut(fmt.Sprint(err), "the choices are ")
		known := strings.Split(strings.TrimSuffix(choices, " [invalid-rules]"), ", ")
		if slices.Sort(known); !slices.Equal(known, slices.Sorted(maps.Keys(definition.Properties))) {
			t.Errorf("in %s the parser knows %v, and the schema %v", text, known, slices.Sorted(maps.Keys(definition.Properties)))
		}
	}
}

// judge returns what the parser and the schema say of a rules file.
func judge(t *testing.T) func(text string) (parserErr, schemaErr error) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	return func(text string) (error, error) {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		_, err := rules.Parse("driftrules.yaml", []byte(text))
		return err, schema.Validate(value)
	}
}

func TestParserAndSchemaAcceptEveryRulesFile(t *testing.T) {
	files := map[string]string{"typos": "version: '1'\npresets: keda\ndefaults:\n" +
		"rules: [{target: {apiVersion: v1, name: 7}, paths: /a, labels: a, allow: frozen-list}]"}
	for _, root := range []string{"../examples", "../testdata", "../manifests"} {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "driftrules.yaml" {
				files[path] = read(t, path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	isRulesFile := regexp.MustCompile(`(?m)^version: `)
	for _, page := range pages(t) {
		for i, block := range fenced.FindAllStringSubmatch(read(t, page), -1) {
			if block[1] == "yaml" && isRulesFile.MatchString(block[2]) {
				files[fmt.Sprintf("%s, block %d", page, i+1)] = block[2]
			}
		}
	}
	verdicts := judge(t)
	for name, text := range files {
		if parserErr, schemaErr := verdicts(text); parserErr != nil || schemaErr != nil {
			t.Errorf("%s:\nparser: %v\nschema: %v", name, parserErr, schemaErr)
		}
	}
}

func TestParserAndSchemaRefuseAlike(t *testing.T) {
	verdicts := judge(t)
	for _, text := range []string{
		"rules: []", "version: 2", "version: 1\nrule: []", "version: 1\nonSync: always",
		"version: 1\npresets: [none]", "version: 1\nallow: [none]",
		"version: 1\nmarks: 'true'", "version: 1\nrules: {paths: [a]}", "version: 1\nrules: [{target: {kind: Pod}}]",
		"version: 1\nrules: [{paths: [{a: b}]}]",
		"version: 1\nrules: [{all: true, except: [{}]}]", "version: 1\nrules: [{all: true, target: {kind: [Pod]}}]",
		"version: 1\nrules: [{all: true, target: {name: null}}]",
		"version: 1\nrules: [{labels: [{glob: a}]}]", "version: 1\napplications: [{select: {labelSelector: {a: b}}}]",
		"version: 1\napplications: [{defaults: []}]",
	} {
		if parserErr, schemaErr := verdicts(text); parserErr == nil || schemaErr == nil {
			t.Errorf("%q:\nparser: %v\nschema: %v", text, parserErr, schemaErr)
		}
	}
}
