// Package kustomize builds a kustomization as Argo CD's calls to `kustomize edit` and `kustomize build` do.
package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// Files are the names that mark a directory as a kustomization.
var Files = konfig.RecognizedKustomizationFileNames()

// build is one build of an app.
type build struct {
	in      source.Input
	options v1alpha1.ApplicationSourceKustomize
	file    string // the app's kustomization
	edited  []byte // its content under the options, if there are any
}

// Render returns the kustomization's objects.
func Render(in source.Input, options v1alpha1.ApplicationSourceKustomize) ([]*unstructured.Unstructured, error) {
	b := build{in: in, options: options, file: in.Find(Files...)}
	if b.file == "" {
		return nil, fmt.Errorf("%s holds no %s", in.Dir, Files[0])
	}
	var err error
	if !options.IsZero() {
		if b.edited, err = edit(in, b.file, options); err != nil {
			return nil, err
		}
	}
	resources, err := b.inMemory()
	onDisk := errors.Is(err, source.ErrRemote) && in.Settings.AllowRemote
	if onDisk || err == nil && in.Settings.Kustomize != "" {
		return b.onDisk(onDisk)
	}
	if err != nil {
		return nil, err
	}
	return b.objects(resources)
}

func (b build) inMemory() (resmap.ResMap, error) {
	mount, err := filepath.Abs("/repository")
	if err != nil {
		return nil, err
	}
	files := &fileSystem{in: b.in, mount: mount, edited: map[string][]byte{}}
	if b.edited != nil {
		resolved, _, err := b.in.Repo.Resolve(b.file)
		if err != nil {
			return nil, err
		}
		files.edited[resolved] = b.edited
	}
	restore := goOffline()
	defer restore()
	resources, err := run(files, b.in.Dir, types.DisabledPluginConfig())
	if err != nil && wantsNetwork(err) {
		return nil, fmt.Errorf("the kustomization needs a remote base, a remote file or a Helm chart, and %w", source.ErrRemote)
	}
	return resources, err
}

// onDisk builds a copy of the repository, for git and helm to work in. The library goes first even where the operator
// has named a kustomize: that program would follow a base out of the copy, and the library has shown that none leads there.
func (b build) onDisk(remote bool) ([]*unstructured.Unstructured, error) {
	scratch, err := b.copyRepository()
	if err != nil {
		return nil, err
	}
	dir := path.Join("repository", b.in.Dir)
	if remote {
		resources, err := b.online(scratch, dir)
		if err != nil {
			return nil, err
		}
		if b.in.Settings.Kustomize == "" {
			return b.objects(resources)
		}
	}
	args := []string{"build", "."}
	if remote {
		helm := b.helmConfig()
		args = append(args, "--enable-helm", "--helm-command="+helm.Command, "--helm-kube-version="+helm.KubeVersion)
		for _, version := range helm.ApiVersions {
			args = append(args, "--helm-api-versions="+version)
		}
	}
	output, err := b.in.Run(filepath.Join(scratch, dir), b.in.Settings.Kustomize, args...)
	if err != nil {
		return nil, err
	}
	return b.in.ParseOutput("the output of kustomize", output)
}

// copyRepository returns the real path of the scratch directory, which then holds "repository".
func (b build) copyRepository() (string, error) {
	repository := filepath.Join(b.in.Scratch, "repository")
	if err := b.in.Repo.CopyTo(repository); err != nil {
		return "", err
	}
	if b.edited != nil {
		if err := os.WriteFile(filepath.Join(repository, b.file), b.edited, 0o600); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(b.in.Scratch)
}

// online lets the library see the whole scratch directory, since it clones remote bases there.
func (b build) online(scratch, dir string) (resmap.ResMap, error) {
	in := b.in
	var err error
	if in.Repo, err = source.Open(scratch, in.Settings.Limits); err != nil {
		return nil, err
	}
	defer in.Repo.Close()
	plugins := types.DisabledPluginConfig()
	plugins.HelmConfig = b.helmConfig()
	return run(&fileSystem{in: in, mount: scratch}, dir, plugins)
}

func (b build) helmConfig() types.HelmConfig {
	return types.HelmConfig{
		Enabled:     true,
		Command:     cmp.Or(b.in.Settings.Helm, "helm"),
		KubeVersion: b.in.Env.KubeVersion(b.options.KubeVersion),
		ApiVersions: b.in.Env.APIVersions(b.options.APIVersions),
	}
}

func run(files *fileSystem, dir string, plugins *types.PluginConfig) (resmap.ResMap, error) {
	options := krusty.MakeDefaultOptions()
	options.Reorder, options.PluginConfig = krusty.ReorderOptionUnspecified, plugins
	resources, err := withOwnSchema(func() (resmap.ResMap, error) {
		return krusty.MakeKustomizer(options).Run(files, filepath.Join(files.mount, dir))
	})
	if files.refusal != nil {
		return nil, files.refusal
	}
	if err != nil {
		relative := strings.NewReplacer(files.mount+string(filepath.Separator), "", files.mount, ".")
		return nil, errors.New(relative.Replace(withoutContent(err.Error())))
	}
	return resources, nil
}

// withoutContent cuts a message where Kustomize starts to quote an object, which may be a Secret.
func withoutContent(message string) string {
	for _, opening := range []string{"map[string]interface {}{", "map[", `{"apiVersion"`, "apiVersion: "} {
		if before, _, found := strings.Cut(message, opening); found {
			message = before + "(content not shown)"
		}
	}
	return message
}

func (b build) objects(resources resmap.ResMap) ([]*unstructured.Unstructured, error) {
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
