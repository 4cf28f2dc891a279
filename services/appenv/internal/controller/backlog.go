package controller

import (
	"slices"
	"sync/atomic"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// afterTheRest asks for another pass once all other work is done.
var afterTheRest = ctrl.Result{RequeueAfter: time.Millisecond, Priority: new(operator.LastPriority)}

// backlog lets a large fan-out reach every app before it writes the status of those that were Ready and still are.
// That write is a quarter of the work, and says only that the new generation was seen.
type backlog struct {
	apps  *operator.Inbox
	pacer *rollout.Pacer
	// postponed is how many apps are in the queue for their status alone.
	postponed atomic.Int64
}

// resume must be called whenever an app leaves the queue.
func (b *backlog) resume(memory *memory) {
	if memory.postponed {
		memory.postponed = false
		b.postponed.Add(-1)
	}
}

// note remembers whether the app's next delivery is part of a large fan-out.
func (b *backlog) note(memory *memory, app *plan.Resolved) {
	if changing := app.Changing(); len(changing) > 0 {
		memory.inFanOut = slices.ContainsFunc(changing, func(source *plan.Source) bool { return b.pacer.Targets(source.Key) >= operator.LargeFanOut })
	}
}

// postpones reports whether the app's status is to wait. If so, the pass must end with afterTheRest.
func (b *backlog) postpones(memory *memory, app *plan.Resolved, step plan.Step) bool {
	stillReady := step.Outcome.State == status.StateReady && status.Of(app.Env.Status.Conditions).State == status.StateReady
	memory.postponed = memory.inFanOut && stillReady && step.After == 0 && int64(b.apps.Len()) > b.postponed.Load()
	if memory.inFanOut = memory.postponed; memory.postponed {
		b.postponed.Add(1)
	}
	return memory.postponed
}
