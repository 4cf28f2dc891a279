package rollout

import (
	"time"

	"github.com/quintet-dev/quintet/pkg/history"
)

// Rollout is the state of one source's rollout between steps. It is not safe for concurrent use.
type Rollout struct {
	// id names the source in marks, where a target can have several.
	id     string
	tracks set
	tally

	// wanted is the revision that targets should hold, and latest the number of the one that the source has.
	wanted Revision
	latest int
	// described means that tracks hold every target, as described for wanted. Until then nobody moves.
	described bool
	// comparable means that they were described for wanted before, so that a difference is a move.
	comparable bool
	rules
	policy  Policy
	phase   Phase
	gate    gate
	granted set
	// requeued means that a target has joined the queue, or changed its place, since the last offers.
	requeued bool
	// proofs counts the targets that proved the wanted revision, by wave.
	proofs map[int]int

	due     [running][]*track
	probes  [running]int
	version int
	started time.Time
	warm    bool

	// The rest is the present step's.
	record  *history.Record
	edited  bool
	present Revision
	now     time.Time
	out     Output
	// failedFirst is for [Status.FailedFirst].
	failedFirst []string
}

// rules are all that a target's standing rests on besides the target. When they change, every target is judged again.
type rules struct {
	settings                     Policy
	held, rollingBack, canReturn bool
	// baking means that the revision has yet to be found good, and bakeOver that only reading the pods is left.
	baking, bakeOver, movedInStages bool
	bakeEnd                         time.Time
}

// New returns the state of a rollout that knows nothing yet. id names the source in its targets' marks, and is empty
// if a target can have only one source.
func New(id string) *Rollout {
	return &Rollout{id: id, tracks: set{}, tally: newTally(), granted: set{}, proofs: map[int]int{}}
}

// Input is the source as it is now, and what has happened since the last step.
type Input struct {
	// Record is the one that was last saved, or that the last step returned if that asked for a description.
	Record   *history.Record
	Revision Revision
	Requests Requests
	Policy   Policy
	// CanReturn, if set, reports whether writing an earlier revision would take the present one back.
	CanReturn func(history.Data) bool
	// Targets are those that have changed, or with All every one, described for the last step's Wanted.
	Targets []Target
	All     bool
	// Gone names those that are no longer targets.
	Gone     []string
	Evidence []Evidence
	Now      time.Time
}

// Output is what to do. Nothing in it may be done for a staged rollout before Record is saved.
type Output struct {
	// Record is the input's own, unless it has changed.
	Record *history.Record
	Wanted Revision
	// Describe asks for another step at once, with all targets described for Wanted.
	Describe bool
	// CatchUp says that the cache must first show every write that was made, since slots were given out for another revision.
	CatchUp bool
	// Behind names the targets that never got the revision which has just been replaced.
	Behind []string
	// Granted are the targets that may now move, and Wake those with other news: see [Rollout.Take] and [Rollout.MarkFor].
	Granted, Wake []string
	Probes        []Probe
	// Next is when to step again without news, or zero.
	Next time.Time
}

// Step decides. Its cost follows the input and the timers that are due, and not the number of targets.
func (r *Rollout) Step(in Input) Output {
	reloaded := in.Record != r.record
	r.record, r.edited, r.present, r.now, r.out = in.Record, false, in.Revision, in.Now, Output{}
	probed := r.takeEvidence(in.Evidence)
	next := nextEntry(r.record, &in)
	if next != nil && recorded(r.record, in.Revision).Data == nil {
		return r.begin(*next, &in)
	}
	if r.aim() || (!r.described && !in.All) {
		return r.describe()
	}
	if next == nil {
		r.grant(&in)
		r.noteSeen(in.Requests)
	}

	changed := r.takeTargets(&in)
	r.applyRules(&in, reloaded || in.All)
	r.update(append(changed, probed...)...)
	for due, ok := r.timers.Min(); ok && !due.at.After(r.now); due, ok = r.timers.Min() {
		r.update(r.tracks[due.name])
	}
	// The targets still hold the previous revision, so this is the moment to judge it.
	if next != nil {
		r.close()
		return r.begin(*next, &in)
	}

	r.phase = r.findPhase()
	r.noteOutcome()
	if r.aim() {
		return r.describe()
	}
	if r.applyRules(&in, false) {
		r.noteOutcome()
	}
	r.offer()
	r.startProbes()
	r.planNext()
	r.out.Record, r.out.Wanted = r.record, r.wanted
	return r.out
}

// Hold lets nobody move until the targets have been described again. It is for a record that could not be saved.
func (r *Rollout) Hold() { r.described = false }

// edit returns the record for changing. The input's own is never changed, since others read it.
func (r *Rollout) edit() *history.Record {
	if !r.edited {
		r.record, r.edited = r.record.Clone(), true
	}
	return r.record
}

func (r *Rollout) begin(entry history.Entry, in *Input) Output {
	record := r.edit()
	record.Add(entry, in.Revision.Data)
	record.SeenCause = in.Requests.Cause
	r.noteSeen(in.Requests)
	r.aim()
	return r.describe()
}

// aim reports whether the record wants another revision than the targets were described for, and turns to that one.
func (r *Rollout) aim() bool {
	wanted, latest := recorded(r.record, r.present), r.record.Latest().Number
	same := latest == r.latest && wanted.Number == r.wanted.Number && wanted.Data.Equal(r.wanted.Data)
	r.wanted, r.latest = wanted, latest
	if same {
		return false
	}
	r.described, r.comparable = false, false
	clear(r.proofs)
	return true
}

func (r *Rollout) describe() Output {
	for _, t := range r.granted {
		r.out.CatchUp = r.out.CatchUp || (t.taken && !r.comparable)
	}
	r.out.Record, r.out.Wanted, r.out.Describe = r.record, r.wanted, true
	return r.out
}

func (r *Rollout) takeEvidence(found []Evidence) (probed []*track) {
	for _, e := range found {
		r.probes[laneOf(e.Urgent)]--
		if t := r.tracks[e.Target]; t != nil {
			r.learn(t, e)
			probed = append(probed, t)
		}
	}
	return probed
}

func (r *Rollout) takeTargets(in *Input) (changed []*track) {
	if r.started.IsZero() {
		r.started = r.now
	}
	gone := set{}
	for _, name := range in.Gone {
		gone[name] = r.tracks[name]
	}
	if in.All {
		for name, t := range r.tracks {
			gone[name] = t
		}
	}
	for _, seen := range in.Targets {
		t := r.tracks[seen.Name]
		if t == nil {
			t = &track{}
			r.tracks[seen.Name] = t
		}
		if !r.comparable {
			t.offered, t.taken, t.widened = false, false, false
			// A rollback does not change the source, so no watch event tells a waiting target that its wait is over.
			if t.state != "" && !t.Current && seen.Current {
				r.out.Wake = append(r.out.Wake, t.Name)
			}
		}
		r.observe(t, seen, r.comparable)
		delete(gone, seen.Name)
		changed = append(changed, t)
	}
	for name, t := range gone {
		if t != nil {
			r.count(t, -1)
			t.probe = notDue
			delete(r.tracks, name)
			delete(r.granted, name)
		}
	}
	if !r.described {
		r.gate = gate{}
	}
	r.described, r.comparable = true, true
	return changed
}

// applyRules takes the rules from the policy and the record, and reports whether it judged all targets again for them.
func (r *Rollout) applyRules(in *Input, always bool) bool {
	latest, policy := r.record.Latest(), in.Policy
	next := rules{rollingBack: rolledBackTo(r.record) != nil, baking: !latest.Final(), movedInStages: r.record.Staged, canReturn: true}
	switch {
	case next.rollingBack:
		// The good revision has nothing to prove, and a check's query would still see the bad one's errors.
		policy.Grow, policy.Window, policy.gates, policy.checks = false, "", "", ""
	case latest.Promotion != nil:
		policy.MaxInFlight, policy.Err = 0, nil
	case latest.Number == 1:
		policy.checks = ""
	}
	if good := r.record.LastGood(); good != nil && in.CanReturn != nil {
		next.canReturn = in.CanReturn(r.record.Data[good.Number])
	}
	r.policy, next.settings, next.held = policy, policy, policy.Err != nil
	next.settings.Err = nil
	if next.baking && !latest.BakingSince.IsZero() {
		next.bakeEnd = latest.BakingSince.Add(r.bakeLength())
		next.bakeOver = !r.now.Before(next.bakeEnd)
	}
	if next == r.rules && !always {
		return false
	}
	r.rules = next
	r.update(r.tracks.sorted()...)
	return true
}

// update judges targets, and brings the tally, the record and the output in line with that.
func (r *Rollout) update(tracks ...*track) {
	for _, t := range tracks {
		if r.tracks[t.Name] != t {
			continue
		}
		before := t.standing
		r.count(t, -1)
		t.standing = r.judge(t)
		r.noteTarget(t)
		if due := r.probeDue(t); due.After(r.now) {
			t.next = sooner(t.next, due)
		} else if !due.IsZero() {
			t.probe = laneOf(r.urgent(t))
			r.due[t.probe] = append(r.due[t.probe], t)
		}
		r.count(t, 1)

		if !t.current && (before.current || before.state != t.state) && r.gate.phase != "" && !r.gate.staged {
			r.out.Granted = append(r.out.Granted, t.Name)
		}
		r.requeued = r.requeued || (t.queued && (!before.queued || t.wave != before.wave || t.rank != before.rank || t.busy != before.busy))
		t.offered = t.hasOffer
		if !t.offered && !t.taken {
			delete(r.granted, t.Name)
		}
		if t.mark != t.Mark {
			r.out.Wake = append(r.out.Wake, t.Name)
		}
	}
}

func (r *Rollout) planNext() {
	if first, ok := r.timers.Min(); ok {
		r.out.Next = first.at
	}
	if !r.bakeOver {
		r.out.Next = sooner(r.out.Next, r.bakeEnd)
	}
	if r.policy.Window != "" && r.states[Waiting] > 0 {
		next := opensAt(r.policy.Window, r.now)
		if next.Equal(r.now) {
			next = r.now.Truncate(time.Minute).Add(time.Minute)
		}
		r.out.Next = sooner(r.out.Next, next)
	}
	r.warm = r.Warm()
	if !r.warm {
		r.out.Next = sooner(r.out.Next, r.started.Add(explainAfter))
	}
}

// Warm reports whether the pods of the targets that were unhealthy at the first step have been read. Until then a
// status would take back what the last process found.
func (r *Rollout) Warm() bool {
	reading := r.probes != [running]int{} || len(r.due[dueSlowly])+len(r.due[dueUrgently]) > 0
	return r.warm || (r.described && (!reading || !r.now.Before(r.started.Add(explainAfter))))
}

// sooner returns the earlier of two times, where zero is never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
