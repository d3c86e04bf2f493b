package report

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/job/lint"
	"github.com/driftrules/driftrules/pkg/rules"
)

// These are the parts of SARIF 2.1.0 that findings fill.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		Version        string      `json:"version"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     rules.Severity  `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region,omitzero"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
	}
)

const projectURL = "https://github.com/driftrules/driftrules"

func sarif(findings []lint.Finding) sarifLog {
	driver := sarifDriver{Name: "driftrules", Version: settings.Version(), InformationURI: projectURL, Rules: []sarifRule{}}
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(findings))}
	for i, f := range findings {
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Check })
		if index < 0 {
			index, driver.Rules = len(driver.Rules), append(driver.Rules, sarifRule{f.Check, sarifText{check.ByID(f.Check).Summary}})
		}
		var location sarifLocation
		location.Physical.Artifact.URI = uriOf(f.Position.File)
		location.Physical.Region = sarifRegion{f.Position.Line, f.Position.Column}
		run.Results[i] = sarifResult{f.Check, index, f.Severity, sarifText{linkEscaper.Replace(f.Message)}, []sarifLocation{location}}
	}
	run.Tool.Driver = driver
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}

// linkEscaper keeps users' text from reading as an embedded link, which is [text](target).
var linkEscaper = strings.NewReplacer("](", `\](`)

func uriOf(file string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
