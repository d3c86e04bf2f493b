package render

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// PluginName is the name by which Applications ask for the sidecar.
const PluginName = "driftrules"

const parametersVariable = "ARGOCD_APP_PARAMETERS"

// An App says how to render a directory. Its zero value is usable.
type App struct {
	// Source holds the Application's own options. Where its files are is for a Location to say.
	Source v1alpha1.ApplicationSource
	// Parameters override Source.
	Parameters v1alpha1.ApplicationSourcePluginParameters
	// Env is Argo CD's build environment: ARGOCD_APP_NAME, ARGOCD_APP_NAMESPACE, KUBE_VERSION and the rest.
	Env map[string]string
}

// AppFromEnv returns the App that Argo CD describes to a plugin. It keeps only Argo CD's build environment,
// since an app can copy those variables into its manifests.
func AppFromEnv(environ []string) (App, error) {
	app := App{Env: map[string]string{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case name == parametersVariable && value != "":
			if err := json.Unmarshal([]byte(value), &app.Parameters); err != nil {
				return App{}, fmt.Errorf("%s is not a JSON list of parameters: %w", parametersVariable, err)
			}
		case strings.HasPrefix(name, "ARGOCD_APP_"), strings.HasPrefix(name, "ARGOCD_ENV_"), name == "KUBE_VERSION", name == "KUBE_API_VERSIONS":
			app.Env[name] = value
		}
	}
	return app, nil
}

// AppFromSource returns the App for one source of an Application, given its name, its destination namespace and
// the content of `spec.source`. It refuses a source whose objects it could not make as Argo CD would.
func AppFromSource(name, namespace string, content map[string]any) (App, error) {
	var app App
	for _, field := range []string{"repoURL", "path", "targetRevision", "chart", "helm", "kustomize", "directory", "plugin"} {
		if err := decodeStrictly(map[string]any{field: content[field]}, &app.Source); err != nil {
			return App{}, fmt.Errorf("the source's %s cannot be rendered here: %s", field, strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	if app.Source.Chart != "" {
		return App{}, errors.New("the source is a chart in a Helm repository, which cannot be rendered here")
	}
	app.Env = map[string]string{
		"ARGOCD_APP_NAME":                   name,
		"ARGOCD_APP_NAMESPACE":              namespace,
		"ARGOCD_APP_SOURCE_REPO_URL":        app.Source.RepoURL,
		"ARGOCD_APP_SOURCE_PATH":            app.Source.Path,
		"ARGOCD_APP_SOURCE_TARGET_REVISION": app.Source.TargetRevision,
	}
	if plugin := app.Source.Plugin; plugin != nil {
		if plugin.Name != PluginName && !strings.HasPrefix(plugin.Name, PluginName+"-") {
			return App{}, fmt.Errorf("the source uses the plugin %q, which cannot be run here", plugin.Name)
		}
		for _, entry := range plugin.Env {
			if entry != nil {
				app.Env["ARGOCD_ENV_"+entry.Name] = source.Env(app.Env).Expand(entry.Value)
			}
		}
		app.Parameters, app.Source.Plugin = plugin.Parameters, nil
	}
	_, err := app.options()
	return app, err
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
func (a *App) Set(assignment string) error {
	name, value, ok := strings.Cut(assignment, "=")
	if !ok {
		return fmt.Errorf("the parameter %q has no value: write NAME=VALUE", name)
	}
	parameter := v1alpha1.ApplicationSourcePluginParameter{Name: name, String_: &value}
	if err := new(options).set(parameter); err != nil {
		return err
	}
	a.Parameters = append(a.Parameters, parameter)
	return nil
}

// RulesFile returns the parameter rulesFile, or "". It is relative to the app's directory, or if it starts with a slash to the repository.
func (a App) RulesFile() (string, error) {
	o, err := a.options()
	return o.rulesFile, err
}
