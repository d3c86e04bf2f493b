// Command cmp-server is the driftrules sidecar for Argo CD's repo-server.
package main

import (
	"os"

	"github.com/driftrules/driftrules/internal/server/sidecar"
)

func main() {
	os.Exit(sidecar.Main())
}
