package argoapp

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// A Template is how an ApplicationSet makes its Applications.
type Template struct {
	SetName string
	// IsGo is its goTemplate, and Patch its templatePatch.
	IsGo  bool
	Patch string

	setLabels map[string]string
}

// A templatePatch is a Go template, so it is searched rather than parsed.
var (
	setsEntries     = regexp.MustCompile(`(?m)^[^#\n]*\bignoreDifferences["']?\s*:`)
	setsSyncOptions = regexp.MustCompile(`(?m)^[^#\n]*\bsyncOptions["']?\s*:`)
	setsRespect     = regexp.MustCompile(`(?m)^[^#\n]*` + ignoredifferences.Respect)
)

// fit makes sure that what was compiled reaches the Applications unchanged.
func (t *Template) fit(spec *ignoredifferences.Spec) error {
	switch {
	case len(spec.Entries) > 0 && setsEntries.MatchString(t.Patch):
		return errors.New("its templatePatch sets ignoreDifferences, which would discard the compiled entries; " +
			"move those entries into the template or the rules file")
	case spec.AddRespect && setsSyncOptions.MatchString(t.Patch) && !setsRespect.MatchString(t.Patch):
		return errors.New("its templatePatch sets syncOptions, which would discard " + ignoredifferences.Respect +
			"; add that option to the patch's list")
	}
	var err error
	spec.Entries, err = t.Escape(spec.Entries)
	return err
}

// Escape returns entries as the template must hold them, so that {{ is not taken for a parameter.
func (t *Template) Escape(entries []stored.Entry) ([]stored.Entry, error) {
	var escaped []stored.Entry
	for _, entry := range entries {
		entry = *entry.DeepCopy()
		if err := t.escape(&entry); err != nil {
			return nil, err
		}
		escaped = append(escaped, entry)
	}
	return escaped, nil
}

func (t *Template) escape(entry *v1alpha1.ResourceIgnoreDifferences) error {
	// Two braces in a row are valid jq only inside a string, where an escape can spell them.
	for i, expression := range entry.JQPathExpressions {
		entry.JQPathExpressions[i] = strings.ReplaceAll(expression, "{{", `\u007b\u007b`)
	}
	for _, list := range [][]string{entry.JSONPointers, entry.ManagedFieldsManagers} {
		for i, text := range list {
			if list[i] = AsText(text); list[i] != text && !t.IsGo {
				return fmt.Errorf("it would take the {{ in %q for a parameter; set goTemplate: true, or name the field with jq", text)
			}
		}
	}
	return nil
}

// AsText returns text that a Go template prints unchanged.
func AsText(text string) string { return strings.ReplaceAll(text, "{{", `{{ "{{" }}`) }
