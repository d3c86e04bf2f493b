// Package ordered groups items, and keeps their order.
package ordered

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
