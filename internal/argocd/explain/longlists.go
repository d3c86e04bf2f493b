package explain

// manyItems is the number of a list's items from which they get no rule each: Argo CD runs one jq expression over the
// whole object for each, which takes time by the square of the list's length.
const manyItems = 32

// A spread says in how many items of its lists a field has changed.
type spread int

const (
	inFewItems spread = iota
	inManyItems
	inEveryItem
)

// noteSpreads finds the fields that have changed in many items.
func noteSpreads(drifts []Drift) {
	counts := map[location]int{}
	for _, d := range drifts {
		if d.isInList() {
			counts[location{d.Pair.Key, d.GeneralField()}]++
		}
	}
	for _, d := range drifts {
		field := d.GeneralField()
		count := counts[location{d.Pair.Key, field}]
		if count < manyItems || d.spread() != inFewItems {
			continue
		}
		items := d.generalPath()
		for !items.Last().OnLists() {
			items = items[:len(items)-1]
		}
		inGit, live := 0, 0
		for range items.Find(d.Pair.Desired.Object) {
			inGit++
		}
		for range items.Find(d.Pair.Live.Object) {
			live++
		}
		if d.object.spreads[field] = inManyItems; count >= max(inGit, live) {
			d.object.spreads[field] = inEveryItem
		}
	}
}

func (d Drift) spread() spread { return d.object.spreads[d.GeneralField()] }

// tooManyItems says why a change gets no rule if its field has changed in many items, though not in all.
func (d Drift) tooManyItems() string {
	if d.spread() != inManyItems || d.defaultsTo() != nil && !d.isListItem() {
		return ""
	}
	return "it differs in many items, and a rule for each would slow Argo CD down: write one rule that selects them"
}
