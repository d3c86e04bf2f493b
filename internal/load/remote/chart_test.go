package remote

import (
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/servers"
)

func newChart(t *testing.T) string { return testutil.Template(testutil.ConfigMap("a", "b")).Write(t) }

func (u user) hasVersion(version string) func(Content, error) {
	return func(content Content, err error) {
		u.t.Helper()
		must(u.t, err)
		chart, err := loader.Load(content.Path)
		must(u.t, err)
		if chart.Metadata.Version != version || content.Revision != version || len(chart.Templates) != 1 {
			u.t.Errorf("got version %s as %s, want %s", chart.Metadata.Version, content.Revision, version)
		}
	}
}

func TestChartVersions(t *testing.T) {
	helm, registry := servers.NewHelmRepository(t), servers.NewRegistry(t)
	for name, source := range map[string]struct {
		url, sameURL string
		server       *servers.Server
		publish      func(string, ...string)
	}{
		"repository": {helm.URL, helm.URL + "/", helm.Server, helm.Publish},
		"registry":   {"oci://" + registry.Host() + "/charts", registry.Host() + "/charts", registry.Server, registry.Publish},
	} {
		t.Run(name, func(t *testing.T) {
			u, ctx, chart := newUser(t), t.Context(), newChart(t)
			source.publish(chart, "1.2.0", "1.10.0+build", "2.0.0-rc.1")
			u.misses(u.offline().Chart(ctx, source.url, "app", "1.2.0"))
			c := u.online()
			for version, want := range map[string]string{
				"1.2.0": "1.2.0", "~1.2": "1.2.0", "1.*": "1.10.0+build", "": "1.10.0+build", ">=1.0.0-0": "2.0.0-rc.1",
			} {
				u.hasVersion(want)(c.Chart(ctx, source.url, "app", version))
				u.hasVersion(want)(u.offline().Chart(ctx, source.sameURL, "app", version))
			}
			u.fails("the chart app in", "at 3.*: no version fits; the newest is 2.0.0-rc.1")(c.Chart(ctx, source.url, "app", "3.*"))
			u.fails("the chart absent in")(c.Chart(ctx, source.url, "absent", "1.2.0"))

			source.publish(chart, "1.11.0")
			before := len(source.server.Requests(""))
			u.hasVersion("1.10.0+build")(u.offline().Chart(ctx, source.url, "app", "1.*"))
			u.hasVersion("1.10.0+build")(u.online().Chart(ctx, source.url, "app", "1.10.0+build"))
			if len(source.server.Requests("")) != before {
				t.Error("the server was asked for what the cache holds")
			}
			u.hasVersion("1.11.0")(u.online().Chart(ctx, source.url, "app", "1.*"))
			u.hasVersion("1.11.0")(u.offline().Chart(ctx, source.url, "app", "1.*"))
		})
	}
	if indexes, archives := len(helm.Requests("index.yaml")), len(helm.Requests(".tgz")); indexes != 2 || archives != 4 {
		t.Errorf("two runs fetched the index %d times, and four archives %d times", indexes, archives)
	}
}

func editIndex(t *testing.T, helm *servers.HelmRepository, from, to string) {
	t.Helper()
	name := filepath.Join(helm.Dir, "index.yaml")
	data, err := os.ReadFile(name)
	must(t, err)
	must(t, os.WriteFile(name, []byte(strings.ReplaceAll(string(data), from, to)), 0o600))
}

func TestHelmCredentials(t *testing.T) {
	u, ctx, helm := newUser(t), t.Context(), servers.NewHelmRepository(t)
	helm.Publish(newChart(t), "1.0.0")
	helm.RequireLogin("me", password)
	chart := func(repository string) (Content, error) {
		t.Setenv(settings.CacheName, filepath.Join(u.cache, fmt.Sprint(len(helm.Requests("")))))
		return u.online().Chart(ctx, repository, "app", "1.0.0")
	}
	u.fails("401 Unauthorized", "helm repo add")(chart(helm.URL))
	u.fails(`no Helm repository is named "mine"`)(chart("@mine"))
	u.hasVersion("1.0.0")(chart("http://me:" + password + "@" + helm.Host()))
	u.write("repositories.yaml", "repositories: [{password: ["+password+"]}]")
	u.fails("repositories.yaml is not a valid list")(chart(helm.URL))
	u.write("repositories.yaml", fmt.Sprintf("repositories: [{name: mine, url: %q, username: me, password: %s}]", helm.URL+"/", password))
	for _, repository := range []string{helm.URL, "@mine", "alias:mine"} {
		u.hasVersion("1.0.0")(chart(repository))
	}

	other := servers.Start(t, http.FileServer(http.Dir(helm.Dir)))
	helm.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, other.URL+r.URL.Path, http.StatusFound)
		return true
	})
	editIndex(t, helm, "- app-1", "- "+other.URL+"/app-1")
	u.hasVersion("1.0.0")(chart(helm.URL + "?token=" + password))
	wantNoCredentials(t, other, 2)
}

func wantNoCredentials(t *testing.T, server *servers.Server, requests int) {
	t.Helper()
	if got := len(server.Requests("")); got != requests {
		t.Errorf("the other host got %d requests, want %d", got, requests)
	}
	for _, r := range server.Requests("") {
		if r.Header.Get("Authorization") != "" || strings.Contains(fmt.Sprint(r.URL, r.Header), password) {
			t.Errorf("the other host got credentials: %v %v", r.URL, r.Header)
		}
	}
}

func TestHelmCertificateAuthority(t *testing.T) {
	u, helm := newUser(t), servers.NewHelmRepository(t)
	helm.Publish(newChart(t), "1.0.0")
	secure := httptest.NewUnstartedServer(helm.Config.Handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	u.fails("certificate")(u.online().Chart(t.Context(), secure.URL, "app", "1.0.0"))
	authority := u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	u.write("repositories.yaml", fmt.Sprintf("repositories: [{name: mine, url: %q, caFile: %q}]", secure.URL, authority))
	u.hasVersion("1.0.0")(u.online().Chart(t.Context(), secure.URL, "app", "1.0.0"))
}

func TestIndexThatPointsAtARegistry(t *testing.T) {
	u, helm, registry := newUser(t), servers.NewHelmRepository(t), servers.NewRegistry(t)
	helm.Publish(newChart(t), "1.0.0")
	registry.Publish(newChart(t), "1.0.0")
	editIndex(t, helm, "app-1.0.0.tgz", "oci://"+registry.Host()+"/charts/app:1.0.0")
	u.hasVersion("1.0.0")(u.online().Chart(t.Context(), helm.URL, "app", "1.*"))
	if len(helm.Requests(".tgz")) > 0 {
		t.Error("the chart did not come from the registry")
	}
}

func TestBadCharts(t *testing.T) {
	u, helm := newUser(t), servers.NewHelmRepository(t)
	serve := func(entry string, archive []byte) (Content, error) {
		must(t, os.WriteFile(helm.Dir+"/index.yaml", []byte("apiVersion: v1\nentries:\n  app:\n  - {version: 1.0.0, "+entry+"}"), 0o600))
		must(t, os.WriteFile(helm.Dir+"/a.tgz", archive, 0o600))
		defer u.wantEmptyCache()
		return u.online().Chart(t.Context(), helm.URL, "app", "1.0.0")
	}
	const plain = "urls: [a.tgz]"
	good := tarOf(t, true, "app/Chart.yaml", "app/values.yaml")
	u.fails("but the repository lists sha256:000")(serve(plain+", digest: '"+strings.Repeat("0", 64)+"'", good))
	u.fails("cannot be fetched")(serve("urls: ['file://"+helm.Dir+"/a.tgz']", good))
	u.fails("no URL for version 1.0.0")(serve("", good))
	u.fails("no valid Helm repository")(serve("[", good))
	u.fails("gzip")(serve(plain, []byte("<html>Log in</html>")))
	u.fails("no Chart.yaml")(serve(plain, tarOf(t, true, "app/values.yaml")))
	for _, entries := range [][]string{
		{"app/../../x"}, {u.home + "/x"}, {`app\..\..\x`}, {"app/a -> " + u.home}, {"app/a -> ../x"}, {"app/a -> .", "app/b -> a/.."},
	} {
		u.fails("leads out of the archive's folder")(serve(plain, tarOf(t, true, append(entries, "app/Chart.yaml")...)))
	}
	u.fails("escapes")(serve(plain, tarOf(t, true, "app/a -> .", "app/b -> a/..", "app/b/x")))
	for _, name := range []string{"ARCHIVE_SIZE", "EXPANDED_SIZE", "ARCHIVE_ENTRIES", "ARCHIVE_MEMORY"} {
		t.Setenv("DRIFTRULES_MAX_"+name, "1")
		u.fails("past the limit of 1 (DRIFTRULES_MAX_" + name)(serve(plain, good))
		t.Setenv("DRIFTRULES_MAX_"+name, "")
	}
}

func TestIndexLayouts(t *testing.T) {
	const helmLayout = `apiVersion: v1
entries:
  a:
  - description: |
      b:
      - version: 9.0.0
    version: "1.0"
# a comment
  b:
  - urls:
    - b.tgz
    version: 2.0.0

  - version: 1.10
generated: now
`
	want := []release{{Version: "2.0.0", URLs: []string{"b.tgz"}}, {Version: "1.10"}}
	for _, text := range []string{
		helmLayout, "\ufeff" + strings.ReplaceAll(helmLayout, "\n", "\r\n"), strings.ReplaceAll(helmLayout, "\n  ", "\n    "),
		`{"apiVersion": "v1", "entries": {"b": [{"version": "2.0.0", "urls": ["b.tgz"]}, {"version": "1.10"}]}}`,
		"apiVersion: v1\nentries:\n  a:\n  - urls: &u [b.tgz]\n  'b':\n    - {version: 2.0.0, urls: *u}\n    - version: '1.10'",
	} {
		got, err := newIndex([]byte(text), settings.DefaultLimits()).releases("b")
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s\n%v %s", text, err, diff)
		}
	}
	x := newIndex([]byte(helmLayout), settings.DefaultLimits())
	x.whole = nil // Helm's own layout must not need it
	if got, err := x.releases("b"); len(got) != 2 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOCISources(t *testing.T) {
	u, ctx, registry := newUser(t), t.Context(), servers.NewRegistry(t)
	address := "oci://" + registry.Host() + "/manifests"
	first := registry.Push("manifests", "1.0.0", ocispec.MediaTypeImageLayerGzip, tarOf(t, true, "./app/first", "link -> app/first"))
	registry.Push("manifests", "1.1.0", ocispec.MediaTypeImageLayer, tarOf(t, false, "second"))
	registry.Push("manifests", "text", "text/plain", []byte("text"))
	c := u.online()
	if got := u.holds("link", "first")(c.OCI(ctx, address, "1.0.0")); got.Revision != first {
		t.Errorf("got the revision %s, want %s", got.Revision, first)
	}
	u.holds("app/first", "first")(u.offline().OCI(ctx, address, first))
	u.holds("second", "second")(c.OCI(ctx, address, "1.x"))
	u.fails("want one layer")(c.OCI(ctx, address, "text"))
	u.fails("not found")(c.OCI(ctx, address, "absent"))

	registry.Push("manifests", "1.0.0", ocispec.MediaTypeImageLayer, tarOf(t, false, "moved"))
	u.holds("moved", "moved")(u.online().OCI(ctx, address, "1.0.0"))
	registry.Publish(newChart(t), "1.0.0")
	u.holds("Chart.yaml", "name: app")(c.OCI(ctx, "oci://"+registry.Host()+"/charts/app", "1.0.0"))

	registry.Push("manifests", "changed", ocispec.MediaTypeImageLayer, tarOf(t, false, "right"))
	registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/blobs/") {
			_, _ = w.Write(tarOf(t, false, "wrong"))
		}
		return strings.Contains(r.URL.Path, "/blobs/")
	})
	u.fails("but the repository lists")(c.OCI(ctx, address, "changed"))
}

func TestRegistryCredentials(t *testing.T) {
	u, registry := newUser(t), servers.NewRegistry(t)
	registry.Push("app", "latest", ocispec.MediaTypeImageLayer, tarOf(t, false, "it"))
	registry.RequireLogin("me", password)
	pull := func(userInfo string) (Content, error) {
		t.Setenv(settings.CacheName, filepath.Join(u.cache, fmt.Sprint(len(registry.Requests("")))))
		return u.online().OCI(t.Context(), "oci://"+userInfo+registry.Host()+"/app", "latest")
	}
	auths := func(text string) string {
		return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, registry.Host(), base64.StdEncoding.EncodeToString([]byte(text)))
	}
	u.fails("helm registry login")(pull(""))
	u.holds("it", "it")(pull("me:" + password + "@"))
	u.write("docker/config.json", auths(password))
	u.fails("Docker's config.json does not work")(pull(""))

	u.write("bin/docker-credential-test", "#!/bin/sh\necho '{\"Username\": \"me\", \"Secret\": \""+password+"\"}'")
	t.Setenv("PATH", u.home+"/bin:"+os.Getenv("PATH"))
	u.write("docker/config.json", fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, registry.Host()))
	u.holds("it", "it")(pull(""))

	u.write("docker/config.json", auths("me:wrong"))
	u.write("registry.json", auths("me:"+password))
	u.holds("it", "it")(pull(""))

	other := serveText(t, "")
	other.RequireLogin("other", "other")
	registry.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") == "" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		} else {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}
		return true
	})
	u.fails("a redirect led to another host")(pull(""))
	wantNoCredentials(t, other, 1)
}

// BenchmarkIndex looks up one chart of 200, in about 9 MB, against parsing them all.
func BenchmarkIndex(b *testing.B) {
	data := []byte("apiVersion: v1\nentries:\n")
	for chart := range 200 {
		data = fmt.Appendf(data, "  chart-%d:\n", chart)
		for version := range 200 {
			data = fmt.Appendf(data, "  - digest: a%063d\n    description: %s\n    urls:\n    - a.tgz\n    version: 1.0.%[1]d\n",
				version, strings.Repeat("words ", 15))
		}
	}
	if releases, err := newIndex(data, settings.DefaultLimits()).releases("chart-100"); len(releases) != 200 {
		b.Fatal(len(releases), err)
	}
	b.ResetTimer()
	_, err := newIndex(data, settings.DefaultLimits()).releases("chart-100")
	one := b.Elapsed()
	_, wholeErr := parseIndex(data, settings.DefaultLimits())
	b.ReportMetric(float64(b.Elapsed()-one)/float64(one), "x-faster")
	must(b, errors.Join(err, wholeErr))
}
