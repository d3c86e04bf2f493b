package kustomize

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// goOffline takes away what Kustomize reaches the network with, for which it has no switch: the default HTTP transport,
// and git. It changes the whole process, so it is for a worker, which renders one app at a time.
func goOffline(downloads *source.Downloads) (restore func()) {
	online, path := downloads.InterceptHTTP(), os.Getenv("PATH")
	_ = os.Unsetenv("PATH") // fails only for a malformed name
	return func() {
		online()
		_ = os.Setenv("PATH", path)
	}
}

// wantsPrograms recognises a build that failed for lack of git or helm. Kustomize flattens its errors into text.
func wantsPrograms(err error) bool {
	return strings.Contains(err.Error(), "no 'git' program on path") || strings.Contains(err.Error(), "must specify --enable-helm")
}

// localize returns a kustomization's list with each remote base replaced by its download, and without what is missing.
func (b *build) localize(dir string, entries []string) ([]string, error) {
	var local []string
	for _, entry := range entries {
		entry, err := b.localEntry(dir, entry)
		if err != nil && !errors.Is(err, source.ErrRemote) {
			return nil, err
		} else if err == nil {
			local = append(local, entry)
		}
	}
	return local, nil
}

var (
	surelyFile = regexp.MustCompile(`(?i)\.(ya?ml|json)$`)
	surelyGit  = regexp.MustCompile(`\.git(/|$)|/_git/|//`)
)

// localEntry decides as Kustomize does, which tries a URL as a file and then as a Git repository.
func (b *build) localEntry(dir, entry string) (string, error) {
	remote := new(resource.Origin).Append(entry) // the only way to Kustomize's parser of Git URLs
	address, err := url.Parse(entry)
	if err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		isFile := remote.Repo == "" || surelyFile.MatchString(address.Path)
		file := source.Need{Kind: source.File, URL: address.String()}
		if isFile || remote.Ref == "" && !surelyGit.MatchString(address.Path) && b.mayBeManifests(file) {
			if _, ok := b.in.Downloads.Path(file); !ok {
				return "", source.ErrRemote
			}
			b.usesHTTP = true
			return entry, nil
		}
	}
	if remote.Repo == "" || strings.Contains(entry, "\n") || b.isFile(path.Join(dir, entry)) {
		if mount, rest, _ := strings.Cut(dir, "/"); source.IsSynthetic(mount) && !filepath.IsLocal(path.Join(rest, entry)) {
			return "", fmt.Errorf("%s: %w", entry, source.ErrOutside)
		}
		return entry, nil
	}
	if strings.HasPrefix(remote.Repo, "file://") && b.in.Downloads.Possible {
		return "", fmt.Errorf("%s: %w", entry, source.ErrOutside)
	}
	checkout, ok := b.in.Downloads.Path(source.Need{Kind: source.Git, URL: remote.Repo, Version: remote.Ref})
	if !ok {
		return "", source.ErrRemote
	}
	mount, err := b.in.Repo.Mount(checkout)
	if err != nil {
		return "", err
	}
	if remote.Path == "notCloned" { // what that parser gives for a repository's root
		remote.Path = "."
	}
	return filepath.Rel(dir, path.Join(mount, remote.Path))
}

func (b *build) isFile(name string) bool {
	_, info, err := b.in.Repo.Resolve(name)
	return err == nil && !info.IsDir()
}

// mayBeManifests is true of a URL until it has been fetched, and turned out to hold something else or nothing.
func (b *build) mayBeManifests(file source.Need) bool {
	downloaded, tried := b.in.Downloads.Paths[file]
	if !tried {
		return true
	}
	data, err := yamlfile.ReadFile(downloaded, b.in.Settings.Limits.FileSize)
	if err == nil {
		_, err = kube.ParseObjects(downloaded, data, b.in.Settings.Limits)
	}
	return err == nil
}
