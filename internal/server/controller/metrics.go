package controller

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	applications *prometheus.GaugeVec
	patches      prometheus.Counter
	argoErrors   prometheus.Counter
	rulesValid   prometheus.Gauge
	rulesErrors  prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	m := &metrics{
		applications: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "driftrules_applications", Help: "Applications that the rules select or that have managed entries, by state.",
		}, []string{"state"}),
		patches: factory.NewCounter(prometheus.CounterOpts{
			Name: "driftrules_patches_total", Help: "Patches written to Applications.",
		}),
		argoErrors: factory.NewCounter(prometheus.CounterOpts{
			Name: "driftrules_argocd_errors_total", Help: "Failed reads from the Argo CD API.",
		}),
		rulesValid: factory.NewGauge(prometheus.GaugeOpts{
			Name: "driftrules_rules_valid", Help: "1 if the rules on disk are in force, 0 if they are bad and the last good ones are.",
		}),
		rulesErrors: factory.NewCounter(prometheus.CounterOpts{
			Name: "driftrules_rules_errors_total", Help: "Bad versions of the rules file.",
		}),
	}
	for _, s := range states {
		m.applications.WithLabelValues(string(s))
	}
	return m
}

// move counts an Application in another state.
func (m *metrics) move(from, to state) {
	if from != unselected {
		m.applications.WithLabelValues(string(from)).Dec()
	}
	if to != unselected {
		m.applications.WithLabelValues(string(to)).Inc()
	}
}
