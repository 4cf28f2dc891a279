package observe

import (
	"context"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The values of RestartTarget.Kind.
const (
	KindAuto       = "auto"
	KindNone       = "none"
	KindDeployment = "Deployment"
	KindDaemonSet  = "DaemonSet"
)

// RestartTarget names the workload that reads the definitions when it starts.
type RestartTarget struct {
	// Kind is Deployment, DaemonSet, auto for whichever of them exist, or none.
	Kind      string
	Namespace string
	Name      string
}

// DefaultRestartTarget is Cozystack's API server.
var DefaultRestartTarget = RestartTarget{Kind: KindAuto, Namespace: "cozy-system", Name: "cozystack-api"}

// Workload is a Deployment or DaemonSet.
type Workload struct {
	client.Object
	Kind string
	// Template points into Object.
	Template *corev1.PodTemplateSpec
}

// Validate rejects a target that could never exist.
func (t RestartTarget) Validate() error {
	switch {
	case strings.EqualFold(t.Kind, KindNone):
		return nil
	case len(t.Workloads()) == 0:
		return fmt.Errorf("the restart target's kind is %q: use auto, Deployment, DaemonSet or none", t.Kind)
	case len(validation.IsDNS1123Label(t.Namespace)) > 0 || len(validation.IsDNS1123Subdomain(t.Name)) > 0:
		return fmt.Errorf("the restart target %q is not a valid namespace and name", t.Namespace+"/"+t.Name)
	default:
		return nil
	}
}

// Workloads returns an empty object for each kind that the target may have.
func (t RestartTarget) Workloads() []Workload {
	deployment, daemonSet := &appsv1.Deployment{}, &appsv1.DaemonSet{}
	var workloads []Workload
	for _, w := range []Workload{{deployment, KindDeployment, &deployment.Spec.Template}, {daemonSet, KindDaemonSet, &daemonSet.Spec.Template}} {
		if strings.EqualFold(t.Kind, KindAuto) || strings.EqualFold(t.Kind, w.Kind) {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

// Workloads returns those of the target's workloads that exist and are not being deleted.
func (c Cluster) Workloads(ctx context.Context, target RestartTarget) ([]Workload, error) {
	var found []Workload
	for _, workload := range target.Workloads() {
		err := c.Reader.Get(ctx, client.ObjectKey{Namespace: target.Namespace, Name: target.Name}, workload.Object)
		switch {
		case apierrors.IsNotFound(err):
		case err != nil:
			return nil, fmt.Errorf("read %s %s/%s: %w", workload.Kind, target.Namespace, target.Name, err)
		case workload.GetDeletionTimestamp() == nil:
			found = append(found, workload)
		}
	}
	return found, nil
}
