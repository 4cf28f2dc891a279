package staged

import (
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// wakeUp marks a request for [Stager.wake] in the keeper's queue, where the events of one change become one.
const wakeUp = "wake"

// Watch starts the keeper, and adds to the targets' controller what must wake a workload.
func (s *Stager) Watch(ctx context.Context, targets *builder.Builder) error {
	s.wishes = map[string]map[pin.Ref]wish{}
	var errs []error
	for _, empty := range []client.Object{&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{}} {
		targets.Watches(empty, onChange(s.workloadChanged))
		errs = append(errs, s.GetFieldIndexer().IndexField(ctx, empty, readsIndex, func(obj client.Object) (keys []string) {
			for _, ref := range pin.Reads(&pin.WorkloadOf(obj).Template.Spec) {
				keys = append(keys, string(ref))
			}
			return keys
		}))
	}

	// Asking now has the manager fill these before a source's first pass.
	for _, empty := range []client.Object{&corev1.Namespace{}, &corev1.ServiceAccount{}} {
		_, err := s.GetCache().GetInformer(ctx, empty)
		errs = append(errs, err)
	}

	keeper := ctrl.NewControllerManagedBy(s.Manager).Named("copies").WatchesRawSource(&s.keeper)
	// What a workload holds rests on all of these, so each wakes the keeper, the sources and their readers.
	wake := func(matters func(before, after client.Object) bool, namespaceOf func(client.Object) string) handler.EventHandler {
		return onChange(func(_ context.Context, q operator.Queue, before, after client.Object) {
			if matters(before, after) {
				operator.Enqueue(q, types.NamespacedName{Namespace: wakeUp, Name: namespaceOf(after)})
			}
		})
	}
	always, within := func(_, _ client.Object) bool { return true }, client.Object.GetNamespace
	keeper.Watches(&corev1.Namespace{}, wake(func(before, after client.Object) bool {
		return before.GetAnnotations()[pin.Annotation] != after.GetAnnotations()[pin.Annotation] ||
			before.GetLabels()[pin.Annotation] != after.GetLabels()[pin.Annotation] || (before == after && after.GetLabels()[pin.Annotation] != "")
	}, client.Object.GetName))
	keeper.Watches(&corev1.ServiceAccount{}, wake(func(before, after client.Object) bool {
		return limitsSecrets(before) || limitsSecrets(after)
	}, within))
	for _, empty := range observe.DataKinds {
		keeper.WatchesRawSource(source.Kind(s.Copies, empty(), wake(always, within)))
		// A source that is edited starts its own pass, which wakes the keeper if need be.
		keeper.WatchesRawSource(source.Kind(s.Sources, empty(), wake(func(before, after client.Object) bool { return before == after }, within)))
	}
	if s.Binding != nil {
		keeper.WatchesRawSource(source.Kind(s.Bindings, client.Object(s.Binding), wake(always, within)))
	}
	return errors.Join(append(errs, s.Complete(keeper, reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		if req.Namespace == wakeUp {
			return ctrl.Result{}, s.wake(ctx, req.Name)
		}
		return s.keep(ctx, req)
	})))...)
}

// onChange is a handler to which an object that comes or goes is both before and after.
func onChange(handle func(ctx context.Context, q operator.Queue, before, after client.Object)) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q operator.Queue) { handle(ctx, q, e.Object, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q operator.Queue) {
			handle(ctx, q, e.ObjectOld, e.ObjectNew)
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q operator.Queue) { handle(ctx, q, e.Object, e.Object) },
	}
}

// wake queues a namespace, or all that have sources if it is empty, with their sources and the workloads that read those.
func (s *Stager) wake(ctx context.Context, namespace string) error {
	if namespace != "" {
		s.keeper.Add(types.NamespacedName{Name: namespace})
	}
	err := each(ctx, s.Sources, func(source client.Object) {
		kind, _ := pin.RefOf(source).Split()
		s.Fleet.Notify(kind, client.ObjectKeyFromObject(source))
		s.keeper.Add(types.NamespacedName{Name: source.GetNamespace()})
	}, dataLists(), client.InNamespace(namespace))
	var keys []types.NamespacedName
	err = errors.Join(err, each(ctx, s.Client, func(obj client.Object) {
		if w := pin.WorkloadOf(obj); !markOf(w).IsZero() || len(s.sourcesOf(ctx, w)) > 0 {
			keys = append(keys, fanout.KeyOf(w.Target()))
		}
	}, health.WorkloadLists(), client.InNamespace(namespace)))
	s.Fleet.Inbox.Add(keys...)
	return err
}

// sourcesOf returns the labelled sources that a workload reads.
func (s *Stager) sourcesOf(ctx context.Context, w pin.Workload) (sources []pin.Ref) {
	for _, ref := range pin.Reads(&w.Template.Spec) {
		if s.source(ctx, w.GetNamespace(), ref) != nil {
			sources = append(sources, ref)
		}
	}
	return sources
}

// workloadChanged queues nothing for a workload that reads no labelled source.
func (s *Stager) workloadChanged(ctx context.Context, q operator.Queue, before, after client.Object) {
	old, w := pin.WorkloadOf(before), pin.WorkloadOf(after)
	sources, edited := s.sourcesOf(ctx, w), workload.SpecVersion(old.Template) != workload.SpecVersion(w.Template)
	if before == after {
		s.edits.Delete(w.Target())
	} else if edited {
		sources = append(sources, s.sourcesOf(ctx, old)...)
		if len(sources) > 0 {
			s.edits.Store(w.Target(), s.Clock.Now())
		}
	}
	if len(sources) == 0 && markOf(w).IsZero() {
		return
	}
	operator.Enqueue(q, fanout.KeyOf(w.Target()))
	for _, ref := range sources {
		kind, name := ref.Split()
		s.Fleet.Notify(kind, types.NamespacedName{Namespace: w.GetNamespace(), Name: name}, w.Target())
	}
	// The policy must soon skip what cannot be staged. A copy that a template has let go of can wait, and one pass of the
	// keeper then serves many moves.
	namespace := types.NamespacedName{Name: w.GetNamespace()}
	if old.Obstacle != w.Obstacle || (w.Obstacle != "" && (edited || before == after)) {
		s.keeper.Add(namespace)
	} else if before == after || before.GetGeneration() != after.GetGeneration() {
		s.keeper.AddAfter(namespace, 5*time.Second)
	}
}
