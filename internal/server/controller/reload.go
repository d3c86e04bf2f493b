package controller

import (
	"context"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/compiler/rulesfile"
	"github.com/driftrules/driftrules/pkg/rules"
)

const (
	pollInterval = 250 * time.Millisecond
	// settleTime is how long files must stay unchanged to count: the first half of a rules file is often a valid one.
	settleTime = time.Second
)

// A reloader holds the last good rules. It polls, which follows any symlink and works on any file system.
type reloader struct {
	paths       []string
	limits      settings.Limits
	log         *slog.Logger
	metrics     *metrics
	maxRemovals *int
	// warn records an Event. It is set before watch is called.
	warn func(reason, message string)

	current atomic.Pointer[rules.File]
	// loaded is the state of the files at the last load, and fault that load's error.
	loaded snapshot
	fault  string
}

// A snapshot tells one version of the files from the next. A file that cannot be found is nil.
type snapshot []os.FileInfo

func (r *reloader) snapshot() snapshot {
	files := make(snapshot, len(r.paths))
	for i, path := range r.paths {
		files[i], _ = os.Stat(path) // loading reports the error
	}
	return files
}

func (s snapshot) equal(other snapshot) bool {
	return slices.EqualFunc(s, other, func(a, b os.FileInfo) bool {
		if a == nil || b == nil {
			return a == b
		}
		return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	})
}

// unsettled returns how much of settleTime the files' own timestamps leave to wait.
func (s snapshot) unsettled() time.Duration {
	var left time.Duration
	for _, file := range s {
		if file != nil {
			left = max(left, settleTime-time.Since(file.ModTime()))
		}
	}
	return min(left, settleTime)
}

// start loads the first rules. There are no good ones to fall back on, so a bad file is an error.
func (r *reloader) start(ctx context.Context) error {
	file, err := r.loadSettled(ctx, snapshot.unsettled)
	if err == nil {
		r.accept(file)
	}
	return err
}

// watch calls changed whenever other rules come into force, until ctx ends.
func (r *reloader) watch(ctx context.Context, changed func()) {
	for sleep(ctx, pollInterval) == nil {
		// A fault such as a denied read can pass without a change to the file.
		if r.fault == "" && r.snapshot().equal(r.loaded) {
			continue
		}
		switch file, err := r.loadSettled(ctx, func(snapshot) time.Duration { return settleTime }); {
		case ctx.Err() != nil:
		case err != nil:
			r.reject(err)
		case r.accept(file):
			r.warnOfPaths()
			changed()
		}
	}
}

// loadSettled loads the files once they have stayed the same from before a pause until after the read.
func (r *reloader) loadSettled(ctx context.Context, pause func(snapshot) time.Duration) (*rules.File, error) {
	for {
		r.loaded = r.snapshot()
		if err := sleep(ctx, pause(r.loaded)); err != nil {
			return nil, err
		}
		file, err := rulesfile.Load(r.limits, r.paths...)
		if r.snapshot().equal(r.loaded) {
			return file, err
		}
	}
}

// accept puts rules in force, and reports whether they differ from the last.
func (r *reloader) accept(file *rules.File) bool {
	r.fault = ""
	r.metrics.rulesValid.Set(1)
	r.log.Info("loaded the rules", "files", r.paths, "blocks", len(file.Applications))
	for _, warning := range fileWarnings(file, r.maxRemovals) {
		r.log.Warn(warning)
	}
	// The same rules stay the same version, which a hold goes by.
	if reflect.DeepEqual(r.current.Load(), file) {
		return false
	}
	r.current.Store(file)
	return true
}

// warnOfPaths records an Event, since the rules of such a block reach no Application that could show one.
func (r *reloader) warnOfPaths() {
	if warnings := pathWarnings(r.current.Load()); len(warnings) > 0 {
		r.warn("RulesWarning", strings.Join(warnings, "\n"))
	}
}

// fileWarnings names what a file holds that the controller cannot use, or that is doubtful.
func fileWarnings(file *rules.File, maxRemovals *int) []string {
	warnings := pathWarnings(file)
	for _, note := range file.Notes {
		warnings = append(warnings, note.String())
	}
	if len(file.Applications) == 0 {
		warnings = append(warnings, "the rules have no applications block, so no Application is selected")
	}
	if len(file.Rules) > 0 || file.Marks || file.OnSync != "" {
		warnings = append(warnings,
			"top-level rules, presets, marks and onSync have no effect on the controller; move them into an applications block")
	}
	if maxRemovals != nil && !isLimited(file, maxRemovals) {
		warnings = append(warnings, "allow: [mass-removal] turns --max-removals off; take it out once the removal is done")
	}
	return warnings
}

func pathWarnings(file *rules.File) (warnings []string) {
	for _, block := range file.Applications {
		if block.SelectsByPath() {
			warnings = append(warnings, block.Position.String()+": the controller cannot tell which file declares an Application, "+
				"so a block with select.path selects none; select by name, project, labelSelector, namespace or destination")
		}
	}
	return warnings
}

func (r *reloader) reject(err error) {
	if err.Error() == r.fault {
		return
	}
	r.fault = err.Error()
	r.metrics.rulesValid.Set(0)
	r.metrics.rulesErrors.Inc()
	r.log.Error("the rules file is bad; the last good rules stay in force", "error", err)
	r.warn("InvalidRules", "the rules file is bad, and the last good rules stay in force: "+r.fault)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
