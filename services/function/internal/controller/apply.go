package controller

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// refusal is a write that the API server rejected on its merits.
type refusal struct {
	reason, object string
	cause          error
}

func (r *refusal) Error() string {
	return fmt.Sprintf("The API server refused %s: %v", r.object, r.cause)
}

// apply makes the writes, and returns the Deployment as it then is, also after a failure.
func (r *functionReconciler) apply(ctx context.Context, in plan.Input, steps plan.Steps) (*appsv1.Deployment, error) {
	if steps.PackageLabel != "" {
		labelled := in.Function.DeepCopy()
		metav1.SetMetaDataLabel(&labelled.ObjectMeta, v1alpha1.PackageLabel, steps.PackageLabel)
		switch err := r.client.Patch(ctx, labelled, guard.Patch(in.Function)); {
		case err == nil:
			in.Function.ResourceVersion = labelled.ResourceVersion
		case guard.Refused(err):
			// The label is informational, so the workload does not wait for it.
			ctrl.LoggerFrom(ctx).Error(err, "Cannot set the package label")
		default:
			return in.Deployment, classify(err, "", "the package label")
		}
	}

	var err error
	switch {
	case steps.Secret == nil:
	case in.Secret == nil:
		err = r.client.Create(ctx, steps.Secret)
	default:
		err = r.client.Patch(ctx, steps.Secret, guard.Patch(in.Secret))
	}
	if err != nil {
		return in.Deployment, classify(err, v1alpha1.ReasonSecretRefused, "Secret "+steps.Secret.Name)
	}

	written := steps.Create
	switch {
	case steps.Create != nil:
		err = r.client.Create(ctx, written)
	case steps.Patch != nil:
		written = &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: in.Deployment.Namespace, Name: in.Deployment.Name}}
		err = r.client.Patch(ctx, written, client.RawPatch(types.StrategicMergePatchType, steps.Patch))
	default:
		return in.Deployment, nil
	}
	if err != nil {
		return in.Deployment, classify(err, v1alpha1.ReasonDeploymentRefused, "Deployment "+plan.DeploymentName(in.Function))
	}
	return written, nil
}

// classify tells a lost race, which is retried quietly, from a refusal, which the user must hear of.
func classify(err error, reason, object string) error {
	switch {
	case guard.Lost(err):
		return guard.ErrStale
	case guard.Refused(err):
		return &refusal{reason: reason, object: object, cause: err}
	default:
		return fmt.Errorf("write %s: %w", object, err)
	}
}
