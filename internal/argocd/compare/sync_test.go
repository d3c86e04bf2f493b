package compare

import (
	"testing"

	"github.com/driftrules/driftrules/internal/argocd/apiserver"
	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/testutil"
)

func TestMethodFor(t *testing.T) {
	for _, test := range []struct {
		onApp, onObject string
		want            apiserver.Method
	}{
		{"", "", apiserver.ClientSide},
		{"ServerSideApply=true", "", apiserver.ServerSide},
		{"", "Prune=false,ServerSideApply=true", apiserver.ServerSide},
		{"ServerSideApply=true", "ServerSideApply=false", apiserver.ClientSide},
		{"ServerSideApply=true", "Replace=true", apiserver.Replace},
		{"Replace=true", "ServerSideApply=true", apiserver.Replace},
	} {
		objects := testutil.Objects(t, object("ConfigMap", "a", "annotations: {argocd.argoproj.io/sync-options: '"+test.onObject+"'}", ""))
		app := FromApplication(argoapp.Of(objects, ""), nil)
		if app.SyncOptions = []string{test.onApp}; app.MethodFor(objects[0]) != test.want {
			t.Errorf("%+v: got %v", test, app.MethodFor(objects[0]))
		}
	}
}
