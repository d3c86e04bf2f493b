package controller

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/driftrules/driftrules/internal/base/settings"
)

const (
	oneBlock  = "version: 1\napplications:\n- {select: {name: a}, marks: true}\n"
	twoBlocks = oneBlock + "- {select: {name: b}, marks: true}\n"
)

func valueOf(t *testing.T, metric prometheus.Metric) float64 {
	t.Helper()
	var value dto.Metric
	must(t, metric.Write(&value))
	return value.GetGauge().GetValue() + value.GetCounter().GetValue()
}

// A watchedFile is a rules file under a reloader, whose time is synctest's.
type watchedFile struct {
	*reloader
	t *testing.T
	// seen is the number of blocks in each version that came into force.
	seen   chan int
	events chan string
}

func newWatchedFile(t *testing.T) *watchedFile {
	s, err := settings.Parse(func(string) string { return "" })
	must(t, err)
	path := filepath.Join(t.TempDir(), "driftrules.yaml")
	files := &reloader{paths: []string{path}, limits: s.Limits, log: slog.New(slog.DiscardHandler), metrics: newMetrics(nil)}
	w := &watchedFile{reloader: files, t: t, seen: make(chan int, 10), events: make(chan string, 10)}
	w.warn = func(reason, message string) { w.events <- reason + ": " + message }
	return w
}

func (w *watchedFile) write(content string) {
	must(w.t, os.WriteFile(w.paths[0], []byte(content), 0o600))
}

func (w *watchedFile) follow() {
	must(w.t, w.start(w.t.Context()))
	go w.watch(w.t.Context(), func() { w.seen <- len(w.current.Load().Applications) })
}

// want lets a minute pass, and checks the rules in force, how often they changed, and the metric.
func (w *watchedFile) want(blocks, changes int, valid float64) {
	w.t.Helper()
	time.Sleep(time.Minute)
	synctest.Wait()
	if got := len(w.current.Load().Applications); got != blocks || len(w.seen) != changes || valueOf(w.t, w.metrics.rulesValid) != valid {
		w.t.Errorf("got %d blocks after %d changes, with the fault %q", got, len(w.seen), w.fault)
	}
}

func TestBadFileKeepsTheLastGoodRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatchedFile(t)
		w.write(twoBlocks)
		w.follow()
		for _, bad := range []string{"", twoBlocks[:40], "version: 2\n"} {
			w.write(bad)
			w.want(2, 0, 0)
		}
		must(t, os.Remove(w.paths[0]))
		w.want(2, 0, 0)
		if got := valueOf(t, w.metrics.rulesErrors); got != 4 {
			t.Errorf("%v errors were counted for 4 bad versions", got)
		}
		if len(w.events) != 4 || !strings.HasPrefix(<-w.events, "InvalidRules: ") {
			t.Error("want one Event for each bad version")
		}
		w.write(twoBlocks)
		w.want(2, 0, 1)
		w.write(oneBlock)
		w.want(1, 1, 1)
	})
}

func TestBlockThatSelectsByPathIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatchedFile(t)
		w.write(oneBlock)
		w.follow()
		w.write(oneBlock + "- {select: {path: 'apps/**'}, marks: true}\n")
		w.want(2, 1, 1)
		if len(w.events) != 1 {
			t.Fatalf("got %d Events", len(w.events))
		}
		if event := <-w.events; !strings.Contains(event, "driftrules.yaml:4:") || !strings.Contains(event, "select.path selects none") {
			t.Errorf("got the Event %s", event)
		}
	})
}

func TestValidFirstHalfNeverComesIntoForce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatchedFile(t)
		w.write(oneBlock)
		w.follow()
		for _, part := range []string{"version: 1\n", "version: 1\n#\n", "version: 1\n##\n", twoBlocks} {
			w.write(part)
			time.Sleep(settleTime - time.Millisecond)
		}
		w.want(2, 1, 1)
	})
}

func TestStartWaitsForTheWholeFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatchedFile(t)
		w.write("version: 1\n")
		time.AfterFunc(settleTime/2, func() { w.write(twoBlocks) })
		w.follow()
		w.want(2, 0, 1)
	})
}

// The kubelet swaps a link, and the new file may have the old one's size and time.
func TestSymlinkSwap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatchedFile(t)
		swap := func(content string) {
			target := filepath.Join(t.TempDir(), "version")
			must(t, os.WriteFile(target, []byte(content), 0o600))
			must(t, os.Chtimes(target, time.Unix(1, 0), time.Unix(1, 0)))
			must(t, os.Symlink(target, w.paths[0]+".new"))
			must(t, os.Rename(w.paths[0]+".new", w.paths[0]))
		}
		swap(twoBlocks)
		w.follow()
		swap(oneBlock + "#" + twoBlocks[len(oneBlock)+1:])
		w.want(1, 1, 1)
	})
}
