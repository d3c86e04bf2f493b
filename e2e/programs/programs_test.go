//go:build unix

package programs

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// fakeMicromamba lays out a prefix as the real one does, refuses one that exists, and logs each package beside itself.
const fakeMicromamba = `PATH=/usr/bin:/bin
prefix=$5 spec=$9
echo "$spec" >>"$0.log"
mkdir "$prefix" "$prefix/bin" "$prefix/conda-meta" || exit 1
test -z "$FAIL" || { echo "$FAIL"; exit 1; }
touch "$prefix/conda-meta/${spec%==*}-${spec#*==}-0.json"`

// isolate empties the cache and leaves only the given scripts on PATH, in the folder that it returns.
func isolate(t *testing.T, scripts map[string]string) string {
	t.Helper()
	bin := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"XDG_CACHE_HOME", "ARGOCD_BINARY", "ARGOCD_VERSION"} {
		t.Setenv(name, "")
	}
	return bin
}

func TestFind(t *testing.T) {
	for name, tc := range map[string]struct {
		program, version, binary string
		want, wantErr            string
	}{
		"on PATH":                 {program: "helm", want: "$PATH/helm"},
		"installed":               {program: "kustomize", want: "/driftrules/kustomize-5.8.1/bin/kustomize"},
		"unknown":                 {program: "git", wantErr: "git is not on PATH"},
		"that Argo CD on PATH":    {program: "argocd", version: "v2.12.3", want: "$PATH/argocd"},
		"another Argo CD on PATH": {program: "argocd", want: "/driftrules/argocd-3.4.3/bin/argocd"},
		"a named binary":          {program: "argocd", version: "2.12.3", binary: "helm", want: "$PATH/helm"},
		"a missing binary":        {program: "argocd", binary: "./absent", wantErr: "ARGOCD_BINARY must be"},
		"not a version":           {program: "argocd", version: "../latest", wantErr: "want a release such as"},
	} {
		t.Run(name, func(t *testing.T) {
			isolate(t, map[string]string{"micromamba": fakeMicromamba, "helm": "", "argocd": "echo argocd: v2.12.3+6b9cd82"})
			t.Setenv("ARGOCD_VERSION", tc.version)
			t.Setenv("ARGOCD_BINARY", tc.binary)
			got, err := Find(tc.program)
			if (err != nil) != (tc.wantErr != "") || err != nil && !strings.Contains(err.Error(), tc.wantErr) {
				t.Fatalf("error = %v, want %q", err, tc.wantErr)
			}
			if want := os.ExpandEnv(tc.want); !strings.HasSuffix(got, want) {
				t.Errorf("path = %s, want %s", got, want)
			}
		})
	}
}

func TestFindSaysWhatToInstall(t *testing.T) {
	isolate(t, nil)
	_, err := Find("kube-apiserver")
	for _, want := range []string{"kube-apiserver 1.34.3", "micromamba", "kubernetes-server"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want it to name %s", err, want)
		}
	}
}

func TestFindRedoesAnUnfinishedInstallOnce(t *testing.T) {
	bin := isolate(t, map[string]string{"micromamba": fakeMicromamba})
	t.Setenv("FAIL", "disk full")
	if _, err := Find("etcd"); err == nil || !strings.Contains(err.Error(), "disk full") {
		t.Fatalf("error = %v, want micromamba's output", err)
	}

	t.Setenv("FAIL", "")
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := Find("etcd"); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	log, err := os.ReadFile(filepath.Join(bin, "micromamba.log"))
	if want := "etcd==3.4.16\netcd==3.4.16\n"; err != nil || string(log) != want {
		t.Errorf("installs = %q, %v; want %q", log, err, want)
	}
}
