package gitops

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"
	// StdinName is what messages call it.
	StdinName = "standard input"
)

// A Loader reads the files that Walk lists.
type Loader struct {
	Limits settings.Limits
	// Signs find the files that matter to the caller. By default they are those of Argo CD and of rules.
	Signs *regexp.Regexp
	Stdin io.Reader
}

var signs = regexp.MustCompile(`(?m)^\W*(kind\W+(Application(Set)?|ArgoCD)\b|name\W+argocd-cm\b|ignoreDifferences\W|` +
	`resource\.customizations|driftrules:begin|onSync:)`)

// LargeFile is the size from which a file is parsed only if it may matter, since parsing takes 40 times its size in memory.
const LargeFile = 1 << 20

// hints are words of which a file that matters holds one, also where it is JSON on one line or has a mapping for At.
var hints = []string{
	"argoproj.io/v1", "argocd-cm", "ignoreDifferences", "ignoreApplicationDifferences", "resource.customizations",
	"driftrules", "onSync", "repoURL", "configs:", "driftDetection", "kustomize.toolkit.fluxcd.io/v",
}

func mayMatter(data []byte) bool {
	text, _ := yamlfile.Text(data) // what cannot be decoded holds no word
	return slices.ContainsFunc(hints, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// Load reads a file. For one that a directory merely holds, and that shows no sign, it returns nil and no error
// if it is large or is not YAML.
func (l Loader) Load(path Path) (file *File, err error) {
	var data []byte
	if path.Name == Stdin && l.Stdin != nil {
		path.Name = StdinName
		data, err = yamlfile.Read(path.Name, l.Stdin, l.Limits.FileSize)
	} else {
		data, err = yamlfile.ReadFile(path.Name, l.Limits.FileSize)
	}
	if !path.Named && len(data) > LargeFile && !mayMatter(data) {
		return nil, nil
	}
	if err == nil {
		file, err = Parse(path.Name, data, l.Limits)
	} else if !errors.Is(err, settings.ErrLimit) {
		return nil, err
	}
	if err == nil {
		file.Vendored = path.Vendored
	} else if !path.Named {
		if text, _ := yamlfile.Text(data); !cmp.Or(l.Signs, signs).Match(text) { // what cannot be decoded shows no sign
			return nil, nil
		}
	}
	return file, err
}

// Load is Loader.Load with the default signs.
func Load(path Path, limits settings.Limits) (*File, error) { return Loader{Limits: limits}.Load(path) }
