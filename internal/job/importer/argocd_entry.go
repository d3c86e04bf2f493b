package importer

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

const (
	pointersKey = "jsonPointers"
	jqKey       = "jqPathExpressions"
	managersKey = "managedFieldsManagers"
)

var (
	targetKeys = []string{"group", "kind", "name", "namespace"}
	listKeys   = []string{pointersKey, jqKey, managersKey}
)

// fields are an entry's values by key.
type fields map[string]*yaml.Node

// fields reads an entry, and takes a misspelt key, or another tool's, for the one that was meant.
func (r argoReader) fields(rule *Rule, entry *yaml.Node, known []string) fields {
	found := fields{}
	for _, field := range yamlfile.Fields(entry) {
		key := field.Key.Value
		nearest, near := pattern.Nearest(key, known)
		near = near && pattern.IsTypo(key, nearest)
		if key == "paths" || key == "fields" {
			nearest, near = pointersKey, true
		}
		switch {
		case slices.Contains(known, key):
			found[key] = field.Value
		case near && yamlfile.Lookup(entry, nearest) == nil:
			rule.Revive(r.at(field.Key), "Argo CD has no field "+key, nearest)
			found[nearest] = field.Value
		default:
			rule.Notes.Add(r.at(field.Key), Dropped, "Argo CD has no field %q here, so it had no effect", key)
		}
	}
	return found
}

func (r argoReader) addLists(rule *Rule, entry fields) {
	listed := 0
	items := func(key string) []*yaml.Node {
		texts := r.at.Texts(entry[key], key, &rule.Notes)
		listed += len(texts)
		return slices.DeleteFunc(texts, r.isGenerated)
	}
	for _, pointer := range items(pointersKey) {
		rule.AddPointer(r.at(pointer), pointer.Value)
	}
	for _, expression := range items(jqKey) {
		addJQ(rule, r.at(expression), expression.Value)
	}
	for _, manager := range items(managersKey) {
		rule.Parts = append(rule.Parts, rules.Rule{Position: r.at(manager), Managers: []string{manager.Value}})
	}
	if listed == 0 {
		rule.Notes.Add(rule.Position, Dropped, "the entry names no field, so it had no effect; to ignore a whole object, write a rule with all: true")
	}
}
