package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newCompareCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "compare",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}
