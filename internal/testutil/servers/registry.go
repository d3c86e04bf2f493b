package servers

import (
	"io"
	"log"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/driftrules/driftrules/internal/testutil"
)

// A Registry is an OCI registry that speaks plain HTTP.
type Registry struct{ *Server }

// NewRegistry starts an empty one.
func NewRegistry(t testing.TB) *Registry {
	t.Helper()
	return &Registry{Start(t, registry.New(registry.Logger(log.New(io.Discard, "", 0))))}
}

// Publish pushes versions of the chart in a directory to oci://HOST/charts.
func (r *Registry) Publish(chart string, versions ...string) {
	r.t.Helper()
	for _, version := range versions {
		r.run(chart, "helm", "push", "--plain-http", r.pack(chart, version, r.t.TempDir()), "oci://"+r.Host()+"/charts")
	}
}

// Push stores an artifact with one layer as oci://HOST/NAME, and returns its digest.
func (r *Registry) Push(name, tag, mediaType string, layer []byte) string {
	r.t.Helper()
	ctx := r.t.Context()
	repository, err := remote.NewRepository(r.Host() + "/" + name)
	testutil.Must(r.t, err)
	repository.PlainHTTP = true
	pushed, err := oras.PushBytes(ctx, repository, mediaType, layer)
	testutil.Must(r.t, err)
	manifest, err := oras.PackManifest(ctx, repository, oras.PackManifestVersion1_1, "application/vnd.unknown.artifact.v1",
		oras.PackManifestOptions{Layers: []ocispec.Descriptor{pushed}})
	testutil.Must(r.t, err)
	testutil.Must(r.t, repository.Tag(ctx, manifest, tag))
	return manifest.Digest.String()
}
