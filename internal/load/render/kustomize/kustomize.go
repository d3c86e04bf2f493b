// Package kustomize builds a kustomization as Argo CD's calls to `kustomize edit` and `kustomize build` do.
package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// Files are the names that mark a directory as a kustomization.
var Files = konfig.RecognizedKustomizationFileNames()

// build is one build of an app.
type build struct {
	in          source.Input
	options     Options
	file        string // the real name of the app's kustomization
	wantOrigins bool

	parents   []parent
	prepared  map[string][]byte // the kustomizations that were changed
	templates map[string]string // the origins of the files that hold a chart's objects
	charts    int
	tracing   bool // the objects have origin annotations that the app did not ask for
	usesHTTP  bool
}

// Render returns the kustomization's objects.
func Render(in source.Input, options Options) (source.Output, error) {
	if in.Find(Files...) == "" {
		return source.Output{}, fmt.Errorf("%s holds no %s", in.Dir, Files[0])
	}
	file, _, err := in.Repo.Resolve(in.Find(Files...))
	if err != nil {
		return source.Output{}, err
	}
	b := build{in: in, options: options, file: file, wantOrigins: in.Repo.Tracing() && !options.AppOriginsOnly}
	output, err := b.render()
	isApp := func(object *unstructured.Unstructured) bool { return argoapp.SpecPath(object) != nil }
	if in.Repo.Tracing() && !b.wantOrigins && slices.ContainsFunc(output.Objects, isApp) {
		b.wantOrigins = true
		output, err = b.render()
	}
	if errors.Is(err, errOriginsShow) {
		b.wantOrigins = false
		return b.render()
	}
	return output, err
}

func (b *build) render() (source.Output, error) {
	b.parents, b.prepared, b.templates = []parent{{}}, map[string][]byte{}, map[string]string{}
	resources, err := b.inMemory()
	var objects []*unstructured.Unstructured
	switch {
	case errors.Is(err, source.ErrRemote) && b.in.UsesPrograms():
		b.in.Downloads.Missing = nil
		objects, err = b.online()
	case err != nil:
	case b.in.Settings.Kustomize != "":
		objects, err = b.withProgram()
	default:
		objects, err = b.objects(resources)
	}
	if err != nil {
		return source.Output{}, err
	}
	return b.withOrigins(objects)
}

func (b *build) inMemory() (resmap.ResMap, error) {
	mount, err := filepath.Abs("/repository")
	if err != nil {
		return nil, err
	}
	path := os.Getenv("PATH")
	restore := goOffline(b.in.Downloads)
	defer restore()
	prepare := func(name string, data []byte) ([]byte, error) {
		_ = os.Setenv("PATH", path) // the operator's helm may need it
		defer os.Unsetenv("PATH")
		return b.prepare(name, data)
	}
	resources, err := b.run(&fileSystem{in: b.in, mount: mount, root: b.file, prepare: prepare}, b.in.Dir, types.DisabledPluginConfig())
	switch {
	case errors.Is(err, source.ErrOutside) || errors.Is(err, settings.ErrLimit):
	case b.in.Downloads.Err() != nil: // what was left out may have caused any other error
		return nil, source.ErrRemote
	case err != nil && wantsPrograms(err):
		return nil, fmt.Errorf("a generator or a transformer of the kustomization %w, and git or helm", source.ErrRemote)
	}
	return resources, err
}

func (b *build) run(files *fileSystem, dir string, plugins *types.PluginConfig) (resmap.ResMap, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder, options.PluginConfig = krusty.ReorderOptionUnspecified, plugins
	if b.options.AnyFile {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	resources, err := withOwnSchema(func() (resmap.ResMap, error) {
		return krusty.MakeKustomizer(options).Run(files, filepath.Join(files.mount, dir))
	})
	if files.refusal != nil {
		return nil, files.refusal
	}
	if err != nil {
		relative := strings.NewReplacer(files.mount+string(filepath.Separator), "", files.mount, ".")
		return nil, errors.New(relative.Replace(err.Error()))
	}
	return resources, nil
}

func (b *build) objects(resources resmap.ResMap) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, resource := range resources.Resources() {
		var content map[string]any
		if err := resource.YNode().Decode(&content); err != nil {
			oneLine := errors.New(strings.ReplaceAll(err.Error(), "\n", ""))
			return nil, fmt.Errorf("%s: %w", resource.CurId(), yamlfile.SyntaxError("", 1, oneLine).Err)
		}
		text, err := json.Marshal(content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; quote keys that are numbers or booleans", resource.CurId(), err)
		}
		parsed, err := b.in.ParseOutput(resource.CurId().String(), text)
		if err != nil {
			return nil, err
		}
		objects = append(objects, parsed...)
	}
	return objects, nil
}
