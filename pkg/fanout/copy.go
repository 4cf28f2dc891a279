package fanout

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
)

// publishCopy brings the history that users read up to date. What is not given stays as it was published.
// A tenant can refuse the write, which must hold up nothing.
func (r run) publishCopy(ctx context.Context, next history.History, progress *Progress) error {
	next.Source = r.key.withUID(r.object.GetUID())
	if r.published == nil || r.published.Source != next.Source {
		stored, err := r.store.LoadCopy(ctx, next.Source)
		if err != nil {
			return err
		}
		stored.Source, r.published = next.Source, &stored
	}
	next.Status = r.published.Status
	if next.Latest() == nil {
		next.Revisions = r.published.Revisions
	}
	if r.live != nil && progress != nil {
		next.Status = statusFor(progress, next.Status, r.object.GetResourceVersion())
		r.reporter.Announce(r.object, progress.Outcome)
	}
	if equality.Semantic.DeepEqual(*r.published, next) || r.object.GetDeletionTimestamp() != nil {
		return nil
	}
	switch err := r.store.SaveCopy(ctx, next, r.kind.GroupVersion().String()); {
	case guard.Refused(err):
		if r.copyRetry == 0 {
			r.reporter.Event(r.object, corev1.EventTypeWarning, ReasonRecordFailed, "The history that users read is out of date: "+guard.Cause(err))
		}
		r.copyRetry = min(max(2*r.copyRetry, time.Second), time.Minute)
		r.PassAfter(r.key.kind, r.key.NamespacedName, r.copyRetry)
	case err != nil:
		return fmt.Errorf("write the history: %w", err)
	default:
		r.published, r.copyRetry = &next, 0
	}
	return nil
}

func statusFor(progress *Progress, before *history.Status, version string) *history.Status {
	next := &history.Status{ObservedVersion: version, Rollout: progress.Counts}
	if before != nil {
		next.Conditions = slices.Clone(before.Conditions)
	}
	progress.Outcome.Apply(&next.Conditions, 0)
	progress.Apply(&next.Conditions, 0)
	for i := range next.Conditions {
		next.Conditions[i].Message = status.Escape(next.Conditions[i].Message)
	}
	return next
}

// newCopyCache is only there to show that a copy was deleted.
func (f *Fleet) newCopyCache(ctx context.Context) (cache.Cache, error) {
	options := cache.Options{DefaultLabelSelector: labels.SelectorFromSet(labels.Set{history.OperatorLabel: f.mgr.Name()})}
	if f.options.ClusterScoped {
		options.DefaultNamespaces = map[string]cache.Config{f.mgr.Namespace: {}}
	}
	return f.mgr.NewCache(ctx, options)
}

func (l *loop) deletedCopies() source.Source {
	var copies client.Object = &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}}
	return source.Kind(l.copies, copies, handler.Funcs{DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ operator.Queue) {
		key := sourceKey{l.kind.Kind, types.NamespacedName{}}
		if namespaced, _ := l.mgr.GetClient().IsObjectNamespaced(l.empty); namespaced {
			key.Namespace = e.Object.GetNamespace()
		}
		for _, owner := range e.Object.GetOwnerReferences() {
			key.Name = owner.Name
			if owner.Kind == key.kind {
				l.note(key, func(n *news) { n.copyGone = true })
			}
		}
	}})
}
