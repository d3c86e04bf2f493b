package render

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/google/go-jsonnet"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// evaluateJsonnet returns the object, or the array of objects, that a Jsonnet file gives.
func evaluateJsonnet(in source.Input, options v1alpha1.ApplicationSourceJsonnet, file string) ([]*unstructured.Unstructured, error) {
	search := []string{in.Dir}
	for _, lib := range options.Libs {
		lib = source.Join(".", lib)
		if _, _, err := in.Repo.Resolve(lib); errors.Is(err, source.ErrOutside) {
			return nil, fmt.Errorf("jsonnet.libs: %w", err)
		}
		search = append(search, lib)
	}
	slices.Reverse(search) // the last library wins

	vm := jsonnet.MakeVM()
	vm.Importer(&jsonnetImporter{repo: in.Repo, main: file, search: search, seen: map[string]jsonnet.Contents{}})
	bindVariables(options.TLAs, in.Env, vm.TLAVar, vm.TLACode)
	bindVariables(options.ExtVars, in.Env, vm.ExtVar, vm.ExtCode)
	output, err := vm.EvaluateFile(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", file, strings.TrimSpace(err.Error()))
	}
	if strings.HasPrefix(output, "[") {
		output = `{"kind": "List", "items": ` + output + "}"
	}
	return in.ParseOutput("the output of "+file, []byte(output))
}

func bindVariables(variables []v1alpha1.JsonnetVar, env source.Env, asText, asCode func(name, value string)) {
	for _, v := range variables {
		if v.Code {
			asCode(v.Name, env.Expand(v.Value))
		} else {
			asText(v.Name, env.Expand(v.Value))
		}
	}
}

// jsonnetImporter looks beside the importing file, then in search.
type jsonnetImporter struct {
	repo   *source.FS
	main   string
	search []string
	seen   map[string]jsonnet.Contents // Jsonnet requires the same value for the same file
}

func (i *jsonnetImporter) Import(from, name string) (jsonnet.Contents, string, error) {
	if path.IsAbs(name) {
		return jsonnet.Contents{}, "", fmt.Errorf("%s: %w", name, source.ErrOutside)
	}
	dirs := i.search
	if from != "" {
		dirs = slices.Concat([]string{path.Dir(from)}, dirs)
	} else if name == i.main {
		dirs = []string{"."}
	}
	failure := fmt.Errorf("cannot import %q: it is not beside the file, in the app's folder or in jsonnet.libs", name)
	for _, dir := range dirs {
		file := path.Join(dir, name)
		contents, err := i.read(file)
		if errors.Is(err, source.ErrOutside) {
			failure = err
		} else if !errors.Is(err, fs.ErrNotExist) {
			return contents, file, err
		}
	}
	return jsonnet.Contents{}, "", failure
}

func (i *jsonnetImporter) read(file string) (jsonnet.Contents, error) {
	if contents, ok := i.seen[file]; ok {
		return contents, nil
	}
	data, err := i.repo.ReadFile(file)
	if err != nil {
		return jsonnet.Contents{}, err
	}
	i.seen[file] = jsonnet.MakeContentsRaw(data)
	return i.seen[file], nil
}
