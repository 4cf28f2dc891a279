package plan

import "time"

const (
	firstDelay = 125 * time.Millisecond
	maxDelay   = 5 * time.Minute
	// calmPeriod without a write, past the delay, ends a run of attempts.
	calmPeriod = time.Minute

	reportFailuresFrom = 3
	reportRevertsFrom  = 5
)

// Attempts is a run of writes of one desired state to one release. Whether they
// fail or another writer undoes them, each waits twice as long as the one before.
type Attempts struct {
	// Desired identifies the state. A new one starts a new run.
	Desired string
	Last    time.Time
	Count   int
	// Stored counts the attempts that succeeded.
	Stored int
	// Failure is the last attempt's error, if it failed.
	Failure string
}

// Wait returns how long the next write of desired must wait.
func (a Attempts) Wait(desired string, now time.Time) time.Duration {
	if a.Desired != desired {
		return 0
	}
	return max(0, a.Last.Add(a.delay()).Sub(now))
}

// After returns the run with one more attempt.
func (a Attempts) After(desired string, err error, now time.Time) Attempts {
	if a.Desired != desired || !now.Before(a.End()) {
		a = Attempts{Desired: desired}
	}
	a.Last, a.Failure = now, ""
	a.Count++
	if err != nil {
		a.Failure = err.Error()
	} else {
		a.Stored++
	}
	return a
}

// End is when the run is over, unless there is another attempt.
func (a Attempts) End() time.Time { return a.Last.Add(a.delay() + calmPeriod) }

// Trouble says what a user should know about the run, or is empty.
func (a Attempts) Trouble(now time.Time) string {
	switch {
	case !now.Before(a.End()):
		return ""
	case a.Failure != "" && a.Count-a.Stored >= reportFailuresFrom:
		return a.Failure
	case a.Stored >= reportRevertsFrom:
		return "another writer keeps changing it back; stop that writer, or suspend the release with quintet.dev/suspend"
	default:
		return ""
	}
}

func (a Attempts) delay() time.Duration {
	const enoughDoublings = 12
	return min(maxDelay, firstDelay<<min(max(a.Count-1, 0), enoughDoublings))
}
