package repo

import (
	"errors"

	"github.com/driftrules/driftrules/internal/load/appset"
	"github.com/driftrules/driftrules/internal/load/remote"
	"github.com/driftrules/driftrules/internal/load/render"
)

// A Reason says in one word why an Application is not rendered, or a template not expanded.
type Reason string

// The reasons. They are part of the JSON that apps prints.
const (
	Remote      Reason = "remote"
	MissingPath Reason = "missing-path"
	Plugin      Reason = "plugin"
	Generator   Reason = "generator"
	Clusters    Reason = "clusters"
	NoParent    Reason = "no-parent"
	Failed      Reason = "error"
)

// A Problem is what keeps one Application from being resolved. It stops no other.
type Problem struct {
	Reason Reason
	Err    error
	// Advice says what to do, unless Err does.
	Advice string
	// Download says that a remote source was to be used, and could not be had.
	Download bool
}

func (p *Problem) Error() string {
	if p.Advice == "" {
		return p.Err.Error()
	}
	return p.Err.Error() + "; " + p.Advice
}

func (p *Problem) Unwrap() error { return p.Err }

const allowRemote = "set repository.remote: true in the rules file and run with --allow-remote"

// problemOf sorts an error by its reason.
func (r *Repository) problemOf(err error) *Problem {
	known, isKnown := errors.AsType[*Problem](err)
	failure, isRender := errors.AsType[*render.Error](err)
	switch {
	case errors.Is(err, remote.ErrNotCached):
		return &Problem{Reason: Remote, Err: err, Download: true, Advice: "run once with --allow-remote"}
	case isKnown:
		return &Problem{Reason: known.Reason, Err: err, Download: known.Download}
	case errors.Is(err, render.ErrRemote) && isRender && r.Renderer.Fetcher == nil:
		// The flag alone would make the entries depend on it.
		return &Problem{Reason: Remote, Err: errors.New(failure.Cause), Advice: allowRemote}
	case errors.Is(err, render.ErrRemote):
		return &Problem{Reason: Remote, Err: err, Download: true}
	case errors.Is(err, render.ErrMissingPath):
		return &Problem{Reason: MissingPath, Err: err}
	case errors.Is(err, render.ErrPlugin):
		return &Problem{Reason: Plugin, Err: err,
			Advice: "if it only runs kustomize, helm or directory, say so in repository.plugins or with --plugin NAME=RENDERER"}
	case errors.Is(err, appset.ErrNeedsClusters):
		return &Problem{Reason: Clusters, Err: err, Advice: "name a file of cluster Secrets in repository.clusters or with --clusters"}
	case errors.Is(err, appset.ErrNeedsService):
		return &Problem{Reason: Generator, Err: err, Advice: "write what it would answer under repository.generators in the rules file"}
	}
	return &Problem{Reason: Failed, Err: err}
}
