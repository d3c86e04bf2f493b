package ignoredifferences_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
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

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

func (f *form) keys() []string { return slices.Sorted(maps.Keys(f.fields)) }

// drawKeys returns the keys that lead to some plain value. Each is as likely as there is much to find below it.
func (f *form) drawKeys(r *rand.Rand) []string {
	if f.item != nil {
		return f.item.drawKeys(r)
	}
	var weighted []string
	for _, key := range f.keys() {
		weighted = append(weighted, slices.Repeat([]string{key}, f.fields[key].depth())...)
	}
	if weighted == nil {
		return nil
	}
	key := pick(r, weighted)
	return append([]string{key}, f.fields[key].drawKeys(r)...)
}

func (f *form) depth() int {
	if f.item != nil {
		return f.item.depth()
	}
	deepest := 0
	for _, child := range f.fields {
		deepest = max(deepest, child.depth())
	}
	return deepest + 1
}

// draw returns a small value, which mostly has the field that the keys lead to.
func (f *form) draw(r *rand.Rand, keys []string) any {
	switch {
	case f.values != nil:
		return pick(r, f.values)
	case f.item != nil:
		items := f.withItem(r, nil, keys)
		for range r.IntN(3) {
			items = f.withItem(r, items, pick(r, [][]string{keys, nil}))
		}
		return items
	}
	content := map[string]any{}
	for _, key := range f.keys() {
		if slices.Contains(f.required, key) || !slices.Contains(f.oneOf, key) && r.IntN(4) == 0 {
			content[key] = f.fields[key].draw(r, nil)
		}
	}
	if f.oneOf != nil {
		f.set(r, content, pick(r, f.oneOf), nil)
	}
	if len(keys) > 0 {
		f.set(r, content, keys[0], keys[1:])
	}
	return f.withoutMisfits(content)
}

func (f *form) set(r *rand.Rand, content map[string]any, key string, below []string) {
	if slices.Contains(f.oneOf, key) {
		maps.DeleteFunc(content, func(other string, _ any) bool { return slices.Contains(f.oneOf, other) })
	}
	content[key] = f.fields[key].draw(r, below)
}

func (f *form) withoutMisfits(content map[string]any) map[string]any {
	maps.DeleteFunc(content, func(key string, _ any) bool { return !f.fitsType(key, content) })
	return content
}

func (f *form) fitsType(key string, content map[string]any) bool {
	return f.onlyWith[key] == "" || content["type"] == nil || content["type"] == f.onlyWith[key]
}

func (f *form) withItem(r *rand.Rand, items []any, keys []string) []any {
	item := f.item.draw(r, keys)
	if f.identity != nil && slices.ContainsFunc(items, func(other any) bool { return f.idOf(other) == f.idOf(item) }) {
		return items
	}
	return slices.Insert(items, r.IntN(len(items)+1), item)
}

func (f *form) idOf(item any) string {
	var parts []string
	for _, field := range f.identity {
		parts = append(parts, fmt.Sprint(field, "=", item.(map[string]any)[field]))
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// edit returns a value with one change, at or below the field that the keys lead to.
func (f *form) edit(r *rand.Rand, value any, keys []string) any {
	if f.values != nil {
		return f.draw(r, nil)
	}
	if items, isList := value.([]any); isList {
		items = slices.Clone(items)
		switch i, change := r.IntN(len(items)), r.IntN(6); {
		case len(keys) > 0 || change > 2:
			if edited := f.item.edit(r, items[i], keys); f.identity == nil || f.idOf(edited) == f.idOf(items[i]) {
				items[i] = edited
			}
		case change == 0 && len(items) > 1:
			items = slices.Delete(items, i, i+1)
		case change == 1:
			slices.Reverse(items)
		default:
			items = f.withItem(r, items, nil)
		}
		return items
	}
	content, key := maps.Clone(value.(map[string]any)), pick(r, f.keys())
	isNeeded := slices.Contains(f.required, key) || f.needsOne && slices.Contains(f.oneOf, key)
	switch {
	case len(keys) > 0 && content[keys[0]] != nil:
		content[keys[0]] = f.fields[keys[0]].edit(r, content[keys[0]], keys[1:])
	case content[key] == nil:
		f.set(r, content, key, nil)
	case !isNeeded && r.IntN(2) == 0:
		delete(content, key)
	default:
		content[key] = f.fields[key].edit(r, content[key], nil)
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
	for _, key := range f.keys() {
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
