// Package controller watches Functions and Packages, asks the plan, applies it and reports.
package controller

import (
	"context"
	"errors"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// +kubebuilder:rbac:groups=fs.functionstream.github.io,resources=functions;packages,verbs=list;watch;patch
// +kubebuilder:rbac:groups=fs.functionstream.github.io,resources=functions/status;packages/status,verbs=patch
// +kubebuilder:rbac:groups=fs.functionstream.github.io,resources=functions/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list
// +kubebuilder:rbac:groups="",resources=events;pods,verbs=list
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",namespace=quintet-system,resources=secrets,verbs=update;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=functions.fs.functionstream.github.io;packages.fs.functionstream.github.io,verbs=list;watch

// Definition describes the operator.
func Definition() operator.Definition {
	opts, marked := &options{}, newMarkedOnly()
	return operator.Definition{
		Name:      "function",
		Schemes:   []func(*runtime.Scheme) error{v1alpha1.AddToScheme},
		Requires:  []schema.GroupVersionResource{v1alpha1.FunctionResource, v1alpha1.PackageResource},
		GCPercent: 40, // three objects are cached for each Function
		Notifies:  true,
		Flags:     opts.bind,
		Configure: func(_ operator.Env, options *ctrl.Options) error { return configureCache(options, marked) },
		Setup:     func(ctx context.Context, mgr *operator.Manager) error { return setup(ctx, mgr, opts, marked) },
	}
}

// shared is what the two controllers have in common. The Function controller is
// the only one to change a workload; the fleet says when it may.
type shared struct {
	client    *guard.Client
	live      client.Reader
	index     userIndex
	namespace string
	options   *options
	fleet     *fanout.Fleet
	marked    markedOnly
}

func setup(ctx context.Context, mgr *operator.Manager, opts *options, marked markedOnly) (err error) {
	s := &shared{client: mgr.Client, live: mgr.GetAPIReader(), namespace: mgr.Namespace, options: opts, marked: marked}
	if opts.settings.AuthUnlisted && (opts.settings.Pulsar.AuthParams != "" || opts.pulsarSecret != "") {
		mgr.GetLogger().Info("Warning: no Function is given the shared Pulsar credentials until --pulsar-auth-namespaces names its namespace")
	}
	if s.index, err = newUserIndex(ctx, mgr.GetCache()); err != nil {
		return err
	}
	s.fleet, err = fanout.New(ctx, mgr, &opts.fleet, fanout.Options{
		CatchUp:       fanout.CatchUp(s.live, s.client, &appsv1.Deployment{}, client.HasLabels{v1alpha1.FunctionLabel}),
		Fields:        []string{"image"},
		RefusedReason: rollout.ReasonHalted,
	})
	if err != nil {
		return err
	}
	// Asking now makes readiness wait for this cache too, and keeps a standby replica's warm.
	if _, err := mgr.GetCache().GetInformer(ctx, &v1alpha1.Package{}); err != nil {
		return err
	}
	functions := &functionReconciler{shared: s, reporter: mgr.Reporter(v1alpha1.FunctionResource), started: lru.New(maxStarted)}
	functions.reporter.Quiet = true
	return errors.Join(addIndexes(ctx, mgr), watchFunctions(mgr, functions),
		s.fleet.Register(v1alpha1.PackageResource, &v1alpha1.Package{}, s.observePackage, s.watchPackages))
}

func configureCache(options *ctrl.Options, marked markedOnly) error {
	labelled, err := labels.Parse(v1alpha1.SecretLabel)
	options.Cache.ByObject = map[client.Object]cache.ByObject{
		&corev1.Secret{}:     {Label: labelled},
		&v1alpha1.Package{}:  {Transform: fanout.KeepManagers},
		&appsv1.Deployment{}: {Transform: marked.transform},
	}
	return err
}

// slimDeployment keeps only the identity of Deployments that cannot be ours.
// They are chosen by name, not label, so that a foreign one in the way is seen to go.
func slimDeployment(item any) (any, error) {
	d, ok := item.(*appsv1.Deployment)
	if !ok {
		return item, nil
	}
	if d.Name != "" && !strings.HasPrefix(d.Name, plan.NamePrefix) {
		return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: d.Namespace, Name: d.Name, ResourceVersion: d.ResourceVersion}}, nil
	}
	// Nothing changes a cached object, so three equal maps can be one.
	if selector := d.Spec.Selector; selector != nil && maps.Equal(d.Labels, selector.MatchLabels) &&
		maps.Equal(d.Labels, d.Spec.Template.Labels) {
		selector.MatchLabels, d.Spec.Template.Labels = d.Labels, d.Labels
	}
	return operator.Slim(item)
}
