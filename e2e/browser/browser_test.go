//go:build e2e

// Package browser_test opens audit's page in Chromium.
package browser_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/driftrules/driftrules/e2e/programs"
	"github.com/driftrules/driftrules/internal/job/audit"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/internal/testutil"
)

// A tab shows one report. The test fails if the page asks for anything, throws, or breaks its content security policy.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(t *testing.T, r *audit.Report) tab {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "audit.html"))
	testutil.Must(t, err)
	testutil.Must(t, report.AuditHTML(file, r, "All Applications", time.Date(2026, time.March, 2, 8, 0, 0, 0, time.UTC)))
	testutil.Must(t, file.Close())
	address := "file://" + file.Name()

	b := tab{t, startChromium(t)}
	var (
		mu         sync.Mutex
		complaints []string
	)
	chromedp.ListenTarget(b.ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if event.Request.URL != address && event.Request.URL != "data:," {
				complaints = append(complaints, "it asked for "+event.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, event.ExceptionDetails.Error())
		case *log.EventEntryAdded:
			complaints = append(complaints, event.Entry.Text)
		}
	})
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if len(complaints) > 0 {
			t.Errorf("the page is at fault: %q", complaints)
		}
	})
	b.run(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(address))
	return b
}

func startChromium(t *testing.T) context.Context {
	t.Helper()
	program, err := programs.Find("chromium")
	testutil.Must(t, err)
	// The defaults turn background networking off, and the sandbox for root alone.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stopClock := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	t.Cleanup(stopClock)
	ctx, stopProgram := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopProgram)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithBrowserOption(chromedp.WithDialTimeout(time.Minute)))
	t.Cleanup(closeTab)
	return ctx
}

func (b tab) run(actions ...chromedp.Action) {
	b.t.Helper()
	testutil.Must(b.t, chromedp.Run(b.ctx, actions...))
}

// value returns what a JavaScript expression gives once the page has dealt with the last event, as text.
func (b tab) value(expression string) (text string) {
	b.t.Helper()
	b.run(chromedp.Evaluate(fmt.Sprintf("new Promise((done) => setTimeout(done, 20)).then(() => String(%s))", expression), &text,
		func(p *runtime.EvaluateParams) *runtime.EvaluateParams { return p.WithAwaitPromise(true) }))
	return text
}

// want waits for a value, since the browser sends some events, such as hashchange, only after the key's own.
func (b tab) want(expression, want string) {
	b.t.Helper()
	got := b.value(expression)
	for deadline := time.Now().Add(10 * time.Second); got != want && time.Now().Before(deadline); {
		got = b.value(expression)
	}
	if got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b tab) press(keys string) {
	b.t.Helper()
	b.run(chromedp.KeyEvent(keys))
}

// tabTo presses Tab until an element that matches a selector has the focus.
func (b tab) tabTo(selector string) {
	b.t.Helper()
	for range 100 {
		if b.press("\t"); b.value(fmt.Sprintf("document.activeElement.matches(%q)", selector)) == "true" {
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %s", selector)
}

func (b tab) prefer(scheme string) {
	b.t.Helper()
	b.run(emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}))
}
