package controller

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/staged"
)

// servesApps is false on a cluster that uses only the label, which needs no CRD.
func servesApps(env operator.Env) bool {
	return env.APIs.Has(appEnvs) && env.APIs.Has(systemEnvs) && env.APIs.Has(userEnvs)
}

// newStager returns the label's part of the operator, which shares the fleet and the pace of the AppEnvs.
func newStager(ctx context.Context, mgr *operator.Manager, apps *appReconciler) (_ *staged.Stager, err error) {
	s := &staged.Stager{Manager: mgr, Fleet: apps.fleet, Pace: apps.pace, Restarts: apps.restarts}
	if s.Sources, err = newDataCache(ctx, mgr, labels.Set{rollout.StagedLabel: "true"}); err != nil {
		return nil, err
	}
	if s.Copies, err = newDataCache(ctx, mgr, labels.Set{pin.CopyLabel: pin.Version}); err != nil {
		return nil, err
	}
	mapping, err := mgr.GetRESTMapper().RESTMapping(schema.GroupKind{Group: "admissionregistration.k8s.io", Kind: "MutatingAdmissionPolicyBinding"})
	if meta.IsNoMatchError(err) {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	s.Binding = &metav1.PartialObjectMetadata{}
	s.Binding.SetGroupVersionKind(mapping.GroupVersionKind)
	ours := fields.OneTermEqualSelector("metadata.name", staged.PolicyName)
	s.Bindings, err = mgr.NewCache(ctx, cache.Options{DefaultFieldSelector: ours}, s.Binding)
	return s, err
}

// catchUp covers every kind that carries marks.
func catchUp(mgr *operator.Manager) func(context.Context) error {
	// A workload's mark has a label, which spares listing all the others.
	marked := client.HasLabels{rollout.MovedAtAnnotation}
	kinds := map[client.Object]client.ListOption{&appsv1.Deployment{}: marked, &appsv1.StatefulSet{}: marked, &appsv1.DaemonSet{}: marked}
	if servesApps(mgr.Env) {
		kinds[&v1alpha1.AppEnv{}], kinds[&corev1.Secret{}] = client.InNamespace(""), ownSecrets
	}
	return func(ctx context.Context) (err error) {
		for kind, which := range kinds {
			err = errors.Join(err, fanout.CatchUp(mgr.GetAPIReader(), mgr.GetClient(), kind, which)(ctx))
		}
		return err
	}
}

// eitherTarget lets AppEnvs and workloads share one queue, to which the fleet adds whoever's turn it is.
func eitherTarget(apps, workloads reconcile.Reconciler) reconcile.Func {
	return func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		if staged.IsTarget(req.String()) {
			return workloads.Reconcile(ctx, req)
		}
		return apps.Reconcile(ctx, req)
	}
}
