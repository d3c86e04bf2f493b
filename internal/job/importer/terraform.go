package importer

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A terraformFile is one of a module's.
type terraformFile struct {
	Name string
	Data []byte
}

// importTerraform returns a source for each Kubernetes provider and resource in the files of one module.
func importTerraform(files []terraformFile, limits settings.Limits) ([]Source, error) {
	m := module{locals: map[string]hcl.Expression{}}
	var blocks hcl.Blocks
	for _, file := range files {
		found, err := parseTerraform(file, limits)
		if err != nil {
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
	var sources []Source
	for _, block := range blocks {
		// Terraform's updates leave ignored fields as they are.
		source := Source{Position: hclPosition(block.DefRange), Reach: NoApplication, OnSync: rules.Keep}
		switch {
		case block.Type == "provider" && block.Labels[0] == "kubernetes":
			source.Title, source.Rules = "provider kubernetes", m.provider(block)
		case block.Type == "resource" && strings.HasPrefix(block.Labels[0], typePrefix):
			source.Title, source.Rules = strings.Join(block.Labels, "."), m.resource(block)
		default:
			continue
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (m module) provider(block *hcl.Block) []Rule {
	rule := Rule{Position: hclPosition(block.DefRange)}
	for regex, place := range m.strings(block.Body, "ignore_annotations", &rule.Notes) {
		rule.Parts = append(rule.Parts, rules.Rule{Position: place, Annotations: terraformKey(regex)})
	}
	for regex, place := range m.strings(block.Body, "ignore_labels", &rule.Notes) {
		rule.Parts = append(rule.Parts, rules.Rule{Position: place, Labels: terraformKey(regex)})
	}
	if len(rule.Parts)+len(rule.Notes) == 0 {
		return nil
	}
	if len(rule.Parts) > 0 {
		rule.Notes.Add(rule.Position, Broader, "Terraform hid these keys only on the provider's own resources, only where they did not declare them, and not on pod templates; "+
			"Argo CD passes over keys that Git lacks anyway, so the rule may not be needed")
	}
	return []Rule{rule}
}

func terraformKey(regex string) []rules.Key {
	if regex == "" {
		return []rules.Key{{Glob: "*"}}
	}
	return []rules.Key{{Regex: regex}}
}

func hclPosition(place hcl.Range) rules.Position {
	return rules.Position{File: place.Filename, Line: place.Start.Line, Column: place.Start.Column}
}
