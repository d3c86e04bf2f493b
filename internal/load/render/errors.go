package render

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render/redact"
	"github.com/driftrules/driftrules/internal/load/render/source"
)

// The reasons that errors.Is finds in the error of a render, besides settings.ErrLimit.
var (
	// ErrRemote means that the app needs something from the network, which was not allowed or could not be fetched.
	ErrRemote = source.ErrRemote
	// ErrMissingPath means that the Location's path is no directory.
	ErrMissingPath = errors.New("is not a directory of the repository")
	// ErrPlugin means that the source names a plugin other than the sidecar, and the Request no Renderer.
	ErrPlugin = errors.New("cannot be run here")

	errKustomizeVersion = errors.New("the source asks for another Kustomize")
)

var reasons = []error{ErrRemote, ErrMissingPath, ErrPlugin, errKustomizeVersion, settings.ErrLimit}

// An Error says why an app was not rendered. It crosses from the worker, so it holds no other error.
type Error struct {
	Cause string
	// Advice says what to do, in terms of the command line or the sidecar. It may be empty.
	Advice string
	// Needs lists what is missing, with ErrRemote.
	Needs []Need
	// Reason is one more than an index into reasons. Use errors.Is.
	Reason int
}

func (e *Error) Error() string { return strings.TrimSuffix(e.Cause+"; "+e.Advice, "; ") }

func (e *Error) Unwrap() error {
	if e.Reason == 0 {
		return nil
	}
	return reasons[e.Reason-1]
}

// inputs yields all that a renderer was given: the Application's options, the files that it read, and the downloaded ones.
func (j job) inputs(repos repositories, request Request) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		env := maps.Clone(request.Env)
		maps.DeleteFunc(env, func(name, _ string) bool { return !strings.HasPrefix(name, "ARGOCD_ENV_") })
		options, _ := yamlfile.MarshalTagged([]any{request.Source, request.Parameters, env})
		if !yield("", options) {
			return
		}
		for _, repo := range repos {
			for name, data := range repo.Inputs {
				if !yield(name, data) {
					return
				}
			}
		}
		for need, path := range j.Downloads.Paths {
			if need.Kind != source.File {
				continue
			}
			if data, _ := yamlfile.ReadFile(path, j.Settings.Limits.FileSize); !yield("", data) { // one that failed has no content
				return
			}
		}
	}
}

// failure is the one way by which a renderer's error leaves a job, so this is where secrets are masked.
func (j job) failure(err error, missing []Need, repos repositories, request Request) *Error {
	e := &Error{}
	if len(missing) > 0 && !errors.Is(err, source.ErrOutside) && !errors.Is(err, settings.ErrLimit) {
		names := make([]string, len(missing))
		for i, need := range missing {
			names[i] = need.String()
		}
		err = fmt.Errorf("the app %w for %s", ErrRemote, strings.Join(names, ", "))
		e.Cause, e.Needs = err.Error(), missing
	} else {
		e.Cause = redact.Message(err.Error(), j.inputs(repos, request))
	}
	e.Reason = 1 + slices.IndexFunc(reasons, func(reason error) bool { return errors.Is(err, reason) })
	switch {
	case errors.Is(err, ErrRemote) && j.InSidecar:
		e.Advice = "put it in the repository, or have the operator set " + settings.AllowRemoteName + "=true on the sidecar"
	case errors.Is(err, ErrRemote):
		e.Advice = "pass --allow-remote, or set " + settings.AllowRemoteName + "=true"
	case errors.Is(err, errKustomizeVersion) && j.InSidecar:
		e.Advice = "have the operator name that program in " + settings.KustomizeName
	case errors.Is(err, errKustomizeVersion):
		e.Advice = "name that program with --kustomize or " + settings.KustomizeName
	case errors.Is(err, ErrMissingPath):
		e.Advice = "correct the source's path"
	}
	return e
}
