package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/helm"
	"github.com/driftrules/driftrules/internal/load/render/kustomize"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// options are a Request's source with its parameters applied.
type options struct {
	tool      Tool // empty if the files decide
	helm      v1alpha1.ApplicationSourceHelm
	kustomize kustomize.Options
	directory v1alpha1.ApplicationSourceDirectory
	rulesFile string
	isNative  bool // an Application has Argo CD render it, and no plugin
}

// resolve returns the options for the app in a directory, whose files have a say too, and gives it its environment.
func (r Request) resolve(in *source.Input) (options, error) {
	hasApplication := r.Source != nil
	in.Env = r.Env
	if err := r.mergeOverrides(*in); err != nil {
		return options{}, err
	}
	in.Env = r.pluginEnv()
	o, err := r.options()
	o.tool, o.isNative = o.toolFor(*in), hasApplication && r.Source.Plugin == nil
	return o, err
}

func (r Request) options() (options, error) {
	var s Source
	if err := decodeStrictly(r.Source, &s); err != nil { // a deep copy
		return options{}, err
	}
	o := options{
		helm:      *cmp.Or(s.Helm, &v1alpha1.ApplicationSourceHelm{}),
		kustomize: *cmp.Or(s.Kustomize, &kustomize.Options{}),
		directory: *cmp.Or(s.Directory, &v1alpha1.ApplicationSourceDirectory{}),
	}
	o.kustomize.AnyFile = strings.Contains(r.KustomizeBuildOptions, "LoadRestrictionsNone")
	o.kustomize.AppOriginsOnly = r.AppOriginsOnly
	parameters, err := r.parameters()
	errs := []error{err, s.checkOneType()}
	for _, parameter := range parameters {
		errs = append(errs, o.set(parameter))
	}
	set := Source{Helm: &o.helm, Kustomize: &o.kustomize, Directory: &o.directory}
	set.dropEmpty()
	set.Helm, set.Kustomize = cmp.Or(s.Helm, set.Helm), cmp.Or(s.Kustomize, set.Kustomize)
	set.Directory = cmp.Or(s.Directory, set.Directory)
	if types := set.types(); len(types) > 0 {
		o.tool = Tool(types[0])
	}
	if r.Renderer != "" {
		o.tool, err = ParseTool(string(r.Renderer))
		errs = append(errs, err)
	}
	return o, cmp.Or(errors.Join(errs...), set.checkOneType())
}

// parameters returns those of the source's plugin, if that is the sidecar, and then the Request's own.
func (r Request) parameters() (v1alpha1.ApplicationSourcePluginParameters, error) {
	if r.Source == nil || r.Source.Plugin == nil {
		return r.Parameters, nil
	}
	switch name := r.Source.Plugin.Name; {
	case isSidecar(name):
		return slices.Concat(r.Source.Plugin.Parameters, r.Parameters), nil
	case r.Renderer != "":
		return r.Parameters, nil
	case name == "":
		return nil, fmt.Errorf("the source uses a plugin that Argo CD discovers, which %w", ErrPlugin)
	default:
		return nil, fmt.Errorf("the source uses the plugin %q, which %w", name, ErrPlugin)
	}
}

func isSidecar(plugin string) bool {
	return plugin == PluginName || strings.HasPrefix(plugin, PluginName+"-")
}

// types names the blocks that the source has.
func (s Source) types() []string {
	var types []string
	for i, given := range []bool{s.Helm != nil, s.Kustomize != nil, s.Directory != nil, s.Plugin != nil} {
		if given {
			types = append(types, string([]Tool{Helm, Kustomize, Directory, "a plugin"}[i]))
		}
	}
	return types
}

// checkOneType is Argo CD's "multiple application sources defined".
func (s Source) checkOneType() error {
	if types := s.types(); len(types) > 1 {
		return fmt.Errorf("there are options for both %s and %s, but Argo CD renders a source in one way only", types[0], types[1])
	}
	return nil
}

// toolFor decides as Argo CD does: by the options if there are any, and else by the files.
func (o options) toolFor(in source.Input) Tool {
	switch {
	case o.tool != "":
		return o.tool
	case in.Find(kustomize.Files...) != "":
		return Kustomize
	case in.Find(helm.ChartFile) != "":
		return Helm
	}
	return Directory
}

const overridePrefix = ".argocd-source"

// mergeOverrides applies the files through which tools such as Argo CD Image Updater change a source from Git.
func (r *Request) mergeOverrides(in source.Input) error {
	hasApplication := r.Source != nil
	r.Source = cmp.Or(r.Source, &Source{})
	for _, name := range []string{overridePrefix + ".yaml", overridePrefix + "-" + in.Env["ARGOCD_APP_NAME"] + ".yaml"} {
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
		if err := cmp.Or(mergePatch(r.Source, patch), r.Source.checkOneType()); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	if r.Source.Plugin != nil && !hasApplication {
		r.Source.Plugin.Name = PluginName // whatever the operator calls it, it is running
	}
	return nil
}

// pluginEnv returns the build environment with the variables that the source gives its plugin.
func (r Request) pluginEnv() source.Env {
	env := source.Env{}
	if r.Source.Plugin != nil {
		for _, entry := range r.Source.Plugin.Env {
			if entry != nil {
				env["ARGOCD_ENV_"+entry.Name] = source.Env(r.Env).Expand(entry.Value)
			}
		}
	}
	maps.Copy(env, r.Env)
	return env
}

func mergePatch(into *Source, patch []byte) error {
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
