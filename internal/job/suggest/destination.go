package suggest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// A Destination is the rules file that is to get a suggestion.
type Destination struct {
	Path string
	// AsBlocks says that the file is the repository's, so that a rule reaches an Application only from a block that selects it.
	AsBlocks bool
	// Unselected says that the file is the repository's, but that no block can be written, since the Application is unknown.
	Unselected bool

	// hasContent says that the run has read a rules file, and joinsOwnRules that the rules go to that one's top level.
	hasContent, joinsOwnRules bool
}

// A Search is what a run knows of its rules files.
type Search struct {
	// Path is the last one that it has read, if any. Named says that the user chose it.
	Path  string
	Named bool
	// SourceDir is SOURCE, if that is a directory. Repository is the directory of --repo, if that is given.
	SourceDir, Repository string
	// Writes says that the rules go into the file. If they are printed and no file was read, they are one app's own.
	Writes bool
	// FromServer says that the Applications are read from Argo CD, which knows nothing of rules files.
	FromServer bool
}

// ReadOwnRules gives an Application from Argo CD the rules files in its sources, if the current directory has those.
func (s Search) ReadOwnRules(app *argoapp.App, limits settings.Limits) error {
	if !s.FromServer || !s.Writes || s.Named {
		return nil
	}
	for _, dir := range sourcePaths(app) {
		path, err := rulesfile.Find([]string{dir})
		if err != nil {
			return err
		} else if path == "" {
			continue
		}
		file, err := rulesfile.Load(limits, path)
		if err != nil {
			return err
		}
		app.OwnRules = append(app.OwnRules, file.Set)
	}
	return nil
}

// ForFleet returns the destination for the rules of any number of Applications.
func (s Search) ForFleet() Destination {
	return Destination{Path: cmp.Or(s.Path, filepath.Join(s.Repository, rulesfile.Name)), AsBlocks: true, hasContent: s.Path != ""}
}

// For returns the rules file that reaches an app, given the content of those that were read.
func (s Search) For(app *argoapp.App, read *rules.File) Destination {
	to := s.ForFleet()
	isCentral := s.Path != "" && isRepositorys(read) || s.Path == "" && s.Writes || s.Repository != ""
	switch {
	case !s.Named && len(app.OwnRules) > 0:
		return Destination{Path: app.OwnRules[0].Position.File, hasContent: true}
	case s.isInSource(to.Path, app):
		isCentral = false
	case !s.Named && s.SourceDir != "" && (s.Path == "" || isCentral && app.Name == ""):
		return Destination{Path: filepath.Join(s.SourceDir, rulesfile.Name), hasContent: to.hasContent}
	}
	to.AsBlocks, to.Unselected = isCentral && app.Name != "", isCentral && app.Name == "" && len(read.Applications) > 0
	to.joinsOwnRules = !to.AsBlocks
	return to
}

// isRepositorys tells the rules file of a repository from that of one app, by its content.
func isRepositorys(file *rules.File) bool {
	hasOwnRules := len(file.Rules) > 0 || file.Marks || file.OnSync != "" && len(file.Defaults) == 0
	return !hasOwnRules || len(file.Applications) > 0
}

// isInSource reports whether a rules file is in one of an app's own directories.
func (s Search) isInSource(path string, app *argoapp.App) bool {
	dir, _ := filepath.Abs(filepath.Dir(path)) // without a current directory, it is in none
	here, _ := os.Stat(dir)
	source, _ := os.Stat(s.SourceDir)
	return os.SameFile(here, source) || slices.ContainsFunc(sourcePaths(app), func(sourcePath string) bool {
		return strings.HasSuffix(dir, string(filepath.Separator)+sourcePath)
	})
}

// sourcePaths returns the directories of an app's sources, from the top of their repositories. The top itself is left out.
func sourcePaths(app *argoapp.App) []string {
	var paths []string
	for _, source := range app.Sources {
		path, _ := source["path"].(string)
		if path = filepath.Clean(path); path != "." && filepath.IsLocal(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
