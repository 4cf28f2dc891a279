package staged

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/paging"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

// overdue reports whether something has been unneeded for the whole grace. If not, a pass is due then.
func (k *keeping) overdue(ref pin.Ref) bool {
	if k.unneeded[ref].IsZero() {
		k.unneeded[ref] = k.now
	}
	end := k.unneeded[ref].Add(grace)
	if end.After(k.now) {
		k.again = append(k.again, end)
	}
	return !end.After(k.now)
}

// sweep reads the pods, to delete the copies that none needs and to find those that read a source itself. No cache
// holds pods, so it comes back for as long as either remains.
func (k *keeping) sweep(ctx context.Context, wishes map[pin.Ref]wish) error {
	var spare []pin.Ref
	for ref := range k.copies {
		if k.list.Has(ref) {
			delete(k.unneeded, ref)
		} else if k.overdue(ref) {
			spare = append(spare, ref)
		}
	}
	due, watching := false, len(spare) > 0
	for _, w := range wishes {
		// The end of a rollout has replaced pods.
		due = due || w.last.After(k.surveyed) || (len(w.direct) > 0 && w.completed.After(k.surveyed))
		watching = watching || len(w.direct) > 0
	}
	if next := k.surveyed.Add(grace); !due && (!watching || next.After(k.now)) {
		if watching {
			k.again = append(k.again, next)
		}
		return nil
	}
	needed, readers, pinned := map[pin.Ref]bool{}, map[pin.Ref][]string{}, k.pinsPods(ctx)
	err := paging.Each(ctx, k.GetAPIReader(), &corev1.PodList{}, func(pod *corev1.Pod) error {
		if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			for _, ref := range pin.Reads(&pod.Spec) {
				needed[ref] = true
				// Without the policy all pods read the source, and the status says so.
				if pinned && pod.DeletionTimestamp == nil {
					readers[ref] = append(readers[ref], pod.Name)
				}
			}
		}
		return nil
	}, client.InNamespace(k.namespace))
	if err != nil {
		return fmt.Errorf("read the pods: %w", err)
	}
	k.surveyed, k.again = k.now, append(k.again, k.now.Add(grace))
	for ref := range wishes {
		k.tell(k.namespace, ref, func(w *wish) { w.direct = readers[ref] })
	}
	for _, ref := range spare {
		if !needed[ref] {
			obj := k.copies[ref].DeepCopyObject().(client.Object)
			err = errors.Join(err, client.IgnoreNotFound(k.Client.Delete(ctx, obj, client.Preconditions{UID: new(obj.GetUID())})))
			delete(k.unneeded, ref)
		}
	}
	return err
}
