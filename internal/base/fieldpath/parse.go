package fieldpath

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/pattern"
)

// maxSteps matches the nesting limit of objects.
const maxSteps = 200

var (
	errNegativeIndex = errors.New("negative indexes are not supported; choose the item by content, as in [name=app]")
	errTooLong       = fmt.Errorf("the path is longer than the limit of %d steps", maxSteps)
	negativeNumber   = regexp.MustCompile(`^-[0-9]+$`)
)

// Parse reads a pointer (/a/b) or a field path (a.b). The kind decides which maps are flat, and may be empty.
func Parse(text string, kind schema.GroupKind) (Path, error) {
	if text == "" {
		return Path{}, nil
	}
	if text[0] == '/' {
		return parsePointer(text, kind)
	}
	return (&scanner{rest: text, kind: kind}).path()
}

func parsePointer(text string, kind schema.GroupKind) (Path, error) {
	if text == "/" {
		return nil, errors.New(`"/" names no field; for the whole object write all: true`)
	}
	var path Path
	for rest, more := text[1:], true; more; {
		segment, after, found := strings.Cut(rest, "/")
		switch {
		case len(path) == maxSteps:
			return nil, errTooLong
		case segment == "":
			return nil, errors.New("a segment is empty; remove the extra slash")
		case path.holdsOneKey(kind, segment):
			return appendFlatKey(path, jsonpointer.Unescape(rest))
		case segment == "*":
			path = append(path, Step{Kind: Every})
		case negativeNumber.MatchString(segment):
			return nil, errNegativeIndex
		case bracketed.MatchString(segment):
			return nil, errors.New("a pointer has no brackets; write /containers/0, or a field path such as spec.containers[name=app]")
		default:
			path = append(path, tokenStep(jsonpointer.Unescape(segment)))
		}
		rest, more = after, found
	}
	return path, nil
}

// bracketed finds a field path's choice of item, pasted into a pointer.
var bracketed = regexp.MustCompile(`^\w+\[(\*|[0-9]*|\w+=.*)\]$`)

func appendFlatKey(flatMap Path, key string) (Path, error) {
	switch {
	case key == "*":
		return append(flatMap, KeyStep(pattern.Pattern{})), nil
	case !strings.Contains(key, "*"):
		return append(flatMap, Step{Kind: Key, Key: key}), nil
	case flatMap.HasSuffix("annotations"), flatMap.HasSuffix("labels"):
		return nil, fmt.Errorf("in a pointer * is a whole segment; write %s: [%q]", flatMap.Last().Key, key)
	}
	return nil, fmt.Errorf("in a pointer * is a whole segment; write the field path %s", append(flatMap, KeyStep(pattern.Glob(key))))
}
