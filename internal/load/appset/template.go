package appset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/argoproj/argo-cd/v2/applicationset/utils"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// A renderer fills the templates of one set. It gives what Argo CD's utils.Render gives, but parses each Go template once,
// and stops one that takes too much.
type renderer struct {
	budget
	goTemplate bool
	options    []string
	base       *template.Template
	parsed     map[string]*template.Template
}

func newRenderer(ctx context.Context, goTemplate bool, options []string, limits settings.Limits) (*renderer, error) {
	known := []string{"missingkey=error", "missingkey=zero", "missingkey=default", "missingkey=invalid"}
	for _, option := range options {
		if goTemplate && !slices.Contains(known, option) {
			return nil, fmt.Errorf("goTemplateOptions has %q: want one of %s", option, strings.Join(known, ", "))
		}
	}
	r := &renderer{budget: newBudget(ctx, limits), goTemplate: goTemplate, options: options, parsed: map[string]*template.Template{}}
	return r, nil
}

// tree returns a copy with every string and key filled. Like Argo CD, it drops the fields that are null.
func (r *renderer) tree(value any, p params) (any, error) {
	var err error
	switch value := value.(type) {
	case string:
		return r.text(value, p)
	case []any:
		items := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			items[i], err = r.tree(value[i], p)
		}
		return items, err
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if value[key] == nil {
				continue
			}
			name, err := r.text(key, p)
			if err != nil {
				return nil, err
			}
			if fields[name], err = r.tree(value[key], p); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}

func (r *renderer) text(text string, p params) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if !r.goTemplate {
		return r.substitute(text, p)
	}
	parsed, err := r.parse(text)
	if err != nil {
		return "", err
	}
	out := budgetWriter{budget: &r.budget}
	if err := parsed.Execute(&out, p); err != nil {
		return "", r.explain(text, err)
	}
	return out.text.String(), nil
}

func (r *renderer) substitute(text string, p params) (string, error) {
	size := len(text)
	for _, tag := range strings.Split(text, "{{")[1:] {
		name, _, _ := strings.Cut(tag, "}}")
		value, _ := p[strings.TrimSpace(name)].(string)
		size += len(value)
	}
	if err := r.spend(float64(size)); err != nil {
		return "", err
	}
	return (&utils.Render{}).Replace(text, p, false, nil)
}

func (r *renderer) explain(text string, err error) error {
	if r.refusal != nil {
		err = r.refusal // without the name of the guard that found it
	}
	if line, _, more := strings.Cut(strings.TrimSpace(text), "\n"); more || len(line) > 80 {
		text = fmt.Sprintf("%.80s...", line)
	}
	return fmt.Errorf("%q: %w", text, err)
}

func (r *renderer) parse(text string) (*template.Template, error) {
	if parsed := r.parsed[text]; parsed != nil {
		return parsed, nil
	}
	if r.base == nil {
		r.base = template.New("base").Funcs(r.functions())
	}
	// Parsing takes stack for each level of nesting.
	err := r.check(float64(len(text)) * stepCost)
	if err != nil {
		return nil, err
	}
	parsed, err := r.base.Clone()
	if err == nil {
		parsed, err = parsed.Option(r.options...).Parse(text)
	}
	if err != nil {
		return nil, r.explain(text, err)
	}
	for _, defined := range parsed.Templates() {
		if defined.Tree != nil {
			guard(defined.Root, 1)
		}
	}
	r.parsed[text] = parsed
	return parsed, nil
}

// guard makes a template report to the budget wherever it repeats or prints something.
func guard(list *parse.ListNode, depth int64) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				node.Pipe.Cmds = append(node.Pipe.Cmds, call(printGuard))
			}
		case *parse.IfNode:
			guardBranches(&node.BranchNode, depth+1)
		case *parse.WithNode:
			guardBranches(&node.BranchNode, depth+1)
		case *parse.RangeNode:
			guardBranches(&node.BranchNode, depth+1)
			node.List.Nodes = slices.Insert(node.List.Nodes, 0, action(loopGuard))
		case *parse.TemplateNode:
			levels := &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: depth}
			nodes = append(nodes, action(enterGuard, levels), node, action(leaveGuard))
			continue
		}
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

func guardBranches(branch *parse.BranchNode, depth int64) {
	guard(branch.List, depth)
	guard(branch.ElseList, depth)
}

func call(function string, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, args...)}
}

func action(function string, args ...parse.Node) parse.Node {
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{call(function, args...)}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipe}
}
