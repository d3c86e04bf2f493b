package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/gobwas/glob"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/pkg/rules"
)

// skipMarker in a file tells Argo CD 3.1 and later to pass over it.
const skipMarker = "+argocd:skip-file-rendering"

var manifestExtensions = []string{".yaml", ".yml", ".json", ".jsonnet"}

// renderDirectory returns the objects in the app's files.
func renderDirectory(in source.Input, o options) (source.Output, error) {
	r := directoryRenderer{in: in, options: o.directory, rulesFile: source.Join(in.Dir, o.rulesFile), isNative: o.isNative}
	var err error
	if r.include, err = compileGlob("directory.include", r.options.Include); err != nil {
		return r.output, err
	}
	if r.exclude, err = compileGlob("directory.exclude", r.options.Exclude); err != nil {
		return r.output, err
	}
	err = r.walk(".")
	return r.output, err
}

// compileGlob refuses a malformed glob. Argo CD would match nothing with it, and prune the app.
func compileGlob(option, pattern string) (glob.Glob, error) {
	if pattern == "" {
		return nil, nil
	}
	compiled, err := glob.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %q is not a valid glob: %w", option, pattern, err)
	}
	return compiled, nil
}

type directoryRenderer struct {
	in               source.Input
	options          v1alpha1.ApplicationSourceDirectory
	include, exclude glob.Glob
	rulesFile        string
	isNative         bool
	output           source.Output
}

// walk visits dir, which is relative to the app. It follows links to files, but not to directories.
func (r *directoryRenderer) walk(dir string) error {
	names, err := r.in.Repo.List(path.Join(r.in.Dir, dir))
	if err != nil {
		return err
	}
	for _, name := range names {
		relative := path.Join(dir, name)
		file := path.Join(r.in.Dir, relative)
		info, err := r.in.Repo.Lstat(file)
		switch {
		case err != nil:
		case info.IsDir() && r.options.Recurse:
			err = r.walk(relative)
		case r.selects(relative):
			err = r.add(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *directoryRenderer) selects(file string) bool {
	return slices.Contains(manifestExtensions, path.Ext(file)) &&
		(r.exclude == nil || !r.exclude.Match(file)) &&
		(r.include == nil || r.include.Match(file))
}

func (r *directoryRenderer) add(file string) error {
	_, info, err := r.in.Repo.Resolve(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	data, err := r.in.Repo.Peek(file)
	if err != nil {
		return err
	}
	// As in Argo CD, a byte that is not UTF-8 becomes U+FFFD, and so does no harm in a comment.
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if r.in.ArgoCD.Has(argoversion.SkipsMarkedFiles) && bytes.Contains(text, []byte(skipMarker)) {
		return nil
	}
	objects, err := r.parse(file, text)
	if err != nil || len(objects) == 0 {
		return err
	}
	r.output.Add(r.in.Repo.Use(file), objects...)
	return r.in.Settings.Limits.Objects.Check(int64(len(r.output.Objects)))
}

func (r *directoryRenderer) parse(file string, text []byte) ([]*unstructured.Unstructured, error) {
	if path.Ext(file) == ".jsonnet" {
		return evaluateJsonnet(r.in, r.options.Jsonnet, file)
	}
	objects, err := kube.ParseObjects(file, text, r.in.Settings.Limits)
	isJSON := path.Ext(file) == ".json"
	switch {
	case err == nil && isJSON && !json.Valid(text):
		return nil, fmt.Errorf("%s: a JSON file must hold exactly one object", file)
	case err == nil || len(objects) > 0 || errors.Is(err, settings.ErrLimit):
		return objects, err
	case !isJSON && !resemblesManifest(text):
		return nil, nil
	case path.Base(file) != rulesfile.Name && file != r.rulesFile:
		return nil, err
	case r.isNative:
		return nil, rules.Diagnostics{{
			Position: rules.Position{File: file}, Severity: rules.Error, Check: check.InvalidRules,
			Message: `Argo CD takes this file for a broken manifest and fails the app, because it holds "apiVersion:", "kind:" and ` +
				`"metadata:"; write group in place of apiVersion, or name the file in the source's directory.exclude`,
		}}
	}
	return nil, nil // the sidecar knows a rules file for what it is
}

// resemblesManifest is Argo CD's test for whether a file that it cannot read is an error, or none of its business.
func resemblesManifest(text []byte) bool {
	return bytes.Contains(text, []byte("apiVersion:")) && bytes.Contains(text, []byte("kind:")) && bytes.Contains(text, []byte("metadata:"))
}
