package manifests_test

import (
	"os"
	"regexp"
	"testing"
)

// release is the one place that sets the image's tag. After changing it, run make generate.
const release = "v0.2.0"

var imageTag = regexp.MustCompile(`(/driftrules:|newTag: |VERSION=)(latest|v\d[\w.-]*)`)

func TestImageTagIsCurrent(t *testing.T) {
	for _, path := range []string{"controller/deployment.yaml", "sidecar/repo-server.yaml", "helm/values.yaml", "../docs/install.md"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		switch want := imageTag.ReplaceAll(text, []byte("${1}"+release)); {
		case !imageTag.Match(text):
			t.Errorf("%s names no image with a tag", path)
		case string(want) == string(text):
		case os.Getenv("UPDATE") == "":
			t.Errorf("%s names another tag than %s; run make generate", path, release)
		default:
			if err := os.WriteFile(path, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
