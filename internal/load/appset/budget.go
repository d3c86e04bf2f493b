package appset

import (
	"context"
	"reflect"
	"strings"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// Costs are rough numbers of bytes.
const (
	stepCost  = 64   // one round of a loop
	frameCost = 1024 // the stack for one level of nesting
	nodeCost  = 16   // one item of a list or a mapping
)

// A budget bounds the work of templates, which run in this process.
type budget struct {
	ctx         context.Context
	limits      settings.Limits
	spent       float64 // on the current Application
	retained    float64 // by the whole set
	nestedCalls int64
	refusal     error
}

func newBudget(ctx context.Context, limits settings.Limits) budget {
	limits.OutputSize.Subject = "what the template builds"
	limits.WorkerMemory.Subject = "the memory that the ApplicationSet takes"
	return budget{ctx: ctx, limits: limits}
}

// check refuses a cost that does not fit into what is left.
func (b *budget) check(cost float64) error {
	switch {
	case b.refusal != nil:
	case b.ctx.Err() != nil:
		b.refusal = context.Cause(b.ctx)
	case b.spent+cost > float64(b.limits.OutputSize.Max):
		b.refusal = b.limits.OutputSize.Exceeded()
	}
	return b.refusal
}

func (b *budget) spend(cost float64) error {
	err := b.check(cost)
	b.spent += cost
	return err
}

// retain counts a result that stays in memory. The next templates start with a new allowance.
func (b *budget) retain(value any) error {
	b.spent = 0
	return b.keep(b.measure(value))
}

// Half of the memory is left for the garbage collector.
func (b *budget) keep(size float64) error {
	if b.retained += size; b.refusal == nil && 2*b.retained > float64(b.limits.WorkerMemory.Max) {
		b.refusal = b.limits.WorkerMemory.Exceeded()
	}
	return b.refusal
}

// measure returns the size of a value when it is written out, so a part counts as often as it is referred to.
// It gives up on a value that is too large, too deep or part of itself, and sets the refusal.
func (b *budget) measure(value any) float64 {
	size := 0
	var add func(value any, depth int)
	add = func(value any, depth int) {
		if size += nodeCost + depth; b.refusal != nil {
			return
		}
		switch value := value.(type) {
		case string:
			size += len(value) * (1 + depth/8) // each line may be indented
		case nil, bool, int, int64, float64:
		default:
			if b.refusal = b.limits.Nesting.Check(int64(depth)); b.refusal == nil {
				eachPart(value, func(part any) { add(part, depth+1) })
			}
		}
		if b.refusal == nil {
			b.refusal = b.limits.OutputSize.Check(int64(size))
		}
	}
	add(value, 0)
	return float64(size)
}

func eachPart(value any, visit func(part any)) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			visit(key)
			visit(field)
		}
		return
	case []any:
		for _, item := range value {
			visit(item)
		}
		return
	}
	switch other := reflect.ValueOf(value); other.Kind() {
	case reflect.Map:
		for key, field := range other.Seq2() {
			visit(key.Interface())
			visit(field.Interface())
		}
	case reflect.Slice:
		for _, item := range other.Seq2() {
			visit(item.Interface())
		}
	}
}

type budgetWriter struct {
	budget *budget
	text   strings.Builder
}

func (w *budgetWriter) Write(data []byte) (int, error) {
	if err := w.budget.spend(float64(len(data))); err != nil {
		return 0, err
	}
	return w.text.Write(data)
}
