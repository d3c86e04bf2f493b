package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
)

// readSource returns the objects of a SOURCE: a directory to render, a manifest file, or "-".
// No objects are an error, since an earlier stage of a pipeline may have failed.
func readSource(cmd *cobra.Command, source, namespace string, flags *renderFlags) ([]*unstructured.Unstructured, error) {
	var (
		objects []*unstructured.Unstructured
		err     error
	)
	if isDirectory(source) {
		objects, err = flags.renderDirectory(cmd.Context(), source, namespace)
	} else {
		objects, err = readManifests(cmd, source)
	}
	return objects, cmp.Or(err, needObjects(source, objects))
}

func needObjects(source string, objects []*unstructured.Unstructured) error {
	if len(objects) == 0 {
		return fmt.Errorf("%s holds no Kubernetes objects", inputName(source))
	}
	return nil
}

func isDirectory(source string) bool {
	info, err := os.Stat(source)
	return source != "-" && err == nil && info.IsDir()
}

// readManifests returns the objects in a file, or on standard input for "-".
func readManifests(cmd *cobra.Command, path string) ([]*unstructured.Unstructured, error) {
	s, err := settings.FromEnv()
	if err != nil {
		return nil, err
	}
	limits := s.Limits
	var data []byte
	if path == "-" {
		data, err = yamlfile.Read(inputName(path), cmd.InOrStdin(), limits.FileSize)
	} else {
		data, err = yamlfile.ReadFile(path, limits.FileSize)
	}
	if err != nil {
		return nil, err
	}
	objects, err := kube.ParseObjects(inputName(path), data, limits)
	if err != nil {
		return nil, err
	}
	return objects, s.Limits.Objects.Check(int64(len(objects)))
}

func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// namespaceFlag adds -n.
func namespaceFlag(cmd *cobra.Command, namespace *string) {
	cmd.Flags().StringVarP(namespace, "namespace", "n", "", "the destination `NAMESPACE`, for objects that name none (default \"default\")")
}

// applicationFlag adds --application.
func applicationFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "application", "",
		"apply the entries and options of the Application in `FILE` to SOURCE, and those of argocd-cm if it holds that")
}
