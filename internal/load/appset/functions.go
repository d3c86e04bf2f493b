package appset

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/argoproj/argo-cd/v2/applicationset/utils"
	"sigs.k8s.io/yaml"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// The functions that guard inserts.
const (
	printGuard = "_print"
	loopGuard  = "_loop"
	enterGuard = "_enter"
	leaveGuard = "_leave"
)

// slugOptions guards the slug package, whose options are globals.
var slugOptions sync.Mutex

// argoFunctions are those of Argo CD's templates, which it does not export. None reads the environment or the network.
func argoFunctions(limits settings.Limits) template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	maps.Copy(functions, template.FuncMap{
		"normalize": utils.SanitizeName,
		"slugify": func(args ...any) string {
			slugOptions.Lock()
			defer slugOptions.Unlock()
			return utils.SlugifyName(args...)
		},
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml": func(text string) (map[string]any, error) {
			return parseYAML[map[string]any]("fromYaml", []byte(text), limits)
		},
		"fromYamlArray": func(text string) ([]any, error) { return parseYAML[[]any]("fromYamlArray", []byte(text), limits) },
		// The built-in functions that make text, so that they are counted too.
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	return functions
}

// functions returns Argo CD's functions, each held to the budget, and the guards.
func (b *budget) functions() template.FuncMap {
	functions := argoFunctions(b.limits)
	for name, function := range functions {
		// mustMerge costs what merge does.
		family := strings.ToLower(strings.TrimPrefix(name, "must"))
		if strings.HasPrefix(family, "merge") {
			function = b.safeMerge(reflect.ValueOf(function))
		}
		functions[name] = b.counted(family, reflect.ValueOf(function))
	}
	functions[printGuard] = func(value any) (any, error) { return value, b.check(b.measure(value)) }
	functions[loopGuard] = func() (string, error) { return "", b.spend(stepCost) }
	functions[leaveGuard] = func() string { b.nestedCalls--; return "" }
	functions[enterGuard] = func(levels int) (string, error) {
		if b.nestedCalls++; b.refusal == nil {
			b.refusal = b.limits.Nesting.Check(b.nestedCalls)
		}
		return "", b.spend(float64(levels) * frameCost)
	}
	return functions
}

// counted wraps a function. It refuses by panicking, which text/template turns into the call's error.
func (b *budget) counted(family string, function reflect.Value) any {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	return reflect.MakeFunc(function.Type(), func(values []reflect.Value) []reflect.Value {
		args, size := make([]any, len(values)), 0.0
		for i, value := range values {
			args[i] = value.Interface()
			size += b.measure(args[i])
		}
		must(b.check(max(size, estimate(family, args, size))))
		results := call(values)
		result := results[0].Interface()
		cost := b.measure(result)
		switch family {
		case "set", "merge", "mergeoverwrite": // may add to parameters, which outlive the template
			cost = b.measure(args[1:])
			must(b.keep(cost))
		case "append", "push", "prepend", "concat", "unset", "get", "dig", "default": // share what they were given
			if value := reflect.ValueOf(result); value.Kind() == reflect.Slice || value.Kind() == reflect.Map {
				cost = float64(nodeCost * value.Len())
			}
		}
		must(b.spend(cost))
		return results
	}).Interface()
}

// safeMerge keeps a merge from making a mapping part of itself and then following it for ever.
// That takes a mapping that occurs twice, so only then is a source copied.
func (b *budget) safeMerge(merge reflect.Value) any {
	return func(into map[string]any, sources ...map[string]any) (any, error) {
		for _, source := range sources {
			if repeatsMapping([]any{into, source}, map[uintptr]bool{}) {
				source = clone(source)
			}
			results := merge.Call([]reflect.Value{reflect.ValueOf(into), reflect.ValueOf(source)})
			if len(results) > 1 && !results[1].IsNil() {
				return nil, results[1].Interface().(error)
			}
			merged, ok := results[0].Interface().(map[string]any)
			if err := b.check(b.measure(merged)); !ok || err != nil {
				return results[0].Interface(), err
			}
			into = merged
		}
		return into, nil
	}
}

func repeatsMapping(value any, seen map[uintptr]bool) (repeats bool) {
	if mapping := reflect.ValueOf(value); mapping.Kind() == reflect.Map {
		if seen[mapping.Pointer()] {
			return true
		}
		seen[mapping.Pointer()] = true
	}
	eachPart(value, func(part any) { repeats = repeats || repeatsMapping(part, seen) })
	return repeats
}

// estimate bounds the cost of the functions that can take far more than the size of their arguments, before they run.
func estimate(family string, args []any, size float64) float64 {
	// amount is an argument's value if it is a number, and otherwise its length.
	amount := func(i int) float64 {
		switch value := reflect.ValueOf(args[i]); value.Kind() {
		case reflect.Int:
			return math.Abs(float64(value.Int()))
		case reflect.String, reflect.Slice:
			return float64(value.Len())
		}
		return 1
	}
	count := func(i int, part string) float64 { return float64(strings.Count(args[i].(string), part) + 1) }
	switch family {
	case "repeat", "join", "without":
		return amount(0) * amount(1)
	case "until", "randalphanum", "randalpha", "randascii", "randnumeric", "randbytes":
		return amount(0) * nodeCost
	case "untilstep":
		return sequenceCost([]int{args[0].(int), args[2].(int), args[1].(int)})
	case "seq":
		return sequenceCost(args[0].([]int))
	case "indent", "nindent":
		return amount(0) * count(1, "\n")
	case "replace":
		return amount(1) * count(2, args[0].(string))
	case "wrapwith":
		return amount(1) * amount(2)
	case "regexreplaceall", "regexreplaceallliteral":
		return (amount(1) + 1) * amount(2)
	case "uniq":
		return amount(0) * amount(0)
	case "split", "splitn", "splitlist", "regexsplit", "regexfindall", "fromjson", "fromyaml", "fromyamlarray":
		return size * stepCost
	case "printf":
		return count(0, "%") * size * (1 + widest(args[0].(string))/nodeCost)
	}
	return 0
}

// sequenceCost takes the arguments of seq: an end, a start and an end, or a start, a step and an end.
func sequenceCost(numbers []int) float64 {
	start, step, end := 0.0, 1.0, 0.0
	for i, number := range numbers {
		switch value := float64(number); {
		case math.Abs(value) >= math.MaxInt/4:
			return math.Inf(1) // the loop could overflow, and never end
		case i == len(numbers)-1:
			end = value
		case i == 0:
			start = value
		default:
			step = max(1, math.Abs(value))
		}
	}
	return math.Abs(end-start) / step * stepCost
}

var (
	formatVerb  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]+`) })
	formatWidth = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+|\*`) })
)

// widest returns the largest width or precision in a format.
func widest(format string) (width float64) {
	const fmtLimit = 1e6
	for _, verb := range formatVerb().FindAllString(format, -1) {
		for _, digits := range formatWidth().FindAllString(verb, -1) {
			number, err := strconv.ParseFloat(digits, 64)
			if err != nil {
				number = fmtLimit
			}
			width = max(width, min(number, fmtLimit))
		}
	}
	return width
}
