package helm

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// A ValuesFile is YAML that overrides a chart's values.
type ValuesFile struct {
	Name string
	Data []byte
}

// A fileRef is what an item of valueFiles or fileParameters names.
type fileRef struct {
	repo *source.FS // nil for a URL
	name string
}

// locate follows Argo CD: $NAME/ starts at the root of another source, and variables are expanded after that is decided.
func locate(in source.Input, written string) (fileRef, error) {
	first, rest, _ := strings.Cut(written, "/")
	if ref, isRef := strings.CutPrefix(first, "$"); isRef && in.Refs[ref] != nil {
		return fileRef{in.Refs[ref], path.Join(".", in.Env.Expand(rest))}, nil
	} else if isRef && rest != "" && in.Env.Expand(first) == "" {
		return fileRef{}, fmt.Errorf("%s is in another source of the Application, which cannot be read here", written)
	}
	name := in.Env.Expand(written)
	scheme, _, isURL := strings.Cut(name, "://")
	switch {
	case !isURL:
		return fileRef{in.Repo, source.Join(in.Dir, name)}, nil
	case scheme != "http" && scheme != "https":
		return fileRef{}, errors.New("only http and https URLs can be read, since no Helm plugin runs here")
	case !in.Downloads.Possible:
		return fileRef{}, errors.New("a URL cannot be read here; put the file in the repository")
	}
	return fileRef{name: name}, nil
}

// read returns nothing for a URL that has yet to be fetched.
func (f fileRef) read(in source.Input) ([]byte, error) {
	if f.repo != nil {
		return f.repo.ReadFile(f.name)
	}
	if downloaded, ok := in.Downloads.Path(f.need()); ok {
		return yamlfile.ReadFile(downloaded, in.Settings.Limits.FileSize)
	}
	return nil, nil
}

func (f fileRef) need() source.Need { return source.Need{Kind: source.File, URL: f.name} }

func (f fileRef) String() string {
	if f.repo == nil {
		return f.need().String()
	}
	return f.name
}

func readValuesFiles(in source.Input, options Options) ([]ValuesFile, error) {
	refs, err := expandGlobs(in, options)
	if err != nil {
		return nil, err
	}
	var files []ValuesFile
	for _, ref := range refs {
		switch data, err := ref.read(in); {
		case err == nil:
			files = append(files, ValuesFile{ref.String(), data})
		case !options.IgnoreMissingValueFiles || !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return files, nil
}

var globCharacter = regexp.MustCompile(`[*?[]`)

// expandGlobs lists each file once, as Argo CD 3.4 does: where it is first named, or else where it first matches.
func expandGlobs(in source.Input, options Options) ([]fileRef, error) {
	named := make([]fileRef, len(options.ValueFiles))
	for i, written := range options.ValueFiles {
		var err error
		if named[i], err = locate(in, written); err != nil {
			return nil, err
		}
	}
	if !in.ArgoCD.Has(argoversion.ExpandsValueFileGlobs) {
		return named, nil
	}
	var files []fileRef
	for i, ref := range named {
		if ref.repo == nil || !globCharacter.MatchString(in.Env.Expand(options.ValueFiles[i])) {
			if !slices.Contains(files, ref) {
				files = append(files, ref)
			}
			continue
		}
		matches, err := ref.repo.Glob(ref.name)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 && !options.IgnoreMissingValueFiles {
			return nil, fmt.Errorf("%s matches no file; correct it, or set helm.ignoreMissingValueFiles", ref)
		}
		for _, name := range matches {
			if match := (fileRef{ref.repo, name}); !slices.Contains(named, match) && !slices.Contains(files, match) {
				files = append(files, match)
			}
		}
	}
	return files, nil
}
