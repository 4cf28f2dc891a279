package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// result is what was measured of one operator in one scenario.
type result struct {
	scenario, operator string
	size               int

	time, floor time.Duration
	// arrived is before lastWrite if the status of the targets follows the change.
	arrived, lastWrite time.Duration
	// dependsOn is the time that Flux needs for the chain by itself.
	dependsOn time.Duration
	// cpu is the operator's. The others are the API server's, while the operator works and during the floor.
	cpu, serverCPU, floorServerCPU time.Duration
	requests                       []request
	smallChanges                   []time.Duration

	// memory covers the whole life of the process.
	memory         usage
	withoutSecrets float64

	restShare  float64
	restWrites int
	index      *indexTimes
	// downloads counts the requests for a chart repository's index.
	downloads int
	// slotWaits are those of a staged rollout, the shortest first.
	slotWaits []time.Duration
	peers     []peerResult
}

type peerResult struct {
	name string
	result
}

func (r result) ratio() float64 { return float64(r.time) / float64(r.floor) }

func (r result) writesPerObject() float64 { return float64(countWrites(r.requests)) / float64(r.size) }

// summarize gives runs of one scenario their median times, which vary with the machine, and the worst of all else.
func summarize(runs []result) result {
	median := func(of func(result) time.Duration) time.Duration {
		sorted := slices.Sorted(slices.Values(mapSlice(runs, of)))
		return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	}
	all := slices.MaxFunc(runs, func(a, b result) int { return countWrites(a.requests) - countWrites(b.requests) })
	all.time = median(func(r result) time.Duration { return r.time })
	all.floor = median(func(r result) time.Duration { return r.floor })
	all.arrived = median(func(r result) time.Duration { return r.arrived })
	all.lastWrite = median(func(r result) time.Duration { return r.lastWrite })
	all.cpu = median(func(r result) time.Duration { return r.cpu })
	all.serverCPU = median(func(r result) time.Duration { return r.serverCPU })
	all.floorServerCPU = median(func(r result) time.Duration { return r.floorServerCPU })
	all.smallChanges = nil
	for _, r := range runs {
		if r.memory.peak > all.memory.peak {
			all.memory = r.memory
		}
		all.restShare, all.restWrites = max(all.restShare, r.restShare), max(all.restWrites, r.restWrites)
		all.smallChanges = append(all.smallChanges, r.smallChanges...)
		if a, b := all.index, r.index; a != nil && b != nil {
			all.index = &indexTimes{max(a.unchanged, b.unchanged), max(a.changed, b.changed), max(a.shown, b.shown), a.bytes}
		}
	}
	return all
}

func (r result) details() string {
	var out strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&out, "  %-14s %s\n", label, fmt.Sprintf(format, args...))
	}
	if r.scenario == secretsScenario {
		return fmt.Sprintf("  %-18s peak memory %.1f MiB without the Secrets and pods, %.1f MiB with them", r.operator, r.withoutSecrets,
			r.memory.peak)
	}
	if r.scenario == indexesScenario {
		return fmt.Sprintf("  %d groups in %.0f s, with %d downloads; peak memory %.1f MiB", r.size, r.time.Seconds(), r.downloads,
			r.memory.peak)
	}
	fmt.Fprintf(&out, "%s, %d objects\n", r.scenario, r.size)
	line("time", "%.2f s", r.time.Seconds())
	if r.lastWrite > r.arrived {
		line("  arrived", "%.2f s", r.arrived.Seconds())
		line("  with status", "%.2f s", r.lastWrite.Seconds())
	}
	if r.floor > 0 {
		line("floor", "%.2f s; ratio %.2f", r.floor.Seconds(), r.ratio())
	}
	if r.dependsOn > 0 {
		line("dependsOn", "%.2f s, of which ours is %.2f", r.dependsOn.Seconds(), float64(r.time)/float64(r.dependsOn))
	}
	for _, p := range r.peers {
		line("peer", "%s: %.2f s, of which ours is %.2f; %.2f writes an object, %.1f MiB, slowest small change %.2f s", p.name,
			p.time.Seconds(), float64(r.time)/float64(p.time), p.writesPerObject(), p.memory.peak, slices.Max(p.smallChanges).Seconds())
	}
	if waits := r.slotWaits; len(waits) > 0 {
		line("slot to move", "median %.2f s, 95th percentile %.2f s, longest %.2f s",
			percentile(waits, 50).Seconds(), percentile(waits, 95).Seconds(), percentile(waits, 100).Seconds())
	}
	line("writes", "%.3f an object", r.writesPerObject())
	line("requests", "%s", tally(r.requests))
	line("CPU", "%.2f s", r.cpu.Seconds())
	if r.serverCPU > 0 {
		line("server's CPU", "%.2f s", r.serverCPU.Seconds())
	}
	if r.floorServerCPU > 0 {
		line("  in the floor", "%.2f s", r.floorServerCPU.Seconds())
	}
	line("peak memory", "%.1f MiB, of which the binary is about %.1f", r.memory.peak, r.memory.binary)
	line("at rest", "%d writes, %.1f%% of a core", r.restWrites, 100*r.restShare)
	if len(r.smallChanges) > 0 {
		line("small changes", "%.2f s", mapSlice(r.smallChanges, time.Duration.Seconds))
	}
	if i := r.index; i != nil {
		line("index", "%d KiB in %d ms, or %d ms after a release, which shows in %d ms",
			i.bytes>>10, i.unchanged.Milliseconds(), i.changed.Milliseconds(), i.shown.Milliseconds())
	}
	return out.String()
}

func tally(requests []request) string {
	counts := map[string]int{}
	for _, r := range requests {
		counts[r.String()]++
	}
	return strings.Join(mapSlice(slices.Sorted(maps.Keys(counts)), func(kind string) string { return fmt.Sprint(counts[kind], " ", kind) }), ", ")
}

func mapSlice[In, Out any](in []In, convert func(In) Out) []Out {
	out := make([]Out, len(in))
	for i := range in {
		out[i] = convert(in[i])
	}
	return out
}
