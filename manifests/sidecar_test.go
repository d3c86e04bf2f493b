// Package manifests_test keeps the install manifests in step with each other and with the code.
package manifests_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/settings"
)

func decodeFile(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict(text, into); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}

// component returns what the Kustomize Component adds to the repo-server's pod.
func component(t *testing.T) (pod corev1.PodSpec, sidecar corev1.Container) {
	t.Helper()
	var patch appsv1.Deployment
	decodeFile(t, "sidecar/repo-server.yaml", &patch)
	pod = patch.Spec.Template.Spec
	pod.Containers = pod.Containers[1:]
	return pod, pod.Containers[0]
}

func TestHelmValuesMatchTheComponent(t *testing.T) {
	var values struct {
		RepoServer struct {
			AutomountServiceAccountToken *bool
			ExtraContainers              []corev1.Container
			Volumes                      []corev1.Volume
		}
	}
	decodeFile(t, "helm/values.yaml", &values)
	got := corev1.PodSpec{
		AutomountServiceAccountToken: values.RepoServer.AutomountServiceAccountToken,
		Containers:                   values.RepoServer.ExtraContainers,
		Volumes:                      values.RepoServer.Volumes,
	}
	want, _ := component(t)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-Component +Helm values:\n%s", diff)
	}
}

// The restricted Pod Security level, which the end-to-end suite checks, asks for none of these.
func TestSidecarIsHardened(t *testing.T) {
	pod, sidecar := component(t)
	if ptr.Deref(pod.AutomountServiceAccountToken, true) {
		t.Error("the pod gets a service account token")
	}
	if !ptr.Deref(sidecar.SecurityContext.ReadOnlyRootFilesystem, false) {
		t.Error("the root file system is writable")
	}
	want := []corev1.VolumeMount{
		{Name: "plugins", MountPath: "/home/argocd/cmp-server/plugins"},
		{Name: pod.Volumes[0].Name, MountPath: "/tmp"},
	}
	if diff := cmp.Diff(want, sidecar.VolumeMounts); diff != "" || pod.Volumes[0].Name == "tmp" {
		t.Errorf("want the sockets and a /tmp that is not the repo-server's, and nothing else:\n%s", diff)
	}
}

// A runaway app must meet its worker's cap, which fails that app, before the container's limit, which fails all.
func TestSidecarLimitsFitTheWorkerPool(t *testing.T) {
	_, sidecar := component(t)
	env := map[string]string{}
	for _, variable := range sidecar.Env {
		env[variable.Name] = variable.Value
	}
	s, err := settings.Parse(func(name string) string {
		defer delete(env, name)
		return env[name]
	})
	if err != nil || len(env) > 0 {
		t.Fatalf("error: %v; unknown settings: %v", err, env)
	}

	workers, limits := s.Workers.Max, sidecar.Resources.Limits
	// The server holds each worker's output twice: as it arrives, and as the response.
	const idleServer, waitingRequest = 200 << 20, 1 << 20
	need := idleServer + s.Queue.Max*waitingRequest + workers*(s.Limits.WorkerMemory.Max+2*s.Limits.OutputSize.Max)
	if got := limits.Memory().Value(); got < need || got >= need+s.Limits.WorkerMemory.Max {
		t.Errorf("the memory limit is %d MiB, and %d workers need %d MiB", got>>20, workers, need>>20)
	}
	if got := limits.Cpu().Value(); got != workers {
		t.Errorf("the CPU limit is %d, for %d workers", got, workers)
	}
}
