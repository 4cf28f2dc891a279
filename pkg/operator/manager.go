package operator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/notify"
	"github.com/quintet-dev/quintet/pkg/status"
)

// Manager is a controller-runtime manager that also knows its surroundings.
type Manager struct {
	ctrl.Manager
	Env
	// Clock is the time for every decision.
	Clock clock.PassiveClock
	// Client is what GetClient returns.
	Client *guard.Client
	// Notifier posts to the webhook of --notify-url-file. It can be called without one too.
	Notifier *notify.Sender

	name        string
	options     Options
	reporters   map[schema.GroupVersionResource]*status.Reporter
	collectors  []prometheus.Collector
	readyChecks []healthz.Checker
	// takeover is nil without leader election.
	takeover *takeover
}

// GetClient returns the client that reads from the cache, and whose failed writes are a [guard.WriteError].
func (m *Manager) GetClient() client.Client { return m.Client }

// Name is the operator's.
func (m *Manager) Name() string { return m.name }

// Reporter returns the status reporter of a served resource. Call it during Setup.
func (m *Manager) Reporter(resource schema.GroupVersionResource) *status.Reporter {
	if m.reporters[resource] == nil {
		m.reporters[resource] = status.NewReporter(m.GetClient(), m.GetEventRecorder(m.name), m.APIs[resource])
		m.Collect(m.reporters[resource])
	}
	return m.reporters[resource]
}

// Collect exposes metrics for as long as this manager runs. Call it during Setup.
func (m *Manager) Collect(collectors ...prometheus.Collector) {
	m.collectors = append(m.collectors, collectors...)
}

// AddReadyzCheck adds a check to /readyz, which already waits for the informers requested during Setup.
func (m *Manager) AddReadyzCheck(_ string, check healthz.Checker) error {
	m.readyChecks = append(m.readyChecks, check)
	return nil
}

// NewCache adds a cache beside the manager's own, which has only one selector for each kind. Call it during Setup.
func (m *Manager) NewCache(ctx context.Context, options cache.Options, kinds ...client.Object) (cache.Cache, error) {
	options.HTTPClient, options.Scheme, options.Mapper, options.DefaultTransform = m.GetHTTPClient(), m.GetScheme(), m.GetRESTMapper(), Slim
	made, err := cache.New(m.GetConfig(), options)
	if err != nil {
		return nil, err
	}
	for _, kind := range kinds {
		if _, err := made.GetInformer(ctx, kind); err != nil {
			return nil, err
		}
	}
	return made, m.Add(managedCache{made})
}

// managedCache has the manager fill a cache before anything else starts, as it does its own.
type managedCache struct{ cache.Cache }

func (c managedCache) GetCache() cache.Cache { return c.Cache }

// Slim is the cache's default transform. It drops the managed fields and empties the last-applied annotation, so a
// cached object must be written with a patch, never an update. A transform set for one kind should call it too.
func Slim(item any) (any, error) {
	if obj, ok := item.(client.Object); ok {
		obj.SetManagedFields(nil)
		if annotations := obj.GetAnnotations(); annotations[corev1.LastAppliedConfigAnnotation] != "" {
			// The key stays, or a patch that removes the last other annotation would remove them all.
			annotations[corev1.LastAppliedConfigAnnotation] = ""
			obj.SetAnnotations(annotations)
		}
	}
	return item, nil
}

func runManager(ctx context.Context, def Definition, restConfig *rest.Config, opts Options, env Env, probes *probes) error {
	probes.notReady(errors.New("caches have not synced"))
	mgr, err := newManager(ctx, def, restConfig, opts, env)
	if err != nil {
		return err
	}
	if err := def.Setup(ctx, mgr); err != nil {
		return fmt.Errorf("set up %s: %w", def.Name, err)
	}
	for _, collector := range mgr.collectors {
		// Tests run several replicas in one process, where the first one's metrics stand.
		if err := metrics.Registry.Register(collector); err == nil {
			defer metrics.Registry.Unregister(collector)
		} else if !errors.As(err, &prometheus.AlreadyRegisteredError{}) {
			return fmt.Errorf("register metrics: %w", err)
		}
	}
	if err := mgr.Add(afterCacheSync(func() { probes.readyIf(mgr.readyChecks...) })); err != nil {
		return fmt.Errorf("add the readiness check: %w", err)
	}
	return mgr.Start(ctx)
}

func newManager(ctx context.Context, def Definition, restConfig *rest.Config, opts Options, env Env) (*Manager, error) {
	scheme := runtime.NewScheme()
	// All of Kubernetes' groups would cost a megabyte.
	builder := append(runtime.SchemeBuilder{
		corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme, coordinationv1.AddToScheme, policyv1.AddToScheme,
	}, def.Schemes...)
	if err := builder.AddToScheme(scheme); err != nil {
		return nil, fmt.Errorf("register types: %w", err)
	}
	if err := waitForDiscovery(ctx, restConfig, env); err != nil {
		return nil, err
	}

	options := ctrl.Options{
		Scheme:  scheme,
		Logger:  opts.Logger,
		Metrics: opts.Metrics,
		Cache:   cache.Options{DefaultTransform: Slim},
		Client:  client.Options{FieldOwner: "quintet-" + def.Name, Cache: &client.CacheOptions{Unstructured: true}},
		Controller: config.Controller{
			MaxConcurrentReconciles: opts.Concurrent,
			SkipNameValidation:      new(true), // the names come again with each new manager
		},
		PprofBindAddress:              opts.PprofAddress,
		LeaderElection:                opts.LeaderElect,
		LeaderElectionID:              def.Name + ".quintet.dev",
		LeaderElectionNamespace:       env.Namespace,
		LeaderElectionReleaseOnCancel: true,
	}
	if opts.Metrics.SecureServing {
		options.Metrics.FilterProvider = guardMetrics
	}
	if !opts.EnableHTTP2 {
		options.Metrics.TLSOpts = []func(*tls.Config){func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} }}
	}
	var onElection *takeover
	if opts.LeaderElect {
		onElection = &takeover{log: opts.Logger}
		options.Cache.NewInformer = onElection.newInformer
	}
	if def.Configure != nil {
		if err := def.Configure(env, &options); err != nil {
			return nil, fmt.Errorf("configure %s: %w", def.Name, err)
		}
	}
	mgr, err := ctrl.NewManager(restConfig, options)
	if err != nil {
		return nil, fmt.Errorf("create the manager: %w", err)
	}
	return &Manager{
		Manager: mgr, Env: env, Client: guard.NewClient(mgr.GetClient(), def.Confidential),
		Clock: opts.Clock, Notifier: opts.notifier,
		name: def.Name, options: opts, takeover: onElection, reporters: map[schema.GroupVersionResource]*status.Reporter{},
	}, nil
}

// waitForDiscovery covers the moment between a CRD becoming established and the API server listing it.
func waitForDiscovery(ctx context.Context, restConfig *rest.Config, env Env) error {
	httpClient, err := rest.HTTPClientFor(restConfig)
	if err != nil {
		return fmt.Errorf("create an HTTP client: %w", err)
	}
	var lookup error
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		var mapper meta.RESTMapper
		mapper, lookup = apiutil.NewDynamicRESTMapper(restConfig, httpClient)
		for _, api := range env.APIs {
			if lookup == nil {
				_, lookup = mapper.RESTMapping(api.Kind.GroupKind(), api.Kind.Version)
			}
		}
		return lookup == nil, nil
	})
	if err != nil {
		return fmt.Errorf("discover the installed CRDs: %w", errors.Join(err, lookup))
	}
	return nil
}

// afterCacheSync runs on every replica, leader or not, once the manager has filled its caches.
type afterCacheSync func()

func (f afterCacheSync) Start(context.Context) error { f(); return nil }
func (afterCacheSync) NeedLeaderElection() bool      { return false }
