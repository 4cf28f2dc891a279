package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"text/tabwriter"
)

// The sizes that have targets.
const (
	baseSize    = 1000
	largeSize   = 10000
	manySecrets = 5000
)

// limits are for the base size. Zero means that there is none. peer is the ratio to the fastest peer's time.
var limits = map[string]struct{ ratio, peer, writes, memory float64 }{
	"function":             {ratio: 1.5, writes: 2, memory: 72},
	"cozystack-config":     {ratio: 1.3, peer: 1, writes: 1, memory: 72},
	"appenv":               {ratio: 2.4, writes: 4, memory: 72},
	"appenv-systemenv":     {writes: 3, memory: 72},
	"appenv-secret":        {writes: 3, memory: 72},
	"appenv-label":         {peer: 1, writes: 1, memory: 72},
	"appenv-label-at-once": {ratio: 1.3, writes: 1, memory: 72},
	"helmapp":              {ratio: 2.8, peer: 1, writes: 2.8, memory: 96},
	"appgroup":             {ratio: 3, memory: 96},
	chainScenario:          {ratio: 1, memory: 96},
}

// verdict compares one figure with the most that it may be.
type verdict struct {
	subject, figure string
	measured, limit float64
}

func (v verdict) missed() bool { return v.measured > v.limit }

func judge(results []result) []verdict {
	var verdicts []verdict
	for _, r := range results {
		subject := fmt.Sprintf("%s, %d", r.scenario, r.size)
		add := func(figure string, measured, limit float64) {
			verdicts = append(verdicts, verdict{subject, figure, measured, limit})
		}
		if r.scenario == indexesScenario {
			add("peak MiB", r.memory.peak, 300)
			continue
		}
		if r.scenario == secretsScenario {
			if r.size >= manySecrets {
				add("MiB added to "+r.operator, r.memory.peak-r.withoutSecrets, 10)
			}
			continue
		}
		if r.slotWaits != nil {
			add("slot to move at the 95th percentile, s", percentile(r.slotWaits, 95).Seconds(), 0.5)
			add("peak MiB", r.memory.peak, 256)
			for _, small := range r.smallChanges {
				add("small change, s", small.Seconds(), 2)
			}
		} else if r.scenario == fromLargeSecret.name() {
			add("peak MiB", r.memory.peak, 256)
		} else if limit := limits[r.scenario]; r.size == baseSize || r.scenario == chainScenario {
			if limit.ratio > 0 && r.floor > 0 {
				add("time / floor", r.ratio(), limit.ratio)
			}
			if limit.peer > 0 && len(r.peers) > 0 {
				fastest := slices.MinFunc(r.peers, func(a, b peerResult) int { return cmp.Compare(a.time, b.time) })
				add("time / "+fastest.name, float64(r.time)/float64(fastest.time), limit.peer)
			}
			if limit.writes > 0 {
				// The limits have one decimal, which leaves room for the status and the Events of the source.
				add("writes an object", math.Round(10*r.writesPerObject())/10, limit.writes)
			}
			add("peak MiB", r.memory.peak, limit.memory)
		} else if r.size == largeSize {
			add("peak MiB", r.memory.peak, 256)
			if base := slices.IndexFunc(results, func(b result) bool { return b.scenario == r.scenario && b.size == baseSize }); base >= 0 {
				if r.floor > 0 {
					add("growth of time / that of the floor", r.ratio()/results[base].ratio(), 1.1)
				}
				add("growth of memory", r.memory.peak/results[base].memory.peak, 11)
			}
			add("slowest small change, s", slices.Max(r.smallChanges).Seconds(), 2)
			if r.index != nil {
				add("slowest index, ms", 1000*max(r.index.unchanged, r.index.changed).Seconds(), 50)
				add("release to index, s", r.index.shown.Seconds(), 1)
			}
		}
		add("writes at rest", float64(r.restWrites), 0)
		add("% of a core at rest", 100*r.restShare, 1)
	}
	return verdicts
}

func printTargets(out io.Writer, verdicts []verdict) (missed int) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\nSCENARIO\tFIGURE\tMEASURED\tLIMIT\t")
	for _, v := range verdicts {
		note := ""
		if v.missed() {
			note = "MISSED"
			missed++
		}
		fmt.Fprintf(table, "%s\t%s\t%.2f\t%g\t%s\n", v.subject, v.figure, v.measured, v.limit, note)
	}
	return missed
}
