package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

var targetKeys = []string{"kind", "name", "namespace", "group", "version", "apiVersion", "labelSelector", "annotationSelector", "has"}

func (p *parser) target(node *yaml.Node, allow []string) Target {
	fields := p.mapping(node, "a target", targetKeys)
	target := Target{Group: p.group(fields)}
	target.Version, _ = p.pattern(fields["version"], "version")
	target.Name, _ = p.pattern(fields["name"], "name")
	target.Namespace, _ = p.pattern(fields["namespace"], "namespace")
	target.LabelSelector, _ = p.labelSelector(fields["labelSelector"], "labelSelector")
	target.AnnotationSelector, _ = p.labelSelector(fields["annotationSelector"], "annotationSelector")
	target.Kind = p.kind(fields["kind"], target.Group, allow)

	if strings.Contains(target.Version, "/") {
		p.errorf(fields["version"], "version takes only what follows the slash; name the group under group")
	}
	if group, ok := kube.GroupOf(target.Kind); ok {
		p.checkBuiltin(fields, &target, group)
	}
	p.refuseBlank(fields["has"], "has", "object")
	for _, path := range p.scalars(fields["has"], "has") {
		p.readings(path, target)
		target.Has = append(target.Has, path.Value)
	}
	return target
}

// checkBuiltin holds a target against what is known of its built-in kind.
func (p *parser) checkBuiltin(fields fields, target *Target, group string) {
	name := cmp.Or(group, kube.CoreGroup)
	if target.Group != "" && target.Group != name {
		// A custom resource may share a built-in kind's name, but its group then has a dot.
		if !hasCustomKinds(target.Group) && target.Group != "extensions" {
			p.errorf(cmp.Or(fields["group"], fields["apiVersion"]),
				"%s is in the group %s, not %s; remove the group, which the kind implies", target.Kind, name, target.Group)
		}
		return
	}
	if target.Namespace != "" && kube.IsClusterScoped(schema.GroupKind{Group: group, Kind: target.Kind}) {
		p.corrected(fields["namespace"], "a %s has no namespace; read without one", target.Kind)
		target.Namespace = ""
	}
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9.-]+$`)

// hasCustomKinds reports whether a group, or a pattern for one, can hold kinds that Kubernetes does not define.
func hasCustomKinds(group string) bool {
	return !plainWord.MatchString(group) || strings.Contains(group, ".") && !kube.IsBuiltinGroup(group)
}

var apiVersion = regexp.MustCompile(`^(?:([A-Za-z0-9.-]*)/)?v[0-9]+(?:(?:alpha|beta)[0-9]+)?$`)

func (p *parser) group(fields fields) string {
	node := cmp.Or(fields["group"], fields["apiVersion"])
	if fields["group"] != nil && fields["apiVersion"] != nil {
		p.errorf(fields["apiVersion"], "apiVersion repeats group; remove it")
	}
	written, _ := p.pattern(node, "group")
	group := written
	if match := apiVersion.FindStringSubmatch(written); match != nil {
		group = cmp.Or(match[1], kube.CoreGroup)
	} else if written != "" && (fields["group"] == nil || strings.Contains(written, "/")) {
		p.errorf(node, "%q is no group; write the group alone, as in group: apps", written)
		return ""
	}
	if plainWord.MatchString(group) {
		group = strings.ToLower(group)
	}
	if group != written {
		p.corrected(node, "%q read as group: %s, in any version", written, group)
	}
	return group
}

func (p *parser) kind(node *yaml.Node, group string, allow []string) string {
	kind, _ := p.pattern(node, "kind")
	if strings.Contains(kind, "/") {
		p.errorf(node, "kind takes the kind alone; name the group under group")
	}
	if _, builtin := kube.GroupOf(kind); builtin || !plainWord.MatchString(kind) {
		return kind
	}
	maybeBuiltin := group == "" || !hasCustomKinds(group)
	if spelt, ok := kube.KindSpelling(kind); ok && maybeBuiltin {
		p.corrected(node, "%q read as %s", kind, spelt)
		return spelt
	}
	nearest, near := pattern.Nearest(kind, kube.KindNames())
	lowerCase := unicode.IsLower(rune(kind[0]))
	switch {
	case near && maybeBuiltin && (lowerCase || group != ""):
		p.errorf(node, "there is no kind %q; did you mean %q?", kind, nearest)
	case slices.Contains(allow, check.UnknownKind):
	case lowerCase:
		p.report(node, Warning, check.UnknownKind,
			"kinds start with a capital, and Argo CD compares them exactly; write %q as its objects do", kind)
	case group == "" && near && pattern.IsTypo(kind, nearest):
		p.report(node, Warning, check.UnknownKind,
			"%q is no built-in kind; did you mean %q? For a custom resource, name its group", kind, nearest)
	}
	return kind
}

func (p *parser) pattern(node *yaml.Node, what string) (string, pattern.Pattern) {
	text := p.required(node, what)
	compiled, err := pattern.Name(text)
	if err != nil {
		p.errorf(node, "%s %q is read as a regular expression, since it is more than name characters and stars: %v", what, text, err)
	}
	return text, compiled
}

func (p *parser) labelSelector(node *yaml.Node, what string) (string, labels.Selector) {
	text := p.required(node, what)
	selector, err := labels.Parse(text)
	if err != nil {
		p.errorf(node, `%s %q: %v; write it as in "tier=web,env in (prod,staging)"`, what, text, err)
	}
	return text, selector
}

// required reads text that narrows a selection: left blank by mistake, it would select everything.
func (p *parser) required(node *yaml.Node, what string) string {
	if node != nil && yamlfile.IsNull(node) {
		p.errorf(node, "%s has no value; give one, or remove the key to match anything", what)
	}
	if what != "group" && what != "namespace" { // Kubernetes itself leaves these empty
		p.noteEmpty(node, what)
	}
	return p.text(node, what)
}

// refuseBlank refuses a key that narrows a selection and has lost its content, for example to a comment.
func (p *parser) refuseBlank(node *yaml.Node, key, selected string) {
	if node != nil && yamlfile.IsNull(node) {
		p.errorf(node, "%s is empty, so it would match every %s; fill it in, or remove the key if you mean that", key, selected)
	}
}

// noteEmpty says what is made of {} and "", which may be meant, or be left by a variable that was not set.
func (p *parser) noteEmpty(node *yaml.Node, key string) {
	if !yamlfile.IsNull(node) && node.Value == "" && len(node.Content) == 0 {
		p.corrected(node, "%s is empty, and is read as matching anything; remove the key if you mean that", key)
	}
}
