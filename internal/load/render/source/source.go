// Package source is what the renderers share: the app to render, a read-only view of its repository that no path
// or link can leave, and the means to run programs for it.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// Input is a directory to render.
type Input struct {
	Repo *FS
	// Dir is the app's directory in Repo, with links resolved.
	Dir      string
	Env      Env
	Settings settings.Settings
	ArgoCD   argoversion.Version
	// Scratch is a directory for this app alone. It does not exist until a renderer makes it.
	Scratch string
	// Refs are the repositories of the Application's other sources, by the name that follows the $.
	Refs      map[string]*FS
	Downloads *Downloads
	// Variation, if set, is filled in by the renderers.
	Variation *Variation
	// Reuse lets a renderer keep what it has parsed, in memory, for later apps with the same files.
	Reuse bool
}

// A Variation says why two renders of the same files may differ.
type Variation struct{ Random, Clock bool }

// Output is what a renderer makes.
type Output struct {
	Objects []*unstructured.Unstructured
	// Origins holds the file in the Input's Repo that declares each object, or "".
	Origins []string
}

// Add appends the objects that one file declares.
func (o *Output) Add(origin string, objects ...*unstructured.Unstructured) {
	o.Objects = append(o.Objects, objects...)
	o.Origins = append(o.Origins, slices.Repeat([]string{origin}, len(objects))...)
}

// Env is Argo CD's build environment.
type Env map[string]string

// Name returns the Application's name, without the namespace that Argo CD may put before it.
func (e Env) Name() string {
	name := e["ARGOCD_APP_NAME"]
	return name[strings.IndexByte(name, '_')+1:]
}

// Namespace returns the destination namespace.
func (e Env) Namespace() string { return cmp.Or(e["ARGOCD_APP_NAMESPACE"], "default") }

// Expand replaces $NAME and ${NAME} as Argo CD does; $$ is a dollar sign.
func (e Env) Expand(text string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return name
		}
		return e[name]
	})
}

// ReadYAML reads a file that a library will parse, having made sure that its aliases are harmless.
func (in Input) ReadYAML(name string) ([]byte, error) {
	data, err := in.Repo.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return data, in.CheckAliases(name, data)
}

// CheckAliases refuses YAML whose aliases expand past the limits. Other faults are for its real parser to report.
func (in Input) CheckAliases(name string, data []byte) error {
	if err := yamlfile.CheckAliases(name, data, in.Settings.Limits); errors.Is(err, settings.ErrLimit) {
		return err
	}
	return nil
}

// ParseOutput reads objects that a renderer made. The limit on output applies to them, not that on files.
func (in Input) ParseOutput(name string, output []byte) ([]*unstructured.Unstructured, error) {
	if err := in.Settings.Limits.OutputSize.Check(int64(len(output))); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	limits := in.Settings.Limits
	limits.FileSize.Max = math.MaxInt
	return kube.ParseObjects(name, output, limits)
}

// Find returns the first of the names that is in the app's directory, or "".
func (in Input) Find(names ...string) string {
	for _, name := range names {
		if file := path.Join(in.Dir, name); in.Repo.Exists(file) {
			return file
		}
	}
	return ""
}
