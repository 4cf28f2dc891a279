package fanout

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/quintet-dev/quintet/pkg/rollout"
)

var (
	targetsMetric = prometheus.NewDesc("quintet_rollout_targets",
		"Targets of a source: total, moved and healthy, and those that are waiting, moving, soaking, proven, failed, skipped or idle.",
		[]string{"kind", "namespace", "name", "state"}, nil)
	haltedMetric = prometheus.NewDesc("quintet_rollout_halted",
		"1 while failed targets or a malformed policy stop a source's rollout.", []string{"kind", "namespace", "name"}, nil)
	failingMetric = prometheus.NewDesc("quintet_source_failing_targets",
		"Targets of a source that are failing, whether or not a rollout is under way.", []string{"kind", "namespace", "name"}, nil)
)

// collector exposes what each source last reported.
type collector struct{ *Fleet }

func (collector) Describe(out chan<- *prometheus.Desc) {
	out <- targetsMetric
	out <- haltedMetric
	out <- failingMetric
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	reported := map[sourceKey]*rollout.Status{}
	c.shared.Lock()
	for key, s := range c.sources {
		if s.reported != nil {
			reported[key] = s.reported
		}
	}
	c.shared.Unlock()
	for key, s := range reported {
		gauge := func(desc *prometheus.Desc, value int, state ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), append([]string{key.kind, key.Namespace, key.Name}, state...)...)
		}
		for state, count := range map[string]int{
			"total": int(s.Counts.Total), "moved": int(s.Counts.Moved), "healthy": int(s.Counts.Healthy),
			"waiting": s.States[rollout.Waiting], "moving": s.States[rollout.Moving], "soaking": s.States[rollout.Soaking],
			"proven": s.States[rollout.Proven], "failed": s.States[rollout.Failed], "skipped": s.States[rollout.Skipped], "idle": s.States[rollout.Idle],
		} {
			gauge(targetsMetric, count, state)
		}
		halted := 0
		if s.Phase == rollout.Halted || s.Phase == rollout.Invalid {
			halted = 1
		}
		gauge(haltedMetric, halted)
		gauge(failingMetric, s.Failing)
	}
}
