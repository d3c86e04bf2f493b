package kustomize

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// copyName is the directory in the scratch one that holds the repository, for programs to work in.
const copyName = "repository"

// withProgram runs the operator's kustomize on a copy. The library has gone first: the program would follow a base out of
// the copy, and the library has shown that none leads there.
func (b *build) withProgram(args ...string) ([]*unstructured.Unstructured, error) {
	if b.usesHTTP && !b.in.Settings.AllowRemote {
		return nil, fmt.Errorf("the kustomize program %w for the files that a kustomization names by URL", source.ErrRemote)
	}
	if err := b.copyRepository(); err != nil {
		return nil, err
	}
	for file, data := range b.prepared {
		if err := os.WriteFile(filepath.Join(b.in.Scratch, copyName, file), data, 0o600); err != nil {
			return nil, err
		}
	}
	if b.options.AnyFile {
		args = append(args, "--load-restrictor=LoadRestrictionsNone")
	}
	dir := filepath.Join(b.in.Scratch, copyName, b.in.Dir)
	output, err := b.in.Run(dir, b.in.Settings.Kustomize, append([]string{"build", "."}, args...)...)
	if err != nil {
		return nil, err
	}
	objects, err := b.in.ParseOutput("the output of kustomize", output)
	for _, object := range objects {
		kube.RemoveAnnotation(object, konfig.HelmGeneratedAnnotation) // only recent releases know it
	}
	return objects, err
}

func (b *build) copyRepository() error {
	dir := filepath.Join(b.in.Scratch, copyName)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return b.in.Repo.CopyTo(dir)
}

// online builds a copy of the repository with git and helm. The library sees the whole scratch directory, since it
// clones remote bases there.
func (b *build) online() ([]*unstructured.Unstructured, error) {
	if err := b.copyRepository(); err != nil {
		return nil, err
	}
	scratch, err := filepath.EvalSymlinks(b.in.Scratch)
	if err != nil {
		return nil, err
	}
	in := b.in
	if in.Repo, err = source.Open(scratch, in.Settings.Limits); err != nil {
		return nil, err
	}
	defer in.Repo.Close()
	clear(b.prepared)
	helm := types.HelmConfig{
		Enabled:     true,
		Command:     cmp.Or(in.Settings.Helm, "helm"),
		KubeVersion: in.KubeVersion(b.options.KubeVersion),
		ApiVersions: in.APIVersions(b.options.APIVersions),
	}
	plugins := types.DisabledPluginConfig()
	plugins.HelmConfig = helm
	prepare := func(name string, data []byte) ([]byte, error) {
		return b.applyOptions(strings.TrimPrefix(name, copyName+"/"), data)
	}
	files := &fileSystem{in: in, mount: scratch, root: path.Join(copyName, b.file), prepare: prepare}
	resources, err := b.run(files, path.Join(copyName, in.Dir), plugins)
	if err != nil {
		return nil, err
	}
	if in.Settings.Kustomize == "" {
		return b.objects(resources)
	}
	args := []string{"--enable-helm", "--helm-command=" + helm.Command, "--helm-kube-version=" + helm.KubeVersion}
	for _, version := range helm.ApiVersions {
		args = append(args, "--helm-api-versions="+version)
	}
	return b.withProgram(args...)
}
