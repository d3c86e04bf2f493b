//go:build unix

package sidecar

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v2/cmpserver/apiclient"
	argocmp "github.com/argoproj/argo-cd/v2/util/cmp"
	grpcretry "github.com/grpc-ecosystem/go-grpc-middleware/retry"
	"github.com/sirupsen/logrus"

	"github.com/driftrules/driftrules/e2e/process"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/testutil"
)

const (
	// asSidecar makes the test binary act as cmp-server.
	asSidecar = "TEST_AS_SIDECAR"
	// diskQuota makes its writes fail past a file size, as on a full disk.
	diskQuota = "TEST_DISK_QUOTA"
	patience  = time.Minute
)

type files = testutil.Files

var (
	must      = testutil.Must
	wantError = testutil.WantError
	configMap = testutil.ConfigMap
)

func TestMain(m *testing.M) {
	render.RunIfWorker()
	if os.Getenv(asSidecar) == "" {
		logrus.SetOutput(io.Discard) // Argo CD's client logs each failure
		os.Exit(m.Run())
	}
	if os.Getenv(diskQuota) != "" && syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 64 << 10, Max: 64 << 10}) != nil {
		os.Exit(1)
	}
	os.Exit(Main())
}

// sidecar is a running plugin server, and Argo CD's own client for it.
type sidecar struct {
	*process.Process
	client  apiclient.ConfigManagementPluginServiceClient
	env     []string
	socket  string
	scratch string
	log     lockedBuffer
}

func startSidecar(t testing.TB, env ...string) *sidecar {
	t.Helper()
	return startServer(t, sidecarCommand(t, env))
}

func sidecarCommand(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self, append(args, "--config-dir-path", repositoryRoot)...)
	cmd.Env = append([]string{asSidecar + "=true"}, env...)
	return cmd
}

func startServer(t testing.TB, cmd *exec.Cmd) *sidecar {
	t.Helper()
	dir, remove, err := process.TempDir()
	must(t, err)
	t.Cleanup(remove)
	s := &sidecar{socket: filepath.Join(dir, "driftrules.sock"), scratch: filepath.Join(dir, "scratch")}
	must(t, os.Mkdir(s.scratch, 0o700))
	must(t, os.WriteFile(s.socket, nil, 0o600)) // as a killed server leaves it
	cmd.Env = append(cmd.Env, "ARGOCD_PLUGINSOCKFILEPATH="+dir, "TMPDIR="+s.scratch, "HOME="+dir)
	cmd.Stderr, s.env = &s.log, cmd.Env
	s.Process, err = process.Start(cmd)
	must(t, err)
	t.Cleanup(func() {
		s.Kill()
		if t.Failed() {
			t.Logf("the server's log:\n%.5000s", s.log.String())
		}
	})
	await(t, "the socket", func() bool {
		conn, err := net.Dial("unix", s.socket)
		return err == nil && conn.Close() == nil || s.Exited()
	})
	conn, client, err := apiclient.NewConfigManagementPluginClientSet(s.socket).NewConfigManagementPluginClient()
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	s.client = client
	return s
}

// request is the messages that Argo CD sends for an app.
type request []*apiclient.AppStreamRequest

func (r *request) Send(message *apiclient.AppStreamRequest) error {
	if file := message.GetFile(); file != nil {
		file.Chunk = slices.Clone(file.Chunk) // the sender reuses its buffer
	}
	*r = append(*r, message)
	return nil
}

// pack records a request, so that it can be sent again, or damaged.
func pack(t testing.TB, root, dir string, env ...string) request {
	t.Helper()
	var r request
	env = append([]string{"ARGOCD_APP_NAME=team_shop", "ARGOCD_APP_NAMESPACE=demo", "KUBE_VERSION=1.31"}, env...)
	must(t, argocmp.SendRepoStream(t.Context(), filepath.Join(root, dir), root, &r, env, nil))
	return r
}

func packFiles(t testing.TB, f files, env ...string) request {
	t.Helper()
	return pack(t, f.Write(t), ".", env...)
}

// sendTo stops at the first failure, as Argo CD does.
func (r request) sendTo(stream argocmp.StreamSender) error {
	for _, message := range r {
		if err := stream.Send(message); err != nil {
			return err
		}
	}
	return nil
}

func (s *sidecar) generate(ctx context.Context, r request) ([]string, error) {
	stream, err := s.client.GenerateManifest(ctx, grpcretry.Disable())
	if err != nil {
		return nil, err
	}
	if err := r.sendTo(stream); err != nil {
		return nil, err
	}
	response, err := stream.CloseAndRecv()
	return response.GetManifests(), err
}

// wantHealthy renders an app that needs Kustomize's own schema: without it, the patch would drop a container.
func (s *sidecar) wantHealthy(t *testing.T) {
	t.Helper()
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [%s]}}"
	got, err := s.generate(t.Context(), packFiles(t, files{
		"kustomization.yaml": "resources: [pod.yaml]\npatches: [{path: patch.yaml}]",
		"pod.yaml":           fmt.Sprintf(pod, "{name: a}, {name: b}"),
		"patch.yaml":         fmt.Sprintf(pod, "{name: a, image: new}"),
	}))
	if want := `"containers":[{"image":"new","name":"a"},{"name":"b"}]`; err != nil || len(got) != 1 || !strings.Contains(got[0], want) {
		t.Errorf("the next app: got %v, %v; want %s", got, err, want)
	}
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
