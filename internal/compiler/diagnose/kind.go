package diagnose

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

// A kindVerdict is the verdict on the group and the kind that an entry names.
type kindVerdict struct {
	// meant is the likeliest reading, and doubtful says that there are others.
	meant       schema.GroupKind
	doubtful    bool
	group, kind *Problem
}

func judgeKind(group, kind string) kindVerdict {
	v := kindVerdict{meant: schema.GroupKind{Group: group, Kind: kind}}
	if group == Unknown || hasOddBraces(group) || kind != Unknown && hasOddBraces(kind) {
		return v
	}
	v.spellGroup()
	switch {
	case kind == Unknown, kind == "", v.doubtful:
	case !isWellFormed(kind, kindGlob):
		v.blameKind(check.WrongKind, "%q matches no kind", kind).
			Advise("name one kind, or write a glob such as '*' or '{Deployment,StatefulSet}'")
		v.doubtful = true
	case pattern.IsArgoGlob(kind):
		v.matchGlob()
	default:
		v.spellKind()
		v.match()
	}
	return v
}

// blameGroup keeps the first cause, which is the one that the written text shows.
func (v *kindVerdict) blameGroup(id, format string, args ...any) *Problem {
	found := Problemf(id, format, args...)
	v.group = cmp.Or(v.group, found)
	return found
}

func (v *kindVerdict) blameKind(id, format string, args ...any) *Problem {
	found := Problemf(id, format, args...)
	v.kind = cmp.Or(v.kind, found)
	return found
}

var (
	withVersion = regexp.MustCompile(`^(?:([^/]*)[/.])?v[0-9]+(?:(?:alpha|beta)[0-9]+)?$`)
	groupGlob   = regexp.MustCompile(`^[a-z0-9*?][a-z0-9.*?-]*$|^$`)
	kindGlob    = regexp.MustCompile(`^[A-Za-z0-9*?-]+$`)
)

var alternatives = regexp.MustCompile(`\{[\w.*?-]+(, ?[\w.*?-]+)*\}`)

// hasOddBraces finds unclosed and empty alternatives, on some of which Argo CD's glob library panics.
func hasOddBraces(text string) bool {
	return strings.Contains(alternatives.ReplaceAllString(text, ""), "{")
}

// isWellFormed reports whether a glob compiles and, as far as is plain to see, holds only a name's characters.
func isWellFormed(text string, simple *regexp.Regexp) bool {
	if strings.ContainsAny(text, `[{\`) {
		_, err := glob.MatchWithError(text, "")
		return err == nil
	}
	return simple.MatchString(text)
}

func (v *kindVerdict) spellGroup() {
	written := v.meant.Group
	group := strings.ToLower(written)
	if match := withVersion.FindStringSubmatch(group); match != nil {
		group = match[1]
		v.blameGroup(check.VersionedGroup, "the group %q holds a version, so it matches nothing", written)
	}
	if group == kube.CoreGroup {
		group = ""
		v.blameGroup(check.WrongGroup, "Argo CD knows the core group by the empty name, so %q matches nothing", written)
	}
	switch {
	case !isWellFormed(group, groupGlob):
		v.blameGroup(check.WrongGroup, "%q matches no group", written).
			Advise("name one group, or write a glob such as '*' or '*.example.com'")
		v.doubtful = true
		return
	case group != written && !strings.Contains(group, "["):
		v.blameGroup(check.WrongGroup, "groups are in lower case and compared exactly, so %q matches nothing", written)
	}
	v.meant.Group = group
}

// isClosed reports whether no custom resource can be in a group: their groups must hold a dot.
func isClosed(group string) bool { return !pattern.IsArgoGlob(group) && !strings.Contains(group, ".") }

// matchGlob holds a glob for kinds against a group that has only built-in ones.
func (v *kindVerdict) matchGlob() {
	group := v.meant.Group
	if !isClosed(group) || group == "extensions" {
		return
	}
	kinds := pattern.ArgoGlob(v.meant.Kind)
	matches := func(name string) bool {
		home, _ := kube.GroupOf(name)
		return home == group && kinds.Match(name)
	}
	if !slices.ContainsFunc(kube.KindNames(), matches) {
		v.blameGroup(groupCheck(group), "no kind in %s matches %q", groupName(group), v.meant.Kind).
			Advise("name the kinds' group, or write '*' for any")
		v.doubtful = true
	}
}

// spellKind recognises a known kind in another case or in the plural. Elsewhere those may be a kind's real name.
func (v *kindVerdict) spellKind() {
	written, group := v.meant.Kind, v.meant.Group
	lower := strings.ToLower(written)
	singulars := []string{lower, strings.TrimSuffix(lower, "s"), strings.TrimSuffix(lower, "es"), strings.TrimSuffix(lower, "ies") + "y"}
	for _, singular := range singulars {
		for _, known := range knownKinds[singular] {
			if known.Kind == written {
				return
			}
			if group == known.Group || isClosed(group) || group == "*" && kube.IsBuiltin(known) {
				v.blameKind(check.WrongKind, "kinds are compared exactly, so %q matches nothing", written)
				v.meant.Kind = known.Kind
				return
			}
		}
	}
}

// match holds one kind against its group.
func (v *kindVerdict) match() {
	group, name := v.meant.Group, v.meant.Kind
	known := knownKinds[strings.ToLower(name)]
	home, builtin := kube.GroupOf(name)
	switch {
	case group == "extensions" && builtin && kube.IsBuiltin(v.meant):
		v.blameGroup(check.UnknownKind, "Kubernetes has not served a %s in the group extensions since 1.22 at the latest", name)
		v.meant.Group, v.doubtful = home, true
	case pattern.IsArgoGlob(group), kube.IsBuiltin(v.meant), slices.Contains(known, v.meant):
	case builtin && (isClosed(group) || cannotShare(group, home, name)):
		v.blameGroup(groupCheck(group), "a %s is in %s, not in %s, so the entry matches nothing", name, groupName(home), groupName(group))
		// Either of a group and a kind that disagree may be the wrong one.
		v.meant.Group, v.doubtful = home, group != ""
	case isClosed(group) || kube.IsBuiltinGroup(group):
		v.matchNothing(known)
	case len(known) > 0 && known[0].Kind == name && levenshtein.Distance(group, known[0].Group, nil) == 1:
		v.blameGroup(check.WrongGroup, "the group %q is misspelt, so the entry matches nothing", group)
		v.meant.Group, v.doubtful = known[0].Group, true
	}
}

// cannotShare reports whether a group with a dot surely has no kind named as a built-in one is.
func cannotShare(group, home, kind string) bool {
	return kube.IsBuiltinGroup(group) || isWellKnownGroup(group) || slices.Contains(unshared, kind) ||
		strings.HasSuffix("."+group, ".k8s.io") || strings.HasPrefix(home, group+".")
}

// matchNothing explains a kind that one of Kubernetes' own groups does not have.
func (v *kindVerdict) matchNothing(known []schema.GroupKind) {
	group, name := v.meant.Group, v.meant.Kind
	nearest, near := pattern.Nearest(name, kube.KindNames())
	home, _ := kube.GroupOf(nearest)
	v.doubtful = true
	switch {
	case len(known) > 0:
		v.blameGroup(groupCheck(group), "%s has no kind %s, so the entry matches nothing", groupName(group), name)
		v.meant.Group = known[0].Group
	case near && home == group && (group == "" || pattern.IsTypo(name, nearest)):
		v.blameKind(check.WrongKind, "%s has no kind %q, so the entry matches nothing", groupName(group), name)
		v.meant.Kind = nearest
	case !isClosed(group):
		// A later Kubernetes may have added it. The groups without a dot have long stopped growing.
		v.blameKind(check.UnknownKind, "%s has no kind %q as of Kubernetes 1.32", groupName(group), name).
			Advise("check the kind and its group")
	default:
		v.blameGroup(groupCheck(group), "%s has no kind %q, so the entry matches nothing", groupName(group), name).
			Advise("name the group in the objects' apiVersion, or write '*' for any")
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
