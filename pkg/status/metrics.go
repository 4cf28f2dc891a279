package status

import "github.com/prometheus/client_golang/prometheus"

// The kind is a constant label, so that the Reporters of several kinds can share a registry.
func (r *Reporter) descriptions() (objects, stalled *prometheus.Desc) {
	kind := prometheus.Labels{"kind": r.api.Kind.Kind}
	return prometheus.NewDesc("quintet_objects", "Objects in each state.", []string{"state"}, kind),
		prometheus.NewDesc("quintet_object_stalled", "1 for each object that needs someone to act.",
			[]string{"object_namespace", "name", "reason"}, kind)
}

// Describe implements prometheus.Collector.
func (r *Reporter) Describe(out chan<- *prometheus.Desc) {
	objects, stalled := r.descriptions()
	out <- objects
	out <- stalled
}

// Collect implements prometheus.Collector. Only stalled objects get a series each, which bounds a healthy cluster's.
func (r *Reporter) Collect(out chan<- prometheus.Metric) {
	objects, stalled := r.descriptions()
	counts := map[State]float64{StateReady: 0, StateReconciling: 0, StateStalled: 0}
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, outcome := range r.outcomes {
		counts[outcome.State]++
		if outcome.State == StateStalled {
			out <- prometheus.MustNewConstMetric(stalled, prometheus.GaugeValue, 1, key.Namespace, key.Name, outcome.Reason)
		}
	}
	for state, count := range counts {
		out <- prometheus.MustNewConstMetric(objects, prometheus.GaugeValue, count, string(state))
	}
}
