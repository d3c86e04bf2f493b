package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/rewrite"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/render/helm"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
	"github.com/driftrules/driftrules/internal/load/render/source"
	"github.com/driftrules/driftrules/pkg/rules"
)

// job is what a worker is sent. Everything in this file runs there.
type job struct {
	Location  Location
	Request   json.RawMessage // Argo CD's types are made for JSON
	Rules     RulesFiles
	Settings  settings.Settings
	Downloads source.Downloads
	InSidecar bool
}

// outcome is what a worker answers.
type outcome struct {
	Result  Result
	Failure *Error
}

func (j job) run(scratch string) outcome {
	in := source.Input{Settings: j.Settings, Scratch: scratch, Downloads: &j.Downloads, Reuse: !j.InSidecar}
	repos := repositories{}
	defer repos.close()
	var request Request
	var result Result
	err := json.Unmarshal(j.Request, &request)
	if err == nil {
		result, err = j.generate(in, request, repos)
	}
	if faults, ok := errors.AsType[rules.Diagnostics](err); ok && faults.Err() != nil {
		return outcome{Result: Result{Diagnostics: faults}} // as a failure they would arrive as mere text
	}
	if err != nil {
		return outcome{Failure: j.failure(err, in.Downloads.Missing, repos, request)}
	}
	return outcome{Result: result}
}

func (j job) generate(in source.Input, request Request, repos repositories) (Result, error) {
	if in.ArgoCD = request.ArgoCD; !in.ArgoCD.Has(argoversion.NamesProject) {
		delete(request.Env, "ARGOCD_APP_PROJECT_NAME")
	}
	root, err := repos.open(j.Location, request, &in)
	if err != nil {
		return Result{}, err
	}
	o, err := request.resolve(&in)
	if err != nil {
		return Result{}, err
	}
	files, err := j.Rules.choose(in, o.rulesFile)
	if err != nil {
		return Result{}, err
	}
	if request.Trace {
		in.Variation = &source.Variation{}
	}
	output, err := j.render(in, o)
	if err = cmp.Or(err, j.Settings.Limits.Objects.Check(int64(len(output.Objects)))); err != nil {
		return Result{}, err
	}
	result := Result{Type: o.tool}
	if request.Trace {
		result.Read, result.Origins, result.DiffersFrom = root.Used(), output.Origins, differsFrom(*in.Variation)
	}
	var children []rewrite.Child
	if j.Rules.Own {
		if children, err = (parentApp{j, in, repos}).children(output.Objects); err != nil {
			return Result{}, err
		}
	}
	if result.Diagnostics, err = Apply(files, output.Objects, in.Env.Namespace(), j.Settings.Limits, children...); err != nil {
		return Result{}, err
	}
	result.Manifests, err = encode(output.Objects, j.Settings.Limits)
	return result, err
}

func (j job) render(in source.Input, o options) (source.Output, error) {
	switch o.tool {
	case Helm:
		o.helm.ReleaseName = cmp.Or(o.helm.ReleaseName, in.Env.Name(), releaseNameFor(filepath.Join(j.Location.Root, j.Location.Path)))
		return helm.Render(in, helm.Options{ApplicationSourceHelm: o.helm})
	case Kustomize:
		if o.kustomize.Version != "" && j.Settings.Kustomize == "" {
			return source.Output{}, fmt.Errorf("%w, %s", errKustomizeVersion, o.kustomize.Version)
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
