package rollout

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// DeploymentHealth judges the Deployment's present generation.
func DeploymentHealth(d *appsv1.Deployment) Health {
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

// StatefulSetHealth judges the StatefulSet's present generation. Pods that its
// update strategy leaves alone prove nothing.
func StatefulSetHealth(s *appsv1.StatefulSet) Health {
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

// DaemonSetHealth judges the DaemonSet's present generation.
func DaemonSetHealth(d *appsv1.DaemonSet) Health {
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

func replicaHealth(desired, available int32, allReplaced bool) Health {
	switch {
	case available < desired:
		return Unready
	case !allReplaced:
		return Progressing
	default:
		return Healthy
	}
}
