package rules

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

// A Preset is a named set of rules for a known source of drift.
type Preset struct {
	Name string
	// Summary says what it hides, and Why what causes the drift and what stays visible.
	Summary string
	Why     string
	// Sources are public reports of the drift.
	Sources []string
	// Controller, if set, is the field manager that is sure to change these fields wherever the rules match.
	Controller string
	Rules      []Rule
}

//go:embed presets/*.yaml
var presetFiles embed.FS

// Presets returns the embedded presets, in order of name.
func Presets() []Preset {
	var presets []Preset
	for _, name := range presetNames() {
		presets = append(presets, readPreset(name))
	}
	return presets
}

var presetNames = sync.OnceValue(func() []string {
	names, _ := fs.Glob(presetFiles, "presets/*.yaml") // the pattern is well formed
	for i, file := range names {
		names[i] = strings.TrimSuffix(path.Base(file), ".yaml")
	}
	slices.Sort(names)
	return names
})

// readPreset parses anew on each call, so that callers share nothing. A test holds every preset faultless.
func readPreset(name string) Preset {
	p := newParser("presets/" + name + ".yaml")
	data, _ := presetFiles.ReadFile(p.name)
	preset := Preset{Name: name}
	for _, root := range p.documents(data) {
		fields := p.mapping(root, "a preset", []string{"summary", "why", "sources", "controller", "rules"})
		preset.Summary, preset.Why = p.text(fields["summary"], "summary"), p.text(fields["why"], "why")
		preset.Controller = p.text(fields["controller"], "controller")
		for _, source := range p.scalars(fields["sources"], "sources") {
			preset.Sources = append(preset.Sources, source.Value)
		}
		preset.Rules = p.rules(fields["rules"], "rules", ruleContext{keys: presetKeys})
	}
	if err := p.diagnostics.Err(); err != nil {
		panic(err)
	}
	for i := range preset.Rules {
		preset.Rules[i].Preset = name
	}
	return preset
}

// presetRules expands a preset where the file names it.
func (p *parser) presetRules(node *yaml.Node, allow []string) []Rule {
	name := p.choice(node, "preset", presetNames())
	if name == "" {
		return nil
	}
	if p.presets[name] == nil {
		p.presets[name] = readPreset(name).Rules
	}
	rules := slices.Clone(p.presets[name])
	for i := range rules {
		rules[i].Position = p.position(node)
		rules[i].Allow = slices.Concat(rules[i].Allow, allow)
	}
	return rules
}
