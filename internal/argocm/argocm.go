// Package argocm names the keys of argocd-cm that hold ignore rules.
package argocm

const (
	// LegacyKey holds a map of all customizations, by group/Kind.
	LegacyKey = "resource.customizations"
	// KeyPrefix starts the key for one kind, which ends in group_Kind, Kind, _Kind or all.
	KeyPrefix = LegacyKey + ".ignoreDifferences."
)
