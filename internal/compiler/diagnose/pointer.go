package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

var (
	// Argo CD drops whatever stands before the first slash, so these happen to work.
	harmlessPrefix = regexp.MustCompile(`^[.#$ ]+/`)
	wildcard       = regexp.MustCompile(`\*|\[.*\]$`)
	plainWord      = regexp.MustCompile(`^\w+$`)
	// Custom resources keep annotations and labels under many names, such as podAnnotations.
	keyMap = regexp.MustCompile(`(?i)(annotations|labels|selector)$|^(limits|requests)$`)
)

func judgePointer(pointer string, kind objectKind) *Problem {
	pointer = harmlessPrefix.ReplaceAllString(pointer, "/")
	trimmed := strings.TrimRight(pointer, "/ \n")
	switch {
	case pointer == "" || pointer == "/":
		return Problemf(check.WholeObject, "a pointer cannot name the whole object").Advise("name the top-level fields, such as /spec")
	case pointer[0] != '/':
		return judgeUnrooted(pointer, kind)
	}
	path := stored.Ignore{List: stored.Pointers, Text: pointer}.Reach().Paths[0]
	if slices.ContainsFunc(path, func(s fieldpath.Step) bool { return wildcard.MatchString(s.Key) }) {
		return judgeWildcard(pointer, kind)
	}
	if trimmed != pointer {
		return impossible("it ends in a slash or a space, which is read as part of a key").
			Advise("remove that").fixedAs(trimmed, judgePointer(trimmed, kind))
	}
	if escaped, ok := withEscapedKey(path, kind); ok {
		return Problemf(check.UnescapedSlash, "a slash inside a key must be written as ~1").fixedAs(escaped, judgePointer(escaped, kind))
	}
	return cmp.Or(judgeSegments(path), judgePath(path, kind))
}

// judgeUnrooted judges a pointer that lacks its slash, or a jq path that is listed as a pointer.
func judgeUnrooted(text string, kind objectKind) *Problem {
	found := Problemf(check.NoLeadingSlash, "a pointer starts with a slash").
		Advise("write one such as /spec/replicas, or list jq under jqPathExpressions")
	pointer := "/" + text
	if head, _, _ := strings.Cut(text, "/"); !plainWord.MatchString(head) {
		path, err := fieldpath.Parse(text, kind.GroupKind)
		literal := false
		if pointer, literal = path.Pointer(); err != nil || !literal {
			return found
		}
	}
	head, rest, _ := strings.Cut(pointer[1:], "/")
	if isTopLevelField(head, kind) {
		return found.fixedAs(pointer, judgePointer(pointer, kind))
	}
	if next, _, _ := strings.Cut(rest, "/"); pointer == "/"+text && isTopLevelField(next, kind) && judgePointer("/"+rest, kind) == nil {
		found.Cause, found.Partial = "Argo CD drops what stands before the first slash, and so ignores /"+rest, true
	}
	return found
}

func isTopLevelField(name string, kind objectKind) bool {
	return slices.Contains([]string{"metadata", "spec", "status", "data"}, name) || kind.schema.Field(name) != nil
}

func judgeWildcard(pointer string, kind objectKind) *Problem {
	found := Problemf(check.WildcardPointer, "pointers have no wildcards or brackets")
	path, err := fieldpath.Parse(pointer, kind.GroupKind)
	if _, literal := path.Pointer(); err != nil || literal {
		return found.Advise("give each item's index as a segment, or use jqPathExpressions")
	}
	var expression string
	for _, step := range path {
		switch {
		case step.IsWildcard():
			expression += "[]?"
		case step.IsIndex():
			expression += "[" + step.Key + "]"
		default:
			expression += strings.Replace(jq.Keys(step.Key), ".[", "[", 1)
		}
	}
	return found.Advise("list this under jqPathExpressions instead: .%s", strings.TrimPrefix(expression, "."))
}

// withEscapedKey joins the last two segments, where together they are one key of a flat map.
func withEscapedKey(path fieldpath.Path, kind objectKind) (string, bool) {
	at := len(path) - 2
	if at < 1 {
		return "", false
	}
	parent, prefix := path[:at], path[at].Key
	key := prefix + "/" + path.Last().Key
	flatAt, flat := flatMapIn(path, kind)
	likely := strings.Contains(prefix, ".") && keyMap.MatchString(parent.Last().Key)
	if !isLegalKey(parent, key) || !likely && (!flat || flatAt != at) {
		return "", false
	}
	pointer, _ := parent.Pointer()
	return pointer + "/" + jsonpointer.Escape(key), true
}

var dottedRoot = regexp.MustCompile(`^\.?(metadata|spec|status|data)\.|^\.`)

// judgeSegments finds what is dead in any kind.
func judgeSegments(path fieldpath.Path) *Problem {
	if dottedRoot.MatchString(path[0].Key) {
		return impossible("a pointer separates fields with slashes, not dots").Advise("write one such as /spec/replicas")
	}
	for _, step := range path {
		switch step.Key {
		case "":
			return impossible("a segment is empty").Advise("remove the extra slash")
		case "-":
			return Problemf(check.IndexByValue, `"-" names no item that exists`).
				Advise("write -1 for the last item, or use jqPathExpressions for all")
		}
	}
	return nil
}
