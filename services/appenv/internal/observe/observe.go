// Package observe reads what plan needs to know about an app, from a cache or from the API server.
package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// Delivery is the seam between resolving values and applying them: Olares on one side, workloads on the other.
type Delivery interface {
	// State describes the store and the targets, as they were read and as Apply has left them.
	State() plan.Delivery
	// Apply makes one write, which fails if its object has changed since it was read.
	Apply(ctx context.Context, c client.Client, step plan.Step) error
}

// Lookup returns the sources with the given names: a namespace's UserEnvs, or SystemEnvs if it is empty.
type Lookup func(ctx context.Context, namespace string, envNames []string) ([]plan.Source, error)

// Observer reads apps.
type Observer struct {
	Reader               client.Reader
	SystemEnvs, UserEnvs Lookup
	// Data reads Secrets and ConfigMaps that are sources.
	Data client.Reader
	// Delivery, if set, reads the store and the targets in place of Reader.
	Delivery client.Reader
	// TrustOwner honours appOwner in every namespace.
	TrustOwner bool
	Olares     olares.Options
	FluxServed bool
	// Workloads, if set, adds their trouble to the health of releases.
	Workloads *health.Workloads
}

// Snapshot is one observed app.
type Snapshot struct {
	plan.App
	delivery Delivery
}

// Apply makes a step's write, and brings the snapshot up to date with it.
func (s *Snapshot) Apply(ctx context.Context, c client.Client, step plan.Step) error {
	var err error
	if step.Action == plan.Acknowledge {
		before := s.Env.DeepCopy()
		delete(s.Env.Annotations, v1alpha1.SyncAnnotation)
		err = c.Patch(ctx, s.Env, guard.Patch(before))
	} else {
		err = s.delivery.Apply(ctx, c, step)
	}
	if err != nil {
		return err
	}
	s.Delivery = s.delivery.State()
	return nil
}

// Observe reads everything around env. The lease comes first: once a batch is seen to be over, the
// UserEnvs read after it hold all of its edits.
func (o Observer) Observe(ctx context.Context, env *v1alpha1.AppEnv) (*Snapshot, error) {
	s := &Snapshot{App: plan.App{Env: env}}
	var err error
	if s.OwnerTrusted, err = o.trustsOwner(ctx, env); err != nil {
		return nil, err
	}
	if s.OwnerTrusted {
		if s.BatchUntil, err = o.batchUntil(ctx, env.UserNamespace()); err != nil {
			return nil, err
		}
	}
	if s.Sources, err = o.sources(ctx, &s.App, plan.References(env)); err != nil {
		return nil, err
	}
	if plan.CheckEnvFrom(env) == nil {
		data, err := o.dataSources(ctx, env, plan.DataReferences(env)...)
		s.Sources = append(s.Sources, data...)
		if err != nil {
			return nil, err
		}
	}
	if reader := cmp.Or(o.Delivery, o.Reader); workload.Requested(env) {
		s.delivery, err = workload.Observe(ctx, reader, env, o.FluxServed, o.Workloads)
	} else {
		s.delivery, err = olares.Observe(ctx, reader, env, o.Olares)
	}
	if err != nil {
		return nil, err
	}
	s.Delivery = s.delivery.State()
	return s, nil
}

// Users returns those of the AppEnvs for which the source wins. All must refer to its name.
func (o Observer) Users(ctx context.Context, referrers []v1alpha1.AppEnv, source *plan.Source) (users []*v1alpha1.AppEnv, err error) {
	for i := range referrers {
		app := plan.App{Env: &referrers[i]}
		if source.Key.HoldsData() {
			if permitted, err := o.dataSources(ctx, app.Env, source.Key); err != nil {
				return nil, err
			} else if len(permitted) > 0 && plan.CheckEnvFrom(app.Env) == nil {
				users = append(users, app.Env)
			}
			continue
		}
		if app.OwnerTrusted, err = o.trustsOwner(ctx, app.Env); err != nil {
			return nil, err
		}
		if app.Sources, err = o.sources(ctx, &app, []string{source.EnvName}); err != nil {
			return nil, err
		}
		if used, _ := app.SourcesOf(source.EnvName); used != nil && used.Key == source.Key {
			users = append(users, app.Env)
		}
	}
	return users, nil
}

func (o Observer) trustsOwner(ctx context.Context, env *v1alpha1.AppEnv) (bool, error) {
	if len(validation.IsDNS1123Label(env.UserNamespace())) > 0 {
		return false, nil
	}
	if o.TrustOwner || plan.OwnsNamespace(env.AppOwner, env.Namespace, "") {
		return true, nil
	}
	labels, err := o.labelsOf(ctx, env.Namespace)
	return plan.OwnsNamespace(env.AppOwner, env.Namespace, labels[v1alpha1.OwnerLabel]), err
}

func (o Observer) labelsOf(ctx context.Context, name string) (labels.Set, error) {
	namespace := &corev1.Namespace{}
	if err := o.Reader.Get(ctx, client.ObjectKey{Name: name}, namespace); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read namespace %s: %w", name, err)
	}
	return namespace.Labels, nil
}

func (o Observer) batchUntil(ctx context.Context, namespace string) (time.Time, error) {
	lease := &coordinationv1.Lease{}
	key := client.ObjectKey{Namespace: namespace, Name: v1alpha1.BatchLeaseName}
	if err := o.Reader.Get(ctx, key, lease); client.IgnoreNotFound(err) != nil {
		return time.Time{}, fmt.Errorf("read Lease %s: %w", key, err)
	}
	if lease.Spec.RenewTime == nil || lease.Spec.LeaseDurationSeconds == nil {
		return time.Time{}, nil
	}
	return lease.Spec.RenewTime.Add(time.Duration(*lease.Spec.LeaseDurationSeconds) * time.Second), nil
}

func (o Observer) sources(ctx context.Context, app *plan.App, envNames []string) ([]plan.Source, error) {
	if len(envNames) == 0 {
		return nil, nil
	}
	system, err := o.SystemEnvs(ctx, "", envNames)
	for _, source := range system {
		if source.Withheld() {
			app.Withheld = append(app.Withheld, source.EnvName)
		}
	}
	if err == nil {
		system, err = o.sharedWith(ctx, app.Env.Namespace, system)
	}
	if err != nil || !app.OwnerTrusted {
		return system, err
	}
	user, err := o.UserEnvs(ctx, app.Env.UserNamespace(), envNames)
	return slices.Concat(system, user), err
}

// Listing returns a Lookup that needs no index: it lists the whole scope.
func Listing(reader client.Reader) Lookup {
	return func(ctx context.Context, namespace string, envNames []string) ([]plan.Source, error) {
		sources, err := ListSources(ctx, reader, namespace)
		return slices.DeleteFunc(sources, func(s plan.Source) bool { return !slices.Contains(envNames, s.EnvName) }), err
	}
}

// ListSources lists a namespace's UserEnvs, or the SystemEnvs if namespace is empty.
func ListSources(ctx context.Context, reader client.Reader, namespace string, options ...client.ListOption) ([]plan.Source, error) {
	var sources []plan.Source
	if namespace == "" {
		var list v1alpha1.SystemEnvList
		if err := reader.List(ctx, &list, options...); err != nil {
			return nil, fmt.Errorf("list SystemEnvs: %w", err)
		}
		for i := range list.Items {
			sources = append(sources, plan.NewSource(&list.Items[i], &list.Items[i].Variable))
		}
		return sources, nil
	}
	var list v1alpha1.UserEnvList
	if err := reader.List(ctx, &list, append(options, client.InNamespace(namespace))...); err != nil {
		return nil, fmt.Errorf("list UserEnvs in %s: %w", namespace, err)
	}
	for i := range list.Items {
		sources = append(sources, plan.NewSource(&list.Items[i], &list.Items[i].Variable))
	}
	return sources, nil
}

// SourceOf describes a source, and returns its status if it has one. Both are nil for any other object.
func SourceOf(obj client.Object) (*plan.Source, *v1alpha1.SourceStatus) {
	switch obj := obj.(type) {
	case *v1alpha1.SystemEnv:
		return new(plan.NewSource(obj, &obj.Variable)), &obj.Status
	case *v1alpha1.UserEnv:
		return new(plan.NewSource(obj, &obj.Variable)), &obj.Status
	case *corev1.Secret:
		return new(plan.NewDataSource(plan.Secret, obj, pin.Content(obj))), nil
	case *corev1.ConfigMap:
		return new(plan.NewDataSource(plan.ConfigMap, obj, pin.Content(obj))), nil
	}
	return nil, nil
}
