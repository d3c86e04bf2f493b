package kustomize

import (
	"os"
	"strings"

	"github.com/driftrules/driftrules/internal/load/render/source"
)

// goOffline takes away what Kustomize reaches the network with, for which it has no switch: the default HTTP transport,
// and git. It changes the whole process, so it is for a worker, which renders one app at a time.
func goOffline() (restore func()) {
	online, path := source.CutOffHTTP(), os.Getenv("PATH")
	_ = os.Unsetenv("PATH") // fails only for a malformed name
	return func() {
		online()
		_ = os.Setenv("PATH", path)
	}
}

// wantsNetwork recognises the ways in which a build fails offline. Kustomize flattens its errors into text.
func wantsNetwork(err error) bool {
	for _, sign := range []string{source.ErrRemote.Error(), "no 'git' program on path", "must specify --enable-helm"} {
		if strings.Contains(err.Error(), sign) {
			return true
		}
	}
	return false
}
