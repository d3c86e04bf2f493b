package compare

import (
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/base/jq"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/stored"
	"github.com/driftrules/driftrules/internal/testutil"
)

// Wherever isUnchanged spares Argo CD's diff, that diff must find nothing: in real manifests, and in those known to drift.
func TestUnchangedObjectsAreSyncedInArgoCD(t *testing.T) {
	module := testutil.ArgoCDModule(t)
	var objects []*unstructured.Unstructured
	for _, pattern := range []string{
		"../../../testdata/predictions/*/app/*.yaml", "../../../testdata/cases/*/desired.yaml",
		module + "/manifests/ha/namespace-install.yaml", module + "/test/e2e/testdata/*/*.yaml",
	} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			data, err := os.ReadFile(file)
			testutil.Must(t, err)
			found, _ := kube.ParseObjects(file, data, settings.DefaultLimits()) // some are templates, or broken on purpose
			objects = append(objects, found...)
		}
	}
	// The second expression acts on the live side alone, and so causes drift.
	entries := stored.Read([]any{map[string]any{
		"group": "*", "kind": "*", "jsonPointers": []any{"/spec/replicas", "/spec/ports/0"},
		"jqPathExpressions": []any{".spec.template.spec.containers[]?.image", "select(.metadata.uid != null) | .spec.type"},
	}})
	spared, drifted := 0, 0
	for _, object := range objects {
		application := argoapp.Of([]*unstructured.Unstructured{object}, testutil.Namespace)
		application.Entries = entries
		app := FromApplication(application, nil)
		for _, p := range app.Pairs {
			p, err := app.Sync(p)
			if err != nil {
				continue
			}
			p = p.asInArgoCD()
			e, err := newEngine(app, &jq.Watchdog{})
			testutil.Must(t, err)
			for _, ignores := range [][]*ignore{nil, e.storedIgnores().find(p, p.keys())} {
				app.LiveIsSimulated = false
				want, err := e.predict(p, ignores)
				if app.LiveIsSimulated = true; want.modified {
					drifted++
				}
				if !e.isUnchanged(p, ignores) {
					continue
				}
				if spared++; want.modified || err != nil {
					t.Errorf("%s under %d ignores: Argo CD finds %v, %v", p.Key, len(ignores), want.changes, err)
				}
			}
		}
	}
	if t.Logf("%d spared, %d drifted", spared, drifted); spared < 200 || drifted < 10 {
		t.Error("too few objects took each way")
	}
}
