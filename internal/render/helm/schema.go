package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// checkSchemas refuses a values schema that would make Helm read a file or a URL, which no setting of Helm's prevents.
func checkSchemas(c *chart.Chart) error {
	if len(c.Schema) > 0 {
		if err := checkSchema(c.Schema); err != nil {
			return fmt.Errorf("%s/%s: %w", c.ChartFullPath(), chartutil.SchemafileName, err)
		}
	}
	for _, subchart := range c.Dependencies() {
		if err := checkSchemas(subchart); err != nil {
			return err
		}
	}
	return nil
}

func checkSchema(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var schema any
	if err := decoder.Decode(&schema); err != nil {
		return err
	}
	return checkReferences(schema)
}

// checkReferences looks everywhere, even in defaults and examples, since a reference can point into those.
func checkReferences(node any) error {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			if err := checkReferences(item); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, value := range node {
			if text, ok := value.(string); ok && reachesOutside(key, text) {
				return fmt.Errorf("%s %q leads outside the schema; copy what it names into the schema, and refer to that with #", key, text)
			}
			if err := checkReferences(value); err != nil {
				return err
			}
		}
	}
	return nil
}

func reachesOutside(key, value string) bool {
	switch key {
	case "$ref", "$dynamicRef", "$recursiveRef":
		return !strings.HasPrefix(value, "#") && value != ""
	case "$schema":
		// The standard dialects are built in; Helm 4 fetches any other.
		address, err := url.Parse(value)
		return err != nil || address.Host != "json-schema.org" && value != ""
	case "$id", "id":
		// This is the base of every reference below it, # included.
		return strings.HasPrefix(strings.ToLower(value), "file:")
	}
	return false
}
