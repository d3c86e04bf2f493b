package ignoredifferences_test

import (
	"math"
	"slices"
	"testing"

	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/pkg/ignoredifferences"
)

// BenchmarkNormalizerCost compares what our entries cost inside Argo CD's normalizer with the cases' references.
func BenchmarkNormalizerCost(b *testing.B) {
	var ratios []float64
	for _, c := range testutil.Cases(b, "../../testdata/cases") {
		if len(c.Reference.Spec.IgnoreDifferences)+len(c.Reference.Data) == 0 {
			continue
		}
		spec, err := ignoredifferences.ForApplication(c.Rules.Set, application{Objects: c.Desired, Namespace: testutil.Namespace})
		if err != nil {
			b.Fatal(err)
		}
		data, err := ignoredifferences.ForConfigMap(c.Rules, nil)
		if err != nil {
			b.Fatal(err)
		}
		compiled := testutil.Compiled{Data: data.Keys}
		compiled.Spec.IgnoreDifferences = spec.Entries
		b.Run(c.Name, func(b *testing.B) {
			cost, reference := microsecondsPerObject(b, c, compiled), microsecondsPerObject(b, c, c.Reference)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(cost, "µs/object")
			b.ReportMetric(cost/reference, "x-reference")
			ratios = append(ratios, cost/reference)
		})
	}
	b.Run("all", func(b *testing.B) {
		logs := 0.0
		for _, ratio := range ratios {
			logs += math.Log(ratio)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(math.Exp(logs/float64(len(ratios))), "x-reference-geomean")
		b.ReportMetric(slices.Max(append(ratios, 0)), "x-reference-max")
	})
}

// microsecondsPerObject is the best of several rounds, which is the least disturbed.
func microsecondsPerObject(b *testing.B, c testutil.Case, compiled testutil.Compiled) float64 {
	normalize := testutil.Normalizer(b, compiled.Spec.IgnoreDifferences, testutil.Overrides(b, compiled.Data))
	best := math.Inf(1)
	for range 40 {
		start := b.Elapsed()
		for _, object := range c.Live {
			normalize(object)
		}
		best = min(best, (b.Elapsed()-start).Seconds()*1e6/float64(len(c.Live)))
	}
	return best
}
