package diagnose

import (
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/compiler/match"
	"github.com/driftrules/driftrules/internal/compiler/stored"
)

// secretPaths are the paths that are ignored on the Secrets of one name, or under the empty name on all.
type secretPaths map[secretPath]bool

type secretPath struct{ name, path string }

// someData is the path that stands for any in data. No real one is written so.
const someData = "data."

func secretPathsOf(ignores []stored.Ignore) secretPaths {
	paths := secretPaths{}
	for _, ignore := range ignores {
		if !ignore.Scope.Kinds().Has(fieldpath.Secret) {
			continue
		}
		for _, path := range ignore.Reach().Paths {
			paths[secretPath{ignore.Scope.Name, path.String()}] = true
			if path.HasPrefix("data") {
				paths[secretPath{ignore.Scope.Name, someData}] = true
			}
		}
	}
	return paths
}

// judgeSecret follows Argo CD, which folds stringData into data for its diff, but not for its sync.
func (a *application) judgeSecret(scope match.Scope, path fieldpath.Path) *Problem {
	twins := match.WithSecretTwin(path, kindOf(scope))
	if len(twins) < 2 {
		return nil
	}
	has := func(path string) bool {
		named, all := secretPath{scope.Name, path}, secretPath{"", path}
		return a.own[named] || a.own[all] || a.argoCD.secretPaths[named] || a.argoCD.secretPaths[all]
	}
	isIgnored := func(path fieldpath.Path) bool { return has(path.String()) || has(path[:1].String()) }
	switch data, stringData := twins[0], twins[1]; {
	case len(data) > 1 && !isIgnored(data), len(data) == 1 && !has(someData):
		return Problemf(check.SecretTwin, "Argo CD folds stringData into data before it compares, so this hides no difference").
			Advise("ignore %s too", data)
	case a.Respect != "" && !isIgnored(stringData):
		const cause = "if Git writes the Secret with stringData, a sync overwrites the value despite the option at %s"
		return Problemf(check.SecretTwin, cause, a.Respect).Advise("ignore %s too", stringData)
	}
	return nil
}
