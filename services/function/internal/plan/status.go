package plan

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

const maxWarningBytes = 4096

// WorkloadOutcome judges a Deployment that is as the Function wants it. The
// messages hold no counts or images, so that progress costs no extra writes.
func WorkloadOutcome(d *appsv1.Deployment, pods health.Verdict) status.Outcome {
	observed := d.Status.ObservedGeneration >= d.Generation
	if d.Spec.Replicas != nil && *d.Spec.Replicas == 0 && observed && d.Status.Replicas == 0 {
		return status.Ready(v1alpha1.ReasonScaledToZero, "Deployment %s is scaled to zero", d.Name)
	}
	running := *d
	running.Spec.Paused = false
	state := health.Of(&running)
	refusal := slices.IndexFunc(d.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue
	})
	switch {
	case pods.Failing:
		return status.Stalled(v1alpha1.ReasonPodsFailing, "%s", pods.String())
	case state == health.Healthy:
		return status.Ready(v1alpha1.ReasonAvailable, "All pods of Deployment %s are up to date and available", d.Name)
	case observed && refusal >= 0:
		return status.Stalled(v1alpha1.ReasonPodsRefused, "Deployment %s cannot create its pods: %s", d.Name,
			d.Status.Conditions[refusal].Message)
	case state == health.Failed:
		return status.Stalled(v1alpha1.ReasonProgressDeadlineExceeded,
			"Deployment %s did not roll out within its deadline: %s", d.Name, cmp.Or(pods.String(), "look at the events and logs of its pods"))
	case d.Spec.Paused:
		return status.Reconciling(v1alpha1.ReasonProgressing, "Deployment %s is paused: use kubectl rollout resume", d.Name)
	case pods.Cause != "":
		return status.Reconciling(v1alpha1.ReasonProgressing, "Waiting for the pods of Deployment %s: %s", d.Name, pods.String())
	default:
		return status.Reconciling(v1alpha1.ReasonProgressing, "Waiting for the pods of Deployment %s", d.Name)
	}
}

// ReportedFailure returns why the Function's status says that its pods fail, or is empty.
func ReportedFailure(fn *v1alpha1.Function) string {
	if outcome := status.Of(fn.Status.Conditions); outcome.Reason == v1alpha1.ReasonPodsFailing {
		return outcome.Message
	}
	return ""
}

// FunctionStatus returns the status to publish. live may be nil, or somebody else's.
func FunctionStatus(fn *v1alpha1.Function, live *appsv1.Deployment, outcome status.Outcome, warnings []Warning) v1alpha1.FunctionStatus {
	next := v1alpha1.FunctionStatus{
		ObservedGeneration: fn.Generation,
		Conditions:         slices.Clone(fn.Status.Conditions),
		Selector:           v1alpha1.FunctionLabel + "=" + functionLabel(fn),
	}
	if owned(fn, live) != nil {
		next.Replicas = live.Status.Replicas
		next.ReadyReplicas = live.Status.ReadyReplicas
		next.AvailableReplicas = live.Status.AvailableReplicas
		next.UpdatedReplicas = live.Status.UpdatedReplicas
	}
	outcome.Apply(&next.Conditions, fn.Generation)
	if len(warnings) == 0 {
		meta.RemoveStatusCondition(&next.Conditions, v1alpha1.WarningCondition)
		return next
	}
	messages := make([]string, len(warnings))
	for i, warning := range warnings {
		messages[i] = warning.Message
	}
	meta.SetStatusCondition(&next.Conditions, metav1.Condition{
		Type: v1alpha1.WarningCondition, Status: metav1.ConditionTrue, ObservedGeneration: fn.Generation,
		Reason: warnings[0].Reason, Message: status.Truncate(strings.Join(messages, ". "), maxWarningBytes),
	})
	return next
}
