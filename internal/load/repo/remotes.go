package repo

import (
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// remotesOf returns the URLs of a work tree's remotes on a host. One that is a local path, as in many CI jobs, says
// nothing of the repository's name.
func remotesOf(root string) []string {
	var storage config.ConfigStorer = filesystem.NewStorage(osfs.New(filepath.Join(root, ".git")), nil)
	// In a linked work tree or a submodule, .git is a file that leads elsewhere.
	if repository, err := git.PlainOpenWithOptions(root, &git.PlainOpenOptions{EnableDotGitCommonDir: true}); err == nil {
		storage = repository.Storer
	}
	settings, err := storage.Config()
	if err != nil {
		return nil
	}
	var urls []string
	for _, remote := range settings.Remotes {
		for _, url := range remote.URLs {
			if endpoint, err := transport.NewEndpoint(url); err == nil && endpoint.Host != "" {
				urls = append(urls, url)
			}
		}
	}
	return urls
}
