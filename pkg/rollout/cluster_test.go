package rollout_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// This file is the simulator's model: a cluster, and an operator that drives the real step as package fanout does.
// Time is in whole seconds.

const (
	soak, bake, timeout = 5, 20, 60
	startsIn            = 2
	maxLag              = 3
)

// effect is what a value does to the pods that run it.
type effect int

const (
	works   effect = iota
	flaky          // crashes twice, and then runs well
	late           // passes its soak, and then crashes for good
	hangs          // is never ready, and never crashes
	crashes        // crashes from the start
)

var effects = map[string]effect{"good": works, "flaky": flaky, "late": late, "hangs": hangs, "bad": crashes}

func (e effect) harmful() bool { return e >= late }

// object is a target as the API server stores it.
type object struct {
	version         int
	holds           [2]int
	token           int
	mark            rollout.Mark
	health          health.State
	suspended, gone bool
}

type target struct {
	object
	name string
	wave int
	// cached is what the operator sees, and behind how many seconds it has been out of date.
	cached object
	behind int

	started int
	// An inert target's pods read no value, so a move replaces none.
	inert, idle, broken, refuses, stalled bool
	// Until shortUntil it lacks a replica, as when it scales or waits for a dependency. Until blindUntil its pods cannot be read.
	shortUntil, blindUntil int
	truth
}

type source struct {
	index        int
	name         string
	meta         metav1.ObjectMeta
	policy       rollout.Policy
	requests     rollout.Requests
	value, token int
	effects      map[int]effect
	noReturn     bool
	stored       *history.Record
	audit

	// The rest is lost when the operator restarts.
	rollout  *rollout.Rollout
	wanted   rollout.Revision
	due      bool
	next     time.Time
	changed  map[string]bool
	probes   []rollout.Probe
	evidence []rollout.Evidence
	status   rollout.Status
}

type cluster struct {
	now     int
	random  *rand.Rand
	targets []*target
	sources []*source
	// lag is how far the cache may be behind, and loss how many writes in a hundred are lost, or their replies.
	lag, loss int
	writes    int
	awake     map[string]bool
	violation string
}

func at(second int) time.Time { return time.Date(2026, 1, 5, 12, 0, second, 0, time.UTC) }

func (c *cluster) failf(format string, args ...any) {
	c.violation = cmp.Or(c.violation, fmt.Sprintf("at %d s: ", c.now)+fmt.Sprintf(format, args...))
}

func (s *source) revision() rollout.Revision {
	revision := rollout.Revision{Data: history.Data{"value": []byte(strconv.Itoa(s.value))}}
	if s.value == 0 {
		clear(revision.Data)
	}
	if s.token > 0 {
		revision.Own, revision.Data["token"] = "value", []byte(strconv.Itoa(s.token))
	}
	return revision
}

func number(data history.Data, key string) int {
	n, _ := strconv.Atoi(string(data[key]))
	return n
}

func (o *object) has(s *source, data history.Data) bool {
	return !o.gone && o.holds[s.index] == number(data, "value") && (s.index > 0 || o.token == number(data, "token"))
}

// pods returns whether the target's pods are up, since when, and whether they are plainly crashing.
func (c *cluster) pods(t *target) (up bool, since int, failing bool) {
	worst, age := works, c.now-t.started
	for _, s := range c.sources {
		if !t.inert {
			worst = max(worst, s.effects[t.holds[s.index]])
		}
	}
	switch {
	case t.broken || worst == crashes:
		return false, c.now, age >= 4
	case worst == late && age >= 12:
		return false, c.now, age >= 15
	case age < startsIn || worst == hangs || (worst == flaky && (age == 3 || age == 5)):
		return false, c.now, false
	case worst == flaky && age > 3:
		return true, t.started + min(age, 6), false
	}
	return true, t.started + startsIn, false
}

func (c *cluster) verdict(t *target) health.State {
	switch up, _, _ := c.pods(t); {
	case t.idle:
		return health.Idle
	case t.gone || c.now-t.started < startsIn:
		return health.Progressing
	case !up || c.now < t.shortUntil:
		return health.Unready
	}
	return health.Healthy
}

// tick is one second.
func (c *cluster) tick() {
	c.now++
	for _, t := range c.targets {
		if state := c.verdict(t); state != t.health {
			t.health = state
			t.version++
		}
		c.watch(t)
		if t.cached.version != t.version {
			if t.behind++; t.behind > c.lag || c.random.IntN(2) == 0 {
				c.sync(t)
			}
		}
	}
	for _, s := range c.sources {
		for _, p := range s.probes {
			s.evidence = append(s.evidence, c.probe(s, p))
		}
		s.probes = nil
		if s.due || len(s.changed)+len(s.evidence) > 0 || (!s.next.IsZero() && !s.next.After(at(c.now))) {
			c.step(s)
		}
		c.checkSource(s)
	}
	for _, t := range c.targets {
		if c.awake[t.name] {
			delete(c.awake, t.name)
			c.reconcile(t)
		}
	}
}

func (c *cluster) sync(t *target) {
	t.cached, t.behind, c.awake[t.name] = t.object, 0, true
	for _, s := range c.sources {
		s.changed[t.name] = true
	}
}

func (c *cluster) restart() {
	for _, s := range c.sources {
		id := ""
		if len(c.sources) > 1 {
			id = s.name
		}
		s.rollout, s.wanted, s.due, s.changed, s.probes, s.evidence = rollout.New(id), rollout.Revision{}, true, map[string]bool{}, nil, nil
		s.status = rollout.Status{}
	}
	for _, t := range c.targets {
		t.unread = [2]bool{}
		c.sync(t)
	}
}

func (c *cluster) target(name string) *target {
	return c.targets[slices.IndexFunc(c.targets, func(t *target) bool { return t.name == name })]
}

func (c *cluster) probe(s *source, p rollout.Probe) rollout.Evidence {
	t := c.target(p.Target.Name)
	e := rollout.Evidence{Target: t.name, Urgent: p.Urgent, Version: p.Version, At: at(c.now), State: t.health}
	// A probe that crosses with a move is about pods that are gone.
	if t.unread[s.index] = c.now < t.blindUntil && c.now-max(t.started, t.flights[0].at, t.flights[1].at) > noticed; c.now < t.blindUntil {
		e.Unproven = "its pods cannot be read"
		return e
	}
	up, since, failing := c.pods(t)
	if !t.idle && !t.gone {
		e.Verdict = health.Verdict{Pods: 1, Failing: failing, StableSince: at(since), Replaced: !t.inert}
		if !up {
			e.Cause = "its container is down"
		}
	}
	e.OnGood = p.Good.Data != nil && t.cached.has(s, p.Good.Data)
	return e
}

func (c *cluster) describe(s *source, all bool) (targets []rollout.Target) {
	for _, t := range c.targets {
		if seen := t.cached; all || s.changed[t.name] {
			targets = append(targets, rollout.Target{
				Name: t.name, Current: seen.has(s, s.wanted.Data), New: seen.gone, Health: seen.health, Wave: t.wave, Mark: seen.mark,
				Suspended: seen.suspended, Stalled: t.stalled, Workloads: make([]health.Ref, 1),
			})
		}
	}
	clear(s.changed)
	return targets
}

// lost says whether a write is lost, and whether it or its reply is.
func (c *cluster) lost() (write, reply bool) {
	reply = c.random.IntN(100) < c.loss
	return reply && c.random.IntN(2) == 0, reply
}

func (c *cluster) step(s *source) {
	in := rollout.Input{
		Record: s.stored, Revision: s.revision(), Requests: s.requests, Policy: s.policy, Evidence: s.evidence, Now: at(c.now),
		CanReturn: func(history.Data) bool { return !s.noReturn },
	}
	if s.due, s.evidence = false, nil; s.wanted.Data != nil {
		in.Targets = c.describe(s, false)
	}
	out := s.rollout.Step(in)
	wake := out.Wake
	for ; out.Describe; wake = append(wake, out.Wake...) {
		for _, t := range c.targets {
			if out.CatchUp && !t.mark.IsZero() {
				c.sync(t)
			}
		}
		s.wanted = out.Wanted
		in.Record, in.Targets, in.All, in.Evidence = out.Record, c.describe(s, true), true, nil
		out = s.rollout.Step(in)
	}
	s.next, s.probes = out.Next, out.Probes
	for _, name := range append(wake, out.Granted...) {
		c.awake[name] = true
	}
	if !out.Record.Equal(s.stored) {
		write, reply := c.lost()
		if !write {
			c.checkRecord(s, out.Record)
			s.stored = out.Record
			c.writes++
		}
		if reply {
			s.stored, s.due = s.stored.Clone(), true
			s.rollout.Hold()
			return
		}
	}
	s.status = s.rollout.Status(s.name)
}

// reconcile writes to one target, guarded by the version in the cache.
func (c *cluster) reconcile(t *target) {
	next := t.cached
	if next.suspended || t.stalled {
		return
	}
	var behind, moved []*source
	var answers []rollout.Answer
	take := func(s *source, data history.Data) {
		if next.holds[s.index] = number(data, "value"); s.index == 0 {
			next.token = number(data, "token")
		}
	}
	wanted := map[*source]rollout.Revision{}
	for _, s := range c.sources {
		revision, initial := rollout.Wanted(s.stored, s.revision())
		if wanted[s] = revision; next.gone {
			take(s, initial.Data)
		} else if !next.has(s, revision.Data) {
			behind, answers = append(behind, s), append(answers, s.rollout.Ask(t.name, revision, next.mark))
		}
	}
	chosen := rollout.Choose(answers, time.Second)
	for i, s := range behind {
		if !slices.Contains(chosen, i) {
			c.awake[t.name] = c.awake[t.name] || answers[i].Now
		} else if mark, ok := s.rollout.Take(t.name, wanted[s], next.mark, at(c.now)); ok {
			next.mark, moved = mark, append(moved, s)
			take(s, wanted[s].Data)
		}
	}
	for _, s := range c.sources {
		if len(moved) == 0 {
			next.mark, _ = s.rollout.MarkFor(t.name, next.mark, next.health)
		}
	}
	if next.gone = false; next == t.cached {
		return
	}

	write, reply := c.lost()
	if c.awake[t.name] = c.awake[t.name] || reply || t.refuses; write || t.refuses || next.version != t.version {
		return
	}
	c.checkWrite(t, next, moved)
	if t.gone || len(moved) > 0 {
		t.unread = [2]bool{}
	}
	if t.gone || (len(moved) > 0 && !t.inert) {
		t.started = c.now
	}
	t.object = next
	t.health = c.verdict(t)
	t.version++
	c.writes++
}
