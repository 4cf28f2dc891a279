// Package controller runs the operator: one reconciler delivers each app's values, and a fleet of the
// sources says whose turn it is.
package controller

import (
	"context"
	"errors"
	"flag"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/announce"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
	"github.com/quintet-dev/quintet/services/appenv/internal/staged"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// Under the admission plugin OwnerReferencesPermissionEnforcement, changing a Secret's owners takes the right to delete it.
//
// +kubebuilder:rbac:groups=sys.bytetrade.io,resources=appenvs,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=sys.bytetrade.io,resources=systemenvs;userenvs,verbs=list;watch
// +kubebuilder:rbac:groups=sys.bytetrade.io,resources=appenvs/status;systemenvs/status;userenvs/status,verbs=patch
// +kubebuilder:rbac:groups=app.bytetrade.io,resources=applicationmanagers,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets;daemonsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=helm.toolkit.fluxcd.io,resources=helmreleases,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",namespace=quintet-system,resources=secrets,verbs=update
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list
// +kubebuilder:rbac:groups="",resources=events;pods,verbs=list
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,resourceNames=env-batch-lock,verbs=get;list;watch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list;watch,resourceNames=appenvs.sys.bytetrade.io;systemenvs.sys.bytetrade.io;userenvs.sys.bytetrade.io;applicationmanagers.app.bytetrade.io;helmreleases.helm.toolkit.fluxcd.io

var (
	appEnvs    = v1alpha1.GroupVersion.WithResource("appenvs")
	systemEnvs = v1alpha1.GroupVersion.WithResource("systemenvs")
	userEnvs   = v1alpha1.GroupVersion.WithResource("userenvs")
)

type settings struct {
	pace       plan.Pace
	trustOwner bool
	fleet      fanout.Flags
	getenv     func(string) string
}

// Definition describes the operator. getenv supplies the NATS settings.
func Definition(getenv func(string) string) operator.Definition {
	s := &settings{getenv: getenv}
	return operator.Definition{
		Name:         "appenv",
		Schemes:      []func(*runtime.Scheme) error{v1alpha1.AddToScheme, olares.AddToScheme, helmv2.AddToScheme},
		Optional:     []schema.GroupVersionResource{appEnvs, systemEnvs, userEnvs, olares.Resource, workload.HelmReleases},
		Confidential: true, // an AppEnv holds values
		GCPercent:    40,   // three objects are cached for each app
		Notifies:     true,
		Flags:        s.bind,
		Validate:     s.validate,
		Configure:    configureCache,
		Setup:        s.setup,
	}
}

func (s *settings) bind(flags *flag.FlagSet) {
	s.fleet.Bind(flags)
	flags.DurationVar(&s.pace.Settle, "settle", time.Second, "How long an app's values must stay the same before they are delivered.")
	flags.DurationVar(&s.pace.SettleMax, "settle-max", 0, "Longest wait for values that keep changing; 0 means ten times --settle.")
	flags.DurationVar(&s.pace.RestartInterval, "restart-interval", 30*time.Second,
		"Time between an app's restarts after a burst of three; 0 lifts the limit.")
	flags.BoolVar(&s.trustOwner, "trust-app-owner", false,
		"Honour appOwner in every namespace. Whoever can write an AppEnv can then read any user's values.")
}

func (s *settings) validate() error {
	if s.pace.SettleMax == 0 {
		s.pace.SettleMax = 10 * s.pace.Settle
	}
	switch {
	case s.pace.Settle < 0 || s.pace.RestartInterval < 0:
		return errors.New("--settle and --restart-interval must not be negative")
	case s.pace.SettleMax < s.pace.Settle:
		return errors.New("--settle-max must not be shorter than --settle")
	}
	return nil
}

func (s *settings) setup(ctx context.Context, mgr *operator.Manager) error {
	sourceCache, err := newDataCache(ctx, mgr, labels.Set{v1alpha1.SourceLabel: "true"})
	if err != nil {
		return err
	}
	cached := observe.Observer{
		Reader: mgr.GetClient(), Data: sourceCache, SystemEnvs: indexed(mgr.GetClient()), UserEnvs: indexed(mgr.GetClient()),
		TrustOwner: s.trustOwner,
		Olares:     olares.Options{Served: mgr.APIs.Has(olares.Resource)},
		FluxServed: mgr.APIs.Has(workload.HelmReleases),
	}
	if cached.Workloads, err = health.IndexWorkloads(ctx, mgr.GetCache()); err != nil {
		return err
	}
	if publisher := announce.FromEnv(s.getenv, mgr.GetLogger().WithName("nats")); publisher != nil {
		cached.Olares.Announce = publisher.Announce
		mgr.Collect(publisher.Events)
		if err := mgr.Add(publisher); err != nil {
			return err
		}
	}
	fleet, err := fanout.New(ctx, mgr, &s.fleet, fanout.Options{
		CatchUp:       catchUp(mgr),
		Fields:        []string{"value", "default", "data", "stringData", "binaryData"},
		RefusedReason: guard.ReasonRefused,
		Settle:        s.pace.Settle,
		SourceID: func(kind string, key types.NamespacedName) string {
			return plan.Key{Kind: kind, NamespacedName: key}.String()
		},
		Superseded: func(target string, pod health.StuckPod) bool {
			if staged.IsTarget(target) {
				return staged.Superseded(pod)
			}
			return workload.Superseded(fanout.KeyOf(target).Name, pod)
		},
	})
	if err != nil {
		return err
	}
	apps := &appReconciler{
		client: mgr.Client, clock: mgr.Clock, observers: appObservers(mgr, cached), pace: s.pace, fleet: fleet, reporter: mgr.Reporter(appEnvs),
		deleted: lru.New(maxDeleted),
		restarts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "quintet_appenv_restarts_total", Help: "Restarts and apply requests by kind of target.",
		}, []string{"kind"}),
	}
	apps.reporter.Quiet = true
	mgr.Collect(apps.restarts)
	stager, err := newStager(ctx, mgr, apps)
	if err != nil {
		return err
	}
	cached.Reader, cached.Data = uncopied{cached.Reader}, uncopied{cached.Data}
	sources := sources{observer: cached, fleet: fleet, events: mgr.Reporter(systemEnvs), servesApps: servesApps(mgr.Env)}
	observeData := func(ctx context.Context, obj client.Object) (fanout.Pass, error) {
		pass, err := sources.observe(ctx, obj)
		return stager.Extend(pass, obj), err
	}
	targets := ctrl.NewControllerManagedBy(mgr).Named("appenv").WatchesRawSource(&fleet.Inbox)
	errs := []error{stager.Watch(ctx, targets)}
	for kind, empty := range observe.DataKinds {
		errs = append(errs, fleet.RegisterStatusless(corev1.SchemeGroupVersion.WithKind(kind), empty(), []cache.Cache{sourceCache, stager.Sources},
			observe.OnlySources{Reader: mgr.GetAPIReader(), OrStaged: true}, observeData))
	}
	if sources.servesApps {
		errs = append(errs, addIndexes(ctx, mgr.GetFieldIndexer()), watchApps(ctx, mgr, targets, apps, sourceCache, cached.Workloads),
			fleet.Register(systemEnvs, &v1alpha1.SystemEnv{}, sources.observe, sources.watchPeers(plan.SystemEnv, &v1alpha1.SystemEnv{})),
			fleet.Register(userEnvs, &v1alpha1.UserEnv{}, sources.observe, sources.watchPeers(plan.UserEnv, &v1alpha1.UserEnv{})))
	}
	return errors.Join(append(errs, mgr.Complete(targets, eitherTarget(apps, stager)))...)
}
