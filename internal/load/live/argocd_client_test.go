package live

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/util/config"
	"github.com/golang-jwt/jwt/v4"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
)

// The end-to-end suite covers what a real server answers. Here are the ways of not reaching one.

// isolate hides the user's own login.
func isolate(t *testing.T, opts string) (configFile string) {
	t.Helper()
	dir := t.TempDir()
	environment := map[string]string{"ARGOCD_CONFIG_DIR": dir, "ARGOCD_SERVER": "", "ARGOCD_AUTH_TOKEN": "", "ARGOCD_OPTS": opts}
	for name, value := range environment {
		t.Setenv(name, value)
	}
	if err := config.LoadFlags(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "config")
}

func wantUnreachable(t *testing.T, options ClientOptions, cause string) {
	t.Helper()
	client := NewClient(options)
	defer client.Close()
	_, err := client.Read(t.Context(), "shop")
	if !errors.Is(err, ErrUnreachable) || !strings.Contains(err.Error(), cause) ||
		!strings.Contains(err.Error(), options.Server) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, cause)
	}
}

func TestUnreachable(t *testing.T) {
	isolate(t, "")
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	wantUnreachable(t, ClientOptions{Server: silent.Addr().String(), Timeout: 50 * time.Millisecond}, noAnswer)

	gateway := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	plain, secure := httptest.NewServer(gateway), httptest.NewUnstartedServer(gateway)
	secure.EnableHTTP2 = true
	secure.StartTLS()
	defer plain.Close()
	defer secure.Close()
	address := plain.Listener.Addr().String()
	wantUnreachable(t, ClientOptions{Server: address}, "--plaintext")
	wantUnreachable(t, ClientOptions{Server: address, PlainText: true, GRPCWeb: true}, "502")
	wantUnreachable(t, ClientOptions{Server: secure.Listener.Addr().String()}, "--server-crt")
	wantUnreachable(t, ClientOptions{Server: address, GRPCWeb: true}, "--plaintext")
	wantUnreachable(t, ClientOptions{Server: secure.Listener.Addr().String(), GRPCWeb: true}, "--server-crt")
	wantUnreachable(t, ClientOptions{Server: secure.Listener.Addr().String(), PlainText: true},
		"the server uses TLS; leave out --plaintext")
	wantUnreachable(t, ClientOptions{Server: secure.Listener.Addr().String(), PlainText: true, GRPCWeb: true}, "leave out --plaintext")

	// Here Argo CD's client calls log.Fatal.
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	wantUnreachable(t, ClientOptions{Server: address}, "temporary directory")
}

func TestCallsShareOneDial(t *testing.T) {
	isolate(t, "")
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	client := NewClient(ClientOptions{Server: silent.Addr().String(), Timeout: time.Hour})
	defer client.Close()
	first, err := client.connection()
	if err != nil {
		t.Fatal(err)
	}
	// Each call ends with its own context, while the dial goes on.
	for range 3 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		if _, err := client.Settings(ctx); !errors.Is(err, context.DeadlineExceeded) || client.current != first {
			t.Errorf("got %v; another dial: %t", err, client.current != first)
		}
		cancel()
	}
}

func TestCoreNeedsArgoCD(t *testing.T) {
	isolate(t, "")
	t.Setenv("PATH", t.TempDir())
	if _, err := NewClient(ClientOptions{Core: true}).Settings(t.Context()); err == nil || !strings.Contains(err.Error(), "on PATH") {
		t.Errorf("got %v", err)
	}
}

func TestTokenFault(t *testing.T) {
	expiring := func(in time.Duration) string {
		claims := jwt.RegisteredClaims{ExpiresAt: jwt.NewNumericDate(time.Now().Add(in))}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte("key"))
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	for token, want := range map[string]string{
		"":                   "there is no token",
		expiring(-time.Hour): "the token has expired",
		expiring(time.Hour):  "the token was refused (why)",
		"garbage":            "the token was refused (why)",
	} {
		if got := tokenFault(token, "why"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhichServer(t *testing.T) {
	const login = `
current-context: one
contexts: [{name: one, server: one.test, user: u}, {name: two, server: two.test, user: u}, {name: core, server: kubernetes, user: u}]
servers: [{server: one.test}, {server: two.test}, {server: kubernetes, core: true}]
users: [{name: u}]
`
	for _, test := range []struct {
		options         ClientOptions
		opts, env, file string
		want            string
	}{
		{want: "no Argo CD server is named"},
		{file: login, want: "one.test"},
		{file: login, options: ClientOptions{Context: "two"}, want: "two.test"},
		{file: login, options: ClientOptions{Context: "three"}, want: "three"},
		{file: login, options: ClientOptions{Context: "core"}, want: "--core)"},
		{opts: "--core", want: "--core)"},
		{env: "env.test", options: ClientOptions{Core: true}, want: "--core)"},
		{file: login, env: "env.test", want: "env.test"},
		{file: login, env: "env.test", opts: "--server opts.test", want: "opts.test"},
		{file: login, env: "env.test", opts: "--server opts.test", options: ClientOptions{Server: "flag.test"}, want: "flag.test"},
		{env: "https://env.test", want: "not a URL"},
		{opts: "--header secret", want: "NAME:VALUE"},
	} {
		if path := isolate(t, test.opts); test.file != "" {
			if err := os.WriteFile(path, []byte(test.file), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		t.Setenv("ARGOCD_SERVER", test.env)
		_, server, err := test.options.resolve()
		got := server.name
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestComparisonErrorIsNoEmptyRender(t *testing.T) {
	app := &v1alpha1.Application{}
	if err := checkCompared(app); !errors.Is(err, ErrNotCompared) {
		t.Errorf("a new Application: %v", err)
	}
	app.Status.Sync.Status = v1alpha1.SyncStatusCodeOutOfSync
	state, err := newState(app, []*v1alpha1.ResourceDiff{{Kind: "Pod", Name: "old", TargetState: "null", LiveState: `{"kind":"Pod"}`}})
	if err := errors.Join(err, checkCompared(app)); err != nil {
		t.Fatal(err)
	}
	if _, err := state.App(&argoapp.Settings{}); !errors.Is(err, argoapp.ErrEmpty) {
		t.Errorf("an empty render: %v", err)
	}
	app.Status.Conditions = []v1alpha1.ApplicationCondition{{Type: v1alpha1.ApplicationConditionComparisonError, Message: "hunter2"}}
	app.Name = "shop"
	const want = "Argo CD has not compared it (ComparisonError); for the cause, run: argocd app get shop"
	if err := checkCompared(app); !errors.Is(err, ErrNotCompared) || err.Error() != want {
		t.Errorf("a ComparisonError: %v", err)
	}
}
