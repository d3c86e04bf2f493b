package importer

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A terraformFile is one of a module's.
type terraformFile struct {
	name string
	data []byte
	// hasRules says that the import must fail if it cannot be parsed. Any other file is read for its locals.
	hasRules bool
}

// importTerraform returns a source for each Kubernetes provider and resource in the files of one module.
func (r *reader) importTerraform(files []terraformFile) ([]source, error) {
	m := module{locals: map[string]hcl.Expression{}, limits: r.limits}
	var blocks hcl.Blocks
	for _, file := range files {
		// The locals of a file that is left out count as computed, which is noted wherever one is used.
		found, err := parseTerraform(file, r.limits)
		if err != nil && file.hasRules {
			return nil, err
		}
		blocks = append(blocks, found...)
	}
	for _, block := range blocks.OfType("locals") {
		attributes, _ := block.Body.JustAttributes() // those that could be read
		for name, attribute := range attributes {
			m.locals[name] = attribute.Expr
		}
	}
	var sources []source
	for _, block := range blocks {
		// Terraform's updates leave ignored fields as they are.
		s := source{position: hclPosition(block.DefRange), scope: noApplication, onSync: rules.Keep}
		switch {
		case block.Type == "provider" && block.Labels[0] == "kubernetes":
			s.title, s.rules = "provider kubernetes", m.provider(block)
		case block.Type == "resource" && clusterTypes.MatchString(block.Labels[0]):
			s.title, s.rules = strings.Join(block.Labels, "."), m.resource(block)
		default:
			continue
		}
		sources = append(sources, s)
	}
	return sources, nil
}

func (m module) provider(block *hcl.Block) []importedRule {
	rule := importedRule{position: hclPosition(block.DefRange)}
	for regex, at := range m.strings(block.Body, "ignore_annotations", &rule.notes) {
		rule.parts = append(rule.parts, rules.Rule{Position: at, Annotations: terraformKey(regex)})
	}
	for regex, at := range m.strings(block.Body, "ignore_labels", &rule.notes) {
		rule.parts = append(rule.parts, rules.Rule{Position: at, Labels: terraformKey(regex)})
	}
	if len(rule.parts)+len(rule.notes) == 0 {
		return nil
	}
	if len(rule.parts) > 0 {
		rule.notes.add(rule.position, check.Broader, "Terraform hid these keys only on the provider's own resources, "+
			"only where they did not declare them, and not on pod templates; "+
			"Argo CD ignores keys that Git lacks anyway, so the rule may not be needed")
	}
	return []importedRule{rule}
}

func terraformKey(regex string) []rules.Key {
	if regex == "" {
		return []rules.Key{{Glob: "*"}}
	}
	return []rules.Key{{Regex: regex}}
}

func hclPosition(at hcl.Range) rules.Position {
	return rules.Position{File: at.Filename, Line: at.Start.Line, Column: at.Start.Column}
}
