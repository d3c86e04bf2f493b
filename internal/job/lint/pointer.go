package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/kube"
)

// A reading is the verdict on a pointer or a jq expression.
type reading struct {
	fault *fault
	// mended is the text that a dead one must mean, if there is no doubt.
	mended string
	// reach is what it names, once mended.
	reach fieldpath.Reach
}

func dead(id, format string, args ...any) reading {
	return reading{fault: &fault{id, fmt.Sprintf(format, args...)}}
}

// mendedAs offers other text for a dead pointer or expression, provided that the other text works.
func (r reading) mendedAs(text string, then reading) reading {
	if then.fault != nil && then.mended == "" {
		return r
	}
	if then.mended != "" {
		text = then.mended
	}
	return reading{&fault{r.fault.check, r.fault.cause() + "; write " + text}, text, then.reach}
}

var (
	// Argo CD drops whatever stands before the first slash, so these happen to work.
	harmlessPrefix = regexp.MustCompile(`^[.#$ ]+/`)
	wildcard       = regexp.MustCompile(`\*|\[.*\]$`)
	plainWord      = regexp.MustCompile(`^\w+$`)
	// Custom resources keep annotations and labels under many names, such as podAnnotations.
	keyMap = regexp.MustCompile(`(?i)(annotations|labels|selector)$|^(limits|requests)$`)
)

func readPointer(pointer string, kind schema.GroupKind) reading {
	if isTemplated(pointer) {
		return reading{}
	}
	pointer = harmlessPrefix.ReplaceAllString(pointer, "/")
	if pointer == "" || pointer == "/" {
		return dead(check.WholeObject, "a pointer cannot name the whole object; name the top-level fields, such as /spec")
	}
	path, err := fieldpath.FromPointer(pointer)
	if err != nil {
		return readUnrooted(pointer, kind)
	}
	if slices.ContainsFunc(path, func(s fieldpath.Step) bool { return wildcard.MatchString(s.Key) }) {
		return readWildcard(pointer, kind)
	}
	if trimmed := strings.TrimRight(pointer, "/ \n"); trimmed != pointer {
		return dead(check.ImpossiblePath, "it ends in a slash or a space, which is read as part of a key; remove that").mendedAs(trimmed, readPointer(trimmed, kind))
	}
	if escaped, ok := withEscapedKey(path, kind); ok {
		return dead(check.UnescapedSlash, "a slash inside a key must be written as ~1").mendedAs(escaped, readPointer(escaped, kind))
	}
	if found := judgeSegments(path); found != nil {
		return reading{fault: found}
	}
	path = withSignedIndexes(path)
	return reading{fault: judgePath(path, kind), reach: fieldpath.Reach{Paths: []fieldpath.Path{path}}}
}

// readUnrooted reads a pointer that lacks its slash, or a jq path in a pointer's place.
func readUnrooted(text string, kind schema.GroupKind) reading {
	found := dead(check.NoLeadingSlash, "a pointer starts with a slash; write one such as /spec/replicas, or list jq under jqPathExpressions")
	pointer := "/" + text
	if head, _, _ := strings.Cut(text, "/"); !plainWord.MatchString(head) {
		path, err := fieldpath.Parse(text, kind)
		literal := false
		if pointer, literal = path.Pointer(); err != nil || !literal {
			return found
		}
	}
	if head, _, _ := strings.Cut(pointer[1:], "/"); !isTopLevelField(head, kind) {
		return found
	}
	return found.mendedAs(pointer, readPointer(pointer, kind))
}

func isTopLevelField(name string, kind schema.GroupKind) bool {
	return slices.Contains([]string{"metadata", "spec", "status", "data"}, name) || kube.SchemaOf(kind).Field(name) != nil
}

func readWildcard(pointer string, kind schema.GroupKind) reading {
	const cause = "pointers have no wildcards or brackets; "
	general := dead(check.WildcardPointer, cause+"give each item's index as a segment, or use jqPathExpressions")
	path, err := fieldpath.Parse(pointer, kind)
	if _, literal := path.Pointer(); err != nil || literal {
		return general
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
	return dead(check.WildcardPointer, cause+"list this under jqPathExpressions instead: .%s", strings.TrimPrefix(expression, "."))
}

// withEscapedKey joins the last two segments, where together they are one key of a flat map.
func withEscapedKey(path fieldpath.Path, kind schema.GroupKind) (string, bool) {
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
func judgeSegments(path fieldpath.Path) *fault {
	if dottedRoot.MatchString(path[0].Key) {
		return &fault{check.ImpossiblePath, "a pointer separates fields with slashes, not dots; write one such as /spec/replicas"}
	}
	for _, step := range path {
		switch step.Key {
		case "":
			return &fault{check.ImpossiblePath, "a segment is empty; remove the extra slash"}
		case "-":
			return &fault{check.IndexByValue, `"-" names no item that exists; write -1 for the last item, or use jqPathExpressions for all`}
		}
	}
	return nil
}

// withSignedIndexes reads -1 and 01 as indexes, as Argo CD does.
func withSignedIndexes(path fieldpath.Path) fieldpath.Path {
	for i, step := range path {
		if index, err := strconv.Atoi(step.Key); err == nil {
			path[i] = fieldpath.Step{Kind: fieldpath.IndexOrKey, Key: step.Key, Index: index}
		}
	}
	return path
}
