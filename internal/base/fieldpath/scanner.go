package fieldpath

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/base/pattern"
)

// A scanner reads the dotted spelling of a path.
type scanner struct {
	rest  string
	kind  schema.GroupKind
	steps Path
}

func (s *scanner) path() (Path, error) {
	if s.rest == "." {
		return nil, errors.New(`"." names no field; for the whole object write all: true`)
	}
	if strings.HasPrefix(s.rest, "$.") {
		return nil, errors.New("this is JSONPath; remove the leading $")
	}
	if !strings.HasPrefix(s.rest, ".") && !strings.HasPrefix(s.rest, "[") {
		s.rest = "." + s.rest
	}
	for s.rest != "" {
		if len(s.steps) == maxSteps {
			return nil, errTooLong
		}
		step, err := s.step()
		if err != nil {
			return nil, err
		}
		if step.Kind == Every && s.steps.IsFlatMap(s.kind) {
			step = KeyStep(pattern.Pattern{})
		}
		s.steps = append(s.steps, step)
	}
	return s.steps, nil
}

func (s *scanner) step() (Step, error) {
	switch {
	case s.skip(".["), s.skip("["):
		return s.bracket()
	case !s.skip("."):
		return Step{}, s.unexpected(`"." or "["`)
	case s.atQuote():
		keys, err := s.quoted()
		return KeyStep(keys), err
	}
	return s.bareKey()
}

func (s *scanner) bareKey() (Step, error) {
	word := s.until(".[")
	flat := s.steps.holdsOneKey(s.kind, word)
	if flat {
		word, s.rest = word+s.rest, ""
	}
	switch {
	case word == "":
		return Step{}, errors.New("a key is empty; remove the extra dot")
	case strings.ContainsAny(word, "|("):
		return Step{}, errors.New(`this looks like a jq program; list it under jq, or quote the key: ["..."]`)
	case strings.ContainsAny(word, " \t\r\n\"[]") || strings.HasSuffix(word, `\`) || strings.HasSuffix(word, "?"):
		return Step{}, fmt.Errorf("quote the key %q, as in a[\"b.c\"]", word)
	case flat && strings.Contains(word, "~1"):
		return Step{}, fmt.Errorf("~1 is a pointer's escape; write the key as it is: %s", strings.ReplaceAll(word, "~1", "/"))
	case len(s.steps) == 0 && strings.Contains(word, "/"):
		return Step{}, fmt.Errorf("a pointer starts with a slash: /%s%s", word, s.rest)
	case word == "*":
		return Step{Kind: Every}, nil
	case flat || strings.Contains(word, "*"):
		return KeyStep(pattern.Glob(word)), nil
	case negativeNumber.MatchString(word):
		return Step{}, errNegativeIndex
	}
	return tokenStep(word), nil
}

func (s *scanner) bracket() (Step, error) {
	step, err := s.choice()
	if err != nil {
		return step, err
	}
	if s.trimSpace(); !s.skip("]") {
		return step, s.unexpected(`"]"`)
	}
	s.skip("?")
	return step, nil
}

// choice reads what stands between brackets.
func (s *scanner) choice() (Step, error) {
	s.trimSpace()
	if s.atQuote() {
		keys, err := s.quoted()
		if s.trimSpace(); err != nil || !s.skip("=") {
			return KeyStep(keys), err
		}
		field, ok := keys.Literal()
		if !ok {
			return Step{}, errors.New("the field before = cannot hold a *")
		}
		return s.condition([]string{field})
	}
	word := strings.TrimSpace(s.until("=]"))
	if s.skip("=") {
		if !dottedField.MatchString(word) {
			return Step{}, errors.New("choose items as in [name=app]")
		}
		return s.condition(strings.Split(strings.TrimPrefix(word, "."), "."))
	}
	index, err := strconv.Atoi(word)
	switch {
	case word == "" || word == "*":
		return Step{Kind: Every}, nil
	case negativeNumber.MatchString(word):
		return Step{}, errNegativeIndex
	case err != nil:
		return Step{}, fmt.Errorf("[%s] is neither an index nor a condition; write [%q] for a key, or [name=%s] for an item",
			word, word, word)
	}
	return Step{Kind: Index, Index: index}, nil
}

var dottedField = regexp.MustCompile(`^\.?[\w/-]+(\.[\w/-]+)*$`)

func (s *scanner) condition(field []string) (Step, error) {
	value, err := s.value()
	return Step{Kind: Items, Where: []Condition{{Field: field, Values: []pattern.Pattern{value}}}}, err
}

func (s *scanner) value() (pattern.Pattern, error) {
	if s.trimSpace(); s.atQuote() {
		return s.quoted()
	}
	text := strings.TrimSpace(s.until("]"))
	if text == "" || strings.Contains(text, "=") {
		return pattern.Pattern{}, errors.New(`brackets take one condition, as in [name=app]; quote a value that is empty or holds "="`)
	}
	return pattern.Glob(text), nil
}

// quoted reads a string with Go's escapes, in which * is a wildcard and \* is a star.
func (s *scanner) quoted() (pattern.Pattern, error) {
	quote := s.rest[:1]
	s.rest = s.rest[1:]
	var parts []string
	var part strings.Builder
	for !s.skip(quote) {
		switch {
		case s.rest == "":
			return pattern.Pattern{}, errors.New("a quote is not closed")
		case s.skip("*"):
			parts = append(parts, part.String())
			part.Reset()
		case s.skip(`\*`):
			part.WriteByte('*')
		default:
			char, _, rest, err := strconv.UnquoteChar(s.rest, quote[0])
			if err != nil {
				return pattern.Pattern{}, errors.New(`unknown escape; inside quotes write a backslash as \\, and a dot or a slash as it is`)
			}
			part.WriteRune(char)
			s.rest = rest
		}
	}
	return pattern.Between(append(parts, part.String())...), nil
}

func (s *scanner) atQuote() bool {
	return strings.HasPrefix(s.rest, `"`) || strings.HasPrefix(s.rest, "'")
}

func (s *scanner) trimSpace() { s.rest = strings.TrimLeft(s.rest, " ") }

func (s *scanner) skip(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// until consumes the text before the first of the stop characters.
func (s *scanner) until(stops string) string {
	end := strings.IndexAny(s.rest, stops)
	if end < 0 {
		end = len(s.rest)
	}
	text := s.rest[:end]
	s.rest = s.rest[end:]
	return text
}

func (s *scanner) unexpected(want string) error {
	switch {
	case s.rest == "":
		return fmt.Errorf("expected %s at the end", want)
	case strings.HasPrefix(strings.TrimSpace(s.rest), "|"):
		return errors.New("this looks like a jq program; list it under jq")
	}
	return fmt.Errorf("expected %s before %q", want, s.rest)
}
