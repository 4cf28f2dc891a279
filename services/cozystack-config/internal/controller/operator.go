// Package controller runs four loops. One decides each definition's rollout and reports it, one writes to each
// release, one keeps the sources that pins need, and one restarts the API server.
package controller

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list;watch,resourceNames=applicationdefinitions.cozystack.io;cozystackresourcedefinitions.cozystack.io;helmreleases.helm.toolkit.fluxcd.io;helmcharts.source.toolkit.fluxcd.io;ocirepositories.source.toolkit.fluxcd.io
// +kubebuilder:rbac:groups=cozystack.io,resources=applicationdefinitions;cozystackresourcedefinitions,verbs=list;watch
// +kubebuilder:rbac:groups=cozystack.io,resources=applicationdefinitions/status;cozystackresourcedefinitions/status,verbs=patch
// +kubebuilder:rbac:groups=helm.toolkit.fluxcd.io,resources=helmreleases,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=source.toolkit.fluxcd.io,resources=helmcharts,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=source.toolkit.fluxcd.io,resources=ocirepositories,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=list;watch,resourceNames=cozystack-values
// +kubebuilder:rbac:groups=apps,resources=deployments;daemonsets,verbs=list;watch;patch,resourceNames=cozystack-api
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets;daemonsets,verbs=list;watch
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list
// +kubebuilder:rbac:groups="",resources=events;pods,verbs=list
// +kubebuilder:rbac:groups="",namespace=quintet-system,resources=secrets,verbs=get;list;create;update;delete
// +kubebuilder:rbac:groups="",namespace=quintet-system,resources=configmaps,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const operatorName = "cozystack-config"

var definitionResources = []schema.GroupVersionResource{v1alpha1.ApplicationDefinitions, v1alpha1.CozystackResourceDefinitions}

type options struct {
	target            observe.RestartTarget
	debounce, maxWait time.Duration
	fleet             fanout.Flags
}

// Definition describes the operator.
func Definition() operator.Definition {
	opts := &options{}
	return operator.Definition{
		Name:    operatorName,
		Schemes: []func(*runtime.Scheme) error{v1alpha1.AddToScheme, helmv2.AddToScheme},
		// A cluster has one kind of definition or both, and restarts need no Flux.
		Optional:  slices.AppendSeq(append(slices.Clone(definitionResources), observe.HelmReleases), maps.Values(observe.Sources)),
		Notifies:  true,
		Flags:     opts.bind,
		Validate:  opts.validate,
		Configure: opts.configure,
		Setup:     opts.setup,
	}
}

func (o *options) bind(flags *flag.FlagSet) {
	o.fleet.Bind(flags)
	defaults := observe.DefaultRestartTarget
	flags.StringVar(&o.target.Kind, "restart-kind", defaults.Kind,
		"Kind of the workload to restart when definitions change: Deployment, DaemonSet, auto for whichever exist, or none.")
	flags.StringVar(&o.target.Namespace, "restart-namespace", defaults.Namespace, "Namespace of that workload.")
	flags.StringVar(&o.target.Name, "restart-name", defaults.Name, "Name of that workload.")
	flags.DurationVar(&o.debounce, "debounce", 5*time.Second, "How long definitions must be unchanged before a restart.")
	flags.DurationVar(&o.maxWait, "debounce-max-wait", time.Minute, "How long changes that never pause can delay a restart.")

	flags.BoolFunc("reconcile-deployment", "Same as --restart-kind=Deployment, or DaemonSet if false.", func(value string) error {
		deployment, err := strconv.ParseBool(value)
		o.target.Kind = observe.KindDaemonSet
		if deployment {
			o.target.Kind = observe.KindDeployment
		}
		return err
	})
	const ignored = "Ignored: there is no telemetry."
	flags.Bool("disable-telemetry", false, ignored)
	flags.String("telemetry-endpoint", "", ignored)
	flags.String("telemetry-interval", "", ignored)
}

func (o *options) validate() error {
	if o.debounce < 0 || o.maxWait < o.debounce {
		return errors.New("--debounce must be between 0 and --debounce-max-wait")
	}
	return o.target.Validate()
}

func (o *options) configure(env operator.Env, mgr *ctrl.Options) error {
	named := func(name string) fields.Selector { return fields.OneTermEqualSelector("metadata.name", name) }
	mgr.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.Secret{}: {Field: named(v1alpha1.PlatformValuesSecret)}}
	if env.APIs.Has(observe.HelmReleases) {
		mgr.Cache.ByObject[&helmv2.HelmRelease{}] = cache.ByObject{Transform: observe.SlimRelease}
	}
	// There is a HelmChart for each release, and only our own are of interest.
	if env.APIs.Has(observe.Sources[observe.HelmChart]) {
		ours := labels.SelectorFromSet(labels.Set{observe.PinLabel: "true"})
		mgr.Cache.ByObject[observe.NewSource(observe.HelmChart, "", "").Unstructured] = cache.ByObject{Label: ours}
	}
	for _, resource := range definitionResources {
		if env.APIs.Has(resource) {
			mgr.Cache.ByObject[observe.NewDefinition(env.APIs[resource].Kind.Kind)] = cache.ByObject{Transform: fanout.KeepManagers}
		}
	}
	for _, workload := range o.target.Workloads() {
		mgr.Cache.ByObject[workload.Object] = cache.ByObject{
			Namespaces: map[string]cache.Config{o.target.Namespace: {FieldSelector: named(o.target.Name)}},
		}
	}
	return nil
}

func (o *options) setup(ctx context.Context, mgr *operator.Manager) error {
	resources, err := usableDefinitions(ctx, mgr)
	if err != nil || len(resources) == 0 {
		return err
	}
	state := &shared{
		cluster: observe.Cluster{Reader: mgr.GetClient(), Cached: true}, clock: mgr.Clock, hasFlux: mgr.APIs.Has(observe.HelmReleases),
	}
	state.fluxReinstalls = state.hasFlux && !mgr.APIs[observe.HelmReleases].Stores("spec", "upgrade", "chartNameChangeStrategy")
	for _, resource := range resources {
		state.cluster.Kinds = append(state.cluster.Kinds, mgr.APIs[resource].Kind.Kind)
	}
	state.cluster.ServedSources = map[string]bool{}
	for kind, resource := range observe.Sources {
		if mgr.APIs.Has(resource) {
			state.cluster.ServedSources[kind] = true
		}
	}
	state.fleet, err = fanout.New(ctx, mgr, &o.fleet, fanout.Options{
		CatchUp:       fanout.CatchUp(mgr.GetAPIReader(), mgr.GetClient(), &helmv2.HelmRelease{}),
		Fields:        []string{"chart", "chartRef", v1alpha1.ChartVersionAnnotation},
		RefusedReason: plan.ReasonUpdateFailed,
		ClusterScoped: true,
	})
	if err == nil && state.hasFlux {
		err = errors.Join(state.cacheWorkloads(ctx, mgr), setupReleases(ctx, mgr, state), setupPins(mgr, state))
	}
	if err != nil {
		return err
	}
	restarts := len(o.target.Workloads()) > 0
	for i, resource := range resources {
		kind := definitions{shared: state, kind: state.cluster.Kinds[i], restarts: restarts}
		if err := state.fleet.Register(resource, observe.NewDefinition(kind.kind), kind.observe, kind.watches); err != nil {
			return err
		}
	}
	if !restarts {
		return nil
	}
	return setupRestarts(mgr, state, *o)
}

// cacheWorkloads starts a cache of its own, since the manager's has only the workload that is restarted.
func (s *shared) cacheWorkloads(ctx context.Context, mgr *operator.Manager) error {
	workloads, err := mgr.NewCache(ctx, cache.Options{ByObject: health.CacheWorkloads()})
	if err == nil {
		s.workloads, err = health.IndexWorkloads(ctx, workloads)
	}
	return err
}

// usableDefinitions returns the served kinds of definition, and has readiness wait for their caches.
func usableDefinitions(ctx context.Context, mgr *operator.Manager) ([]schema.GroupVersionResource, error) {
	var usable []schema.GroupVersionResource
	for _, resource := range definitionResources {
		if !mgr.APIs.Has(resource) {
			continue
		}
		obj := observe.NewDefinition(mgr.APIs[resource].Kind.Kind)
		namespaced, err := mgr.GetClient().IsObjectNamespaced(obj)
		if err != nil {
			return nil, fmt.Errorf("read the scope of %s: %w", resource.Resource, err)
		}
		if namespaced {
			mgr.GetLogger().Info("Ignoring a namespaced CRD: Cozystack before v0.37 is not supported", "resource", resource.Resource)
			continue
		}
		if _, err := mgr.GetCache().GetInformer(ctx, obj); err != nil {
			return nil, fmt.Errorf("watch %s: %w", resource.Resource, err)
		}
		usable = append(usable, resource)
	}
	return usable, nil
}
