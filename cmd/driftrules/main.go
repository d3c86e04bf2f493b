// Command driftrules compiles one rules file into Argo CD's ignoreDifferences.
package main

import (
	"os"

	"github.com/driftrules/driftrules/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
