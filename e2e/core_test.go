//go:build e2e

package e2e_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/httpstream"
	"k8s.io/apimachinery/pkg/util/httpstream/spdy"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"

	"github.com/driftrules/driftrules/e2e/scenario"
	"github.com/driftrules/driftrules/e2e/stack"
)

const componentPod = `
apiVersion: v1
kind: Pod
metadata: {name: COMPONENT, labels: {app.kubernetes.io/name: COMPONENT}}
spec: {serviceAccountName: $NS, containers: [{name: main, image: unused}]}
`

func TestDiffWithOnlyAKubeconfig(t *testing.T) {
	s := scenario.New(t)
	app := s.Deploy(scenario.Files{"web.yaml": webDeployment})
	s.Kubectl("scale", "deployment/web", "--replicas=7")
	app.WantOutOfSync("Deployment/web")
	want := s.Exits(1, "driftrules", "diff", "--app", app.Name, "-o", "json")

	core := func(namespace string) scenario.Result {
		cmd := s.Command("driftrules", "diff", "--app", app.Name, "-o", "json",
			"--core", "--kubeconfig", "core.yaml", "--argocd-namespace", namespace)
		cmd.Env = append(cmd.Env, "HOME="+s.Dir, "PATH="+filepath.Dir(s.Command("argocd").Path))
		return s.Run(cmd)
	}
	writeKubeconfigWithPortForward(t, s, "core.yaml")
	if got := core(stack.Namespace); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	got := core("$NS")
	if got.Code != 2 || !strings.Contains(got.Stderr, "argocd-cm") || !strings.Contains(got.Stderr, "--argocd-namespace") {
		t.Errorf("in the wrong namespace: %s", got)
	}
}

// writeKubeconfigWithPortForward stands in for the kubelet, which the stack lacks: a pod's ports lead to the stack's process.
func writeKubeconfigWithPortForward(t *testing.T, s *scenario.Scenario, name string) {
	t.Helper()
	s.Kubectl("create", "serviceaccount", "$NS", "--namespace", stack.Namespace)
	components := map[string]string{"argocd-redis": s.Stack.Redis.String(), "argocd-repo-server": s.Stack.RepoServer.String()}
	for pod := range components {
		manifest := s.Write("pod.yaml", strings.ReplaceAll(componentPod, "COMPONENT", pod))
		s.Kubectl("create", "--namespace", stack.Namespace, "--filename", manifest)
		s.Patch("pod/"+pod, `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`,
			"--namespace", stack.Namespace, "--subresource=status")
	}

	transport, err := rest.TransportFor(s.Stack.Config)
	if err != nil {
		t.Fatal(err)
	}
	apiServer := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: strings.TrimPrefix(s.Stack.Config.Host, "https://")})
	apiServer.Transport = transport
	routes := http.NewServeMux()
	routes.Handle("/", apiServer)
	routes.HandleFunc("/api/v1/namespaces/argocd/pods/{name}/portforward", func(w http.ResponseWriter, r *http.Request) {
		if _, err := httpstream.Handshake(r, w, []string{portforward.PortForwardProtocolV1Name}); err != nil {
			return
		}
		spdy.NewResponseUpgrader().UpgradeResponse(w, r, func(stream httpstream.Stream, replied <-chan struct{}) error {
			if stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData {
				go joinStream(stream, replied, components[r.PathValue("name")])
			}
			return nil
		})
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.Write(name, "{current-context: c, contexts: [{name: c, context: {cluster: c}}], "+
		"clusters: [{name: c, cluster: {server: '"+server.URL+"'}}]}")
}

func joinStream(stream io.ReadWriteCloser, replied <-chan struct{}, address string) {
	<-replied
	defer stream.Close()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer conn.Close()
	go func() { _, _ = io.Copy(stream, conn) }()
	_, _ = io.Copy(conn, stream)
}
