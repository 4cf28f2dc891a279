package fanout

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/paging"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

const (
	catchUpInterval = 20 * time.Millisecond
	catchUpTimeout  = 10 * time.Second
)

// CatchUp returns a function for [Options]. It lists the metadata of the kind that carries the marks from the API
// server, and waits until the cache is at least as new for each marked object.
func CatchUp(live client.Reader, cached client.Client, kind client.Object, opts ...client.ListOption) func(context.Context) error {
	return func(ctx context.Context) error {
		gvk, err := cached.GroupVersionKindFor(kind)
		if err != nil {
			return err
		}
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
		return paging.Each(ctx, live, list, func(item client.Object) error {
			if rollout.MarkOf(item).IsZero() {
				return nil
			}
			return awaitCached(ctx, cached, kind, item)
		}, opts...)
	}
}

func awaitCached(ctx context.Context, cached client.Reader, kind, live client.Object) error {
	return wait.PollUntilContextTimeout(ctx, catchUpInterval, catchUpTimeout, true, func(ctx context.Context) (bool, error) {
		seen, _ := kind.DeepCopyObject().(client.Object)
		if err := cached.Get(ctx, client.ObjectKeyFromObject(live), seen); err != nil {
			// An object that the cache filters out, or that was just deleted, never arrives.
			return true, client.IgnoreNotFound(err)
		}
		order, err := resourceversion.CompareResourceVersion(seen.GetResourceVersion(), live.GetResourceVersion())
		return order >= 0, err
	})
}
