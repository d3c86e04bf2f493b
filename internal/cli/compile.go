package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newCompileCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "compile",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}
