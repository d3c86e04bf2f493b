package audit

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/argocd/explain"
)

// groupDrift makes one row of each kind, field and cause. A withheld change is a finding instead, since no cure reaches it.
func groupDrift(apps []Application) []Drift {
	type key struct {
		kind  schema.GroupKind
		field string
		cause compare.Cause
	}
	rows, positions := []Drift{}, map[key]int{}
	for _, app := range apps {
		for _, object := range app.Objects {
			for _, change := range object.Changes {
				if change.IgnoredBy != "" || isWithheld(change) {
					continue
				}
				at := key{object.Key().GroupKind, explain.Drift{Change: change}.GeneralField(), change.Cause}
				if _, ok := positions[at]; !ok {
					positions[at], rows = len(rows), append(rows, Drift{
						Group: object.Group, Kind: object.Kind, Field: at.field, Cause: at.cause,
						Example: object.Key().String(), Cures: append([]compare.Cure{}, change.Cures...), Advice: change.Advice,
					})
				}
				rows[positions[at]].add(app.Name, change)
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b Drift) int {
		return cmp.Or(len(b.Applications)-len(a.Applications), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Field, b.Field))
	})
	return rows
}

func (d *Drift) add(application string, change compare.Change) {
	if n := len(d.Applications); n == 0 || d.Applications[n-1] != application {
		d.Applications = append(d.Applications, application)
	}
	d.Cures = slices.DeleteFunc(d.Cures, func(cure compare.Cure) bool {
		return !slices.ContainsFunc(change.Cures, func(other compare.Cure) bool { return other.Kind == cure.Kind })
	})
}
