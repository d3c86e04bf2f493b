package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
)

// PluginName is the name by which Applications ask for the sidecar.
const PluginName = "driftrules"

const parametersVariable = "ARGOCD_APP_PARAMETERS"

var buildVariable = regexp.MustCompile(`^(ARGOCD_APP_|ARGOCD_ENV_|KUBE_VERSION$|KUBE_API_VERSIONS$)`)

// A Tool is a way to render a directory, named as Argo CD names its source types.
type Tool string

// The tools.
const (
	Helm      Tool = "Helm"
	Kustomize Tool = "Kustomize"
	Directory Tool = "Directory"
)

// ParseTool reads a tool's name in any letter case.
func ParseTool(name string) (Tool, error) {
	for _, tool := range []Tool{Helm, Kustomize, Directory} {
		if strings.EqualFold(name, string(tool)) {
			return tool, nil
		}
	}
	return "", fmt.Errorf("%q is no renderer: write kustomize, helm or directory", name)
}

// A Request says how to render a directory. Its zero value is usable. Where the files are is for a Location to say.
type Request struct {
	// Source holds the Application's own options, and is nil where there is no Application.
	Source *Source
	// Parameters override Source and .argocd-source.yaml.
	Parameters v1alpha1.ApplicationSourcePluginParameters
	// Env is Argo CD's build environment: ARGOCD_APP_NAME, ARGOCD_APP_NAMESPACE, KUBE_VERSION and the rest.
	Env map[string]string
	// Refs holds the root directory of each source that has a ref, by that name, for files written as $NAME/PATH.
	Refs map[string]string
	// Renderer stands in for a plugin that only runs that tool. See ParseTool.
	Renderer Tool
	// KustomizeBuildOptions is argocd-cm's kustomize.buildOptions. Only LoadRestrictionsNone matters: helmCharts always work.
	KustomizeBuildOptions string
	// ArgoCD is the release to render as.
	ArgoCD argoversion.Version
	// Trace asks for Result.Origins and Result.Read.
	Trace bool
	// AppOriginsOnly lets Trace leave out the origins of a kustomization that holds no Application or ApplicationSet.
	// Kustomize takes over half as long again when it records them.
	AppOriginsOnly bool
}

// Source is the part of an Application's source that says how to render it.
type Source struct {
	Helm      *v1alpha1.ApplicationSourceHelm      `json:"helm,omitempty"`
	Kustomize *kustomize.Options                   `json:"kustomize,omitempty"`
	Directory *v1alpha1.ApplicationSourceDirectory `json:"directory,omitempty"`
	Plugin    *v1alpha1.ApplicationSourcePlugin    `json:"plugin,omitempty"`
}

// A Build holds what Argo CD tells a renderer of an Application.
type Build struct {
	Name string
	// InstanceName is NAMESPACE_NAME for an Application outside Argo CD's own namespace. Empty means Name.
	InstanceName string
	Project      string
	// Namespace is the destination namespace.
	Namespace string
	// Revision is the commit or the chart's version, if it is known.
	Revision string
}

// RequestFromEnv returns the Request that Argo CD describes to a plugin. It keeps only Argo CD's build environment,
// since an app can copy those variables into its manifests.
func RequestFromEnv(environ []string) (Request, error) {
	request := Request{Env: map[string]string{}}
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); buildVariable.MatchString(name) {
			request.Env[name] = value
		}
	}
	parameters := cmp.Or(request.Env[parametersVariable], "null")
	delete(request.Env, parametersVariable)
	if err := json.Unmarshal([]byte(parameters), &request.Parameters); err != nil {
		return request, fmt.Errorf("%s is not a JSON list of parameters: %w", parametersVariable, err)
	}
	return request, nil
}

// RequestFor returns the Request for one source of an Application, given the content of `spec.source`.
// It refuses an option that it does not know, since the objects might not be those of Argo CD.
func RequestFor(build Build, content map[string]any) (Request, error) {
	var s Source
	for _, block := range []string{"helm", "kustomize", "directory", "plugin"} {
		if content[block] == nil {
			continue
		}
		if err := decodeStrictly(map[string]any{block: content[block]}, &s); err != nil {
			return Request{}, fmt.Errorf("the source's %s cannot be rendered here: %s", block, strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	s.dropEmpty()
	return Request{Source: &s, Env: map[string]string{
		"ARGOCD_APP_NAME":                   cmp.Or(build.InstanceName, build.Name),
		"ARGOCD_APP_NAMESPACE":              build.Namespace,
		"ARGOCD_APP_PROJECT_NAME":           build.Project,
		"ARGOCD_APP_REVISION":               build.Revision,
		"ARGOCD_APP_REVISION_SHORT":         fmt.Sprintf("%.7s", build.Revision),
		"ARGOCD_APP_REVISION_SHORT_8":       fmt.Sprintf("%.8s", build.Revision),
		"ARGOCD_APP_SOURCE_REPO_URL":        field(content, "repoURL"),
		"ARGOCD_APP_SOURCE_PATH":            field(content, "path"),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": field(content, "targetRevision"),
	}}, nil
}

// dropEmpty removes the blocks that say nothing, as Argo CD's controller does.
func (s *Source) dropEmpty() {
	if s.Helm != nil && s.Helm.ValuesObject == nil && s.Helm.IsZero() { // which would print the object as YAML
		s.Helm = nil
	}
	if s.Kustomize != nil && s.Kustomize.IsZero() {
		s.Kustomize = nil
	}
	if s.Directory == nil || s.Directory.IsZero() && s.Directory.Include+s.Directory.Exclude == "" {
		s.Directory = nil
	}
}

// Validate finds the faults that rendering would, as far as they show without the files.
func (r Request) Validate() error {
	_, err := r.options()
	return err
}

func decodeStrictly(content, into any) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// Set adds a parameter written as NAME=VALUE. A list takes one item at a time, and a map one KEY=VALUE.
func (r *Request) Set(assignment string) error {
	name, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("the parameter %q has no value: write NAME=VALUE", name)
	}
	parameter := v1alpha1.ApplicationSourcePluginParameter{Name: name, String_: &value}
	if err := new(options).set(parameter); err != nil {
		return err
	}
	r.Parameters = append(r.Parameters, parameter)
	return nil
}

// RulesFile returns the parameter rulesFile, or "". It is relative to the app's directory, or if it starts with a slash to the repository.
func (r Request) RulesFile() (string, error) {
	o, err := r.options()
	return o.rulesFile, err
}
