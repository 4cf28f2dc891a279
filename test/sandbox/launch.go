package sandbox

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Launch is how an operator's Deployment runs on this machine.
type Launch struct {
	// Program is empty until the caller of StartAs sets it.
	Program   string
	Args, Env []string
	// Kubeconfig holds the token of the Deployment's ServiceAccount.
	Kubeconfig string
}

// StartAs is Start with another program than bin/<name>, such as a released binary or a container engine.
func (o *Operator) StartAs(ctx context.Context, prepare func(*Launch)) (err error) {
	o.Stop()
	s := o.sandbox
	// We know that the last leader is dead, which its successor would wait out the Lease to learn.
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: Namespace, Name: o.name + ".quintet.dev"}}
	if err := s.Client.Delete(ctx, lease); client.IgnoreNotFound(err) != nil {
		return err
	}
	var deployment appsv1.Deployment
	if err := s.Client.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: "quintet-" + o.name}, &deployment); err != nil {
		return err
	}
	var launch Launch
	if launch.Args, launch.Env, err = o.localCommand(ctx, deployment.Spec.Template.Spec.Containers[0]); err != nil {
		return fmt.Errorf("%s: %w", o.name, err)
	}
	if launch.Kubeconfig, err = o.writeKubeconfig(ctx, deployment.Spec.Template.Spec.ServiceAccountName); err != nil {
		return fmt.Errorf("%s: %w", o.name, err)
	}
	prepare(&launch)
	if o.process, err = s.spawn(o.name, launch.Program, append(launch.Env, "KUBECONFIG="+launch.Kubeconfig), launch.Args...); err != nil {
		return err
	}
	return o.process.waitUntil(ctx, func() error { return probe(ctx, "http://"+o.Address("probes")+"/readyz") })
}
