package ignoredifferences_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// A form says which values a field may have. The sync test draws objects from forms, and takes an object that breaks its
// form as one that the API server would refuse. They are written from the Kubernetes API reference, without the compiler's tables.
type form struct {
	values []any // of a scalar

	fields   map[string]*form // of an object
	required []string
	// oneOf are fields that exclude each other. If needsOne is set, one of them must be there.
	oneOf    []string
	needsOne bool
	// onlyWith gives the value of the field "type" that a field needs, which is also the default.
	onlyWith map[string]string

	item *form // of a list
	// identity are the fields that tell the items apart. Without any, the list is one value.
	identity []string
	// ordered says that the order of the items has a meaning.
	ordered bool
}

type fields = map[string]*form

func oneValueOf(values ...any) *form { return &form{values: values} }

func objectOf(all fields, required ...string) *form { return &form{fields: all, required: required} }

func (f *form) choosing(needsOne bool, names ...string) *form {
	f.oneOf, f.needsOne = names, needsOne
	return f
}

func listOf(item *form, identity ...string) *form {
	item.required = append(item.required, identity...)
	return &form{item: item, identity: identity}
}

func inOrder(list *form) *form {
	list.ordered = true
	return list
}

var (
	text   = oneValueOf("x", "y", "z")
	number = oneValueOf(int64(1), int64(2), int64(3))
	name   = oneValueOf("a", "b", "c")
	labels = objectOf(fields{"k": text, "l": text})
)

func containers() *form {
	reference := objectOf(fields{"name": name, "key": text}, "key")
	source := objectOf(fields{"secretKeyRef": reference, "configMapKeyRef": reference}).choosing(true, "secretKeyRef", "configMapKeyRef")
	variable := objectOf(fields{"name": name, "value": text, "valueFrom": source}).choosing(false, "value", "valueFrom")
	probe := objectOf(fields{
		"periodSeconds": number, "tcpSocket": objectOf(fields{"port": number}, "port"),
		"httpGet": objectOf(fields{"port": number, "path": text}, "port"),
	}).choosing(true, "httpGet", "tcpSocket")
	return listOf(objectOf(fields{
		"name": name, "image": text, "args": listOf(oneValueOf("x", "y")), "env": inOrder(listOf(variable, "name")), "livenessProbe": probe,
		"resources":    objectOf(fields{"limits": objectOf(fields{"cpu": oneValueOf("1", "2"), "memory": oneValueOf("1Gi", "2Gi")})}),
		"volumeMounts": listOf(objectOf(fields{"mountPath": text, "name": name, "readOnly": oneValueOf(true)}, "name"), "mountPath"),
	}, "image"), "name")
}

func workload(strategyField, otherType, parameter string) *form {
	volume := objectOf(fields{
		"name": name, "emptyDir": objectOf(fields{"sizeLimit": oneValueOf("1Gi", "2Gi"), "medium": oneValueOf("Memory")}),
		"configMap":             objectOf(fields{"name": name, "defaultMode": number}, "name"),
		"persistentVolumeClaim": objectOf(fields{"claimName": name, "readOnly": oneValueOf(true)}, "claimName"),
	}).choosing(true, "emptyDir", "configMap", "persistentVolumeClaim")
	strategy := objectOf(fields{"type": oneValueOf("RollingUpdate", otherType), "rollingUpdate": objectOf(fields{parameter: number})})
	strategy.onlyWith = map[string]string{"rollingUpdate": "RollingUpdate"}
	pod := objectOf(fields{
		"containers": containers(), "initContainers": inOrder(containers()), "volumes": listOf(volume, "name"), "nodeSelector": labels,
		"tolerations": listOf(objectOf(fields{"key": name, "value": text}, "key")),
	}, "containers")
	template := objectOf(fields{"metadata": objectOf(fields{"annotations": labels}), "spec": pod}, "spec")
	return objectOf(fields{"replicas": number, strategyField: strategy, "template": template}, "template")
}

// A kind has the form of one field, which holds its content.
type kind struct {
	apiVersion, name, field string
	form                    *form
}

var kinds = []kind{
	{"apps/v1", "Deployment", "spec", workload("strategy", "Recreate", "maxSurge")},
	{"apps/v1", "StatefulSet", "spec", workload("updateStrategy", "OnDelete", "partition")},
	{"v1", "Service", "spec", objectOf(fields{"selector": labels, "ports": listOf(objectOf(fields{
		"port": number, "protocol": oneValueOf("TCP", "TCP", "UDP"), "name": name, "targetPort": number,
	}), "port", "protocol")}, "ports")},
	{"v1", "ConfigMap", "data", labels},
	{"policy/v1", "PodDisruptionBudget", "spec", objectOf(fields{
		"minAvailable": number, "maxUnavailable": number, "selector": objectOf(fields{"matchLabels": labels}, "matchLabels"),
	}, "selector").choosing(false, "minAvailable", "maxUnavailable")},
	{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "webhooks", listOf(objectOf(fields{
		"name": name, "timeoutSeconds": number, "rules": listOf(objectOf(fields{"scope": text}, "scope")),
		"clientConfig": objectOf(fields{
			"caBundle": text, "url": text, "service": objectOf(fields{"name": name, "port": number}, "name"),
		}).choosing(true, "url", "service"),
	}, "clientConfig"), "name")},
	{"example.com/v1", "Widget", "spec", objectOf(fields{
		"size": number, "byName": objectOf(fields{"a": labels, "b": labels}), "hosts": listOf(oneValueOf("x", "y")),
		"routes": listOf(objectOf(fields{"name": name, "weight": number, "labels": labels}), "name"),
	}, "size")},
}

func (f *form) draw(t *rapid.T) any {
	switch {
	case f.values != nil:
		return rapid.SampledFrom(f.values).Draw(t, "value")
	case f.item != nil:
		var items []any
		for range rapid.IntRange(1, 3).Draw(t, "items") {
			items = f.withItem(t, items)
		}
		return items
	}
	content := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(f.fields)) {
		if slices.Contains(f.required, key) || rapid.IntRange(0, 2).Draw(t, key) > 0 {
			content[key] = f.fields[key].draw(t)
		}
	}
	if f.oneOf != nil {
		f.choose(t, content, rapid.SampledFrom(f.oneOf).Draw(t, "choice"))
	}
	return f.withoutMisfits(content)
}

func (f *form) choose(t *rapid.T, content map[string]any, key string) {
	if slices.Contains(f.oneOf, key) {
		maps.DeleteFunc(content, func(other string, _ any) bool { return slices.Contains(f.oneOf, other) })
	}
	content[key] = f.fields[key].draw(t)
}

func (f *form) withoutMisfits(content map[string]any) map[string]any {
	maps.DeleteFunc(content, func(key string, _ any) bool { return !f.fitsType(key, content) })
	return content
}

func (f *form) fitsType(key string, content map[string]any) bool {
	return f.onlyWith[key] == "" || content["type"] == nil || content["type"] == f.onlyWith[key]
}

func (f *form) withItem(t *rapid.T, items []any) []any {
	item := f.item.draw(t)
	if f.identity != nil && slices.ContainsFunc(items, func(other any) bool { return f.idOf(other) == f.idOf(item) }) {
		return items
	}
	return slices.Insert(items, rapid.IntRange(0, len(items)).Draw(t, "position"), item)
}

func (f *form) idOf(item any) string {
	var parts []string
	for _, field := range f.identity {
		parts = append(parts, fmt.Sprint(field, "=", item.(map[string]any)[field]))
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// edit returns a value with one change. It mostly stays near a field, given by its keys, since that is where a rule does harm.
func (f *form) edit(t *rapid.T, value any, near []string) any {
	if f.values != nil {
		return f.draw(t)
	}
	deeper := rapid.IntRange(0, 3).Draw(t, "deeper") > 0
	if items, isList := value.([]any); isList {
		items = slices.Clone(items)
		i := rapid.IntRange(0, len(items)-1).Draw(t, "index")
		switch change := rapid.IntRange(0, 2).Draw(t, "change"); {
		case deeper:
			if edited := f.item.edit(t, items[i], near); f.identity == nil || f.idOf(edited) == f.idOf(items[i]) {
				items[i] = edited
			}
		case change == 0 && len(items) > 1:
			items = slices.Delete(items, i, i+1)
		case change == 1:
			slices.Reverse(items)
		default:
			items = f.withItem(t, items)
		}
		return items
	}
	content := maps.Clone(value.(map[string]any))
	key := rapid.SampledFrom(slices.Sorted(maps.Keys(f.fields))).Draw(t, "key")
	if len(near) > 0 && f.fields[near[0]] != nil && (len(f.required) > 0 && f.required[0] == near[0] || deeper) {
		key, near = near[0], near[1:]
	}
	isNeeded := slices.Contains(f.required, key) || f.needsOne && slices.Contains(f.oneOf, key)
	switch {
	case content[key] == nil:
		f.choose(t, content, key)
	case !isNeeded && rapid.IntRange(0, 4).Draw(t, "remove") == 4:
		delete(content, key)
	default:
		content[key] = f.fields[key].edit(t, content[key], near)
	}
	return f.withoutMisfits(content)
}

// setDefaults fills in the type of a strategy, and the field that goes with it, as the API server does.
func (f *form) setDefaults(value any) {
	content, _ := value.(map[string]any)
	for key, field := range f.fields {
		for dependent, itsType := range field.onlyWith {
			strategy, _ := content[key].(map[string]any)
			if strategy == nil {
				strategy = map[string]any{}
				content[key] = strategy
			}
			if strategy["type"] = cmp.Or(strategy["type"], any(itsType)); strategy["type"] == itsType && strategy[dependent] == nil {
				strategy[dependent] = map[string]any{}
			}
		}
	}
}

// misfit returns why the API server would refuse a value, or "".
func (f *form) misfit(value any) string {
	items, _ := value.([]any)
	for _, item := range items {
		if why := f.item.misfit(item); why != "" {
			return why
		}
	}
	content, isObject := value.(map[string]any)
	chosen := slices.DeleteFunc(slices.Clone(f.oneOf), func(key string) bool { return content[key] == nil })
	if isObject && (len(chosen) > 1 || f.needsOne && len(chosen) == 0) {
		return fmt.Sprintf("%v needs one of %v", content, f.oneOf)
	}
	for key := range content {
		if f.fields[key] == nil {
			return fmt.Sprintf("%v has the unknown field %s", content, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f.fields)) {
		switch {
		case content[key] == nil && slices.Contains(f.required, key):
			return fmt.Sprintf("%v needs %s", content, key)
		case content[key] == nil:
		case !f.fitsType(key, content):
			return fmt.Sprintf("%v cannot have %s", content, key)
		default:
			if why := f.fields[key].misfit(content[key]); why != "" {
				return why
			}
		}
	}
	return ""
}

// addLeaves files each plain value under a path that names items by identity, so that it can be compared across versions of
// an object. The order of a list counts as a value if it has a meaning.
func (f *form) addLeaves(leaves map[string]string, at string, value any) {
	switch content := value.(type) {
	case map[string]any:
		for key, child := range content {
			f.fields[key].addLeaves(leaves, at+"."+key, child)
		}
	case []any:
		for i, item := range content {
			f.item.addLeaves(leaves, at+f.stepTo(i, item), item)
			if f.ordered && len(content) > 1 {
				leaves[at+order] += f.stepTo(i, item)
			}
		}
	case nil: // the API server drops it
	default:
		leaves[at] = fmt.Sprint(value)
	}
}

const order = " (order)"

func (f *form) stepTo(index int, item any) string {
	if f.identity == nil {
		return fmt.Sprintf("[%d]", index)
	}
	return f.idOf(item)
}

// named returns the fields that steps lead to in a value, spelt as in addLeaves. Only list items need to exist.
func (f *form) named(at string, value any, steps []step) (found []string) {
	if len(steps) == 0 {
		return []string{at}
	}
	content, _ := value.(map[string]any)
	for key, field := range f.fields {
		if steps[0].key != nil && steps[0].key(key) {
			found = append(found, field.named(at+"."+key, content[key], steps[1:])...)
		}
	}
	items, _ := value.([]any)
	for i, item := range items {
		if steps[0].item != nil && steps[0].item(i, item) {
			found = append(found, f.item.named(at+f.stepTo(i, item), item, steps[1:])...)
		}
	}
	if f.item != nil && len(steps) == 1 && steps[0].text == everyStep.text {
		found = append(found, at)
	}
	return found
}
