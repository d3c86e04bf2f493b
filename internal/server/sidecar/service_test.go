//go:build unix

package sidecar

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/gitops-engine/pkg/utils/kube"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

func parameters(list string) string { return "ARGOCD_APP_PARAMETERS=" + list }

func TestRealApps(t *testing.T) {
	t.Parallel()
	s, module := startSidecar(t), testutil.ArgoCDModule(t)
	helm := []string{"helm", "template", "shop", ".", "--namespace=demo", "--kube-version=1.31", "--include-crds"}
	for _, app := range []struct {
		root, dir, parameters string
		objects               int
		mentions              string
		reference             []string
	}{
		{"manifests", "ha/cluster-install", "null", 70, "argocd-redis-ha", []string{"kustomize", "build"}},
		{
			"util/helm/testdata", "redis", `[{"name": "helm.parameters", "map": {"password": "fixed"}}]`,
			5, "shop-redis", append(helm, "--set=password=fixed"),
		},
		{
			"util/helm/testdata", "minio", `[{"name": "helm.values", "string": "accessKey: a\nsecretKey: b"}]`,
			5, "shop-minio", append(helm, "--set=accessKey=a,secretKey=b"),
		},
		{
			"test/e2e/testdata/jsonnet-tla", ".", `[{"name": "jsonnet.tlas", "map": {"name": "$ARGOCD_APP_NAMESPACE-ui"}}]`,
			2, `"name":"demo-ui"`, nil,
		},
	} {
		t.Run(filepath.Join(app.root, app.dir), func(t *testing.T) {
			root := filepath.Join(module, app.root)
			manifests, err := s.generate(t.Context(), pack(t, root, app.dir, parameters(app.parameters)))
			must(t, err)
			text := strings.Join(manifests, "\n")
			if len(manifests) != app.objects || !strings.Contains(text, app.mentions) {
				t.Fatalf("got %d objects; want %d that mention %s", len(manifests), app.objects, app.mentions)
			}
			if app.reference == nil {
				return
			}
			testutil.Need(t, app.reference[0])
			cmd := exec.Command(app.reference[0], app.reference[1:]...)
			cmd.Dir = filepath.Join(root, app.dir)
			output, err := cmd.Output()
			must(t, err)
			wantSameObjects(t, string(output), text)
		})
	}
}

// wantSameObjects reads both texts as the repo-server does.
func wantSameObjects(t testing.TB, wantText, gotText string) {
	t.Helper()
	want, err := kube.SplitYAML([]byte(wantText))
	must(t, err)
	got, err := kube.SplitYAML([]byte(gotText))
	must(t, err)
	if !reflect.DeepEqual(want, got) { // cmp takes seconds on a large CRD
		t.Errorf("(-want +got):\n%s", cmp.Diff(want, got))
	}
}

func TestOtherCalls(t *testing.T) {
	t.Parallel()
	s := startSidecar(t)
	app := packFiles(t, files{"driftrules.yaml": "version: 1"})

	config, err := s.client.CheckPluginConfiguration(t.Context(), &emptypb.Empty{})
	if err != nil || config.IsDiscoveryConfigured || config.ProvideGitCreds {
		t.Errorf("CheckPluginConfiguration: %v, %v", config, err)
	}

	matching, err := s.client.MatchRepository(t.Context())
	must(t, err)
	must(t, app.sendTo(matching))
	if match, err := matching.CloseAndRecv(); err != nil || match.IsSupported || match.IsDiscoveryEnabled {
		t.Errorf("MatchRepository: %v, %v", match, err)
	}

	announcing, err := s.client.GetParametersAnnouncement(t.Context())
	must(t, err)
	must(t, app.sendTo(announcing))
	response, err := announcing.CloseAndRecv()
	must(t, err)
	if len(response.ParameterAnnouncements) != len(render.Parameters()) {
		t.Errorf("GetParametersAnnouncement: %v", response)
	}
	for _, announcement := range response.ParameterAnnouncements {
		if !slices.Contains([]string{"string", "array", "map"}, announcement.CollectionType) || announcement.Tooltip == "" {
			t.Errorf("Argo CD's form cannot show %v", announcement)
		}
	}
}

func TestRules(t *testing.T) {
	t.Parallel()
	operatorFile := filepath.Join(t.TempDir(), "operator.yaml")
	omit := func(key string) string { return "version: 1\nrules: [{paths: [/data/" + key + "], omit: true}]" }
	must(t, os.WriteFile(operatorFile, []byte(omit("a")), 0o644))
	s := startSidecar(t, "DRIFTRULES_FILE="+operatorFile)
	root := files{
		"app/it.yaml":         "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}, data: {a: x, b: x, c: x, d: x}}",
		"app/driftrules.yaml": omit("b"),
		"app/broken.yaml":     "version: 1\nrules: [{path: [/data/a]}]",
		"shared/rules.yaml":   omit("c"),
	}.Write(t)
	generate := func(rulesFile string) ([]string, error) {
		// An app cannot name the operator's file.
		return s.generate(t.Context(),
			pack(t, root, "app", "DRIFTRULES_FILE=/none", parameters(`[{"name": "rulesFile", "string": "`+rulesFile+`"}]`)))
	}
	want := func(rulesFile, data string) {
		t.Helper()
		if got, err := generate(rulesFile); err != nil || len(got) != 1 || !strings.Contains(got[0], data) {
			t.Errorf("rulesFile %q: got %v, %v; want %s", rulesFile, got, err, data)
		}
	}
	want("", `{"c":"x","d":"x"}`)
	want("/shared/rules.yaml", `{"b":"x","d":"x"}`)
	for rulesFile, message := range map[string]string{
		"broken.yaml": "app/broken.yaml:2:10", "missing.yaml": "app/missing.yaml", "../../operator.yaml": "leads outside",
	} {
		_, err := generate(rulesFile)
		wantError(t, err, message)
	}

	must(t, os.WriteFile(operatorFile, []byte(omit("d")), 0o644))
	want("", `{"a":"x","c":"x"}`)
	must(t, os.Remove(operatorFile))
	_, err := generate("")
	wantError(t, err, "DRIFTRULES_FILE")
}

func TestProbeLogAndStop(t *testing.T) {
	t.Parallel()
	s := startSidecar(t)
	must(t, sidecarCommand(t, s.env, "--probe").Run())
	s.wantHealthy(t)
	must(t, s.Stop())
	if _, err := os.Stat(s.socket); err == nil {
		t.Error("the socket is left over")
	}
	if sidecarCommand(t, s.env, "--probe").Run() == nil {
		t.Error("the probe passes without a server")
	}
	for line := range strings.Lines(s.log.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a log line is not JSON: %s", line)
		}
	}
	if want := `"msg":"rendered","app":"team_shop"`; !strings.Contains(s.log.String(), want) {
		t.Errorf("the log lacks %s", want)
	}
}

func TestWrongSettingsStopTheStart(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{"DRIFTRULES_MAX_OBJECTS=lots", "DRIFTRULES_HELM=/no/helm"} {
		output, err := sidecarCommand(t, []string{setting, "ARGOCD_PLUGINSOCKFILEPATH=" + t.TempDir()}).CombinedOutput()
		if name, _, _ := strings.Cut(setting, "="); err == nil || !strings.Contains(string(output), name) {
			t.Errorf("%s: %v, %s", setting, err, output)
		}
	}
}

func TestMalformedArgoCDOptionsStopNothing(t *testing.T) {
	t.Parallel()
	startSidecar(t, "ARGOCD_OPTS=no flag").wantHealthy(t)
}
