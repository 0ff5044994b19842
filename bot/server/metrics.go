package server

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"steadyplan/bot"
	"steadyplan/bot/attempt"
	"steadyplan/bot/queue"
)

// metrics name no repository or person, because /metrics asks for no credentials.
type metrics struct {
	registry *prometheus.Registry
	webhooks *prometheus.HistogramVec
	attempts *prometheus.HistogramVec
	requests *prometheus.CounterVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registered := promauto.With(registry)
	return &metrics{
		registry: registry,
		webhooks: registered.NewHistogramVec(prometheus.HistogramOpts{
			Name: "steadyplan_webhook_seconds",
			Help: "Time to answer a webhook, by status code.",
		}, []string{"code"}),
		attempts: registered.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "steadyplan_attempt_seconds",
			Help:    "Time of one attempt at a job, by the job's kind and the attempt's outcome.",
			Buckets: []float64{0.25, 1, 2.5, 5, 10, 30, 60, 300},
		}, []string{"kind", "outcome"}),
		requests: registered.NewCounterVec(prometheus.CounterOpts{
			Name: "steadyplan_github_requests_total",
			Help: "Requests that GitHub and its download hosts answered, by method and status code.",
		}, []string{"method", "code"}),
	}
}

func (m *metrics) timeWebhooks(next http.Handler) http.Handler {
	return promhttp.InstrumentHandlerDuration(m.webhooks, next)
}

func (m *metrics) countRequests(next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return promhttp.InstrumentRoundTripperCounter(m.requests, next)
}

func (m *metrics) observeAttempt(kind bot.Kind, outcome attempt.Outcome, took time.Duration) {
	m.attempts.WithLabelValues(string(kind), string(outcome)).Observe(took.Seconds())
}

func (m *metrics) handler(jobs *queue.Queue) http.Handler {
	m.registry.MustRegister(depthCollector{
		jobs: jobs,
		desc: prometheus.NewDesc("steadyplan_jobs", "Unfinished jobs, by state.", []string{"state"}, nil),
	})
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// depthCollector reads the queue's depth at each scrape.
type depthCollector struct {
	jobs *queue.Queue
	desc *prometheus.Desc
}

func (c depthCollector) Describe(descs chan<- *prometheus.Desc) { descs <- c.desc }

func (c depthCollector) Collect(out chan<- prometheus.Metric) {
	depth, err := c.jobs.Depth(context.Background())
	if err != nil {
		out <- prometheus.NewInvalidMetric(c.desc, err)
		return
	}
	for state, count := range map[string]int{"ready": depth.Ready, "running": depth.Running, "delayed": depth.Delayed} {
		out <- prometheus.MustNewConstMetric(c.desc, prometheus.GaugeValue, float64(count), state)
	}
}
