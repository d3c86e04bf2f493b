package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newSuggestCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "suggest",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}
