package check

import "slices"

// Distinct keeps the first of equal items, in place, so that a finding which holds for many objects is said once.
func Distinct[S ~[]T, T comparable](items S) S {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
