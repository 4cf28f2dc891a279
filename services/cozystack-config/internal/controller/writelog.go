package controller

import (
	"sync"
	"time"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// write is what is remembered of the last writes to a release.
type write struct {
	plan.Attempts
	// replaced is a resourceVersion that we know to be out of date.
	replaced string
}

// writeLog holds a write for each release, by namespace/name.
type writeLog struct {
	mu     sync.Mutex
	writes map[string]write
}

func (l *writeLog) get(release string) write {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.writes[release]
}

func (l *writeLog) set(release string, w write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writes == nil {
		l.writes = map[string]write{}
	}
	l.writes[release] = w
}

func (l *writeLog) forget(release string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.writes, release)
}

// troubles returns what is wrong with the writes of a desired state, and how soon some of it may have passed.
func (l *writeLog) troubles(desired string, targets []rollout.Target, now time.Time) (map[string]string, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	troubles := map[string]string{}
	var recheck time.Duration
	for _, target := range targets {
		w := l.writes[target.Name]
		if trouble := w.Trouble(now); trouble != "" && w.Desired == desired && !target.Suspended {
			troubles[target.Name] = trouble
			recheck = soonest(recheck, w.End().Sub(now))
		}
	}
	return troubles, recheck
}

// soonest returns the shorter of two waits, where zero is no wait at all.
func soonest(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
