package gitops

import (
	"cmp"
	"errors"
	"io"
	"regexp"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// A Loader reads the files that Walk lists.
type Loader struct {
	Limits settings.Limits
	// Signs find the files that matter to the caller. By default they are those of Argo CD and of rules.
	Signs *regexp.Regexp
	Stdin io.Reader
}

var signs = regexp.MustCompile(`(?m)^\W*(kind\W+(Application(Set)?|ArgoCD)\b|name\W+argocd-cm\b|ignoreDifferences\W|` +
	`resource\.customizations|driftrules:begin|onSync:)`)

// Load reads a file. For one that a directory merely holds, and that shows no sign, it returns nil and no error
// if it is past the limit of size or is not YAML.
func (l Loader) Load(path Path) (file *File, err error) {
	var data []byte
	if path.Name == Stdin && l.Stdin != nil {
		path.Name = "standard input"
		data, err = yamlfile.Read(path.Name, l.Stdin, l.Limits.FileSize)
	} else {
		data, err = yamlfile.ReadFile(path.Name, l.Limits.FileSize)
	}
	if err == nil {
		file, err = Parse(path.Name, data, l.Limits)
	} else if !errors.Is(err, settings.ErrLimit) {
		return nil, err
	}
	if err != nil && !path.Named {
		if text, _ := yamlfile.Text(data); !cmp.Or(l.Signs, signs).Match(text) { // what cannot be decoded shows no sign
			return nil, nil
		}
	}
	return file, err
}

// Load is Loader.Load with the default signs.
func Load(path Path, limits settings.Limits) (*File, error) { return Loader{Limits: limits}.Load(path) }
