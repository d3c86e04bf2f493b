package jq

import (
	"context"
	"encoding/json"
	"regexp"
	"runtime"
	"runtime/metrics"
	"sync"
)

// Argo CD gives an expression one second. Steps are counted here in its place, so that a busy machine changes no result.
const (
	stepsPerSecond = 20_000_000
	// An expression that has been endless once gets this many steps for each byte of a later object.
	stepsPerByte = 50
	// maxGrowth is how much the heap may grow. Within its second, an endless expression can take gigabytes.
	maxGrowth = 96 << 20
)

var loops = regexp.MustCompile(`\b(def|recurse|repeat|while|until|range|reduce|foreach|combinations)\b`)

// MayNotEnd reports whether an expression has any of jq's means to loop. It errs toward true.
func MayNotEnd(expression string) bool { return loops.MatchString(expression) }

// A Watchdog finds the expressions that Argo CD gives up on. Its zero value is ready, and safe for concurrent use.
type Watchdog struct{ endless sync.Map }

// Ends reports whether Argo CD's del(expression) comes to an end on an object, be it with an error.
func (w *Watchdog) Ends(expression string, object map[string]any) bool {
	code, err := compileDeletion(expression)
	if err != nil {
		return true
	}
	var content any                 // a copy, since gojq changes its input
	text, _ := json.Marshal(object) // it has come from JSON
	_ = json.Unmarshal(text, &content)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	limit := &budget{Context: ctx, cancel: cancel, steps: stepsPerSecond, maxHeap: heapSize() + maxGrowth}
	_, known := w.endless.Load(expression)
	if known {
		limit.steps = min(limit.steps, stepsPerByte*len(text))
	}
	if code.RunWithContext(limit, content).Next(); ctx.Err() == nil {
		return true
	}
	if w.endless.Store(expression, true); limit.steps > 0 {
		runtime.GC()
	}
	return false
}

// A budget is a context that ends after some steps, or when the heap has grown. gojq calls Done before each step.
type budget struct {
	context.Context
	cancel  func()
	steps   int
	maxHeap uint64
}

func (b *budget) Done() <-chan struct{} {
	// A loop that doubles a string does so every few steps.
	const stepsPerCheck = 16
	if b.steps--; b.steps <= 0 || b.steps%stepsPerCheck == 0 && heapSize() > b.maxHeap {
		b.cancel()
	}
	return b.Context.Done()
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
