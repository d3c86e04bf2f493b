package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newPresetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "presets",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}
