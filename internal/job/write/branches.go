package write

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/driftrules/driftrules/internal/argocd/editor"
	"github.com/driftrules/driftrules/internal/base/check"
)

// branches gives each of the Applications that one Helm template makes its own part of a list. It returns nil if
// the target is no such template, or if they cannot be told apart there.
func (l list) branches(shared *editor.Target, apps []*application) []editor.Branch {
	if shared == nil {
		return nil
	}
	template, contents := shared.NameTemplate(), make([]string, len(apps))
	for i, a := range apps {
		if a.Parent == nil || a.want.patch != "" {
			return nil
		}
		contents[i] = fmt.Sprintf("%#v", l.part(a.want))
	}
	nameOf := func(i int) string { return apps[i].Object.GetName() }
	// One chart may serve several environments, each with an Application of the same name.
	if !tellsApart(contents, nameOf) {
		template = "{{ $.Release.Name }}/" + template
		nameOf = func(i int) string { return apps[i].Parent.ReleaseName() + "/" + apps[i].Object.GetName() }
	}
	name, ok := asExpression(template)
	if !ok || shared.NameTemplate() == "" || !tellsApart(contents, nameOf) {
		return nil
	}
	var branches []editor.Branch
	for _, c := range conditions(name, contents, nameOf) {
		part := l.part(apps[c.first].want)
		branches = append(branches, editor.Branch{Condition: c.expression, Entries: part.entries, Respect: part.respect})
	}
	return branches
}

func tellsApart(contents []string, nameOf func(int) string) bool {
	byName := map[string]string{}
	for i, content := range contents {
		if other, seen := byName[nameOf(i)]; seen && other != content {
			return false
		}
		byName[nameOf(i)] = content
	}
	return true
}

// A condition holds for the Applications that get the same content as the one with the index first.
type condition struct {
	expression string
	first      int
}

// conditions returns one for each distinct content. Their branches need not nest, however many there are.
func conditions(name string, contents []string, nameOf func(int) string) []condition {
	var found []condition
	names := map[string][]string{}
	for i, content := range contents {
		if names[content] == nil {
			found = append(found, condition{first: i})
		}
		names[content] = append(names[content], strconv.Quote(nameOf(i)))
	}
	for i, c := range found {
		found[i].expression = "eq " + name + " " + strings.Join(check.Distinct(names[contents[c.first]]), " ")
	}
	return found
}

var (
	variable = regexp.MustCompile(`\$\w+`)
	quoting  = regexp.MustCompile(` \| s?quote$|^s?quote `)
)

// asExpression turns a Go template for a name into an expression that gives the same text, if there is one.
func asExpression(text string) (string, bool) {
	// The parser insists on a declaration for each variable, which stands elsewhere in the file.
	variables := variable.FindAllString(text, -1)
	for _, name := range variables {
		text = "{{" + name + " := 0}}" + text
	}
	tree := parse.New("name")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return "", false
	}
	var format, values string
	for _, node := range tree.Root.Nodes[len(variables):] {
		switch node := node.(type) {
		case *parse.TextNode:
			format += strings.ReplaceAll(string(node.Text), "%", "%%")
		case *parse.ActionNode:
			if len(node.Pipe.Decl) > 0 {
				return "", false
			}
			value := quoting.ReplaceAllString(node.Pipe.String(), "")
			if strings.Contains(value, " ") {
				value = "(" + value + ")"
			}
			format, values = format+"%v", values+" "+value
		default:
			return "", false
		}
	}
	return fmt.Sprintf("(printf %q%s)", format, values), true
}
