package importer

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// terraformExtensions are those of the files that Terraform and OpenTofu read, which .json may follow.
var terraformExtensions = []string{".tf", ".tofu"}

// isTerraformFile reports whether a file's name has one of terraformExtensions.
func isTerraformFile(name string) bool {
	return slices.Contains(terraformExtensions, filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".json")))
}

var topLevel = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "locals"},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}},
}}

func parseTerraform(file terraformFile, limits settings.Limits) (hcl.Blocks, error) {
	text, err := yamlfile.Text(file.data)
	if err != nil {
		return nil, &yamlfile.Error{File: file.name, Err: err}
	}
	// HCL's parsers recurse without a limit.
	if line := tooDeepAt(text, int(limits.Nesting.Max)); line > 0 {
		return nil, &yamlfile.Error{File: file.name, Line: line, Err: limits.Nesting.Exceeded()}
	}
	var parsed *hcl.File
	var faults hcl.Diagnostics
	if strings.EqualFold(filepath.Ext(file.name), ".json") {
		parsed, faults = json.Parse(text, file.name)
	} else {
		parsed, faults = hclsyntax.ParseConfig(text, file.name, hcl.InitialPos)
	}
	if faults.HasErrors() {
		return nil, syntaxError(file.name, faults[0])
	}
	content, _, faults := parsed.Body.PartialContent(topLevel)
	if faults.HasErrors() {
		return nil, syntaxError(file.name, faults[0])
	}
	return content.Blocks, nil
}

// syntaxError leaves out the fault's detail, which may quote a secret.
func syntaxError(name string, fault *hcl.Diagnostic) error {
	if fault.Subject == nil {
		return fmt.Errorf("%s: invalid Terraform: %s", name, fault.Summary)
	}
	start := fault.Subject.Start
	return &yamlfile.Error{File: name, Line: start.Line, Column: start.Column, Err: errors.New("invalid Terraform: " + fault.Summary)}
}

// tooDeepAt returns the line on which brackets, or operators that nest, pass the limit, and 0 if none do.
func tooDeepAt(text []byte, limit int) int {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // the parser reports the same faults
	var outside []int
	depth := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			outside, depth = append(outside, depth), depth+1
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(outside) - 1; last >= 0 {
				outside, depth = outside[:last], outside[last]
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			// A new item or attribute ends the operators of the last.
			if depth = 0; len(outside) > 0 {
				depth = outside[len(outside)-1] + 1
			}
		}
		if depth > limit {
			return token.Range.Start.Line
		}
	}
	return 0
}

// attribute returns an attribute's expression, or nil. The body may be nil.
func attribute(body hcl.Body, name string) hcl.Expression {
	if body == nil {
		return nil
	}
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	if found := content.Attributes[name]; found != nil {
		return found.Expr
	}
	return nil
}

// nested returns one of a body's blocks of a type, or nil if it is absent or generated blocks hide which it is.
func nested(body hcl.Body, blockType string, index int) hcl.Body {
	if body == nil {
		return nil
	}
	blocks := []hcl.BlockHeaderSchema{{Type: blockType}, {Type: "dynamic", LabelNames: []string{"type"}}}
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: blocks})
	for _, block := range content.Blocks {
		switch {
		case block.Type == blockType && index == 0:
			return block.Body
		case block.Type == blockType:
			index--
		case block.Labels[0] == blockType:
			return nil
		}
	}
	return nil
}
