package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/load/live"
)

// fleetFlags choose some of Argo CD's Applications, and how fast to read them.
type fleetFlags struct{ live.Fleet }

func (f *fleetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.Selector, "selector", "l", "", "read only the Applications whose labels match `SELECTOR`")
	flags.StringSliceVar(&f.Projects, "project", nil, "read only the Applications in the Argo CD project `NAME`; repeat it for several")
	flags.IntVar(&f.Rate, "rate", live.DefaultRate, "send Argo CD at most `N` requests a second; each Application takes two")
}

func (f *fleetFlags) isPartial() bool { return f.Selector != "" || len(f.Projects) > 0 }

func (f *fleetFlags) check() error {
	switch {
	case f.Rate < 1:
		return errors.New("--rate must be 1 or more")
	case f.Projects != nil && (len(f.Projects) == 0 || slices.Contains(f.Projects, "")):
		return errors.New("--project names no project; leave it out to read all")
	}
	return nil
}

func (f *fleetFlags) withProgress(cmd *cobra.Command) live.Fleet {
	f.Progress = progress(cmd.ErrOrStderr(), "Applications")
	return f.Fleet
}
