// Package rollout makes every decision about how one change to a source spreads to the targets that depend on it: who
// moves, who has failed, which revision is good, and when to go back.
//
// [Rollout.Step] is the whole algorithm. It has no client, clock, lock or goroutine: what has happened goes in, and what
// must be saved and done comes out. Package fanout runs it against a cluster, [Forecast] runs it for a preview, and the
// tests run it against a simulated cluster.
//
// What must outlive the process is in the source's [history.Record], and in a [Mark] on each target in flight. To lose
// the rest only starts the soaks of those targets again, and the batches from one.
package rollout
