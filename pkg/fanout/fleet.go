// Package fanout runs package rollout against a cluster: it gathers each step's input, carries out its output, and
// reports. It holds no rule, and writes to no target.
//
// A service says three things. [Pass] says what a source's revision is and who its targets are. The targets' own
// reconciler writes one revision to one target:
//
//	turn, err := fleet.TurnOf(ctx, source, target)
//	if mark, ok := turn.Move(present); ok {
//		err = write(turn.Revision, mark) // in one request, guarded by resourceVersion
//	} else if mark, ok := turn.UpdateMark(present, health); ok {
//		err = writeMark(mark)
//	}
//	turn.Done(err)
package fanout

import (
	"context"
	"flag"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/served"
	"github.com/quintet-dev/quintet/pkg/status"
)

// gatherFor is how long the news of a source's targets is gathered for one step.
const gatherFor = 20 * time.Millisecond

// Source is an object and its present revision.
type Source struct {
	Kind     string
	Object   client.Object
	Revision rollout.Revision
}

// Pass is a service's view of one source, for one pass of the loop.
type Pass struct {
	Revision rollout.Revision
	// Targets describes them from the cache. Current means that one holds the given revision. Given names, it describes
	// only those of them that are targets. A name starts with the namespace and a slash.
	Targets func(ctx context.Context, revision rollout.Revision, only ...string) ([]rollout.Target, error)
	// CanReturn, if set, reports whether writing an earlier revision would take the present one back.
	CanReturn func(good history.Data) bool
	// Report returns a copy of the source with its next status, or nil to write none. A status is written even
	// beside a refusal. The progress is empty if there is no revision.
	Report func(context.Context, *Progress) (client.Object, error)
}

// Flags are the settings of every operator that fans changes out.
type Flags struct {
	Defaults   rollout.Defaults
	prometheus prometheusFlags
}

// Bind adds the flags.
func (f *Flags) Bind(flags *flag.FlagSet) {
	f.Defaults = rollout.Defaults{}
	f.Defaults.Bind(flags)
	f.prometheus.bind(flags)
}

// Options fit a fleet to its service.
type Options struct {
	// CatchUp returns once the cache shows every mark that the API server holds: see [CatchUp].
	CatchUp func(context.Context) error
	// Fields name those of a source that make its revision. They tell which field manager brought one.
	Fields []string
	// RefusedReason is that of a source while the API server refuses a write to a target.
	RefusedReason string
	// ClusterScoped says that no source has a namespace, so that the operator needs no rights outside its own.
	ClusterScoped bool
	// SourceID, where a target can have several sources, names one in the target's mark.
	SourceID func(kind string, key types.NamespacedName) string
	// Settle is how close together the changes of two sources must be to share a restart.
	Settle time.Duration
	// A StatefulSet's stuck pod is replaced if it is older than a staged move. Superseded, if set, recognises
	// those that any other move has outdated.
	Superseded func(target string, pod health.StuckPod) bool
}

// Fleet is all the sources of one operator. Nothing that it holds in memory needs to survive the process.
type Fleet struct {
	// Inbox is where the targets' controller hears whose turn it is. It must watch this.
	Inbox operator.Inbox

	options  Options
	mgr      *operator.Manager
	defaults rollout.Defaults
	store    history.Store
	prober   *prober
	queues   map[string]*operator.Inbox
	copies   cache.Cache
	// caughtUp means that the cache shows every move that no rollout in memory knows of.
	caughtUp atomic.Bool

	// shared guards sources, and the news of each. It is never held across a request.
	shared  sync.Mutex
	sources map[sourceKey]*sourceState
}

// New returns a fleet with no kinds of source yet. Call it during Setup.
func New(ctx context.Context, mgr *operator.Manager, flags *Flags, options Options) (f *Fleet, err error) {
	f = &Fleet{
		options: options, mgr: mgr, defaults: flags.Defaults, queues: map[string]*operator.Inbox{}, sources: map[sourceKey]*sourceState{},
		store: history.Store{Reader: mgr.GetAPIReader(), Writer: mgr.GetClient(), Namespace: mgr.Namespace, Operator: mgr.Name()},
	}
	if f.prober, err = newProber(mgr, flags.prometheus, options); err != nil {
		return nil, err
	}
	mgr.Collect(collector{f})
	f.copies, err = f.newCopyCache(ctx)
	return f, err
}

// Register starts the loop for one kind of source, whose cache should use [KeepManagers]. watches adds what else must
// start a pass: above all, a handler that calls [Fleet.Notify] when a target changes.
func (f *Fleet) Register(
	resource schema.GroupVersionResource, empty client.Object,
	observe func(context.Context, client.Object) (Pass, error), watches func(*builder.Builder),
) error {
	l := &loop{
		Fleet: f, kind: f.mgr.APIs[resource].Kind, empty: empty, observe: observe, reporter: f.mgr.Reporter(resource),
	}
	b := ctrl.NewControllerManagedBy(f.mgr).Named(resource.Resource).
		Watches(empty, f.Notifying(l.kind.Kind, itself), builder.WithPredicates(operator.Edited)).
		// A pass that read a stale status may have skipped its write.
		Watches(empty, handler.Funcs{UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ operator.Queue) {
			f.PassAfter(l.kind.Kind, client.ObjectKeyFromObject(e.ObjectNew), gatherFor)
		}})
	watches(b)
	return l.complete(b)
}

// RegisterStatusless is Register for a built-in kind that has no status, whose progress goes into the copy of its
// history instead. A change is read from live, since a new leader does not wait for the caches, of which
// any may hold a source.
func (f *Fleet) RegisterStatusless(
	kind schema.GroupVersionKind, empty client.Object, caches []cache.Cache, live client.Reader,
	observe func(context.Context, client.Object) (Pass, error),
) error {
	reporter := status.NewReporter(nil, f.mgr.GetEventRecorder(f.mgr.Name()), served.API{Kind: kind})
	f.mgr.Collect(reporter)
	l := &loop{Fleet: f, kind: kind, empty: empty, caches: caches, live: live, observe: observe, reporter: reporter}
	b := ctrl.NewControllerManagedBy(f.mgr).Named(strings.ToLower(kind.Kind) + "s")
	for _, cached := range caches {
		b.WatchesRawSource(source.Kind(cached, empty, f.Notifying(kind.Kind, itself)))
	}
	return l.complete(b)
}

func itself(_ context.Context, obj client.Object) []reconcile.Request {
	return []reconcile.Request{{NamespacedName: client.ObjectKeyFromObject(obj)}}
}

func (l *loop) complete(b *builder.Builder) error {
	l.queues[l.kind.Kind] = &operator.Inbox{}
	recorded := source.Func(func(ctx context.Context, q operator.Queue) error {
		go l.queueRecorded(ctx, q)
		return nil
	})
	return l.mgr.Complete(b.WatchesRawSource(l.queues[l.kind.Kind]).WatchesRawSource(recorded).WatchesRawSource(l.deletedCopies()), l)
}

// queueRecorded finds the records of sources that were deleted while no operator ran.
func (l *loop) queueRecorded(ctx context.Context, q operator.Queue) {
	_ = wait.PollUntilContextCancel(ctx, 10*time.Second, true, func(ctx context.Context) (bool, error) {
		sources, err := l.store.Sources(ctx)
		if err != nil && ctx.Err() == nil {
			l.mgr.GetLogger().Error(err, "Cannot list the records of revisions; trying again")
		}
		for _, recorded := range sources {
			if recorded.Kind == l.kind.Kind {
				operator.Enqueue(q, types.NamespacedName{Namespace: recorded.Namespace, Name: recorded.Name})
			}
		}
		return err == nil, nil
	})
}

// Notify tells a source that the named targets have changed, have come or have gone. With no names, any may have.
func (f *Fleet) Notify(kind string, key types.NamespacedName, targets ...string) {
	f.note(sourceKey{kind, key}, func(n *news) {
		n.all = n.all || len(targets) == 0
		for _, name := range targets {
			n.changed[name] = true
		}
	})
}

// Notifying returns a handler for the source's own controller, which has all targets of the given sources described again.
func (f *Fleet) Notifying(kind string, sources handler.MapFunc) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, obj client.Object) []reconcile.Request {
		requests := sources(ctx, obj)
		for _, request := range requests {
			f.Notify(kind, request.NamespacedName)
		}
		return requests
	})
}

// PassAfter asks for a pass over a source, for the sake of its report.
func (f *Fleet) PassAfter(kind string, key types.NamespacedName, delay time.Duration) {
	f.queues[kind].AddAfter(key, delay)
}

// PolicyOf reads a source's policy, with the operator's defaults.
func (f *Fleet) PolicyOf(obj client.Object) rollout.Policy {
	policy := f.defaults.PolicyOf(obj)
	if policy.Staged() && len(policy.Checks()) > 0 && f.prober.prometheus == nil {
		policy.Err = errNoPrometheus
	}
	return policy
}

// KeepManagers is [operator.Slim] for a source, whose managed fields say who changed it.
func KeepManagers(item any) (any, error) {
	obj, ok := item.(client.Object)
	if !ok {
		return item, nil
	}
	managers := obj.GetManagedFields()
	defer obj.SetManagedFields(managers)
	return operator.Slim(item)
}
