package rollout

import (
	"slices"
	"strings"
	"time"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
)

// Course is how a rollout would go if every target took it well, and every approval were given at once.
type Course struct {
	// Status is what the source would say at first.
	Status
	// Batches are the numbers of targets that move together. They are empty if the rollout is held or has nothing to do.
	Batches []int
	// First names the targets that move at once.
	First []string
	// AtLeast is how long their soaks take.
	AtLeast time.Duration
}

// Held reports whether the rollout would not start until someone mends or resumes something.
func (c Course) Held() bool { return c.Phase == Invalid || c.Phase == Suspended || c.Phase == Halted }

// Forecast plays a rollout through the same step as an operator does.
func Forecast(policy Policy, targets []Target, now time.Time) Course {
	r, data := New(""), history.Data{}
	in := Input{Record: &history.Record{}, Revision: Revision{Data: data}, Policy: policy, Now: now}
	in.Record.Add(history.Entry{}, data)
	in.Record.Add(history.Entry{}, data)
	// step goes on until no probe is left. Each finds no pods, and so believes the target.
	step := func(changed []Target) {
		for again := true; again; {
			in.Targets = changed
			out := r.Step(in)
			in.Record, in.All, in.Evidence, again = out.Record, out.Describe, nil, out.Describe || len(out.Probes) > 0
			for _, p := range out.Probes {
				in.Evidence = append(in.Evidence,
					Evidence{Target: p.Target.Name, Urgent: p.Urgent, Version: p.Version, At: in.Now, State: p.Target.Health, Checked: true})
			}
			if !out.Describe {
				changed = nil
			}
		}
	}
	step(targets)
	course := Course{Status: r.Status("")}
	course.Outcome.Message = strings.TrimSuffix(course.Outcome.Message, "; "+in.Record.Latest().String())
	course.First = r.tracks.names(func(t *track) bool { return t.offered || (t.state == Waiting && !course.Staged) })
	if waiting := r.states[Waiting]; course.Held() || waiting == 0 {
		return course
	} else if !course.Staged {
		course.Batches = []int{waiting}
		return course
	}

	in.Policy.Window, in.Policy.gates, in.Policy.Soak, in.Policy.MaxFailures = "", "", 0, len(targets)
	for batch := r.inFlight.sorted(); ; batch = r.granted.sorted() {
		var moved, proven []Target
		for _, t := range batch {
			moved = append(moved, Target{Name: t.Name, Wave: t.Wave, Current: true, Health: health.Healthy, Mark: Mark{MovedAt: now}})
			proven = append(proven, Target{Name: t.Name, Wave: t.Wave, Current: true, Health: health.Healthy})
		}
		if len(batch) > 0 && batch[0].queued {
			course.Batches = append(course.Batches, len(batch))
			if batch[0].rank != rankIdle {
				course.AtLeast += policy.Soak
			}
		}
		step(moved)
		step(proven)
		if len(r.granted) == 0 {
			return course
		}
	}
}

// Order returns the targets in the order in which a staged rollout moves them.
func Order(targets []Target) []Target {
	return slices.SortedFunc(slices.Values(targets), func(a, b Target) int {
		return place{a.Wave, rankOf(&a), a.Name}.compare(place{b.Wave, rankOf(&b), b.Name})
	})
}
