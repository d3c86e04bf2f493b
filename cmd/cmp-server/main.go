// Command cmp-server is the driftrules sidecar for Argo CD's repo-server.
package main

import (
	"os"

	"github.com/driftrules/driftrules/internal/plugin"
)

func main() {
	os.Exit(plugin.Main())
}
