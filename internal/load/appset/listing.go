package appset

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// A Listing is a repository that reads each of its folders at most once. It is safe for concurrent use.
type Listing struct {
	fs.FS
	folders sync.Map // a folder's name to the func that returns its entries
}

// NewListing wraps a repository, unless that is a Listing already.
func NewListing(repository fs.FS) *Listing {
	if listing, ok := repository.(*Listing); ok {
		return listing
	}
	return &Listing{FS: repository}
}

// entries are sorted by name.
func (l *Listing) entries(dir string) ([]fs.DirEntry, error) {
	read, ok := l.folders.Load(dir)
	if !ok {
		read, _ = l.folders.LoadOrStore(dir, sync.OnceValues(func() ([]fs.DirEntry, error) { return fs.ReadDir(l.FS, dir) }))
	}
	return read.(func() ([]fs.DirEntry, error))()
}

const wildcards = `*?[\`

// walk visits the entries whose paths start with prefix, and the folders that lead to them. It enters a folder if visit says so.
func (l *Listing) walk(dir, prefix string, visit func(name string, entry fs.DirEntry) (enter bool)) error {
	entries, err := l.entries(dir)
	if err != nil {
		return err
	}
	start, rest, isWhole := strings.Cut(prefix, "/")
	first, _ := slices.BinarySearchFunc(entries, start, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	for _, entry := range entries[first:] {
		if !strings.HasPrefix(entry.Name(), start) || isWhole && entry.Name() != start {
			break
		}
		name := path.Join(dir, entry.Name())
		if entry.Name() != ".git" && visit(name, entry) && entry.IsDir() {
			if err := l.walk(name, rest, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func literalPrefix(pattern string) string {
	if i := strings.IndexAny(pattern, wildcards); i >= 0 {
		return pattern[:i]
	}
	return pattern
}

// directories matches as the directory generator does: * stays within a name, and hidden folders do not count.
func (l *Listing) directories(pattern string) (names []string, err error) {
	depth := strings.Count(pattern, "/")
	err = l.walk(".", literalPrefix(pattern), func(name string, entry fs.DirEntry) bool {
		if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return false
		}
		// To Argo CD, a malformed pattern matches nothing.
		if matches, _ := path.Match(pattern, name); matches && l.holdsFile(name) {
			names = append(names, name)
		}
		return strings.Count(name, "/") < depth
	})
	return names, err
}

// holdsFile is false for a folder that Git would not have. An unreadable one counts, so that its Application reports it.
func (l *Listing) holdsFile(dir string) bool {
	entries, err := l.entries(dir)
	return err != nil ||
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }) ||
		slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return l.holdsFile(path.Join(dir, e.Name())) })
}

// files matches as git ls-files does for the file generator: * also crosses /, and a folder stands for all that it holds.
func (l *Listing) files(pathspec string) (names []string, err error) {
	pattern, isGlob := strings.CutPrefix(pathspec, ":(glob)")
	if strings.HasPrefix(pattern, ":") {
		return nil, errors.New("of Git's pathspec magic, only :(glob) is supported")
	}
	onlyFolder := strings.HasSuffix(pattern, "/")
	if pattern = path.Clean(pattern); path.IsAbs(pattern) || strings.HasPrefix(pattern+"/", "../") {
		return nil, errors.New("it is outside the repository")
	}
	if pattern == "." {
		pattern = "*"
	} else if onlyFolder {
		pattern += "/"
	}
	matches := func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) }
	if !isGlob {
		matches = wildcardMatcher(pattern)
	}
	folder := strings.TrimSuffix(pattern, "/") + "/"
	err = l.walk(".", literalPrefix(pattern), func(name string, entry fs.DirEntry) bool {
		if !entry.IsDir() && (name == pattern || strings.HasPrefix(name, folder) || matches(name)) {
			names = append(names, name)
		}
		return true
	})
	return names, err
}

var wildcardToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|.`)
})

func wildcardMatcher(pattern string) func(name string) bool {
	never := func(string) bool { return false }
	if !strings.ContainsAny(pattern, wildcards) {
		return never
	}
	translated := wildcardToken().ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == "*":
			return ".*"
		case token == "?":
			return "."
		case strings.HasPrefix(token, "[!"):
			return "[^" + token[2:]
		case token[0] == '[':
			return token
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	})
	expression, err := regexp.Compile("(?s)^" + translated + "$")
	if err != nil {
		return never // to Git too, a malformed pattern matches nothing
	}
	return expression.MatchString
}
