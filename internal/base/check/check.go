// Package check names the compiler's checks.
package check

// The ids of the checks. They are part of the rules format, through allow.
const (
	OneSidedCondition = "one-sided-condition"
	FrozenList        = "frozen-list"
	FrozenObject      = "frozen-object"
	BreaksSync        = "breaks-sync"
	RemovedItem       = "removed-item"
	ShiftedIndex      = "shifted-index"
	RoundedNumber     = "rounded-number"
	NotAPath          = "not-a-path"
	UnknownKind       = "unknown-kind"
	BroadIgnore       = "broad-ignore"
	HiddenDeletions   = "hidden-deletions"

	InvalidRules   = "invalid-rules"
	InvalidMark    = "invalid-mark"
	NeedsManifests = "needs-manifests"
	NoSoundForm    = "no-sound-form"
	SyncConflict   = "sync-conflict"
	NotAMark       = "not-a-mark"
	Corrected      = "corrected"
	UnknownPath    = "unknown-path"
	NoMatch        = "no-match"
	SyncOverwrites = "sync-overwrites"

	CannotWrite        = "cannot-write"
	NotWritten         = "not-written"
	NotLoaded          = "not-loaded"
	NotRendered        = "not-rendered"
	PartialApplication = "partial-application"
	EntriesRemoved     = "entries-removed"
	RespectRemoved     = "respect-removed"
)

// A Check is one thing that the compiler reports.
type Check struct {
	ID        string
	Summary   string
	Allowable bool // a rules file may list it under allow
}

// All lists the checks, the gravest first.
var All = []Check{
	{FrozenList, "Under Respect, a path passes through a list without a merge key: Git's other changes to that list are never applied.", true},
	{FrozenObject, "Under Respect, a Flux switch or root pointer makes an object create-only, where Flux would still apply upgrades.", true},
	{BreaksSync, "Under Respect, a path covers metadata.managedFields: syncs fail.", true},
	{RemovedItem, "Under Respect and without manifests, a path passes through a keyed list: removing an item in Git makes the sync fail.", true},
	{OneSidedCondition, "Without manifests, a condition on labels, annotations or has is tested on the live and the desired object separately.", true},
	{ShiftedIndex, "An entry that Argo CD applies earlier removes an item of a list that a rule indexes, so the index names another item.", true},
	{RoundedNumber, "A rule needs jq on an object that holds an integer above 2^53, which Argo CD's jq rounds.", true},
	{NotAPath, "A jq expression computes a value instead of naming fields, so it does nothing.", true},
	{UnknownKind, "A kind looks like a misspelt built-in kind.", true},
	{BroadIgnore, "From lint: a rule hides more than drift, such as the data of every Secret or the rules of every ClusterRole.", true},
	{HiddenDeletions, "From lint: a path covers the last-applied annotation, so fields deleted in Git show as Synced.", true},
	{InvalidRules, "The rules file is malformed.", false},
	{InvalidMark, "A mark on an object is malformed.", false},
	{NeedsManifests, "Marks, a conditional managers, or a preset that reads other objects cannot be compiled without the manifests.", false},
	{NoSoundForm, "argocd-cm cannot express a default: a whole list item by index, or managers for less than a whole kind.", false},
	{SyncConflict, "onSync contradicts another onSync, or the Application's own RespectIgnoreDifferences option.", false},
	{NotAMark, "The sidecar cannot write a jq rule as a mark, and leaves it out.", false},
	{Corrected, "A note: an unambiguous slip was read as what it must mean.", false},
	{UnknownPath, "A note: a built-in kind has no such field, as of Kubernetes 1.32.", false},
	{NoMatch, "A note: a rule selects no object in the manifests.", false},
	{SyncOverwrites, "A note: the fields are hidden, but a sync still overwrites them.", false},
	{CannotWrite, "From --write: a file cannot be edited safely, so none is.", false},
	{NotWritten, "From --write: some rules have no place to go, such as a Helm template without the two comments.", false},
	{NotLoaded, "From --write: argocd-cm has a key that Argo CD cannot load.", false},
	{NotRendered, "From --write: an Application's manifests are out of reach, so it is compiled without them.", false},
	{PartialApplication, "From --write: an Application may be a Kustomize patch, whose list would replace that of its base.", false},
	{EntriesRemoved, "From --write: no rules reach an Application any more, so it loses our entries.", false},
	{RespectRemoved, "From --write: an Application loses the sync option that we added.", false},
}

// Allowable lists the ids that allow takes.
func Allowable() []string {
	var ids []string
	for _, check := range All {
		if check.Allowable {
			ids = append(ids, check.ID)
		}
	}
	return ids
}
