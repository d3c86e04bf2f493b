package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

// writeFlags are the flags of compile --write.
type writeFlags struct{}

func (f *writeFlags) register(*cobra.Command) {}

// requested reports whether any of them is given.
func (f *writeFlags) requested() bool { return false }

func (c *compileCommand) runWrite(*cobra.Command) error { return errors.ErrUnsupported }
