package declared

import (
	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/compiler/diagnose"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// IgnoreApplicationDifferences is an ApplicationSet's own list, for the Applications that it generates.
const IgnoreApplicationDifferences = "ignoreApplicationDifferences"

// setEntries reads that list from an ApplicationSet's spec.
func (r reader) setEntries(spec *yaml.Node) {
	r.seen[spec] = spec != nil
	r.eachMapping(yamlfile.Lookup(spec, IgnoreApplicationDifferences), IgnoreApplicationDifferences, reader.setEntry)
	template := yamlfile.Lookup(spec, "template", "spec")
	if yamlfile.Lookup(template, "sources") == nil || yamlfile.Lookup(template, "source") != nil ||
		yamlfile.TextAt(spec, "templatePatch") != "" {
		return
	}
	for _, entry := range r.owner.Entries {
		for _, item := range entry.Items {
			paths := stored.Ignore{List: item.List, Text: item.Text}.Reach().Paths
			if entry.Feature == IgnoreApplicationDifferences && len(paths) == 1 && paths[0].HasPrefix("spec", "source") {
				item.in.addf(item.node, check.UnknownPath, "the template has sources, so its Applications have no spec.source").
					Advise("name spec.sources")
			}
		}
	}
}

func (r reader) setEntry(node *yaml.Node) {
	r = r.newEntry(IgnoreApplicationDifferences, node)
	fields := r.fields(node, []string{"name", pointersField, jqField}, false)
	r.entry.Scope = diagnose.Applications
	r.entry.Scope.Name = r.text(fields["name"])
	for _, problem := range diagnose.Scope(withoutTemplates(r.entry.Scope)).Problems {
		r.add(fields["name"].Value, problem)
	}
	if !r.lists(fields) && !r.isOpen(node) {
		r.addf(node, check.NoPaths, "the entry names no field, so it ignores nothing").
			Advise("add jsonPointers or jqPathExpressions, or remove it")
	}
}
