package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/argoproj/argo-cd/v2/util/glob"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/pattern"
)

// A naming is the verdict on the group and the kind that an entry names.
type naming struct {
	// meant is the likeliest reading, and doubtful says that there are others.
	meant       schema.GroupKind
	doubtful    bool
	group, kind *fault
}

func judgeKind(written schema.GroupKind) naming {
	n := naming{meant: written}
	if isTemplated(written.Group) || hasOddBraces(written.Group) || hasOddBraces(written.Kind) {
		return n
	}
	n.spellGroup()
	if isTemplated(written.Kind) || written.Kind == "" || n.doubtful {
		return n
	}
	switch {
	case !isWellFormed(written.Kind, kindGlob):
		n.blameKind(check.WrongKind, "%q matches no kind; name one kind, or write a glob such as '*' or '{Deployment,StatefulSet}'", written.Kind)
		n.doubtful = true
	case isGlob(written.Kind):
		n.matchGlob()
	default:
		n.spellKind()
		n.match()
	}
	return n
}

// blameGroup keeps the first cause, which is the one that the written text shows.
func (n *naming) blameGroup(id, format string, args ...any) {
	n.group = cmp.Or(n.group, &fault{id, fmt.Sprintf(format, args...)})
}

func (n *naming) blameKind(id, format string, args ...any) {
	n.kind = cmp.Or(n.kind, &fault{id, fmt.Sprintf(format, args...)})
}

var (
	withVersion = regexp.MustCompile(`^(?:([^/]*)[/.])?v[0-9]+(?:(?:alpha|beta)[0-9]+)?$`)
	groupGlob   = regexp.MustCompile(`^[a-z0-9*?][a-z0-9.*?-]*$|^$`)
	kindGlob    = regexp.MustCompile(`^[A-Za-z0-9*?-]+$`)
)

func isGlob(text string) bool { return strings.ContainsAny(text, `*?[{\`) }

var alternatives = regexp.MustCompile(`\{[\w.*?-]+(, ?[\w.*?-]+)*\}`)

// hasOddBraces finds unclosed and empty alternatives, on some of which Argo CD's glob library panics.
func hasOddBraces(text string) bool {
	return !isTemplated(text) && strings.Contains(alternatives.ReplaceAllString(text, ""), "{")
}

// isWellFormed reports whether a glob compiles and, as far as is plain to see, holds only a name's characters.
func isWellFormed(text string, simple *regexp.Regexp) bool {
	if strings.ContainsAny(text, `[{\`) {
		_, err := glob.MatchWithError(text, "")
		return err == nil
	}
	return simple.MatchString(text)
}

func (n *naming) spellGroup() {
	written := n.meant.Group
	group := strings.ToLower(written)
	if match := withVersion.FindStringSubmatch(group); match != nil {
		group = match[1]
		n.blameGroup(check.VersionedGroup, "the group %q holds a version, so it matches nothing", written)
	}
	if group == kube.CoreGroup {
		group = ""
		n.blameGroup(check.WrongGroup, "Argo CD knows the core group by the empty name, so %q matches nothing", written)
	}
	switch {
	case !isWellFormed(group, groupGlob):
		n.blameGroup(check.WrongGroup, "%q matches no group; name one group, or write a glob such as '*' or '*.example.com'", written)
		n.doubtful = true
		return
	case group != written && !strings.Contains(group, "["):
		n.blameGroup(check.WrongGroup, "groups are in lower case and compared exactly, so %q matches nothing", written)
	}
	n.meant.Group = group
}

// isClosed reports whether no custom resource can be in a group: theirs must hold a dot.
func isClosed(group string) bool { return !isGlob(group) && !strings.Contains(group, ".") }

// matchGlob holds a glob for kinds against a group that has only built-in ones.
func (n *naming) matchGlob() {
	group := n.meant.Group
	if !isClosed(group) || group == "extensions" {
		return
	}
	matches := func(name string) bool {
		home, _ := kube.GroupOf(name)
		return home == group && glob.Match(n.meant.Kind, name)
	}
	if !slices.ContainsFunc(kube.KindNames(), matches) {
		n.blameGroup(groupCheck(group), "no kind in %s matches %q; name the kinds' group, or write '*' for any", groupName(group), n.meant.Kind)
		n.doubtful = true
	}
}

// spellKind recognises a known kind in another case or in the plural. Elsewhere those may be a kind's real name.
func (n *naming) spellKind() {
	written, group := n.meant.Kind, n.meant.Group
	lower := strings.ToLower(written)
	singulars := []string{lower, strings.TrimSuffix(lower, "s"), strings.TrimSuffix(lower, "es"), strings.TrimSuffix(lower, "ies") + "y"}
	for _, singular := range singulars {
		for _, known := range knownKinds[singular] {
			if known.Kind == written {
				return
			}
			if group == known.Group || isClosed(group) || group == "*" && kube.IsBuiltin(known) {
				n.blameKind(check.WrongKind, "kinds are compared exactly, so %q matches nothing", written)
				n.meant.Kind = known.Kind
				return
			}
		}
	}
}

// match holds one kind against its group.
func (n *naming) match() {
	group, name := n.meant.Group, n.meant.Kind
	known := knownKinds[strings.ToLower(name)]
	home, builtin := kube.GroupOf(name)
	switch {
	case group == "extensions" && builtin && kube.IsBuiltin(n.meant):
		n.blameGroup(check.UnknownKind, "Kubernetes has not served a %s in the group extensions since 1.22 at the latest", name)
		n.meant.Group, n.doubtful = home, true
	case isGlob(group), kube.IsBuiltin(n.meant), slices.Contains(known, n.meant):
	case builtin && (isClosed(group) || cannotShare(group, home, name)):
		n.blameGroup(groupCheck(group), "a %s is in %s, not in %s, so the entry matches nothing", name, groupName(home), groupName(group))
		// Either of a group and a kind that disagree may be the wrong one.
		n.meant.Group, n.doubtful = home, group != ""
	case isClosed(group) || kube.IsBuiltinGroup(group):
		n.matchNothing(known)
	case len(known) > 0 && known[0].Kind == name && levenshtein.Distance(group, known[0].Group, nil) == 1:
		n.blameGroup(check.WrongGroup, "the group %q is misspelt, so the entry matches nothing", group)
		n.meant.Group, n.doubtful = known[0].Group, true
	}
}

// cannotShare reports whether a group with a dot surely has no kind named as a built-in one is.
func cannotShare(group, home, kind string) bool {
	return kube.IsBuiltinGroup(group) || isWellKnownGroup(group) || slices.Contains(unshared, kind) ||
		strings.HasSuffix("."+group, ".k8s.io") || strings.HasPrefix(home, group+".")
}

// matchNothing explains a kind that one of Kubernetes' own groups does not have.
func (n *naming) matchNothing(known []schema.GroupKind) {
	group, name := n.meant.Group, n.meant.Kind
	nearest, near := pattern.Nearest(name, kube.KindNames())
	home, _ := kube.GroupOf(nearest)
	n.doubtful = true
	switch {
	case len(known) > 0:
		n.blameGroup(groupCheck(group), "%s has no kind %s, so the entry matches nothing", groupName(group), name)
		n.meant.Group = known[0].Group
	case near && home == group && (group == "" || pattern.IsTypo(name, nearest)):
		n.blameKind(check.WrongKind, "%s has no kind %q, so the entry matches nothing", groupName(group), name)
		n.meant.Kind = nearest
	case !isClosed(group):
		// A later Kubernetes may have added it. The groups without a dot have long stopped growing.
		n.blameKind(check.UnknownKind, "%s has no kind %q as of Kubernetes 1.32; check the kind and its group", groupName(group), name)
	default:
		n.blameGroup(groupCheck(group), "%s has no kind %q, so the entry matches nothing; name the group in the objects' apiVersion, or write '*' for any", groupName(group), name)
	}
}

func groupCheck(group string) string {
	if group == "" {
		return check.MissingGroup
	}
	return check.WrongGroup
}

func groupName(group string) string {
	if group == "" {
		return "the core group"
	}
	return fmt.Sprintf("the group %q", group)
}

// advised adds to a fault what to write instead, if the naming has found another reading.
func (n naming) advised(f *fault, written, meant, text string) fault {
	if written == meant {
		return *f
	}
	return fault{f.check, f.message + advice(text, n.doubtful)}
}

func advice(text string, doubtful bool) string {
	if doubtful {
		return "; you may mean " + text
	}
	return "; write " + text
}
