package controller

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// bulkSize is the number of objects from which a fan-out yields to single changes.
const bulkSize = 100

type workQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// pause says how long an object waits before its pass.
type pause func(types.NamespacedName) time.Duration

func atOnce(types.NamespacedName) time.Duration { return 0 }

// queue lets any code add to a controller's work. It is a source of that controller.
type queue struct {
	started atomic.Pointer[workQueue]
}

// Start implements source.Source.
func (q *queue) Start(_ context.Context, target workQueue) error {
	q.started.Store(&target)
	return nil
}

// add does nothing before the controller starts, as it then looks at every object anyway.
func (q *queue) add(delay pause, keys ...types.NamespacedName) {
	if target := q.started.Load(); target != nil {
		enqueue(*target, delay, keys)
	}
}

func enqueue(target workQueue, delay pause, keys []types.NamespacedName) {
	prioritized, ok := target.(priorityqueue.PriorityQueue[reconcile.Request])
	for _, key := range keys {
		request := reconcile.Request{NamespacedName: key}
		if ok && len(keys) >= bulkSize {
			prioritized.AddWithOpts(priorityqueue.AddOpts{After: delay(key), Priority: new(handler.LowPriority)}, request)
		} else {
			target.AddAfter(request, delay(key))
		}
	}
}
