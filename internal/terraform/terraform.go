// Package terraform imports what Terraform's Kubernetes provider is told to ignore: ignore_annotations,
// ignore_labels, lifecycle.ignore_changes and computed_fields.
package terraform

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/driftrules/driftrules/internal/dialect"
	"github.com/driftrules/driftrules/internal/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A File is one of a module's.
type File struct {
	Name string
	Data []byte
}

// Import returns a source for each Kubernetes provider and resource in the files of one module.
func Import(files []File, limits yamlfile.Limits) ([]dialect.Source, error) {
	m := module{locals: map[string]hcl.Expression{}}
	var blocks hcl.Blocks
	for _, file := range files {
		found, err := parse(file, limits)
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
	var sources []dialect.Source
	for _, block := range blocks {
		// Terraform's updates leave ignored fields as they are.
		source := dialect.Source{Position: at(block.DefRange), Reach: dialect.NoApplication, OnSync: rules.Keep}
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

func (m module) provider(block *hcl.Block) []dialect.Rule {
	rule := dialect.Rule{Position: at(block.DefRange)}
	for regex, place := range m.strings(block.Body, "ignore_annotations", &rule.Notes) {
		rule.Parts = append(rule.Parts, rules.Rule{Position: place, Annotations: key(regex)})
	}
	for regex, place := range m.strings(block.Body, "ignore_labels", &rule.Notes) {
		rule.Parts = append(rule.Parts, rules.Rule{Position: place, Labels: key(regex)})
	}
	if len(rule.Parts)+len(rule.Notes) == 0 {
		return nil
	}
	if len(rule.Parts) > 0 {
		rule.Notes.Add(rule.Position, dialect.Broader, "Terraform hid these keys only on the provider's own resources, only where they did not declare them, and not on pod templates; "+
			"Argo CD passes over keys that Git lacks anyway, so the rule may not be needed")
	}
	return []dialect.Rule{rule}
}

func key(regex string) []rules.Key {
	if regex == "" {
		return []rules.Key{{Glob: "*"}}
	}
	return []rules.Key{{Regex: regex}}
}

func at(place hcl.Range) rules.Position {
	return rules.Position{File: place.Filename, Line: place.Start.Line, Column: place.Start.Column}
}
