package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// maxSubmodules also ends a cycle of them.
const maxSubmodules = 200

// A checkout writes a repository and its submodules. It follows them itself, so that each URL passes parseGitURL.
type checkout struct {
	cache      *Cache
	store      store
	total      settings.Tally
	submodules int
}

type submodule struct{ path, url, commit string }

// run returns the full commit.
func (c *checkout) run(ctx context.Context, from gitURL, target gitTarget, dir string) (commit string, err error) {
	var submodules []submodule
	err = c.cache.inNewRepository(ctx, c.store, from, func(g gitCommand) error {
		if err := c.cache.download(ctx, func(ctx context.Context) error { return c.fetch(ctx, g, target) }); err != nil {
			return err
		}
		if commit, err = g.run(ctx, "rev-parse", "--verify", "--quiet", target.commit+"^{commit}"); err != nil {
			return errors.New("the repository has no such commit")
		}
		commit = strings.TrimSpace(commit)
		if submodules, err = c.inspect(ctx, g, commit); err != nil {
			return err
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		g.workTree = dir
		_, err = g.run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
		return err
	})
	if err != nil {
		return "", err
	}
	for _, s := range submodules {
		if err := c.addSubmodule(ctx, from, s, dir); err != nil {
			return "", fmt.Errorf("the submodule %s: %w", s.path, err)
		}
	}
	return commit, nil
}

// fetch gets the one commit if the server allows that, and otherwise all history.
func (c *checkout) fetch(ctx context.Context, g gitCommand, target gitTarget) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	checkSize := func() error { return c.cache.limits.ArchiveSize.Check(sizeOf(filepath.Join(g.gitDir, "objects"))) }
	go func() { // git has no limit of its own
		for tick := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-tick {
			if err := checkSize(); err != nil {
				cancel(err)
			}
		}
	}()
	fetch := func(args ...string) error {
		_, err := g.run(ctx, append([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, args...)...)
		return err
	}
	if !isCommit(target.commit) || fetch("--depth=1", "--", g.from.address, target.commit) != nil {
		refs := []string{"+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/remotes/tags/*"}
		if target.ref != "" && !strings.ContainsAny(target.ref, ":*") {
			refs = []string{target.ref}
		}
		if err := fetch(append([]string{"--", g.from.address}, refs...)...); err != nil {
			return err
		}
	}
	return checkSize()
}

func sizeOf(dir string) (size int64) {
	// Files come and go while git runs, so errors are expected.
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}

// inspect holds a commit's files to the limits before any is written, and returns its submodules.
func (c *checkout) inspect(ctx context.Context, g gitCommand, commit string) ([]submodule, error) {
	listing, err := g.run(ctx, "ls-tree", "-r", "-l", "-z", commit)
	if err != nil {
		return nil, err
	}
	var submodules []submodule
	declared := false
	for entry := range strings.SplitSeq(listing, "\x00") {
		info, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(info) // mode, type, object, size
		if len(fields) != 4 {
			continue
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		if err := c.total.Add(size, c.cache.limits); err != nil {
			return nil, err
		}
		if declared = declared || name == ".gitmodules"; fields[1] == "commit" {
			submodules = append(submodules, submodule{path: name, commit: fields[2]})
		}
	}
	if !declared || len(submodules) == 0 {
		return nil, nil
	}
	config, err := g.run(ctx, "config", "--no-includes", "-z", "--list", "--blob", commit+":.gitmodules")
	if err != nil {
		return nil, err
	}
	values, sections := map[string]string{}, map[string]string{}
	for entry := range strings.SplitSeq(config, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		values[key] = value
		if section, ok := strings.CutSuffix(key, ".path"); ok {
			sections[value] = section
		}
	}
	wanted := submodules[:0]
	for _, s := range submodules {
		if section := sections[s.path]; values[section+".update"] != "none" {
			s.url = values[section+".url"]
			wanted = append(wanted, s)
		}
	}
	return wanted, nil
}

func (c *checkout) addSubmodule(ctx context.Context, parent gitURL, s submodule, dir string) error {
	if c.submodules++; c.submodules > maxSubmodules {
		return fmt.Errorf("the repository has more than %d submodules", maxSubmodules)
	}
	if s.url == "" {
		return errors.New(".gitmodules has no URL for it")
	}
	from, err := parseGitURL(relativeURL(parent.address, s.url))
	if err != nil {
		return err
	}
	if from.user == nil && from.origin == parent.origin {
		from.user = parent.user
	}
	for name := range strings.SplitSeq(s.path, "/") {
		dir = filepath.Join(dir, name)
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || !filepath.IsLocal(name) {
			return errors.New("its path is not a plain folder")
		}
	}
	_, err = c.run(ctx, from, gitTarget{commit: s.commit}, dir)
	return err
}

// relativeURL resolves a submodule's URL that starts with ./ or ../, on the parent's host.
func relativeURL(parent, reference string) string {
	if !strings.HasPrefix(reference, "./") && !strings.HasPrefix(reference, "../") {
		return reference
	}
	if scheme, rest, ok := strings.Cut(parent, "://"); ok {
		host, folder, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + path.Join("/", folder, reference)
	}
	host, folder, _ := strings.Cut(parent, ":")
	return host + ":" + path.Join(folder, reference)
}
