package controller

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// appObservers returns the ways to read an app, given the one that reads only caches.
func appObservers(mgr *operator.Manager, cached observe.Observer) map[plan.Freshness]observe.Observer {
	// SystemEnvs stay cached: their one watch shows edits in order, and no lease has to be matched with them.
	live := cached
	live.Reader, live.Data, live.UserEnvs = mgr.GetAPIReader(), mgr.GetAPIReader(), observe.Listing(mgr.GetAPIReader())
	live.SystemEnvs = observe.Complete(cached.SystemEnvs, observe.Listing(mgr.GetAPIReader()))
	values := live
	cached.Delivery, values.Delivery = upToDate{mgr.Client}, upToDate{mgr.Client}
	return map[plan.Freshness]observe.Observer{plan.Cached: cached, plan.FreshValues: values, plan.FreshDelivery: live}
}

// upToDate is a cache whose Get fails with [guard.ErrStale] for an object that it shows from before our own last write.
type upToDate struct{ *guard.Client }

func (c upToDate) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	if err := c.Client.Get(ctx, key, obj, options...); err != nil {
		return err
	}
	return c.Current(obj)
}

// uncopied is a cache for those who change nothing that they get from it.
type uncopied struct{ client.Reader }

func (c uncopied) Get(ctx context.Context, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
	return c.Reader.Get(ctx, key, obj, client.UnsafeDisableDeepCopy)
}
