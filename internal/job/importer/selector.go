package importer

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/driftrules/driftrules/internal/argocd/declared"
	"github.com/driftrules/driftrules/internal/argocd/gitops"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render"
)

// An identity is what tells an Application from others of its name. A value that is not known is empty.
type identity [identityKeys]string

// The keys of an identity, best first: a path means nothing to the controller.
const (
	byProject = iota
	byServer
	byCluster
	byNamespace
	byPath
	identityKeys
)

func writtenIdentity(owner *declared.Owner) identity {
	app := owner.App
	return identity{byProject: app.Project, byServer: app.Destination.Server, byCluster: app.Destination.Name, byNamespace: app.Namespace}
}

// identityOf returns what holds for every Application that gets an owner's entries.
func identityOf(owner *declared.Owner) identity {
	id, declaring := writtenIdentity(owner), owner
	if len(owner.Bases) == 1 {
		declaring = owner.Bases[0]
	}
	for key := range id {
		id[key] = cmp.Or(id[key], writtenIdentity(declaring)[key])
		changes := func(patch *declared.Owner) bool {
			return patch.List.Line == 0 && cmp.Or(writtenIdentity(patch)[key], id[key]) != id[key]
		}
		if !isKnown(id[key]) || slices.ContainsFunc(owner.Patches, changes) {
			id[key] = ""
		}
	}
	if declaring.Patch == nil && !declaring.InValues && declaring.File.Path != gitops.StdinName {
		id[byPath] = declaring.File.Path
	}
	return id
}

// tellApart cuts the identities of sources with one name down to the keys that make a difference between them.
func tellApart(sources []*source, limits settings.Limits) {
	chosen, distinct := make([]identity, len(sources)), 1
	for key := range identityKeys {
		longer, seen := slices.Clone(chosen), map[identity]bool{}
		for i, s := range sources {
			if longer[i][key] = s.identity[key]; key == byPath && distinct < len(sources) {
				longer[i][key] = fromTop(s.identity[key], limits)
			}
			seen[longer[i]] = true
		}
		// A block has one destination.
		isUnusable := func(id identity) bool { return id[key] == "" || key == byCluster && id[byServer] != "" }
		if len(seen) > distinct && !slices.ContainsFunc(longer, isUnusable) {
			chosen, distinct = longer, len(seen)
		}
	}
	for i, s := range sources {
		s.selector = chosen[i]
	}
}

// fromTop returns a file's path from the top of its repository, or "".
func fromTop(file string, limits settings.Limits) string {
	location, err := render.Locate(filepath.Dir(file), limits)
	if file == "" || err != nil {
		return ""
	}
	return path.Join(location.Path, filepath.Base(file))
}

var globCharacters = regexp.MustCompile(`[*?\[\]{}\\]`)

func (id identity) narrow(block *rulesfile.DraftBlock) {
	block.Project, block.Namespace = namePattern(id[byProject]), namePattern(id[byNamespace])
	block.Destination, block.Path = cmp.Or(id[byServer], namePattern(id[byCluster])), globCharacters.ReplaceAllString(id[byPath], `\$0`)
}
