package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

var (
	fileURL = regexp.MustCompile(`^(?i)file:`)
	httpURL = regexp.MustCompile(`^(?i)https?://`)
	// Helm 4 has these dialects built in, and fetches any other.
	knownDialect = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)
)

// checkSchemas refuses a values schema that would make Helm read a file or a URL, which no setting of Helm's prevents.
func (r release) checkSchemas(c *chart.Chart) error {
	// A schema in the cache has passed this check.
	if len(c.Schema) > 0 && (!r.in.Reuse || cache.schemas[string(c.Schema)] == nil) {
		if err := r.checkSchema(c.Schema); err != nil {
			return fmt.Errorf("%s/%s: %w", c.ChartFullPath(), chartutil.SchemafileName, err)
		}
	}
	for _, subchart := range c.Dependencies() {
		if err := r.checkSchemas(subchart); err != nil {
			return err
		}
	}
	return nil
}

func (r release) checkSchema(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var schema any
	if err := decoder.Decode(&schema); err != nil {
		return err
	}
	return r.checkReferences(schema)
}

// checkReferences looks everywhere, even in defaults and examples, since a reference can point into those.
func (r release) checkReferences(node any) error {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			if err := r.checkReferences(item); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, value := range node {
			if text, ok := value.(string); ok {
				if err := r.checkKeyword(key, text); err != nil {
					return fmt.Errorf("%s %q: %w", key, text, err)
				}
			} else if err := r.checkReferences(value); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkKeyword is stricter for a helm program, whose HTTP requests cannot be cut off as the library's are.
func (r release) checkKeyword(key, value string) error {
	isBase := key == "$id" || key == "id"
	isReference := key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef" || key == "$schema" && !knownDialect.MatchString(value)
	switch {
	case (isBase || isReference) && fileURL.MatchString(value):
		return source.ErrOutside
	case !isReference || r.in.Settings.Helm == "" || value == "" || strings.HasPrefix(value, "#"):
		return nil
	case !httpURL.MatchString(value):
		return source.ErrOutside // Helm 4 takes it for a file
	case !r.in.Settings.AllowRemote:
		return fmt.Errorf("the helm program %w for it", source.ErrRemote)
	}
	return nil
}
