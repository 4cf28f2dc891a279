package testenv

import (
	"slices"
	"sync"
	"testing"
	"time"
)

// clocks holds the *Clock of each test that has asked for one.
var clocks sync.Map

// Clock runs at the speed of real time, and can be moved forward.
type Clock struct {
	mu    sync.Mutex
	ahead time.Duration
	// jumpedTo is where the last jump ended. Real time sees to the timers that are due after it.
	jumpedTo time.Time
	timers   []timer
}

type timer struct {
	deadline time.Time
	fire     func()
}

// ClockOf returns the clock of the operators that the test starts.
func ClockOf(t testing.TB) *Clock {
	clock, known := clocks.LoadOrStore(t, &Clock{})
	if !known {
		t.Cleanup(func() { clocks.Delete(t) })
	}
	return clock.(*Clock)
}

// Now implements clock.PassiveClock.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Add(c.ahead)
}

// Since implements clock.PassiveClock.
func (c *Clock) Since(earlier time.Time) time.Duration { return c.Now().Sub(earlier) }

// Advance moves the clock forward, and fires the timers that it passes.
func (c *Clock) Advance(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ahead += by
	c.jumpedTo = time.Now().Add(c.ahead)
	c.fireDue()
}

// afterJumpPast calls fire when a jump has taken the clock to the deadline or beyond.
func (c *Clock) afterJumpPast(deadline time.Time, fire func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timers = append(c.timers, timer{deadline, fire})
	c.fireDue()
}

func (c *Clock) fireDue() {
	c.timers = slices.DeleteFunc(c.timers, func(t timer) bool {
		due := !c.jumpedTo.Before(t.deadline)
		if due {
			t.fire()
		}
		return due
	})
}
