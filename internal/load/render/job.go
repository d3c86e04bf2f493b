package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render/helm"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/pkg/rules"
)

// job is what a worker is sent. Everything in this file runs there.
type job struct {
	Location Location
	Request  json.RawMessage // a Request; Argo CD's types are made for JSON
	Rules    RulesFiles
	Settings settings.Settings
}

func (j job) run(scratch string) (Result, error) {
	repo, err := j.Location.open(scratch, j.Settings.Limits)
	if err != nil {
		return Result{}, err
	}
	defer repo.Close()
	in, o, err := j.prepare(repo, scratch)
	if err != nil {
		return Result{}, err
	}
	files, err := j.Rules.choose(in, o.rulesFile)
	if err != nil {
		return Result{}, err
	}
	sourceType := o.sourceType(in)
	objects, err := j.render(in, o, sourceType)
	if err != nil {
		return Result{}, err
	}
	if err := j.Settings.Limits.Objects.Check(int64(len(objects))); err != nil {
		return Result{}, err
	}
	diagnostics, err := Apply(files, objects, in.Env.Namespace(), j.Settings.Limits)
	if faults, ok := errors.AsType[rules.Diagnostics](err); ok && faults.Err() != nil {
		return Result{Diagnostics: faults}, nil // as an error they would arrive as mere text
	}
	if err != nil {
		return Result{}, err
	}
	manifests, err := encode(objects, j.Settings.Limits)
	return Result{Type: string(sourceType), Manifests: manifests, Diagnostics: diagnostics}, err
}

func (j job) prepare(repo *source.FS, scratch string) (source.Input, options, error) {
	var given Request
	if err := json.Unmarshal(j.Request, &given); err != nil {
		return source.Input{}, options{}, err
	}
	dir, info, err := repo.Resolve(j.Location.Path)
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is not a directory", j.Location.Path)
	}
	if err != nil {
		return source.Input{}, options{}, fmt.Errorf("the app's path: %w", err)
	}
	in := source.Input{Repo: repo, Dir: dir, Env: given.Env, Settings: j.Settings, Scratch: scratch}
	if err := mergeOverrides(in, &given.Source); err != nil {
		return source.Input{}, options{}, err
	}
	o, err := given.options()
	return in, o, err
}

func (j job) render(in source.Input, o options, sourceType v1alpha1.ApplicationSourceType) ([]*unstructured.Unstructured, error) {
	switch sourceType {
	case v1alpha1.ApplicationSourceTypeHelm:
		o.helm.ReleaseName = cmp.Or(o.helm.ReleaseName, in.Env.Name(), releaseNameFor(filepath.Join(j.Location.Root, j.Location.Path)))
		return helm.Render(in, o.helm)
	case v1alpha1.ApplicationSourceTypeKustomize:
		if o.kustomize.Version != "" && j.Settings.Kustomize == "" {
			return nil, fmt.Errorf("the source asks for Kustomize %s: name that program in %s", o.kustomize.Version, settings.KustomizeName)
		}
		return kustomize.Render(in, o.kustomize)
	default:
		return renderDirectory(in, o)
	}
}

var notInReleaseNames = regexp.MustCompile(`[^a-z0-9.-]+`)

// releaseNameFor makes a directory's name into one that Helm accepts.
func releaseNameFor(dir string) string {
	const longest = 53
	name := notInReleaseNames.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], ".-"), "release-name")
}

func encode(objects []*unstructured.Unstructured, limits settings.Limits) ([]string, error) {
	manifests := make([]string, len(objects))
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	var size int64
	for i, object := range objects {
		text.Reset()
		if err := encoder.Encode(object.Object); err != nil {
			return nil, fmt.Errorf("%s: %w", kube.KeyOf(object), err)
		}
		manifests[i] = strings.TrimSuffix(text.String(), "\n")
		size += int64(len(manifests[i]))
		if err := limits.OutputSize.Check(size); err != nil {
			return nil, err
		}
	}
	return manifests, nil
}
