package preview

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/paging"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

// DirectUsers names, as Kind/name, the workloads that read a Secret or ConfigMap and for which nothing is staged.
func DirectUsers(ctx context.Context, reader client.Reader, source client.Object) (names []string, err error) {
	all, err := readers(ctx, reader, source)
	for _, w := range all {
		names = append(names, w.String())
	}
	return names, err
}

func readers(ctx context.Context, reader client.Reader, source client.Object) (all []pin.Workload, _ error) {
	for _, list := range []client.ObjectList{&appsv1.DeploymentList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{}} {
		err := paging.Each(ctx, reader, list, func(obj client.Object) error {
			if slices.Contains(pin.Reads(&pin.WorkloadOf(obj).Template.Spec), pin.RefOf(source)) {
				all = append(all, pin.WorkloadOf(obj.DeepCopyObject().(client.Object)))
			}
			return nil
		}, client.InNamespace(source.GetNamespace()))
		if err != nil {
			return nil, fmt.Errorf("find the workloads that read %s: %w", source.GetName(), err)
		}
	}
	return all, nil
}
