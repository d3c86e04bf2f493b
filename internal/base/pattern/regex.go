package pattern

import (
	"regexp/syntax"
	"slices"
)

// maxAlternatives is the longest list of names that a regular expression is spelled out as.
const maxAlternatives = 16

// Alternatives splits a regular expression that only lists names, such as (web|api), into those literals.
// Any other pattern is its own single alternative.
func (p Pattern) Alternatives() []Pattern {
	body, anchored := p.anchoredBody()
	if !anchored {
		return []Pattern{p}
	}
	names := spellAll(body)
	if names == nil {
		return []Pattern{p}
	}
	slices.Sort(names)
	var literals []Pattern
	for _, name := range slices.Compact(names) {
		literals = append(literals, Literal(name))
	}
	return literals
}

// Affixes returns text that every match starts and ends with.
func (p Pattern) Affixes() (prefix, suffix string) {
	if p.regex == nil {
		parts := p.Parts()
		return parts[0], parts[len(parts)-1]
	}
	body, anchored := p.anchoredBody()
	if !anchored || len(body) == 0 {
		return "", ""
	}
	return exactText(body[0]), exactText(body[len(body)-1])
}

// anchoredBody returns what stands between a regular expression's ^ and $.
func (p Pattern) anchoredBody() ([]*syntax.Regexp, bool) {
	if p.regex == nil {
		return nil, false
	}
	tree, err := syntax.Parse(p.regex.String(), syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat {
		return nil, false
	}
	body := tree.Sub
	for len(body) > 0 && body[0].Op == syntax.OpBeginText {
		body = body[1:]
	}
	start := len(tree.Sub) - len(body)
	for len(body) > 0 && body[len(body)-1].Op == syntax.OpEndText {
		body = body[:len(body)-1]
	}
	return body, start > 0 && start+len(body) < len(tree.Sub)
}

func exactText(node *syntax.Regexp) string {
	if node.Op != syntax.OpLiteral || node.Flags&syntax.FoldCase != 0 {
		return ""
	}
	return string(node.Rune)
}

// spellAll lists the strings that a sequence matches, or returns nil if they are too many.
func spellAll(sequence []*syntax.Regexp) []string {
	names := []string{""}
	for _, node := range sequence {
		endings := spell(node)
		if endings == nil || len(names)*len(endings) > maxAlternatives {
			return nil
		}
		var longer []string
		for _, name := range names {
			for _, ending := range endings {
				longer = append(longer, name+ending)
			}
		}
		names = longer
	}
	return names
}

func spell(node *syntax.Regexp) []string {
	var names []string
	switch node.Op {
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpCapture, syntax.OpConcat:
		return spellAll(node.Sub)
	case syntax.OpLiteral:
		if text := exactText(node); text != "" {
			return []string{text}
		}
	case syntax.OpCharClass:
		// The parser turns (web-a|web-b) into web-[ab].
		for i := 0; i < len(node.Rune); i += 2 {
			for r := node.Rune[i]; r <= node.Rune[i+1] && len(names) <= maxAlternatives; r++ {
				names = append(names, string(r))
			}
		}
	case syntax.OpAlternate:
		for _, branch := range node.Sub {
			branchNames := spell(branch)
			if branchNames == nil {
				return nil
			}
			names = append(names, branchNames...)
		}
	}
	return names
}
