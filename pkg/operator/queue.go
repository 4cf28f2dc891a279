package operator

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// LargeFanOut is the number of objects from which a change yields to smaller ones.
const LargeFanOut = 100

// LastPriority is that of work which waits for all other work.
const LastPriority = math.MinInt32

// Queue is a controller's work.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Enqueue asks for a pass over each of the objects that one change reaches.
// A large fan-out waits for every smaller one, so that no small change waits for it.
func Enqueue(q Queue, keys ...types.NamespacedName) {
	priority := 0
	if len(keys) >= LargeFanOut {
		priority = -len(keys)
	}
	EnqueueAt(q, priority, keys...)
}

// EnqueueAt asks for passes with a priority. Ordinary events have 0.
func EnqueueAt(q Queue, priority int, keys ...types.NamespacedName) {
	ranked := q.(priorityqueue.PriorityQueue[reconcile.Request]) // controller-runtime's default
	for _, key := range keys {
		ranked.AddWithOpts(priorityqueue.AddOpts{Priority: &priority}, reconcile.Request{NamespacedName: key})
	}
}

// Inbox is a source through which one controller queues work for another.
// It drops what comes before that controller has started, which then visits every object anyway.
type Inbox struct {
	queue atomic.Pointer[Queue]
}

// Start implements source.Source.
func (i *Inbox) Start(_ context.Context, q Queue) error {
	i.queue.Store(&q)
	return nil
}

// Add is [Enqueue].
func (i *Inbox) Add(keys ...types.NamespacedName) {
	if q := i.queue.Load(); q != nil {
		Enqueue(*q, keys...)
	}
}

// AddFirst puts passes that others wait for ahead of ordinary events, unless they are more than [LargeFanOut].
func (i *Inbox) AddFirst(keys ...types.NamespacedName) {
	if len(keys) > LargeFanOut {
		i.Add(keys...)
	} else if q := i.queue.Load(); q != nil {
		EnqueueAt(*q, 1, keys...)
	}
}

// AddAfter asks for a pass over one object after a delay.
func (i *Inbox) AddAfter(key types.NamespacedName, delay time.Duration) {
	if q := i.queue.Load(); q != nil {
		(*q).AddAfter(reconcile.Request{NamespacedName: key}, delay)
	}
}
