package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Git returns the files of a repository, with its submodules and without a .git folder. It runs the git program.
// revision is HEAD (or empty), a branch, a tag, another ref, a commit, or a range of versions that picks a tag.
//
// The URL must name another machine. Only the user's own Git configuration can turn it into a local path, with insteadOf.
func (c *Cache) Git(ctx context.Context, repository, revision string) (Content, error) {
	from, err := parseGitURL(repository)
	if err != nil {
		return Content{}, err
	}
	revision = cmp.Or(revision, "HEAD")
	r := request{kind: "git", url: from.identity(), revision: revision, pinned: isCommit(revision)}
	return c.get(ctx, r, func(s store) (record, error) {
		target, err := c.resolveRevision(ctx, s, from, revision)
		if err != nil {
			return record{}, err
		}
		// Several revisions may be one commit.
		return once(ctx, c, fmt.Sprintf("commit %q %s", from.identity(), target.commit), func() (fetched record, err error) {
			name := func(commit string) string { return hashed("git " + from.identity() + " " + commit) }
			if s.holds(name(target.commit)) {
				return record{Path: name(target.commit), Revision: target.commit}, nil
			}
			err = s.scratch(func(dir string) error {
				work := &checkout{cache: c, store: s}
				files := filepath.Join(dir, filesName)
				commit, err := work.run(ctx, from, target, files)
				if err != nil {
					return err
				}
				fetched = record{Path: name(commit), Revision: commit}
				return s.add(name(commit), files)
			})
			return fetched, err
		})
	})
}

// A gitURL is safe to give to git.
type gitURL struct {
	address string
	// For HTTP, the user info is kept apart, so that it reaches no command line or file.
	user   *url.Userinfo
	origin string
}

// identity is the same for the spellings that Argo CD takes for one repository.
func (u gitURL) identity() string {
	return strings.TrimSuffix(strings.TrimRight(u.address, "/"), ".git")
}

var scpLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\w[\w.+-]*@)?\w[\w.-]+:[\w~./][^\s:@]*$`) })

func parseGitURL(text string) (gitURL, error) {
	// An insteadOf that leads to a folder must not open the rest of the disk.
	if unescaped, _ := url.PathUnescape(text); slices.Contains(strings.FieldsFunc(unescaped+"/"+text, isURLSeparator), "..") {
		return gitURL{}, errors.New("a Git URL with .. in its path cannot be fetched")
	}
	if text = strings.TrimSpace(text); scpLike().MatchString(text) && !strings.Contains(text, "://") {
		return gitURL{address: text}, nil
	}
	location, user, err := parseURL(text, "https", "http", "ssh", "git")
	if err != nil {
		return gitURL{}, err
	}
	if strings.HasPrefix(location.Scheme, "http") {
		return gitURL{address: location.String(), user: user, origin: location.Scheme + "://" + location.Host}, nil
	}
	if name := user.Username(); name != "" && !strings.HasPrefix(name, "-") {
		location.User = url.User(name)
	}
	return gitURL{address: location.String()}, nil
}

func isURLSeparator(r rune) bool { return r == '/' || r == ':' || r == '\\' }

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func isCommit(revision string) bool { return len(revision) == 40 && isHex(revision) }

// A gitTarget is a commit, perhaps abbreviated, and the ref that leads to it if one is known.
type gitTarget struct{ commit, ref string }

func (c *Cache) resolveRevision(ctx context.Context, s store, from gitURL, revision string) (gitTarget, error) {
	if isCommit(revision) {
		return gitTarget{commit: strings.ToLower(revision)}, nil
	}
	refs, err := once(ctx, c, "refs "+from.identity(), func() (map[string]string, error) { return c.listRefs(ctx, s, from) })
	if err != nil {
		return gitTarget{}, err
	}
	if isRange(revision) {
		var tags []string
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			if tag, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
				tags = append(tags, tag)
			}
		}
		if tag, err := chooseVersion(revision, tags); err == nil { // otherwise it may be a branch, such as 1.x
			revision = "refs/tags/" + tag
		}
	}
	for _, prefix := range []string{"", "refs/heads/", "refs/tags/", "refs/"} {
		if commit, ok := refs[prefix+revision]; ok {
			return gitTarget{commit, prefix + revision}, nil
		}
	}
	if len(revision) >= 7 && isHex(revision) {
		return gitTarget{commit: strings.ToLower(revision)}, nil
	}
	return gitTarget{}, errors.New("the repository has no such branch, tag or version")
}

// listRefs maps each ref to its commit.
func (c *Cache) listRefs(ctx context.Context, s store, from gitURL) (map[string]string, error) {
	refs := map[string]string{}
	return refs, c.inNewRepository(ctx, s, from, func(g gitCommand) error {
		return c.download(ctx, func(ctx context.Context) error {
			out, err := g.run(ctx, "ls-remote", "--", from.address)
			for line := range strings.Lines(out) {
				// An annotated tag is followed by its commit, with this suffix.
				if commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); isCommit(commit) {
					refs[strings.TrimSuffix(ref, "^{}")] = commit
				}
			}
			return err
		})
	})
}
