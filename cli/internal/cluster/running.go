package cluster

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// leaseAge is twice a Lease's duration, which leaves room for a clock here that is a little ahead.
const leaseAge = 30 * time.Second

// Down reports whether an operator is known not to run: nobody renews its Lease or, if that cannot be read, its
// Deployment has no ready pod. It is false for a caller who may read neither.
func (c *Cluster) Down(ctx context.Context, name, namespace string) bool {
	var lease coordinationv1.Lease
	if c.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name + ".quintet.dev"}, &lease) == nil {
		return ptr.Deref(lease.Spec.HolderIdentity, "") == "" || lease.Spec.RenewTime == nil || time.Since(lease.Spec.RenewTime.Time) > leaseAge
	}
	var deployment appsv1.Deployment
	err := c.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "quintet-" + name}, &deployment)
	return err == nil && deployment.Status.ReadyReplicas == 0
}
