package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// PluginName is the name by which Applications ask for the sidecar.
const PluginName = "driftrules"

const parametersVariable = "ARGOCD_APP_PARAMETERS"

var buildVariable = regexp.MustCompile(`^(ARGOCD_APP_|ARGOCD_ENV_|KUBE_VERSION$|KUBE_API_VERSIONS$)`)

// A Request says how to render a directory. Its zero value is usable.
type Request struct {
	// Source holds the Application's own options. Where its files are is for a Location to say.
	Source v1alpha1.ApplicationSource
	// Parameters override Source.
	Parameters v1alpha1.ApplicationSourcePluginParameters
	// Env is Argo CD's build environment: ARGOCD_APP_NAME, ARGOCD_APP_NAMESPACE, KUBE_VERSION and the rest.
	Env map[string]string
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

// RequestFor returns the Request for one source of an Application, given its name, its destination namespace and
// the content of `spec.source`. It refuses a source whose objects it could not make as Argo CD would.
func RequestFor(name, namespace string, content map[string]any) (Request, error) {
	var request Request
	for _, field := range []string{"repoURL", "path", "targetRevision", "chart", "helm", "kustomize", "directory", "plugin"} {
		if err := decodeStrictly(map[string]any{field: content[field]}, &request.Source); err != nil {
			return Request{}, fmt.Errorf("the source's %s cannot be rendered here: %s", field, strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	if request.Source.Chart != "" {
		return Request{}, errors.New("the source is a chart in a Helm repository, which cannot be rendered here")
	}
	request.Env = map[string]string{
		"ARGOCD_APP_NAME":                   name,
		"ARGOCD_APP_NAMESPACE":              namespace,
		"ARGOCD_APP_SOURCE_REPO_URL":        request.Source.RepoURL,
		"ARGOCD_APP_SOURCE_PATH":            request.Source.Path,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": request.Source.TargetRevision,
	}
	if plugin := request.Source.Plugin; plugin != nil {
		if plugin.Name != PluginName && !strings.HasPrefix(plugin.Name, PluginName+"-") {
			return Request{}, fmt.Errorf("the source uses the plugin %q, which cannot be run here", plugin.Name)
		}
		for _, entry := range plugin.Env {
			if entry != nil {
				request.Env["ARGOCD_ENV_"+entry.Name] = source.Env(request.Env).Expand(entry.Value)
			}
		}
		request.Parameters, request.Source.Plugin = plugin.Parameters, nil
	}
	_, err := request.options()
	return request, err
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
