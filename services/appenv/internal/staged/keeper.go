package staged

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

// grace is how long an entry outlasts its source, which may be being made again, and a copy its place in the list,
// of which the API server's view lags. It is also the time between two readings of a namespace's pods.
const grace = 2 * time.Minute

// retryRefused is a timer and no backoff, which would also delay the namespace's other sources.
const retryRefused = 10 * time.Second

// memory is what the keeper recalls of one namespace.
type memory struct {
	// unneeded is since when each source has been gone, and each copy unlisted.
	unneeded map[pin.Ref]time.Time
	// surveyed is when the pods were last read.
	surveyed time.Time
}

// keeping is one pass of the keeper over a namespace.
type keeping struct {
	*Stager
	*memory
	namespace string
	now       time.Time
	list      pin.List
	copies    pin.Copies
	// again is when the next pass is due.
	again []time.Time
}

// keep is the only writer of a namespace's copies and list.
func (s *Stager) keep(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	namespace, wishes := &corev1.Namespace{}, s.wishesIn(ctx, req.Name)
	if err := s.Client.Get(ctx, req.NamespacedName, namespace); err != nil || !namespace.DeletionTimestamp.IsZero() {
		s.memories.Delete(req.Name)
		s.lists.Delete(req.Name)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	} else if err := s.Client.Current(namespace); err != nil {
		return ctrl.Result{}, err
	}
	recalled, _ := s.memories.LoadOrStore(req.Name, &memory{unneeded: map[pin.Ref]time.Time{}})
	k := &keeping{Stager: s, memory: recalled.(*memory), namespace: req.Name, now: s.Clock.Now(), list: s.listOf(namespace), copies: pin.Copies{}}
	if err := k.load(ctx); err != nil {
		return ctrl.Result{}, err
	}
	refusals, err := k.update(ctx, wishes)
	if err != nil {
		return ctrl.Result{}, err
	}
	before := namespace.DeepCopy()
	k.list.Apply(namespace)
	if !maps.Equal(before.Annotations, namespace.Annotations) || !maps.Equal(before.Labels, namespace.Labels) {
		err = s.Client.Patch(ctx, namespace, guard.Patch(before))
	}
	for ref := range wishes {
		if guard.Refused(err) {
			refusals[ref] = err
		}
		s.tell(k.namespace, ref, func(w *wish) { w.refusal = refusals[ref] })
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	s.lists.Store(req.Name, namespace.Annotations[pin.Annotation])
	if len(refusals) > 0 {
		k.again = append(k.again, k.now.Add(retryRefused))
	}
	if err := k.sweep(ctx, wishes); err != nil || len(k.again) == 0 {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: slices.MinFunc(k.again, time.Time.Compare).Sub(k.now)}, nil
}

// load reads the copies. A listed one that the cache lacks may be just made, or deleted by someone.
func (k *keeping) load(ctx context.Context) error {
	add := func(obj client.Object) {
		if pin.IsCopy(obj) {
			k.copies[pin.RefOf(obj)] = obj
		}
	}
	errs := []error{each(ctx, k.Copies, add, dataLists(), client.InNamespace(k.namespace))}
	for source, entry := range k.list.Entries {
		for _, copied := range entry.Copies {
			if obj, key := locate(k.namespace, source.Sibling(copied.Name)); k.copies[source.Sibling(copied.Name)] == nil {
				errs = append(errs, client.IgnoreNotFound(k.GetAPIReader().Get(ctx, key, obj)))
				add(obj)
			}
		}
	}
	return errors.Join(errs...)
}

// update makes the copies that are missing, and brings k.list up to date. A refusal holds up only its own source.
func (k *keeping) update(ctx context.Context, wishes map[pin.Ref]wish) (refusals map[pin.Ref]error, err error) {
	// One wait for the whole namespace, so that changes which come together are listed together and share a restart.
	var settled time.Time
	for _, w := range wishes {
		if end := w.last.Add(min(k.Pace.Settle, w.first.Add(k.Pace.SettleMax).Sub(w.last))); end.After(settled) {
			settled = end
		}
	}
	refusals, k.list.Skip = map[pin.Ref]error{}, nil
	sources := slices.AppendSeq(slices.Collect(maps.Keys(wishes)), maps.Keys(k.list.Entries))
	slices.Sort(sources)
	for _, source := range slices.Compact(sources) {
		named := map[string]bool{}
		readers, err := k.readers(ctx, k.namespace, source)
		for _, w := range readers {
			named[w.Pins()[source]] = true
			if w.Obstacle != "" {
				k.list.Skip = append(k.list.Skip, w.String())
			}
		}
		if w, wished := wishes[source]; err == nil && wished {
			delete(k.unneeded, source)
			err = k.fulfil(ctx, w.Wish, named, settled)
		} else if err == nil && k.source(ctx, k.namespace, source) == nil {
			err = k.retire(ctx, source)
		}
		if guard.Refused(err) {
			refusals[source] = err
		} else if err != nil {
			return nil, err
		}
	}
	return refusals, each(ctx, k.Client, func(account client.Object) {
		if limitsSecrets(account) {
			k.list.Skip = append(k.list.Skip, "ServiceAccount/"+account.GetName())
		}
	}, []client.ObjectList{&corev1.ServiceAccountList{}}, client.InNamespace(k.namespace))
}

func (k *keeping) fulfil(ctx context.Context, w pin.Wish, named map[string]bool, settled time.Time) error {
	source, token := pin.RefOf(w.Source), func() string { return rand.String(pin.TokenLength) }
	before, listed := k.list.Entries[source]
	after, missing := w.Update(before, k.copies, named, k.now, token)
	if listed && len(missing) > 0 && settled.After(k.now) {
		k.again = append(k.again, settled)
		return nil
	}
	for _, copied := range missing {
		if err := k.Client.Create(ctx, copied); apierrors.IsAlreadyExists(err) && listed {
			// Anyone who reads the list can take the next name. The write of another one brings the next pass.
			k.list.Entries[source] = pin.Entry{Since: before.Since, Next: after.Next, Copies: before.Copies}
			return nil
		} else if err != nil {
			return err
		}
	}
	k.list.Entries[source] = after
	return nil
}

// retire drops the entry of a source that has lost the label, or stays gone.
func (k *keeping) retire(ctx context.Context, source pin.Ref) error {
	obj, key := locate(k.namespace, source)
	err := k.GetAPIReader().Get(ctx, key, obj)
	if (err == nil && !pin.Labelled(obj)) || (apierrors.IsNotFound(err) && k.overdue(source)) {
		delete(k.list.Entries, source)
		delete(k.unneeded, source)
	}
	return client.IgnoreNotFound(err)
}
