package gitops

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// A NodePatch is a patch for the object at a node of a file.
type NodePatch struct {
	Root  *yaml.Node
	Patch kube.Patch
}

// A keyOperation is an operation on one key of a mapping, which it finds again in each version of the file.
type keyOperation struct {
	kube.Operation
	document int
	mapping  []string
	key      string
}

// Patched returns the file with keys added and removed and scalars replaced, and every other byte as it was. It passes
// over an operation that does not fit the text: the caller must check the result.
func (f *File) Patched(patches []NodePatch) (*File, error) {
	if f.IsSealed() {
		return nil, errors.New("SOPS could not decrypt the file after an edit; decrypt it, run the command again, and encrypt it")
	}
	// Each round makes one edit in each mapping, so that no two overlap.
	for pending := f.keyOperations(patches); len(pending) > 0; {
		var edits []Edit
		var later []keyOperation
		busy, index := map[*yaml.Node]bool{}, yamlfile.Index{}
		for _, operation := range pending {
			switch mapping := index.Child(f.Documents[operation.document], operation.mapping...); {
			case mapping == nil || mapping.Kind != yaml.MappingNode:
			case busy[mapping]:
				later = append(later, operation)
			default:
				if edit, ok := f.editFor(mapping, operation); ok {
					busy[mapping], edits = true, append(edits, edit)
				}
			}
		}
		edited, err := f.With(f.Apply(edits))
		if err != nil || len(edited.Documents) != len(f.Documents) {
			return nil, errors.New("the file would not be valid after the edit; make the edit by hand")
		}
		f, pending = edited, later
	}
	return f, nil
}

// keyOperations puts the deepest first: where a mapping ends with an inner one, the inner one's new key comes first.
func (f *File) keyOperations(patches []NodePatch) (operations []keyOperation) {
	roots := map[*yaml.Node]keyOperation{}
	var addRoot func(node *yaml.Node, at keyOperation)
	addRoot = func(node *yaml.Node, at keyOperation) {
		roots[node] = at
		for i, item := range yamlfile.Items(yamlfile.Lookup(node, "items")) {
			addRoot(item, keyOperation{document: at.document, mapping: slices.Concat(at.mapping, []string{"items", strconv.Itoa(i)})})
		}
	}
	for i, root := range f.Documents {
		addRoot(root, keyOperation{document: i})
	}
	for _, patch := range patches {
		for _, operation := range patch.Patch {
			path, _ := fieldpath.FromPointer(operation.Path) // a malformed one is empty
			at, ok := roots[patch.Root]
			if !ok || len(path) == 0 {
				continue
			}
			for _, step := range path[:len(path)-1] {
				at.mapping = append(slices.Clip(at.mapping), step.Key)
			}
			at.Operation, at.key = operation, path.Last().Key
			operations = append(operations, at)
		}
	}
	slices.SortStableFunc(operations, func(a, b keyOperation) int { return len(b.mapping) - len(a.mapping) })
	return operations
}

func (f *File) editFor(mapping *yaml.Node, operation keyOperation) (Edit, bool) {
	at := -1
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == operation.key {
			at = i
		}
	}
	isFlow := mapping.Style&yaml.FlowStyle != 0
	switch {
	case operation.Op == kube.Add && yamlfile.Lookup(mapping, operation.key) != nil, operation.Op != kube.Add && at < 0:
		return Edit{}, false
	case operation.Op == kube.Replace && yamlfile.IsNull(mapping.Content[at+1]) && mapping.Content[at+1].Value == "":
		key, ok := f.View().Span(mapping.Content[at])
		afterColon := key.End + strings.IndexByte(f.Text[key.End:], ':') + 1
		return Edit{Start: afterColon, End: afterColon, Text: " " + inline(operation.Value, false)}, ok
	case operation.Op == kube.Replace:
		edit, ok := f.View().Span(mapping.Content[at+1])
		edit.Text = inline(operation.Value, mapping.Content[at].Style == yaml.DoubleQuotedStyle)
		return edit, ok
	case operation.Op == kube.Add && isFlow:
		return f.addToFlow(mapping, operation), true
	case operation.Op == kube.Add:
		return f.addToBlock(mapping, operation)
	case isFlow:
		return f.removeFromFlow(mapping, at), true
	}
	return f.removeFromBlock(mapping, at), true
}

func (f *File) offsetOf(node *yaml.Node) int { return f.Offset(node.Line, node.Column) }

func (f *File) addToBlock(mapping *yaml.Node, operation keyOperation) (Edit, bool) {
	text, err := yamlfile.MarshalTagged(map[string]json.RawMessage{operation.key: operation.Value})
	last := mapping.Content[len(mapping.Content)-2]
	var lines []string
	isFlush := operation.Value[0] == '[' && f.ListIndent() == 0
	for line := range strings.Lines(string(text)) {
		if isFlush {
			line = strings.TrimPrefix(line, "  ")
		}
		lines = append(lines, strings.Repeat(" ", last.Column-1)+strings.TrimSuffix(line, "\n"))
	}
	end := f.KeyEnd(last.Line - 1)
	return f.Replace(end, end, lines...), err == nil
}

// removeFromBlock keeps the comment on the key's line, and the dash before it.
func (f *File) removeFromBlock(mapping *yaml.Node, at int) Edit {
	key := mapping.Content[at]
	line, end := f.Lines[key.Line-1], f.KeyEnd(key.Line-1)
	kept := line.Text[:f.offsetOf(key)-line.Start]
	if len(mapping.Content) == 2 {
		kept += "{} "
	}
	switch kept = strings.TrimRight(kept+line.Comment(), " "); {
	case kept == "":
		return f.Replace(key.Line-1, end)
	case strings.HasSuffix(kept, "-") && line.Comment() == "" && mapping.Content[at+2].Line-1 == end:
		return Edit{Start: f.offsetOf(key), End: f.offsetOf(mapping.Content[at+2])}
	}
	return f.Replace(key.Line-1, end, kept)
}

func (f *File) addToFlow(mapping *yaml.Node, operation keyOperation) Edit {
	isJSON := strings.HasSuffix(strings.ToLower(f.Path), ".json")
	start := f.offsetOf(mapping)
	end, separator := start+strings.IndexByte(f.Text[start:], '{')+1, ""
	if len(mapping.Content) > 0 {
		last := mapping.Content[len(mapping.Content)-2]
		line, isQuoted := f.Lines[last.Line-1], last.Style == yaml.DoubleQuotedStyle
		end, _ = f.flowFieldEnd(last)
		if separator, isJSON = ", ", isJSON || isQuoted; line.Start+line.Indent == f.offsetOf(last) {
			separator = "," + f.eol + line.Text[:line.Indent]
		}
	}
	key, _ := json.Marshal(operation.key) // any text can be written
	return Edit{Start: end, End: end, Text: separator + inline(key, isJSON) + ": " + inline(operation.Value, isJSON)}
}

func (f *File) removeFromFlow(mapping *yaml.Node, at int) Edit {
	start := f.offsetOf(mapping.Content[at])
	end, delimiter := f.flowFieldEnd(mapping.Content[at])
	if f.Text[delimiter] == ',' {
		end = len(f.Text) - len(strings.TrimLeft(f.Text[delimiter+1:], " \t\r\n"))
	} else if at > 0 {
		previousEnd, comma := f.flowFieldEnd(mapping.Content[at-2])
		if start = previousEnd; strings.Contains(f.Text[comma:f.offsetOf(mapping.Content[at])], "#") {
			start = f.offsetOf(mapping.Content[at]) // YAML allows the comma that is left
		}
	}
	return Edit{Start: start, End: end}
}

// flowFieldEnd returns where the value of a key in a flow mapping ends, and where the comma or the brace after it is.
func (f *File) flowFieldEnd(key *yaml.Node) (end, delimiter int) {
	text, depth := f.Text, 0
	start := f.offsetOf(key)
	end = start
	for i := start; i < len(text)-1; i++ {
		switch c := text[i]; {
		case c == ' ', c == '\t', c == '\r', c == '\n':
			continue
		case c == '#' && i > end:
			i += strings.IndexByte(text[i:]+"\n", '\n') - 1
			continue
		case (c == '"' || c == '\'') && (i == start || strings.IndexByte(":,[{'", text[end-1]) >= 0):
			s := scanner{quote: c}
			i = s.quoted(text, i+1) - 1
		case c == '[', c == '{':
			depth++
		case depth == 0 && (c == ',' || c == '}'):
			return end, i
		case c == ']', c == '}':
			depth--
		}
		end = i + 1
	}
	return end, len(text) - 1
}

// inline writes a JSON value on one line, and unless it must stay JSON, a plain word without quotes.
func inline(value json.RawMessage, isJSON bool) string {
	var word string
	if !isJSON && json.Unmarshal(value, &word) == nil && safePlain.MatchString(word) &&
		yamlfile.Value(&yaml.Node{Kind: yaml.ScalarNode, Value: word}) == word {
		return word
	}
	return string(value)
}
