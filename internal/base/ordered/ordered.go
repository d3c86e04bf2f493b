// Package ordered filters and groups items, and keeps their order.
package ordered

// Filter returns the items to keep, in a new list.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// GroupBy returns the items that share a key, in the order in which the keys first appear.
func GroupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	positions := map[string]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, ok := positions[key]; !ok {
			positions[key], groups = len(groups), append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], item)
	}
	return groups
}
