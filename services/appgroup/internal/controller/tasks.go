package controller

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

const (
	firstRetryDelay = 500 * time.Millisecond
	maxRetryDelay   = time.Minute
	// maxWorkerWait is how long a task may keep a reconcile worker waiting.
	maxWorkerWait = 3 * time.Second
)

// tasks runs the work that waits on chart repositories outside the reconcile workers, so that a slow repository
// holds up only the groups that use it. Results live in memory: after a restart the work is done again.
type tasks struct {
	// ctx ends with the manager.
	ctx context.Context
	// finished wakes a group whose task has a result.
	finished chan event.GenericEvent
	// running holds a *task by taskKey. Only the worker that has a group touches its keys.
	running sync.Map
}

// taskKey allows a group one task for its spec and one for its rollback.
type taskKey struct {
	group string
	kind  plan.RunKind
}

type task struct {
	// input changes whenever the result no longer applies.
	input  string
	cancel context.CancelFunc
	done   chan struct{}
	// answered is closed at the end of the first attempt, or after maxWorkerWait.
	answered <-chan struct{}
	result   atomic.Pointer[taskResult]
}

type taskResult struct {
	// proposal is set on success. err is the last failure, and stays while the task is tried again.
	proposal *survey.Proposal
	err      error
}

// Start waits, when the manager stops, until every task has cleaned up.
func (t *tasks) Start(ctx context.Context) error {
	<-ctx.Done()
	for key := range t.running.Range {
		t.drop(key.(taskKey))
	}
	return nil
}

// poll returns what is known of a task, and starts it if its input is new. work is repeated until it succeeds:
// with backoff, or every recheck if it refuses, since the cause may lie outside the group.
func (t *tasks) poll(key taskKey, input string, recheck time.Duration, work func(context.Context) (*survey.Proposal, error)) taskResult {
	if known, found := t.running.Load(key); found && known.(*task).input == input {
		return *known.(*task).result.Load()
	}
	t.drop(key)
	ctx, cancel := context.WithCancel(t.ctx)
	answered, answer := context.WithTimeout(ctx, maxWorkerWait)
	started := &task{input: input, cancel: cancel, done: make(chan struct{}), answered: answered.Done()}
	started.result.Store(&taskResult{})
	t.running.Store(key, started)
	go func() {
		defer close(started.done)
		for delay := firstRetryDelay; ; delay = min(2*delay, maxRetryDelay) {
			result := attempt(ctx, work)
			started.result.Store(&result)
			answer()
			select {
			case t.finished <- event.GenericEvent{Object: &v1alpha1.ApplicationGroup{ObjectMeta: metav1.ObjectMeta{Name: key.group}}}:
			case <-ctx.Done():
			}
			if result.err == nil {
				return
			}
			wait := delay
			if isRefusal(result.err) {
				wait = recheck
			}
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return
			}
		}
	}()
	return taskResult{}
}

// awaitNew holds a worker for a while if it has just started a task. So many new groups are taken a few at a time,
// in the queue's order, and a slow repository still cannot keep a worker.
func (t *tasks) awaitNew(group string) {
	if known, found := t.running.Load(taskKey{group, plan.Forward}); found {
		<-known.(*task).answered
	}
}

func attempt(ctx context.Context, work func(context.Context) (*survey.Proposal, error)) (result taskResult) {
	result.err = guard.Recovered(func() error {
		proposal, err := work(ctx)
		if err == nil {
			result.proposal = proposal
		}
		return err
	})()
	return result
}

// drop ends a task and waits for it, so that it writes nothing afterwards.
func (t *tasks) drop(key taskKey) {
	if known, found := t.running.LoadAndDelete(key); found {
		known.(*task).cancel()
		<-known.(*task).done
	}
}

func (t *tasks) dropAll(group string) {
	t.drop(taskKey{group, plan.Forward})
	t.drop(taskKey{group, plan.Rollback})
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*plan.Refusal](err)
	return refused
}
