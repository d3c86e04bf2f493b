package render_test

import (
	"cmp"
	"io"
	"os"
	"testing"

	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

type (
	files   = testutil.Files
	objects = []*unstructured.Unstructured
)

const chart = testutil.Chart

var (
	must      = testutil.Must
	wantError = testutil.WantError
	configMap = testutil.ConfigMap
)

func TestMain(m *testing.M) {
	render.RunIfWorker()
	// Argo CD's code logs each command, through two loggers.
	logrus.SetOutput(io.Discard)
	_ = os.Setenv("ARGOCD_LOG_LEVEL", "panic")
	os.Exit(m.Run())
}

func newRenderer(t *testing.T, env map[string]string) *render.Renderer {
	t.Helper()
	renderer, err := render.New(testutil.Settings(t, env))
	must(t, err)
	t.Cleanup(renderer.Close)
	return renderer
}

// appFor returns the Request for an Application's source, written as YAML.
func appFor(t *testing.T, source string) render.Request {
	t.Helper()
	app, err := parseApp(t, source)
	must(t, err)
	return app
}

func parseApp(t *testing.T, source string) (render.Request, error) {
	t.Helper()
	var content map[string]any
	must(t, yaml.Unmarshal([]byte(source), &content))
	request, err := render.RequestFor(render.Build{Name: "shop", Project: "team", Namespace: "demo"}, content)
	return request, cmp.Or(err, request.Validate())
}

// summary gives each object's name, and the value of a ConfigMap that has one.
func summary(list objects) string {
	var text string
	for _, object := range list {
		text += " " + object.GetName()
		if value, found, _ := unstructured.NestedString(object.Object, "data", "value"); found {
			text += "=" + value
		}
	}
	return text[min(1, len(text)):]
}
