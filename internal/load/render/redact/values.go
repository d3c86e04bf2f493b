package redact

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// longValue is the length from which a value is no word of the message by chance.
const longValue = 8

var (
	keyAndValue = regexp.MustCompile(`^(?:["']([\w./-]+)["']\s*:|([\w./-]+):+(?:\s|$))\s*(.*)`)
	assignment  = regexp.MustCompile(`^(?:export |local )?([\w.-]+)\s*[=:]\s*([^=].*)`)
	// harmlessKey finds the fields that say what and where an object is. A message is useless without them.
	harmlessKey = regexp.MustCompile(`^(?i)(?:.*\.)?(name|namespace|kind|group|\w*versions?|type|op|path|from|description|\w*files?|envs|` +
		`resources|bases|components|generators|transformers|validators|crds|configurations|patches\w*|fieldPaths?|\w*selector|` +
		`repo|repository|chart\w*|releaseName|images|include|exclude|libs|required|\$\w+)$`)
	secretKey = regexp.MustCompile(`(?i)pass|secret$|token|credential|key$`)
	// plainWord finds the values that are too likely to be a word or a line number of the message, unless a secret is expected.
	plainWord = regexp.MustCompile(`^(?:.{1,4}|[A-Za-z][a-z]{1,6})$`)
)

// values yields what may be a secret in a file. It goes by lines, since the file at fault is often not well formed.
func values(name, text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if strings.Contains("/"+name, "/templates/") || path.Ext(name) == ".md" || strings.ContainsRune(text, 0) {
			return // code, whose own messages are to be read; prose; an archive
		}
		s := scanner{yield: yield, secretFile: strings.Contains(path.Base(name), ".env"), holdsSecret: holdsSecret(text), secretIndent: -1}
		for line := range strings.Lines(text) {
			if s.line(line); s.stopped {
				return
			}
		}
	}
}

func holdsSecret(text string) bool {
	return strings.Contains(text, "Secret") || strings.Contains(text, "secretGenerator")
}

type scanner struct {
	yield                   func(string) bool
	stopped                 bool
	secretFile, holdsSecret bool
	// secretIndent is that of the key, such as stringData, under which everything is secret, or -1.
	secretIndent int
	// parent is the last key, to which a list's items and a block's lines belong. name is the last value of a "name".
	parent, name string
}

func (s *scanner) line(line string) {
	content := strings.TrimSpace(line)
	if content == "" || content[0] == '#' && !s.isSecret("") {
		return
	}
	indent := len(line) - len(strings.TrimLeft(line, " \t-"))
	if indent <= s.secretIndent {
		s.secretIndent = -1
	}
	for strings.HasPrefix(content, "- ") {
		content = strings.TrimSpace(content[2:])
	}
	s.field(content, indent)
}

// field reads "key: value", or a value alone.
func (s *scanner) field(text string, indent int) {
	key := s.parent
	if match := keyAndValue.FindStringSubmatch(text); match != nil {
		key, text = match[1]+match[2], match[3]
		if s.secretIndent < 0 && s.holdsSecret && slices.Contains([]string{"data", "stringData", "literals"}, key) {
			s.secretIndent = indent
		}
		if key == "name" {
			s.name = unquoted(text)
		} else if s.name != "" && slices.Contains([]string{"value", "string", "array"}, key) {
			key = s.name // of a variable or a parameter
		}
		s.parent = key
	}
	pieces := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("{}[],", r) })
	isFlow := strings.IndexAny(text, "{[") == 0
	if !isFlow {
		s.value(key, text, indent)
	}
	if isFlow || len(pieces) > 1 && strings.ContainsAny(text, "{[") {
		for _, piece := range pieces {
			s.field(strings.TrimSpace(piece), indent)
		}
	}
}

func (s *scanner) isSecret(key string) bool {
	return s.secretFile || s.secretIndent >= 0 || secretKey.MatchString(key)
}

func (s *scanner) value(key, text string, indent int) {
	if s.secretIndent < 0 && harmlessKey.MatchString(key) {
		return
	}
	if block := unquoted(text); strings.Contains(block, "\n") { // a patch or a file, written on one line
		for line := range strings.Lines(block) {
			s.field(strings.TrimLeft(strings.TrimSpace(line), "- "), indent)
		}
	}
	uncommented, _, _ := strings.Cut(text, " #")
	for _, value := range []string{unquoted(text), unquoted(uncommented)} {
		s.emit(key, value)
		if match := assignment.FindStringSubmatch(value); match != nil {
			s.emit(match[1], unquoted(match[2]))
		}
	}
}

func (s *scanner) emit(key, value string) {
	isSyntax := len(value) < 3 || slices.Contains([]string{"true", "false", "null", "---"}, value)
	if isSyntax || plainWord.MatchString(value) && !s.isSecret(key) {
		return
	}
	s.stopped = s.stopped || !s.yield(value)
}

// unquoted returns a value as the program gets it. Of one that YAML took for an alias, an anchor or a tag, it returns the name.
func unquoted(text string) string {
	text = strings.TrimRight(strings.TrimSpace(text), ",;")
	if value, err := strconv.Unquote(text); err == nil {
		return value
	}
	return strings.TrimLeft(strings.Trim(text, `"'`), "*&!")
}
