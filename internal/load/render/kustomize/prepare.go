package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// A parent is a kustomization whose bases are being built.
type parent struct {
	bases     []string // real names
	namespace string   // its own, or the one that it inherits
}

// prepare rewrites a kustomization so that building it takes neither a program nor the network: charts are rendered, and
// remote bases point at downloads. What has yet to be fetched is left out, so that one pass finds as much of it as can be.
func (b *build) prepare(file string, data []byte) ([]byte, error) {
	k, changed, err := b.parse(file, data)
	if k == nil {
		return data, err
	}
	dir := path.Dir(file)
	// Kustomize goes depth first, so the nearest kustomization that names this one has led to it.
	for len(b.parents) > 1 && !slices.Contains(b.parents[len(b.parents)-1].bases, dir) {
		b.parents = b.parents[:len(b.parents)-1]
	}
	self := parent{namespace: cmp.Or(k.Namespace, b.parents[len(b.parents)-1].namespace)}
	for _, list := range []*[]string{&k.Resources, &k.Components, &k.Generators, &k.Transformers, &k.Validators} {
		local, err := b.localize(dir, *list)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		changed, *list = changed || !slices.Equal(local, *list), local
		for _, entry := range local {
			if base, info, err := b.in.Repo.Resolve(path.Join(dir, entry)); err == nil && info.IsDir() {
				self.bases = append(self.bases, base)
			}
		}
	}
	b.parents = append(b.parents, self)
	if len(k.HelmCharts) > 0 {
		if changed, err = true, b.renderCharts(k, dir, self.namespace); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	if !changed {
		return data, nil
	}
	if k.CheckEmpty() != nil { // all that it had was left out
		k.MetaData = &types.ObjectMeta{Name: "empty"}
	}
	if data, err = yaml.Marshal(k); err != nil {
		return nil, err
	}
	if earlier, ok := b.prepared[file]; ok && b.in.Settings.Kustomize != "" && !bytes.Equal(earlier, data) {
		return nil, fmt.Errorf("%s: its helmCharts are used in two namespaces, which only the built-in Kustomize can do here", file)
	}
	b.prepared[file] = data
	return data, nil
}

// parse reads a kustomization, and gives the app's own the options. It returns nil for one that Kustomize is to refuse.
func (b *build) parse(file string, data []byte) (k *types.Kustomization, changed bool, err error) {
	k = new(types.Kustomization)
	// The options would hide a half-saved file, and Argo CD would prune the app.
	if k.Unmarshal(data) != nil || k.CheckEmpty() != nil {
		return nil, false, nil //nolint:nilerr // Kustomize finds the same fault, unless the file is only data to it
	}
	k.FixKustomization()
	if file != b.file {
		return k, false, nil
	}
	if b.tracing = b.wantOrigins && !slices.Contains(k.BuildMetadata, types.OriginAnnotations); b.tracing {
		k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
	}
	if b.options.IsZero() {
		return k, b.tracing, nil
	}
	if err := edit(b.in, k, b.options); err != nil {
		return nil, false, err
	}
	return k, true, nil
}

// applyOptions is prepare for a build that uses git and helm.
func (b *build) applyOptions(file string, data []byte) ([]byte, error) {
	k, changed, err := b.parse(file, data)
	if !changed {
		return data, err
	}
	b.prepared[file], err = yaml.Marshal(k)
	return b.prepared[file], err
}
