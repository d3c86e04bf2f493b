package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// An Option changes how [Parse] reads.
type Option func(*parser)

// WithLimits replaces the limits of 10,000 rules and 4 MiB.
func WithLimits(maxRules, maxBytes int) Option {
	return func(p *parser) {
		p.limits.Rules, p.limits.FileSize = p.limits.Rules.At(int64(maxRules)), p.limits.FileSize.At(int64(maxBytes))
	}
}

// Parse reads a rules file, which is called name in positions. Several YAML documents are joined.
// The error is a [Diagnostics] that holds every fault.
func Parse(name string, data []byte, options ...Option) (*File, error) {
	p := newParser(name)
	for _, option := range options {
		option(p)
	}
	var files []*File
	for _, root := range p.documents(data) {
		files = append(files, p.file(root))
	}
	if len(files) == 0 && len(p.diagnostics) == 0 {
		p.errorf(&yaml.Node{Line: 1, Column: 1}, "the file is empty; a rules file starts with version: 1")
	}
	notes, err := p.finish()
	if err != nil {
		return nil, err
	}
	files[0].Notes = notes
	return Join(files...)
}

// A parser reads one file, and goes on after a fault so that all are reported at once.
type parser struct {
	name        string
	limits      settings.Limits
	ruleCount   int64
	presets     map[string][]Rule
	diagnostics Diagnostics
}

func newParser(name string) *parser {
	p := &parser{name: name, limits: settings.DefaultLimits(), presets: map[string][]Rule{}}
	p.limits.FileSize = p.limits.RulesSize
	return p
}

func (p *parser) documents(data []byte) []*yaml.Node {
	roots, err := yamlfile.Documents(p.name, data, p.limits)
	if fault, ok := errors.AsType[*yamlfile.Error](err); ok {
		p.errorf(&yaml.Node{Line: fault.Line, Column: cmp.Or(fault.Column, min(fault.Line, 1))}, "%v", fault.Err)
	}
	return roots
}

// finish puts the diagnostics in the file's order, without those that an alias repeats.
func (p *parser) finish() (Diagnostics, error) {
	slices.SortStableFunc(p.diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(a.Position.Line-b.Position.Line, a.Position.Column-b.Position.Column, strings.Compare(a.Message, b.Message))
	})
	p.diagnostics = slices.Compact(p.diagnostics)
	return p.diagnostics, p.diagnostics.Err()
}

var (
	setKeys   = []string{"onSync", "presets", "marks", "allow", "rules"}
	fileKeys  = append([]string{"version", "defaults", "applications", "repository"}, setKeys...)
	blockKeys = append([]string{"select"}, setKeys...)
)

func (p *parser) file(root *yaml.Node) *File {
	file := &File{}
	if root.Kind == yaml.SequenceNode {
		p.errorf(root, "the file is a list; start it with version: 1, and put the list under rules")
		return file
	}
	if yamlfile.Lookup(root, "apiVersion") != nil && yamlfile.Lookup(root, "version") == nil {
		p.errorf(root, "this is a Kubernetes object, not a rules file, which starts with version: 1")
		return file
	}
	if version := yamlfile.Lookup(root, "version"); version != nil && version.Value != "1" {
		// The rest may be right for its own version, so nothing is said of it.
		p.errorf(version, "version %q is unknown; this release reads version: 1", version.Value)
		return file
	}
	fields := p.mapping(root, "a rules file", fileKeys)
	if fields["version"] == nil && root.Kind == yaml.MappingNode {
		p.errorf(root, "version is missing; start the file with version: 1")
	}
	file.Set = p.set(root, fields, nil)
	file.Repository = p.repository(fields["repository"])
	file.Defaults = p.rules(fields["defaults"], "defaults", ruleContext{allow: file.Allow, keys: ruleKeys})
	for _, node := range p.list(fields["applications"], "applications") {
		block := p.mapping(node, "an applications block", blockKeys)
		file.Applications = append(file.Applications, Block{Set: p.set(node, block, file.Allow), selector: p.selector(block["select"])})
	}
	return file
}

func (p *parser) set(node *yaml.Node, fields fields, inherited []string) Set {
	set := Set{
		Position: p.position(cmp.Or(fields["onSync"], fields["marks"], node)),
		Marks:    p.boolean(fields["marks"], "marks"),
		Allow:    p.allow(fields["allow"], inherited),
	}
	if !yamlfile.IsNull(fields["onSync"]) {
		set.OnSync = OnSync(p.choice(fields["onSync"], "onSync value", []string{string(Keep), string(Overwrite)}))
	}
	for _, name := range p.scalars(fields["presets"], "presets") {
		set.Rules = append(set.Rules, p.presetRules(name, set.Allow)...)
	}
	set.Rules = append(set.Rules, p.rules(fields["rules"], "rules", ruleContext{allow: set.Allow, keys: ruleKeys})...)
	return set
}

func (p *parser) allow(node *yaml.Node, inherited []string) []string {
	allowed := slices.Clone(inherited)
	for _, id := range p.scalars(node, "allow") {
		allowed = append(allowed, p.choice(id, "check", check.Allowable()))
	}
	slices.Sort(allowed)
	return slices.Compact(allowed)
}
