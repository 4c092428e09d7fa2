package web

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// metricsOf serves metrics that name no device, since anyone may read them.
func metricsOf(g *gateway.Gateway) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collect(g, out) }))
	prometheus.WrapRegistererWithPrefix("tapwheel_", registry).
		MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4, DisableCompression: true})
}

func collect(g *gateway.Gateway, out metrics) {
	stats := g.Stats()
	counts, alerts, trusted := stats.Devices, stats.Alerts, stats.ClockTrusted
	out.counter("commands_total", "Commands sent, retries included.", stats.Commands)
	out.counter("retries_total", "Commands that repeated an unconfirmed one.", stats.Retries)
	out.counter("confirmations_total", "Commands that their device confirmed.", stats.Confirmations)
	out.histogram("command_lateness_seconds", "From a timed change to its command, unless that waits for a circuit.", stats.Lateness)
	out.histogram("commit_seconds", "Time that the disk took over a commit.", stats.CommitTime)
	out.gauge("pending_timers", "Timers on the wheel.", stats.Timers)
	out.gauge("clock_trusted", "1 while the clock is trusted.", oneIf(trusted))
	out.gauge("devices_unconfirmed", "Devices that have not confirmed their wanted state.", counts.Unconfirmed)
	out.gauge("devices_offline", "Devices that say they are offline.", counts.Offline)
	out.gauges("devices", "Devices, by wanted state.", "wanted", map[string]int{"on": counts.WantedOn, "off": counts.WantedOff, "none": counts.LeftAlone})
	out.gauges("link_up", "1 while a connection to a broker stands.", "link", map[string]int{"devices": oneIf(stats.DeviceLinkUp), "requests": oneIf(stats.RequestLinkUp)})
	byKind := map[string]int{}
	for _, kind := range api.AlertKinds {
		byKind[string(kind)] = alerts[kind]
	}
	out.gauges("alerts", "Standing alerts, by kind.", "kind", byKind)
}

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

type metrics chan<- prometheus.Metric

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("tapwheel_"+name, help, labels, nil)
}

func (m metrics) counter(name, help string, n uint64) {
	m <- prometheus.MustNewConstMetric(describe(name, help), prometheus.CounterValue, float64(n))
}

func (m metrics) gauge(name, help string, n int) {
	m <- prometheus.MustNewConstMetric(describe(name, help), prometheus.GaugeValue, float64(n))
}

func (m metrics) gauges(name, help, label string, values map[string]int) {
	for value, n := range values {
		m <- prometheus.MustNewConstMetric(describe(name, help, label), prometheus.GaugeValue, float64(n), value)
	}
}

func (m metrics) histogram(name, help string, h api.Histogram) {
	var count uint64
	buckets := map[float64]uint64{}
	for i, n := range h.Buckets {
		if count += n; i < len(api.HistogramBounds) {
			buckets[api.HistogramBounds[i].Seconds()] = count
		}
	}
	m <- prometheus.MustNewConstHistogram(describe(name, help), count, h.Seconds, buckets)
}
