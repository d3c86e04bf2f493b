package rulesfile

import (
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Draft is a rules file to print. Its comments are plain text, and may have several lines.
type Draft struct {
	Comment string
	DraftSet
	Defaults     []DraftRule
	Applications []DraftBlock
	Footer       string
}

// A DraftSet is what a file, or a block of it, says of one Application.
type DraftSet struct {
	OnSync        rules.OnSync
	OnSyncComment string
	Presets       []DraftPreset
	Marks         bool
	Allow         []string
	Rules         []DraftRule
}

// A DraftBlock is a set for the Applications that it selects.
type DraftBlock struct {
	Comment                      string
	Name, Project, LabelSelector string
	Namespace, Destination, Path string
	DraftSet
}

// A DraftPreset is a preset's name, with a comment above it.
type DraftPreset struct{ Comment, Name string }

// A DraftRule is a rule, with a comment above it.
type DraftRule struct {
	Comment string
	rules.Rule
}

// Bytes returns the file as YAML.
func (f Draft) Bytes() ([]byte, error) {
	root := &mapping{}
	root.add("version", &yaml.Node{Kind: yaml.ScalarNode, Value: "1"})
	root.addSet(f.DraftSet)
	root.add("defaults", list(f.Defaults, ruleNode))
	root.add("applications", list(f.Applications, blockNode))
	node := root.node(0)
	node.Content[0].HeadComment = comment(f.Comment)
	text, err := yamlfile.Marshal(node)
	if f.Footer != "" {
		text = append(text, "\n"+comment(f.Footer)+"\n"...)
	}
	return text, err
}

// FormatRules returns rules as a YAML list, which is the form of a mark.
func FormatRules(marks []rules.Rule) ([]byte, error) {
	return yamlfile.Marshal(list(marks, func(rule rules.Rule) *yaml.Node { return ruleNode(DraftRule{Rule: rule}) }))
}

func (m *mapping) addSet(set DraftSet) {
	if m.add("onSync", text(string(set.OnSync))); set.OnSync != "" {
		commented(m.content[len(m.content)-2], set.OnSyncComment)
	}
	m.add("presets", list(set.Presets, func(preset DraftPreset) *yaml.Node {
		return commented(text(preset.Name), preset.Comment)
	}))
	m.add("marks", flag(set.Marks))
	m.add("allow", inline(list(set.Allow, quotable)))
	m.add("rules", list(set.Rules, ruleNode))
}

func blockNode(block DraftBlock) *yaml.Node {
	selector := &mapping{}
	selector.add("name", text(block.Name))
	selector.add("project", text(block.Project))
	selector.add("labelSelector", text(block.LabelSelector))
	selector.add("namespace", text(block.Namespace))
	selector.add("destination", text(block.Destination))
	selector.add("path", text(block.Path))
	m := &mapping{}
	m.add("select", selector.node(yaml.FlowStyle))
	m.addSet(block.DraftSet)
	return commented(m.node(0), block.Comment)
}

func ruleNode(rule DraftRule) *yaml.Node {
	m := &mapping{}
	m.add("name", text(rule.Name))
	m.add("reason", text(rule.Reason))
	if target := targetNode(rule.Target); len(target.Content) > 0 {
		m.add("target", target)
	}
	m.add("except", list(rule.Except, targetNode))
	m.add("paths", list(rule.Paths, quotable))
	m.add("annotations", list(rule.Annotations, keyNode))
	m.add("labels", list(rule.Labels, keyNode))
	m.add("managers", inline(list(rule.Managers, quotable)))
	m.add("jq", list(rule.JQ, quotable))
	m.add("all", flag(rule.All))
	m.add("omit", flag(rule.Omit))
	m.add("omitWhen", jsonNode(rule.OmitWhen))
	m.add("defaultsTo", jsonNode(rule.DefaultsTo))
	m.add("allow", inline(list(rule.Allow, quotable)))
	return commented(m.node(0), rule.Comment)
}

func jsonNode(value []byte) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal(value, &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}

func targetNode(target rules.Target) *yaml.Node {
	m := &mapping{}
	m.add("group", text(target.Group))
	m.add("version", text(target.Version))
	m.add("kind", text(target.Kind))
	m.add("name", text(target.Name))
	m.add("namespace", text(target.Namespace))
	m.add("labelSelector", text(target.LabelSelector))
	m.add("annotationSelector", text(target.AnnotationSelector))
	m.add("has", list(target.Has, quotable))
	return m.node(yaml.FlowStyle)
}

func keyNode(key rules.Key) *yaml.Node {
	if key.Regex == "" {
		return quotable(key.Glob)
	}
	m := &mapping{}
	m.add("regex", text(key.Regex))
	return m.node(yaml.FlowStyle)
}

// A mapping keeps its keys in the order added, and leaves out those whose value is nil.
type mapping struct{ content []*yaml.Node }

func (m *mapping) add(key string, value *yaml.Node) {
	if value != nil {
		m.content = append(m.content, quotable(key), value)
	}
}

func (m *mapping) node(style yaml.Style) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Style: style, Content: m.content}
}

func list[T any](items []T, node func(T) *yaml.Node) *yaml.Node {
	if len(items) == 0 {
		return nil
	}
	sequence := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		sequence.Content = append(sequence.Content, node(item))
	}
	return sequence
}

func inline(node *yaml.Node) *yaml.Node {
	if node != nil {
		node.Style = yaml.FlowStyle
	}
	return node
}

// quotable is a string that the encoder quotes where YAML would read it as anything else.
func quotable(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if strings.ContainsAny(value, "\r\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func text(value string) *yaml.Node {
	if value == "" {
		return nil
	}
	return quotable(value)
}

func flag(set bool) *yaml.Node {
	if !set {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: "true"}
}

func commented(node *yaml.Node, text string) *yaml.Node {
	node.HeadComment = comment(text)
	return node
}

// comment keeps any text inside a comment: YAML has more line breaks than the line feed.
func comment(text string) string {
	if text == "" {
		return ""
	}
	printable := strings.Map(func(r rune) rune {
		if r == '\n' || unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, strings.TrimSpace(text))
	lines := strings.Split(printable, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight("# "+line, " ")
	}
	return strings.Join(lines, "\n")
}
