package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// apply makes the writes, and returns the Deployment as it then is. After a failure it also returns the reason to
// report if that was a refusal.
func (r *functionReconciler) apply(ctx context.Context, in plan.Input, steps plan.Steps, turn *fanout.Turn,
) (_ *appsv1.Deployment, reason string, err error) {
	if in.Secret != nil && steps.Secret != nil && steps.Patch != nil {
		// Running pods mount the Secret, so it must not change for a Deployment that is then refused.
		if _, err := r.patchDeployment(ctx, in.Deployment, steps.Patch, client.DryRunAll); err != nil {
			return in.Deployment, v1alpha1.ReasonDeploymentRefused, err
		}
	}
	if steps.PackageLabel != "" {
		err = r.label(ctx, in.Function, steps.PackageLabel)
	}
	switch {
	case err != nil || steps.Secret == nil:
	case in.Secret == nil:
		err = r.client.Create(ctx, steps.Secret)
	default:
		err = r.client.Patch(ctx, steps.Secret, guard.Patch(in.Secret))
	}
	if err != nil {
		return in.Deployment, v1alpha1.ReasonSecretRefused, err
	}

	written := in.Deployment
	switch {
	case steps.Create != nil:
		written = steps.Create
		err = r.client.Create(ctx, written)
	case steps.Patch != nil:
		written, err = r.patchDeployment(ctx, in.Deployment, steps.Patch)
	case turn != nil && in.Deployment != nil:
		if mark, changed := turn.UpdateMark(rollout.MarkOf(in.Deployment), health.Of(in.Deployment)); changed {
			written = in.Deployment.DeepCopy()
			mark.Apply(written)
			r.marked.before.Add(written.UID, in.Deployment)
			err = r.client.Patch(ctx, written, guard.Patch(in.Deployment))
			r.marked.carryOver(written)
		}
	}
	if err != nil {
		return in.Deployment, v1alpha1.ReasonDeploymentRefused, err
	}
	return written, "", nil
}

func (r *functionReconciler) patchDeployment(ctx context.Context, live *appsv1.Deployment, patch []byte, opts ...client.PatchOption,
) (*appsv1.Deployment, error) {
	written := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: live.Namespace, Name: live.Name}}
	return written, r.client.Patch(ctx, written, client.RawPatch(types.StrategicMergePatchType, patch), opts...)
}

func (r *functionReconciler) label(ctx context.Context, fn *v1alpha1.Function, value string) error {
	labelled := fn.DeepCopy()
	metav1.SetMetaDataLabel(&labelled.ObjectMeta, v1alpha1.PackageLabel, value)
	err := r.client.Patch(ctx, labelled, guard.Patch(fn))
	if guard.Refused(err) {
		// The label is informational, so the workload does not wait for it.
		ctrl.LoggerFrom(ctx).Error(err, "Cannot set the package label")
		return nil
	}
	fn.ResourceVersion = labelled.ResourceVersion
	return err
}
