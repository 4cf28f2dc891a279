package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/paging"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

const (
	shardLabel = "sharding.fluxcd.io/key"
	// sweepDelay gathers the moves of a rollout, after any of which a copy may be unused.
	sweepDelay = 2 * time.Second
)

// pinReconciler makes and removes the sources that pins need. It has one key, since definitions share copies.
type pinReconciler struct {
	*shared
	client *guard.Client
	live   client.Reader
}

var allPins = reconcile.Request{NamespacedName: client.ObjectKey{Name: "all"}}

func setupPins(mgr *operator.Manager, state *shared) error {
	now := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return []reconcile.Request{allPins}
	})
	b := ctrl.NewControllerManagedBy(mgr).Named("pins").Watches(&helmv2.HelmRelease{}, handler.Funcs{
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q operator.Queue) {
			if e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() {
				q.AddAfter(allPins, sweepDelay)
			}
		},
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, q operator.Queue) { q.AddAfter(allPins, sweepDelay) },
	})
	for _, kind := range state.cluster.Kinds {
		b.Watches(observe.NewDefinition(kind), now, builder.WithPredicates(operator.Edited))
	}
	for kind := range state.cluster.ServedSources {
		b.Watches(observe.NewSource(kind, "", "").Unstructured, now)
	}
	return mgr.Complete(b, &pinReconciler{shared: state, client: mgr.Client, live: mgr.GetAPIReader()})
}

// needed holds sources by Kind/namespace/name, which is how a chart that is one prints.
type needed map[string]bool

func (n needed) addRelease(release *helmv2.HelmRelease) error {
	chart := plan.ChartOf(release)
	chart.Source.Namespace = cmp.Or(chart.Source.Namespace, release.Namespace)
	n[chart.String()] = true
	return nil
}

func idOf(source observe.Source) string {
	return source.GetKind() + "/" + source.GetNamespace() + "/" + source.GetName()
}

func (r *pinReconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	catalog, err := r.catalog(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	keep := needed{}
	var failures error
	for _, d := range catalog.Definitions {
		keep[d.Chart.String()] = true
		var err error
		if d.Follows() && catalog.Governs(d) {
			err = r.ensure(ctx, d, keep)
		}
		r.noteRefusal(d, err)
		failures = errors.Join(failures, err)
	}
	if failures != nil {
		return reconcile.Result{}, failures
	}
	return reconcile.Result{}, r.sweep(ctx, catalog, keep)
}

// noteRefusal has the definition report it, since it would otherwise seem to wait for Flux.
func (r *pinReconciler) noteRefusal(d *plan.Definition, err error) {
	if guard.Refused(err) {
		r.pinRefusals.Store(d.ID(), guard.Stalled(guard.ReasonRefused, err))
	} else if _, was := r.pinRefusals.LoadAndDelete(d.ID()); !was {
		return
	}
	r.fleet.Notify(d.Kind, client.ObjectKey{Name: d.Name})
}

func (r *pinReconciler) ensure(ctx context.Context, d *plan.Definition, keep needed) error {
	ref := d.Chart.Source
	if ref.Kind == plan.OCIRepository {
		original, err := r.cluster.Source(ctx, ref.Kind, ref.Namespace, ref.Name)
		revision, fault := original.Revision()
		if err != nil || fault != nil || original.Text("spec", "ref", "digest") != "" {
			return err
		}
		return r.copyAll(ctx, original, observe.Digest(revision), keep)
	}
	resolver := observe.NewSource(observe.HelmChart, ref.Namespace, d.ResolverName())
	resolver.Object["spec"] = map[string]any{
		"chart": d.Chart.Name, "version": d.Chart.Version, "interval": "1m", "sourceRef": map[string]any{"kind": ref.Kind, "name": ref.Name},
	}
	resolver.SetLabels(map[string]string{observe.PinLabel: "true"})
	resolver.SetOwnerReferences([]metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: d.Kind, Name: d.Name, UID: d.Object.GetUID(),
	}})
	keep[idOf(resolver)] = true
	stored, err := r.cluster.Source(ctx, observe.HelmChart, ref.Namespace, resolver.GetName())
	if err != nil || stored.GetResourceVersion() != "" || !r.cluster.ServedSources[observe.HelmChart] {
		return err
	}
	return client.IgnoreAlreadyExists(r.client.Create(ctx, resolver.Unstructured))
}

// copyAll makes the copy for the present digest, and gives the earlier ones the original's present credentials.
// A copy has no owner, since its releases must outlive the definition and the original.
func (r *pinReconciler) copyAll(ctx context.Context, original observe.Source, digest string, keep needed) error {
	current := copyOf(original, digest)
	keep[idOf(current)] = true
	copies, err := r.cluster.ListSources(ctx, plan.OCIRepository, client.InNamespace(original.GetNamespace()))
	if err != nil {
		return err
	}
	exists := false
	for _, stored := range copies {
		wanted, isCurrent := copyOf(original, stored.Text("spec", "ref", "digest")), stored.GetName() == current.GetName()
		exists = exists || isCurrent
		// An earlier digest may not exist at a new address.
		related := stored.Ours() && stored.GetName() == wanted.GetName() && (isCurrent || stored.Text("spec", "url") == wanted.Text("spec", "url"))
		if related && !equality.Semantic.DeepEqual(stored.Object["spec"], wanted.Object["spec"]) {
			before := stored.DeepCopy()
			stored.Object["spec"] = wanted.Object["spec"]
			if err := r.client.Patch(ctx, stored.Unstructured, guard.Patch(before)); err != nil {
				return err
			}
		}
	}
	if exists {
		return nil
	}
	return client.IgnoreAlreadyExists(r.client.Create(ctx, current.Unstructured))
}

func copyOf(original observe.Source, digest string) observe.Source {
	pinned := observe.NewSource(plan.OCIRepository, original.GetNamespace(), plan.CopyName(original.GetName(), digest))
	spec, _ := original.Object["spec"].(map[string]any)
	spec = maps.Clone(spec)
	spec["ref"] = map[string]any{"digest": digest}
	delete(spec, "suspend")
	labels := map[string]string{observe.PinLabel: "true"}
	if shard, set := original.GetLabels()[shardLabel]; set {
		labels[shardLabel] = shard
	}
	pinned.Object["spec"] = spec
	pinned.SetLabels(labels)
	return pinned
}

// sweep deletes the operator's sources that no definition, kept revision or release needs.
func (r *pinReconciler) sweep(ctx context.Context, catalog *plan.Catalog, keep needed) error {
	var unneeded []observe.Source
	for kind := range r.cluster.ServedSources {
		ours, err := r.cluster.ListSources(ctx, kind, client.MatchingLabels{observe.PinLabel: "true"})
		if err != nil {
			return err
		}
		unneeded = append(unneeded, ours...)
	}
	// The cheap questions come first. The last is for a move that the cache has yet to show.
	for _, ask := range []func() error{
		func() error { return r.keepRevisions(ctx, catalog, keep) },
		func() error { return r.keepCachedReleases(ctx, keep) },
		func() error { return paging.Each(ctx, r.live, &helmv2.HelmReleaseList{}, keep.addRelease) },
	} {
		if unneeded = slices.DeleteFunc(unneeded, func(s observe.Source) bool { return keep[idOf(s)] }); len(unneeded) == 0 {
			return nil
		}
		if err := ask(); err != nil {
			return err
		}
	}
	for _, source := range unneeded {
		if keep[idOf(source)] || source.GetDeletionTimestamp() != nil {
			continue
		}
		err := r.client.Delete(ctx, source.Unstructured, client.Preconditions{UID: new(source.GetUID())})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (r *pinReconciler) keepRevisions(ctx context.Context, catalog *plan.Catalog, keep needed) error {
	for _, d := range catalog.Definitions {
		revisions, err := r.fleet.Kept(ctx, d.Kind, d.Object)
		if err != nil {
			return fmt.Errorf("find the sources that %s needs: %w", d.ID(), err)
		}
		for _, revision := range revisions {
			earlier, err := d.At(revision)
			if err != nil {
				return err
			}
			keep[earlier.Chart.String()] = true
		}
	}
	return nil
}

func (r *pinReconciler) keepCachedReleases(ctx context.Context, keep needed) error {
	var releases helmv2.HelmReleaseList
	err := r.client.List(ctx, &releases, client.UnsafeDisableDeepCopy)
	for i := range releases.Items {
		err = errors.Join(err, keep.addRelease(&releases.Items[i]))
	}
	return err
}
