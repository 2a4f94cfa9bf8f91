package app

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics name no account or repository, so they give nothing away and their number is fixed.
type metrics struct {
	registry *prometheus.Registry
	webhooks *prometheus.CounterVec
	errands  *prometheus.HistogramVec
}

func newMetrics() *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		webhooks: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "pawl_webhooks_total", Help: "Deliveries, by what became of them."}, []string{"result"}),
		errands: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "pawl_errand_seconds", Help: "How long errands took on this server, by kind and by how they ended.",
			Buckets: []float64{0.1, 1, 10, 60, 600, 3600, 6 * 3600},
		}, []string{"kind", "result"}),
	}
	m.registry.MustRegister(m.webhooks, m.errands, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 4})
}

// askTime is how long a monitor's question waits for the database.
const askTime = 5 * time.Second

// depths reads the queue's depth at each scrape.
type depths struct{ *queue }

var depthDesc = prometheus.NewDesc("pawl_errands", "Errands that are waiting or under way, on all servers.", []string{"kind"}, nil)

func (depths) Describe(out chan<- *prometheus.Desc) { out <- depthDesc }

func (d depths) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), askTime)
	defer cancel()
	counts, err := d.depth(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(depthDesc, err)
		return
	}
	for k := range d.workers {
		out <- prometheus.MustNewConstMetric(depthDesc, prometheus.GaugeValue, float64(counts[k]), string(k))
	}
}
