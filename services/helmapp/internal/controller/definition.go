// Package controller keeps apps, versions and categories in step, and wires the operator together.
package controller

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/internal/provenance"
	"github.com/quintet-dev/quintet/services/helmapp/internal/repo"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=list;watch,resourceNames=helmapplications.application.kubesphere.io;helmapplicationversions.application.kubesphere.io;helmcategories.application.kubesphere.io
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

var (
	appResource      = v1alpha1.GroupVersion.WithResource("helmapplications")
	versionResource  = v1alpha1.GroupVersion.WithResource("helmapplicationversions")
	categoryResource = v1alpha1.GroupVersion.WithResource("helmcategories")
)

type signatureOptions struct {
	keyring  string
	required bool
}

type options struct {
	repo          repo.Options
	s3            bucket.Options
	retryInterval time.Duration
	countDelay    time.Duration
	signatures    signatureOptions
	separation    plan.Separation
	// recent is made anew for each manager.
	recent *archive.Cache
}

// Definition describes the operator.
func Definition() operator.Definition {
	var opts options
	return operator.Definition{
		Name:      "helmapp",
		Schemes:   []func(*runtime.Scheme) error{v1alpha1.AddToScheme},
		Requires:  []schema.GroupVersionResource{appResource, versionResource, categoryResource},
		Flags:     opts.bind,
		Validate:  opts.validate,
		Configure: opts.configure,
		Setup:     opts.setup,
	}
}

func (o *options) bind(flags *flag.FlagSet) {
	o.repo.Bind(flags)
	o.s3.Bind(flags)
	flags.DurationVar(&o.retryInterval, "s3-retry-interval", 30*time.Second,
		"Time between looks at a bucket that is down, or that lacks a good package.")
	flags.DurationVar(&o.countDelay, "category-debounce", time.Second,
		"Time for which changes to apps are gathered before a category is counted.")
	flags.BoolVar(&o.separation.ReserveUnassigned, "reserve-unassigned", false,
		"Stall a new version that is in a workspace if its app or its chart name is in none.")
	flags.StringVar(&o.signatures.keyring, "keyring", "", "File with the public keys of trusted signers, as for helm --keyring.")
	flags.BoolVar(&o.signatures.required, "require-signature", false, "Publish only versions that a key in --keyring has signed.")
}

func (o *options) validate() error {
	if o.retryInterval <= 0 {
		return errors.New("--s3-retry-interval must be above 0")
	}
	if o.signatures.required && o.signatures.keyring == "" {
		return errors.New("--require-signature needs --keyring")
	}
	if o.signatures.keyring != "" {
		if _, err := provenance.ReadKeyring(o.signatures.keyring); err != nil {
			return fmt.Errorf("--keyring: %w", err)
		}
	}
	_, err := bucket.Open(o.s3)
	return errors.Join(err, o.repo.Validate())
}

func (o *options) configure(_ operator.Env, manager *ctrl.Options) error {
	recent := archive.NewCache(o.repo.CacheMiB << 20)
	o.recent = recent
	manager.Cache.DefaultTransform = func(item any) (any, error) {
		if v, ok := item.(*plan.Version); ok {
			data := v.Spec.Data
			plan.DropData(v)
			// Keeping an unchecked package saves reading it again for its check. With a bucket it is read again anyway.
			if len(data) > 0 && o.s3.Endpoint == "" && !plan.Checked(v, false) {
				recent.Add(v.Spec.CachedDataSum, data)
			}
		}
		return operator.Slim(item)
	}
	// A pass makes two writes, and the event of the first would otherwise lead to a repeat of the second.
	manager.Client.Cache.EnableReadYourWritesConsistency = new(true)
	return nil
}

func (o *options) setup(ctx context.Context, mgr *operator.Manager) error {
	store, err := bucket.Open(o.s3)
	if err != nil {
		return err
	}
	if store != nil {
		mgr.Collect(store)
	}
	c := cluster{
		Client: mgr.GetClient(), cache: mgr.GetCache(), live: mgr.GetAPIReader(), clock: mgr.Clock,
		separation: o.separation,
	}
	if err := addIndexes(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	// Asked for now, so that it has synced on every replica before the page can need it.
	if _, err := mgr.GetCache().GetInformer(ctx, &v1alpha1.HelmCategory{}); err != nil {
		return err
	}
	if err := errors.Join(setupApps(mgr, c), setupVersions(mgr, c, store, o), setupCategories(mgr, c, o.countDelay)); err != nil {
		return err
	}
	// This opens a port, which only a manager that starts will close. So it follows all that a change of CRDs can fail.
	return repo.Setup(ctx, mgr, o.repo, store, o.recent)
}

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		indexer.IndexField(ctx, &plan.Version{}, byApp, indexBy((*plan.Version).AppID)),
		indexer.IndexField(ctx, &plan.Version{}, byChart, indexBy(func(v *plan.Version) string { return v.Spec.Name })),
		indexer.IndexField(ctx, &plan.Version{}, byFileName, indexBy(plan.FileName)),
		indexer.IndexField(ctx, &plan.App{}, byCategory, indexBy(plan.CategoryOf)),
	)
}

func indexBy[T client.Object](key func(T) string) client.IndexerFunc {
	return func(obj client.Object) []string {
		if value := key(obj.(T)); value != "" {
			return []string{value}
		}
		return nil
	}
}
