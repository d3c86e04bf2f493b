package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/helm"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// options are a Request's source with its parameters applied.
type options struct {
	helm      v1alpha1.ApplicationSourceHelm
	kustomize v1alpha1.ApplicationSourceKustomize
	directory v1alpha1.ApplicationSourceDirectory
	rulesFile string
}

func (r Request) options() (options, error) {
	copied := r.Source.DeepCopy()
	o := options{
		helm:      *cmp.Or(copied.Helm, &v1alpha1.ApplicationSourceHelm{}),
		kustomize: *cmp.Or(copied.Kustomize, &v1alpha1.ApplicationSourceKustomize{}),
		directory: *cmp.Or(copied.Directory, &v1alpha1.ApplicationSourceDirectory{}),
	}
	parameters := r.Parameters
	if r.Source.Plugin != nil {
		parameters = slices.Concat(r.Source.Plugin.Parameters, parameters)
	}
	var errs []error
	for _, parameter := range parameters {
		errs = append(errs, o.set(parameter))
	}
	if chosen := o.chosenTypes(); len(chosen) > 1 {
		errs = append(errs, fmt.Errorf("there are options for both %s and %s, but an app is rendered in one way", chosen[0], chosen[1]))
	}
	return o, errors.Join(errs...)
}

func (o options) chosenTypes() []v1alpha1.ApplicationSourceType {
	var chosen []v1alpha1.ApplicationSourceType
	if !o.helm.IsZero() {
		chosen = append(chosen, v1alpha1.ApplicationSourceTypeHelm)
	}
	if !o.kustomize.IsZero() {
		chosen = append(chosen, v1alpha1.ApplicationSourceTypeKustomize)
	}
	if !o.directory.IsZero() || o.directory.Include != "" || o.directory.Exclude != "" {
		chosen = append(chosen, v1alpha1.ApplicationSourceTypeDirectory)
	}
	return chosen
}

// sourceType decides as Argo CD does: by the options if there are any, and else by the files.
func (o options) sourceType(in source.Input) v1alpha1.ApplicationSourceType {
	switch chosen := o.chosenTypes(); {
	case len(chosen) > 0:
		return chosen[0]
	case in.Find(kustomize.Files...) != "":
		return v1alpha1.ApplicationSourceTypeKustomize
	case in.Find(helm.ChartFile) != "":
		return v1alpha1.ApplicationSourceTypeHelm
	}
	return v1alpha1.ApplicationSourceTypeDirectory
}

// mergeOverrides applies the files through which tools such as Argo CD Image Updater change a source from Git.
func mergeOverrides(in source.Input, into *v1alpha1.ApplicationSource) error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + in.Env["ARGOCD_APP_NAME"] + ".yaml"} {
		file := path.Join(in.Dir, name)
		data, err := in.Repo.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		var patch json.RawMessage
		if err := yamlfile.Unmarshal(file, data, in.Settings.Limits, &patch); err != nil {
			return err
		}
		if err := mergePatch(into, patch); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

func mergePatch(into *v1alpha1.ApplicationSource, patch []byte) error {
	if len(patch) == 0 || string(patch) == "null" {
		return nil
	}
	current, err := json.Marshal(into)
	if err != nil {
		return err
	}
	merged, err := jsonpatch.MergePatch(current, patch)
	if err != nil {
		return err
	}
	return json.Unmarshal(merged, into) // as in Argo CD, a null therefore removes nothing
}
