package cli

import (
	"fmt"
	"io"
)

func printError(w io.Writer, err error) {
	fmt.Fprintln(w, "driftrules:", err)
}
