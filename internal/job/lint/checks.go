package lint

import (
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/pkg/rules"
)

// The ids of lint's own checks. People write them in comments and CI reads them, so none may change.
const (
	invalidYAML    = "invalid-yaml"
	misplaced      = "misplaced"
	unknownField   = "unknown-field"
	repeatedKey    = "repeated-key"
	scalarNotList  = "scalar-not-list"
	wrongType      = "wrong-type"
	noPaths        = "no-paths"
	missingKind    = "missing-kind"
	wrongKind      = "wrong-kind"
	missingGroup   = "missing-group"
	versionedGroup = "versioned-group"
	wrongGroup     = "wrong-group"
	globName       = "glob-name"
	clusterScoped  = "cluster-scoped"

	noLeadingSlash  = "no-leading-slash"
	unescapedSlash  = "unescaped-slash"
	wildcardPointer = "wildcard-pointer"
	wholeObject     = "whole-object"
	indexByValue    = "index-by-value"
	impossiblePath  = "impossible-path"
	invalidJQ       = "invalid-jq"
	unquotedKey     = "unquoted-key"

	invalidKey      = "invalid-key"
	deadManagers    = "dead-managers"
	replacedEntry   = "replaced-entry"
	misspeltRespect = "misspelt-respect"

	failsOnNull = "fails-on-null"
	secretTwin  = "secret-twin"
)

// A Check is one class of finding.
type Check struct {
	ID string
	// Severity is the one that it has in Argo CD's configuration. In a rules file the compiler decides.
	Severity rules.Severity
	// Fixable says that --fix mends it where the meaning is beyond doubt.
	Fixable bool
	Summary string
}

// Checks lists what lint finds in Argo CD's configuration, errors first. A rules file also gets the compiler's checks.
var Checks = []Check{
	{invalidYAML, rules.Error, false, "A file, or the text of an argocd-cm value, is not YAML."},
	{misplaced, rules.Error, false, "ignoreDifferences or the Respect option stands at a level where Argo CD does not read it."},
	{unknownField, rules.Error, true, "A field is unknown or misspelt."},
	{repeatedKey, rules.Error, false, "A key stands twice in one mapping, and the first is lost."},
	{scalarNotList, rules.Error, true, "One string stands where a list belongs."},
	{wrongType, rules.Error, false, "A value is of another type than Argo CD reads."},
	{noPaths, rules.Error, false, "An entry has no pointer, jq expression or manager."},
	{missingKind, rules.Error, false, "An entry has no kind."},
	{wrongKind, rules.Error, true, "A kind is misspelt, in the wrong case, or a malformed glob."},
	{missingGroup, rules.Error, true, "A kind outside the core group has no group."},
	{versionedGroup, rules.Error, true, "A group holds a version, such as apps/v1."},
	{wrongGroup, rules.Error, true, "A group is not the kind's, is in the wrong case, or is the word core."},
	{globName, rules.Error, false, "A name or a namespace holds a pattern, but is compared exactly."},
	{clusterScoped, rules.Error, true, "An entry gives a namespace to a kind that has none."},
	{noLeadingSlash, rules.Error, true, "A pointer does not start with a slash."},
	{unescapedSlash, rules.Error, true, "A slash inside a key is not written as ~1."},
	{wildcardPointer, rules.Error, false, "A pointer holds a wildcard or brackets."},
	{wholeObject, rules.Error, false, "A path names the whole object, or its kind."},
	{indexByValue, rules.Error, false, "A path takes a name from a list, as if it were a mapping."},
	{impossiblePath, rules.Error, true, "No object can have the field: it is misspelt, inside a string, or under a key that Kubernetes forbids."},
	{invalidJQ, rules.Error, true, "A jq expression does not parse or compile, which fails every comparison."},
	{unquotedKey, rules.Error, true, "In jq, a key with a dot, a dash or a slash is not quoted."},
	{check.NotAPath, rules.Error, false, "A jq expression computes a value instead of naming fields."},
	{invalidKey, rules.Error, true, "Kubernetes or Argo CD rejects a key of argocd-cm, or passes over it."},
	{deadManagers, rules.Error, true, "Managers stand under an argocd-cm key where Argo CD does not look for them."},
	{replacedEntry, rules.Error, false, "A split key silently replaces an entry of resource.customizations."},
	{misspeltRespect, rules.Error, false, "A sync option is close to RespectIgnoreDifferences=true, but is not it."},

	{check.FrozenList, rules.Warning, false, "Under Respect, a path passes through a list without a merge key: Git's other changes to that list are never applied."},
	{check.BreaksSync, rules.Warning, false, "Under Respect, a path covers metadata.managedFields: syncs fail."},
	{check.RemovedItem, rules.Warning, false, "Under Respect, a path passes through a keyed list: removing an item in Git makes the sync fail."},
	{secretTwin, rules.Warning, false, "A Secret's stringData is ignored without its data, or under Respect its data without its stringData."},
	{check.HiddenDeletions, rules.Warning, false, "A path covers the last-applied annotation, so fields deleted in Git show as Synced."},
	{check.BroadIgnore, rules.Warning, false, "A path or a manager hides more than drift, such as the data of every Secret."},
	{check.ShiftedIndex, rules.Warning, false, "An earlier path removes a list item, so a later index names another item."},
	{failsOnNull, rules.Warning, false, "A jq expression fails where one list is absent, and then ignores nothing in that object."},
	{check.OneSidedCondition, rules.Warning, false, "A jq condition on labels or annotations is tested on the live and the desired object separately."},
	{check.UnknownKind, rules.Warning, false, "A kind is not known in its group, or has left it."},
	{check.UnknownPath, rules.Warning, false, "A built-in kind has no such field, as of Kubernetes 1.32."},
}

// Describe returns a check of lint's or of the compiler's.
func Describe(id string) Check {
	if i := slices.IndexFunc(Checks, func(c Check) bool { return c.ID == id }); i >= 0 {
		return Checks[i]
	}
	described := Check{ID: id, Severity: rules.Error}
	if i := slices.IndexFunc(check.All, func(c check.Check) bool { return c.ID == id }); i >= 0 {
		described.Summary = check.All[i].Summary
	}
	return described
}

// A fault is a finding that has no place yet.
type fault struct{ check, message string }

func (f *fault) isError() bool { return f != nil && Describe(f.check).Severity == rules.Error }
