package fieldpath

import "k8s.io/apimachinery/pkg/runtime/schema"

// The kinds that have flat maps of their own.
var (
	ConfigMap = schema.GroupKind{Kind: "ConfigMap"}
	Secret    = schema.GroupKind{Kind: "Secret"}
	Service   = schema.GroupKind{Kind: "Service"}
)

// IsFlatMap reports whether p leads to a mapping from text to plain values, in an object of this kind.
// Keys there often hold dots and slashes.
func (p Path) IsFlatMap(kind schema.GroupKind) bool {
	switch {
	case p.HasSuffix("metadata", "annotations"), p.HasSuffix("metadata", "labels"),
		p.HasSuffix("matchLabels"), p.HasSuffix("nodeSelector"),
		p.HasSuffix("resources", "limits"), p.HasSuffix("resources", "requests"):
		return true
	case kind == ConfigMap, kind == Secret:
		return p.Is("data") || p.Is("stringData") || p.Is("binaryData")
	}
	return kind == Service && p.Is("spec", "selector")
}

// FlatParent returns the flat map that p names keys of.
func (p Path) FlatParent(kind schema.GroupKind) (Path, bool) {
	if len(p) == 0 {
		return nil, false
	}
	parent := p[:len(p)-1]
	return parent, parent.holdsOneKey(kind, p.Last().Key) && (!p.Last().OnLists() || p.Last().Kind == Every)
}

// holdsOneKey reports whether what follows p, starting with the word next, is a single key.
// Some custom resources have a label selector under the name nodeSelector.
func (p Path) holdsOneKey(kind schema.GroupKind, next string) bool {
	if p.HasSuffix("nodeSelector") && (next == "matchLabels" || next == "matchExpressions") {
		return false
	}
	return p.IsFlatMap(kind)
}
