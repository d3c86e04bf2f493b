package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

// environmentFlags say what files do not: which Argo CD compares an app, how, and with which custom kinds.
type environmentFlags struct {
	version  argoversion.Version
	crdPaths []string
	strategy string

	crds []*unstructured.Unstructured
}

// register adds --argocd-version and --crds. The fallback is the version that the command assumes without the flag.
func (f *environmentFlags) register(cmd *cobra.Command, fallback argoversion.Version) {
	f.registerVersion(cmd, fallback)
	f.registerCRDs(cmd)
}

func (f *environmentFlags) registerCRDs(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.crdPaths, "crds", nil,
		"read the schemas of custom kinds from `PATH`: a file, a folder or a chart; repeat it for more")
}

func (f *environmentFlags) registerVersion(cmd *cobra.Command, fallback argoversion.Version) {
	assumed := fallback.String()
	if fallback != argoversion.Newest && cmd.Flags().Lookup("repo") != nil {
		assumed += ", or with --repo " + argoversion.Newest.String()
	}
	cmd.Flags().Var(&f.version, "argocd-version", "behave as this release of Argo CD (default repository.argocd, else "+assumed+")")
}

func (f *environmentFlags) registerStrategy(cmd *cobra.Command) {
	choiceFlag(cmd, &f.strategy, "strategy", "", "the Application's diff strategy; auto is what it and its objects say",
		"auto", string(argoapp.ClientSide), string(argoapp.StructuredMerge), string(argoapp.ServerSide))
}

func (f *environmentFlags) hasStrategy() bool { return f.strategy != "" && f.strategy != "auto" }

// load reads what the flags and the rules file's repository section name. The file may be nil.
func (f *environmentFlags) load(cmd *cobra.Command, file *rules.File) error {
	section := cmp.Or(file, &rules.File{}).Repository
	if section.ArgoCD != "" && !cmd.Flags().Changed("argocd-version") {
		if err := f.version.Set(section.ArgoCD); err != nil {
			return fmt.Errorf("repository.argocd: %w", err)
		}
	}
	for _, path := range slices.Concat(section.CRDs, f.crdPaths) {
		objects, err := readCRDs(cmd, path)
		if err != nil {
			return err
		}
		objects = slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
			kind, isCRD := apiserver.Defines(object)
			if isCRD && (kind.Group == "" || kind.Kind == "") {
				note(cmd, "%s: the CustomResourceDefinition %s defines nothing; give it spec.group and spec.names.kind",
					inputName(path), object.GetName())
			}
			return !isCRD
		})
		if len(objects) == 0 {
			return fmt.Errorf("%s holds no CustomResourceDefinition of apiextensions.k8s.io/v1", inputName(path))
		}
		f.crds = append(f.crds, objects...)
	}
	return nil
}

// apply gives an Application what has been loaded.
func (f *environmentFlags) apply(app *argoapp.App) {
	app.Version, app.CRDs = cmp.Or(f.version, app.Version), slices.Concat(app.CRDs, f.crds)
	if f.hasStrategy() {
		app.SetStrategy(argoapp.Strategy(f.strategy))
	}
}

// readCRDs renders a chart with its own values. In any other folder it reads the files that hold a schema, at any depth.
func readCRDs(cmd *cobra.Command, path string) (objects []*unstructured.Unstructured, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return readManifests(cmd, path)
	}
	s, err := settings.FromEnv()
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var found []*unstructured.Unstructured
		if _, noChart := os.Stat(filepath.Join(path, "Chart.yaml")); noChart == nil {
			found, err = (&renderFlags{}).renderDirectory(cmd.Context(), path, "")
			objects = append(objects, found...)
			return cmp.Or(err, fs.SkipDir)
		}
		if entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
			return nil
		}
		data, err := yamlfile.ReadFile(path, s.Limits.FileSize)
		if text, _ := yamlfile.Text(data); bytes.Contains(text, []byte("openAPIV3Schema")) { // what cannot be decoded holds none
			found, err = kube.ParseObjects(path, data, s.Limits)
		}
		objects = append(objects, found...)
		return err
	})
	return objects, err
}
