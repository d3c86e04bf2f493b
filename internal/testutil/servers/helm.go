package servers

import (
	"net/http"
	"testing"
)

// A HelmRepository serves the files in Dir.
type HelmRepository struct {
	*Server
	Dir string
}

// NewHelmRepository starts one without charts.
func NewHelmRepository(t testing.TB) *HelmRepository {
	t.Helper()
	dir := t.TempDir()
	return &HelmRepository{Start(t, http.FileServer(http.Dir(dir))), dir}
}

// Publish adds versions of the chart in a directory.
func (h *HelmRepository) Publish(chart string, versions ...string) {
	h.t.Helper()
	for _, version := range versions {
		h.pack(chart, version, h.Dir)
	}
	h.run(h.Dir, "helm", "repo", "index", ".")
}
