package lint

import (
	"fmt"
	"slices"

	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
)

// A secretPath is a path that is ignored on the Secrets of one name, or on all.
type secretPath struct{ name, path string }

// someData is the path that stands for any in data. No real one is written so.
const someData = "data."

func secretPathsOf(entries []*entry) map[secretPath]bool {
	paths := map[secretPath]bool{}
	for _, e := range entries {
		if !e.scope.Kinds().Has(fieldpath.Secret) {
			continue
		}
		for _, ig := range e.ignores {
			for _, path := range ig.reach.Paths {
				paths[secretPath{e.scope.Name, path.String()}] = true
				if path.HasPrefix("data") {
					paths[secretPath{e.scope.Name, someData}] = true
				}
			}
		}
	}
	return paths
}

// judgeSecret follows Argo CD, which folds stringData into data for its diff, but not for its sync.
func (a *application) judgeSecret(e *entry, path fieldpath.Path) *fault {
	twins := match.WithSecretTwin(path, e.kind())
	if len(twins) < 2 {
		return nil
	}
	isIgnored := func(path fieldpath.Path) bool {
		return slices.ContainsFunc(a.secretPaths, func(ignored map[secretPath]bool) bool {
			whole, own := path[:1].String(), path.String()
			return ignored[secretPath{e.scope.Name, own}] || ignored[secretPath{"", own}] || ignored[secretPath{e.scope.Name, whole}] || ignored[secretPath{"", whole}]
		})
	}
	switch data, stringData := twins[0], twins[1]; {
	case len(data) > 1 && !isIgnored(data), len(data) == 1 && !a.ignoresSomeData(e.scope.Name):
		return &fault{check.SecretTwin, fmt.Sprintf("Argo CD folds stringData into data before it compares, so this hides no difference; ignore %s too", data)}
	case a.respect != nil && !isIgnored(stringData):
		return &fault{check.SecretTwin, fmt.Sprintf("if Git writes the Secret with stringData, a sync overwrites the value despite the option at %s:%d; ignore %s too", a.respect.File, a.respect.Line, stringData)}
	}
	return nil
}

func (a *application) ignoresSomeData(name string) bool {
	return slices.ContainsFunc(a.secretPaths, func(ignored map[secretPath]bool) bool {
		return ignored[secretPath{name, someData}] || ignored[secretPath{"", someData}]
	})
}
