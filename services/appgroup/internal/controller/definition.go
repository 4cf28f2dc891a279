// Package controller reconciles ApplicationGroups.
//
// The group, its record and whatever a step is about to write or to fail on are read from the API server. A cached
// HelmRelease counts only if it shows the present run's own write.
package controller

import (
	"context"
	"errors"
	"flag"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/staging"
)

// +kubebuilder:rbac:groups=orkestra.azure.microsoft.com,resources=applicationgroups,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=orkestra.azure.microsoft.com,resources=applicationgroups/status,verbs=patch
// +kubebuilder:rbac:groups=helm.toolkit.fluxcd.io,resources=helmreleases,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=source.toolkit.fluxcd.io,resources=helmrepositories;ocirepositories,verbs=get;list;create;patch;delete
// +kubebuilder:rbac:groups=source.toolkit.fluxcd.io,resources=helmcharts,verbs=get;list;create;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;create
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get
// +kubebuilder:rbac:groups="",namespace=quintet-system,resources=secrets,verbs=update;patch;delete
// +kubebuilder:rbac:groups="",namespace=quintet-system,resources=configmaps,verbs=create;patch
// +kubebuilder:rbac:groups="",resources=events;pods,verbs=list
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list
// +kubebuilder:rbac:groups=apps,resources=deployments;statefulsets;daemonsets,verbs=list;watch
// +kubebuilder:rbac:groups=batch,namespace=quintet-system,resources=jobs,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list;watch,resourceNames=applicationgroups.orkestra.azure.microsoft.com;helmreleases.helm.toolkit.fluxcd.io;helmrepositories.source.toolkit.fluxcd.io;helmcharts.source.toolkit.fluxcd.io;ocirepositories.source.toolkit.fluxcd.io

var (
	helmReleases    = helmv2.GroupVersion.WithResource("helmreleases")
	ociRepositories = sourcev1.GroupVersion.WithResource("ocirepositories")
)

type options struct {
	parallelism        int
	disableRemediation bool
	grace              time.Duration
	jobs               plan.JobOptions
	staging            staging.Options
}

// Definition describes the operator.
func Definition() operator.Definition {
	var opts options
	return operator.Definition{
		Name:    "appgroup",
		Schemes: []func(*runtime.Scheme) error{v1alpha1.AddToScheme, helmv2.AddToScheme, sourcev1.AddToScheme},
		Requires: []schema.GroupVersionResource{
			v1alpha1.ApplicationGroups,
			helmReleases,
			sourcev1.GroupVersion.WithResource("helmrepositories"),
			sourcev1.GroupVersion.WithResource("helmcharts"),
		},
		Optional:  []schema.GroupVersionResource{ociRepositories},
		GCPercent: 50,
		Notifies:  true,
		Flags:     opts.bind,
		Aliases:   map[string]string{"metrics-addr": "metrics-bind-address", "enable-leader-election": "leader-elect"},
		Validate:  opts.validate,
		Configure: configureCache,
		Setup:     func(ctx context.Context, mgr *operator.Manager) error { return setup(ctx, mgr, opts) },
	}
}

func (o *options) bind(flags *flag.FlagSet) {
	flags.IntVar(&o.parallelism, "workflow-parallelism", 10, "Steps of one group that run at the same time.")
	flags.BoolVar(&o.disableRemediation, "disable-remediation", false,
		"Leave a failed rollout in place, unless its group sets spec.remediation.")
	flags.DurationVar(&o.grace, "step-grace", 30*time.Second,
		"Time that a step gets on top of its timeout, to recover from an error that Flux does not give up on.")
	flags.StringVar(&o.jobs.ServiceAccount, "executor-service-account", "appgroup-executor",
		"ServiceAccount of the Jobs of custom and keptn steps.")
	flags.StringVar(&o.jobs.KeptnImage, "keptn-image", "azureorkestra/keptn-executor:v0.1.0", "Image of keptn steps.")
	o.staging.BindFlags(flags)

	const ignored = "Accepted so that Orkestra's command line works; it has no effect."
	flags.Int("log-level", 0, ignored+" Use --zap-log-level.")
	flags.String("config", "", ignored)
	flags.Bool("debug", false, ignored)
}

func (o *options) validate() error {
	switch {
	case o.parallelism < 1:
		return errors.New("--workflow-parallelism must be at least 1")
	case o.grace < 0:
		return errors.New("--step-grace must not be negative")
	case o.jobs.ServiceAccount == "":
		return errors.New("--executor-service-account must not be empty")
	}
	return nil
}
