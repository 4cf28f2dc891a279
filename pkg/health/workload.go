package health

import (
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// MayHavePods is false where the pods are not worth a read: for a Deployment that its controller has never seen, and
// for a release whose inventory lists no workload. An older Flux keeps no inventory.
func MayHavePods(obj client.Object) bool {
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		return obj.Status.ObservedGeneration > 0
	case *helmv2.HelmRelease:
		return obj.Status.Inventory == nil || slices.ContainsFunc(obj.Status.Inventory.Entries, func(entry helmv2.ResourceRef) bool {
			return strings.Contains(entry.ID, "_apps_") // namespace_name_group_kind
		})
	}
	return true
}

func deployment(d *appsv1.Deployment) State {
	desired := ptr.Deref(d.Spec.Replicas, 1)
	if desired == 0 || d.Spec.Paused {
		return Idle
	}
	if d.Status.ObservedGeneration < d.Generation {
		return Progressing
	}
	health := replicaHealth(desired, d.Status.AvailableReplicas,
		d.Status.UpdatedReplicas >= desired && d.Status.Replicas == d.Status.UpdatedReplicas)
	for _, c := range d.Status.Conditions {
		if health != Healthy && c.Type == appsv1.DeploymentProgressing &&
			c.Status == corev1.ConditionFalse && c.Reason == "ProgressDeadlineExceeded" {
			return Failed
		}
	}
	return health
}

// statefulSet leaves out the pods that the update strategy leaves alone, as they prove nothing.
func statefulSet(s *appsv1.StatefulSet) State {
	desired := ptr.Deref(s.Spec.Replicas, 1)
	replaced := desired
	if rolling := s.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		replaced -= ptr.Deref(rolling.Partition, 0)
	}
	if replaced <= 0 || s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return Idle
	}
	if s.Status.ObservedGeneration < s.Generation {
		return Progressing
	}
	return replicaHealth(desired, s.Status.AvailableReplicas, s.Status.UpdatedReplicas >= replaced)
}

func daemonSet(d *appsv1.DaemonSet) State {
	desired := d.Status.DesiredNumberScheduled
	switch {
	case d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType:
		return Idle
	case d.Status.ObservedGeneration < d.Generation:
		return Progressing
	case desired == 0:
		return Idle
	default:
		return replicaHealth(desired, d.Status.NumberAvailable, d.Status.UpdatedNumberScheduled >= desired)
	}
}

func replicaHealth(desired, available int32, allReplaced bool) State {
	switch {
	case available < desired:
		return Unready
	case !allReplaced:
		return Progressing
	default:
		return Healthy
	}
}
