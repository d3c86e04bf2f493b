// Package check is the registry of everything that driftrules reports. To add a check, give it an id and a line in All.
package check

import "slices"

// The ids of the checks. People write them under allow and in comments, and CI reads them, so none may change.
const (
	OneSidedCondition = "one-sided-condition"
	FrozenList        = "frozen-list"
	FrozenType        = "frozen-type"
	FrozenValue       = "frozen-value"
	HiddenValue       = "hidden-value"
	FrozenOrder       = "frozen-order"
	FrozenSelector    = "frozen-selector"
	DuplicateKey      = "duplicate-key"
	AddedItem         = "added-item"
	FrozenObject      = "frozen-object"
	BreaksSync        = "breaks-sync"
	RemovedItem       = "removed-item"
	ShiftedIndex      = "shifted-index"
	ServerSideDiff    = "server-side-diff"
	RoundedNumber     = "rounded-number"
	NotAPath          = "not-a-path"
	UnknownKind       = "unknown-kind"
	BroadIgnore       = "broad-ignore"
	HiddenDeletions   = "hidden-deletions"
	NoApplication     = "no-application"
	MassRemoval       = "mass-removal"

	InvalidRules   = "invalid-rules"
	InvalidMark    = "invalid-mark"
	NeedsManifests = "needs-manifests"
	NoSoundForm    = "no-sound-form"
	SyncConflict   = "sync-conflict"
	NotAMark       = "not-a-mark"
	UnreadMarks    = "unread-marks"
	UnreadRules    = "unread-rules"
	Corrected      = "corrected"
	UnknownPath    = "unknown-path"
	NoMatch        = "no-match"
	KeptOnSync     = "kept-on-sync"
	SyncOverwrites = "sync-overwrites"

	CannotWrite        = "cannot-write"
	NotWritten         = "not-written"
	NotLoaded          = "not-loaded"
	NotRendered        = "not-rendered"
	PartialApplication = "partial-application"
	EntriesRemoved     = "entries-removed"
	RespectRemoved     = "respect-removed"
	Given              = "given"
	Cycle              = "cycle"

	InvalidYAML    = "invalid-yaml"
	Misplaced      = "misplaced"
	UnknownField   = "unknown-field"
	RepeatedKey    = "repeated-key"
	ScalarNotList  = "scalar-not-list"
	WrongType      = "wrong-type"
	NoPaths        = "no-paths"
	MissingKind    = "missing-kind"
	WrongKind      = "wrong-kind"
	MissingGroup   = "missing-group"
	VersionedGroup = "versioned-group"
	WrongGroup     = "wrong-group"
	GlobName       = "glob-name"
	ClusterScoped  = "cluster-scoped"

	NoLeadingSlash  = "no-leading-slash"
	UnescapedSlash  = "unescaped-slash"
	WildcardPointer = "wildcard-pointer"
	WholeObject     = "whole-object"
	IndexByValue    = "index-by-value"
	ImpossiblePath  = "impossible-path"
	InvalidJQ       = "invalid-jq"
	UnquotedKey     = "unquoted-key"
	NeverTrue       = "never-true"

	InvalidKey      = "invalid-key"
	DeadManagers    = "dead-managers"
	ReplacedEntry   = "replaced-entry"
	MisspeltRespect = "misspelt-respect"

	FailsOnNull = "fails-on-null"
	SecretTwin  = "secret-twin"
	AlwaysTrue  = "always-true"
	ResetList   = "reset-list"
	NotRead     = "not-read"

	HiddenChange   = "hidden-change"
	WithheldChange = "withheld-change"

	Revived  = "revived"
	Dead     = "dead"
	Doubtful = "doubtful"
	Broader  = "broader"
	Narrower = "narrower"
	Dropped  = "dropped"
	Allowed  = "allowed"

	// Drift is followed by a cause.
	Drift        = "drift-"
	Rejected     = "rejected"
	NoSchema     = "no-schema"
	NotPredicted = "not-predicted"
)

// A Check is one class of finding.
type Check struct {
	ID      string
	traits  traits
	Summary string
}

// traits say which commands report a check, and how.
type traits int

const (
	compile     traits = 1 << iota // compiling reports it, in whichever command
	allow                          // the same, and a rules file may list it under allow
	lintError                      // lint reports it as an error in Argo CD's configuration
	lintFix                        // the same, and --fix corrects it where the meaning is clear
	lintWarning                    // lint reports it as a warning
	lintNote                       // lint reports it as a note
	imported                       // import notes it
	audited                        // audit finds it in a running Argo CD
	predicted                      // predict reports it
)

// All lists the checks: those of compiling, the gravest first, and then those that only lint has, and import's notes.
var All = []Check{
	{FrozenList, allow | lintWarning, "Under Respect, a path goes into a list with no merge key. Git's other changes to it are lost."},
	{FrozenType, allow | lintWarning, "Under Respect, a path goes into one type of volume or strategy. A sync cannot change the type."},
	{FrozenValue, allow | lintWarning, "Under Respect, a field is ignored while it holds one value. Git cannot change that value."},
	{FrozenObject, allow, "Under Respect, a rule or a hand-written entry covers so much that no change in Git reaches the object."},
	{BreaksSync, allow | lintWarning, "A path covers the merge key of a list or, under Respect, metadata.managedFields. Syncs fail."},
	{DuplicateKey, allow | lintWarning, "Under Respect, a path names list items that share a merge key: a sync mixes up their values."},
	{FrozenOrder, allow | lintWarning, "Under Respect, a path goes into initContainers or env. A sync never applies a new order."},
	{RemovedItem, allow | lintWarning, "Under Respect, a path goes into an item or a field that Git may remove. The sync may then fail."},
	{AddedItem, allow | lintWarning, "Under Respect, a path covers a required field of every list item: adding an item fails the sync."},
	{OneSidedCondition, allow | lintWarning, "Without manifests, a condition is tested on the live and the desired object separately."},
	{ShiftedIndex, allow | lintWarning, "An index names another item, once an earlier path removes one or, under Respect, Git moves one."},
	{HiddenValue, allow, "Git itself holds the value of defaultsTo, so Argo CD does not notice another value in the cluster."},
	{ServerSideDiff, allow | lintWarning, "Under server-side diff, a manager or a condition does not have the intended effect."},
	{RoundedNumber, allow, "A rule needs jq on an object that holds an integer above 2^53, which Argo CD's jq rounds."},
	{NotAPath, allow | lintError, "A jq expression computes a value instead of naming fields, so it does nothing."},
	{UnknownKind, allow | lintWarning, "A kind looks like a misspelt built-in kind, or is not known in its group."},
	{BroadIgnore, allow | lintWarning, "From lint: a path or a manager hides more than drift, such as the data of every Secret."},
	{HiddenDeletions, allow | lintWarning, "From lint: a path covers the last-applied annotation, so deletions in Git show as Synced."},
	{NoApplication, allow, "From the controller: a new select matches no Application, so the edit's removals are held back."},
	{MassRemoval, allow, "From the controller: an edit would take entries from more Applications than --max-removals, so they are kept."},
	{InvalidRules, compile, "The rules file is malformed."},
	{InvalidMark, compile, "A mark on an object is malformed."},
	{NeedsManifests, compile, "Marks, a conditional managers, or a preset that reads other objects cannot be compiled without manifests."},
	{NoSoundForm, compile, "argocd-cm cannot express a default: a whole list item by index, or managers for less than a whole kind."},
	{SyncConflict, compile, "onSync contradicts another onSync, or the Application's own RespectIgnoreDifferences option."},
	{NotAMark, compile, "The sidecar cannot write a jq rule as a mark, and leaves it out."},
	{UnreadMarks, allow, "The sidecar wrote rules as marks, which take effect only if the controller reads them."},
	{UnreadRules, compile, "The sidecar cannot apply the rules file of an Application that it renders."},
	{Corrected, compile, "A note: a typo with only one possible meaning was read with that meaning."},
	{UnknownPath, compile | lintWarning, "The kind has no such field in Kubernetes 1.32 or in its CRD. When compiling, it is a note."},
	{NoMatch, compile, "A note: a rule selects no object in the manifests, or gives no entry for any."},
	{SyncOverwrites, compile | lintNote, "A note: the fields are hidden, but a sync still overwrites them."},
	{KeptOnSync, compile, "A note: with the Respect that driftrules adds, a sync stops overwriting what a hand-written entry names."},
	{FrozenSelector, compile, "A note: under Respect and before Argo CD 3.3.13 and 3.4.5, a PodDisruptionBudget's selector never changes."},
	{CannotWrite, compile, "From --write: a file or an Application cannot be edited safely, so it is left as it is."},
	{NotWritten, compile, "From --write: some rules cannot be written anywhere, such as into a Helm template without the two comments."},
	{NotLoaded, compile, "From --write: argocd-cm has a key that Argo CD cannot load."},
	{NotRendered, compile, "From --write: an Application's manifests are out of reach, so it is compiled without them."},
	{PartialApplication, compile, "From --write: an Application may be a Kustomize patch, whose list would replace that of its base."},
	{EntriesRemoved, compile, "From --write: entries between the markers are removed, since no rule gives them."},
	{RespectRemoved, compile, "From --write: an Application loses the sync option that driftrules added."},
	{Given, compile, "From --write: entries that were written from other manifests or rules are left alone by a run over a directory."},
	{Cycle, compile, "A note: an Application deploys itself, directly or through others. The cycle is followed once."},

	{InvalidYAML, lintError, "A file, or the text of an argocd-cm value, is not YAML."},
	{Misplaced, lintError, "ignoreDifferences or the Respect option stands at a level where Argo CD does not read it."},
	{UnknownField, lintFix, "A field is unknown or misspelt."},
	{RepeatedKey, lintError, "A key stands twice in one mapping, and the first is lost."},
	{ScalarNotList, lintFix, "One string stands where a list belongs."},
	{WrongType, lintError, "A value is of another type than Argo CD reads."},
	{NoPaths, lintError, "An entry has no pointer, jq expression or manager."},
	{MissingKind, lintError, "An entry has no kind."},
	{WrongKind, lintFix, "A kind is misspelt, in the wrong case, or a malformed glob."},
	{MissingGroup, lintFix, "A kind outside the core group has no group."},
	{VersionedGroup, lintFix, "A group holds a version, such as apps/v1."},
	{WrongGroup, lintFix, "A group is not the kind's, is in the wrong case, or is the word core."},
	{GlobName, lintError, "A name or a namespace holds a pattern, but is compared exactly."},
	{ClusterScoped, lintFix, "An entry gives a namespace to a kind that has none."},
	{NoLeadingSlash, lintFix, "A pointer does not start with a slash."},
	{UnescapedSlash, lintFix, "A slash inside a key is not written as ~1."},
	{WildcardPointer, lintError, "A pointer holds a wildcard or brackets."},
	{WholeObject, lintError, "A path names the whole object, or its kind."},
	{IndexByValue, lintError, "A path takes a name from a list, as if it were a mapping."},
	{ImpossiblePath, lintFix, "No object can have the field: it is misspelt, inside a string, or under a key that Kubernetes forbids."},
	{InvalidJQ, lintFix, "A jq expression does not parse or compile, which fails every comparison."},
	{UnquotedKey, lintFix, "In jq, a key with a dot, a dash or a slash is not quoted."},
	{NeverTrue, lintError, "A condition in jq can never be true, so it selects nothing."},
	{InvalidKey, lintFix, "Kubernetes or Argo CD rejects a key of argocd-cm, or skips it."},
	{DeadManagers, lintFix, "Managers stand under an argocd-cm key where Argo CD does not look for them."},
	{ReplacedEntry, lintError, "A split key silently replaces an entry of resource.customizations."},
	{MisspeltRespect, lintError, "A sync option is close to RespectIgnoreDifferences=true, but is not it."},
	{SecretTwin, lintWarning, "A Secret's stringData is ignored without its data, or under Respect its data without its stringData."},
	{FailsOnNull, lintWarning, "A jq expression fails where one list is absent, and then ignores nothing in that object."},
	{AlwaysTrue, lintWarning, `A condition in jq is true for everything, as in select(.name == "A" or "B").`},
	{ResetList, lintWarning, "ignoreApplicationDifferences names a part of a list, which is reset when the rest of the list changes."},
	{NotRead, lintNote, "A file holds entries that lint cannot read, such as those that a template fills in."},

	{HiddenChange, audited, "An entry hides a change to an image, a command, a security context, a role's rules or the like."},
	{WithheldChange, audited, "Under Respect, Git holds a change that no sync will apply."},

	{Revived, imported, "The original had no effect, or not the one that was meant. It is corrected, so it now hides something."},
	{Dead, imported, "The original has no effect, and its meaning is not clear. It is imported as it is."},
	{Doubtful, imported, "The rule is imported as it is. It may work, but perhaps not as it was meant to, so check it."},
	{Broader, imported, "The rule hides more than the original, for example because a variable gave the name."},
	{Narrower, imported, "The rule hides less."},
	{Dropped, imported, "The original, or a part of it, is left out."},
	{Allowed, imported, "Under onSync: keep the rule loses changes or breaks a sync. It compiles only with the allow that was added."},

	{Drift + "default", predicted, "The API server adds a default that Git does not have."},
	{Drift + "dropped", predicted, "The API server does not keep a value that Git has."},
	{Drift + "respelt", predicted, "The API server stores a value in another spelling than Git has."},
	{Drift + "random", predicted, "The chart makes up a new value with each render."},
	{Drift + "controller", predicted, "A controller changes a field that Git sets."},
	{Rejected, predicted, "The API server would refuse the object, so the sync would fail."},
	{NoSchema, predicted, "The kind's CustomResourceDefinition was not found, so nothing is predicted. Name it with --crds."},
	{NotPredicted, predicted, "An Application could not be rendered, or an object could not be compared."},
}

// ByID returns a check, or one with only the id if there is none.
func ByID(id string) Check {
	if i := slices.IndexFunc(All, func(c Check) bool { return c.ID == id }); i >= 0 {
		return All[i]
	}
	return Check{ID: id}
}

// IsCompiled reports whether compiling a rules file may report it.
func (c Check) IsCompiled() bool { return c.traits&(compile|allow) != 0 }

// IsAllowable reports whether a rules file may list it under allow.
func (c Check) IsAllowable() bool { return c.traits&allow != 0 }

// IsFixable reports whether lint --fix corrects it where the meaning is clear.
func (c Check) IsFixable() bool { return c.traits&lintFix != 0 }

// IsImportNote reports whether import uses it to say how its result differs from the original.
func (c Check) IsImportNote() bool { return c.traits&imported != 0 }

// IsPredicted reports whether predict reports it.
func (c Check) IsPredicted() bool { return c.traits&predicted != 0 }

// LintSeverity returns the severity that lint gives it in Argo CD's configuration, or "" if lint does not look for it there.
func (c Check) LintSeverity() string {
	switch {
	case c.traits&(lintError|lintFix) != 0:
		return "error"
	case c.traits&lintWarning != 0:
		return "warning"
	case c.traits&lintNote != 0:
		return "note"
	}
	return ""
}

// Allowable lists the ids that allow takes.
func Allowable() []string {
	var ids []string
	for _, check := range All {
		if check.IsAllowable() {
			ids = append(ids, check.ID)
		}
	}
	return ids
}
