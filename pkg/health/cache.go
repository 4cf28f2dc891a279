package health

import (
	"context"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Flux puts these labels on every object of a release. So can anyone else, so they count only in the namespace that
// the release installs into.
const (
	ReleaseNameLabel      = "helm.toolkit.fluxcd.io/name"
	ReleaseNamespaceLabel = "helm.toolkit.fluxcd.io/namespace"
)

const troubledByRelease = "troubledByRelease"

func workloadKinds() []client.Object {
	return []client.Object{&appsv1.Deployment{}, &appsv1.StatefulSet{}, &appsv1.DaemonSet{}}
}

// WorkloadLists returns an empty list of each kind that runs pods.
func WorkloadLists() []client.ObjectList {
	return []client.ObjectList{&appsv1.DeploymentList{}, &appsv1.StatefulSetList{}, &appsv1.DaemonSetList{}}
}

// Workloads follows the workloads of releases, because Flux keeps a release Ready when its pods fail later.
type Workloads struct{ cache cache.Cache }

// CacheWorkloads returns the options of a cache that holds only the workloads of releases, and little of each.
func CacheWorkloads() map[client.Object]cache.ByObject {
	ofFlux, _ := labels.Parse(ReleaseNameLabel) // a constant
	options := map[client.Object]cache.ByObject{}
	for _, kind := range workloadKinds() {
		options[kind] = cache.ByObject{Label: ofFlux, Transform: slimWorkload}
	}
	return options
}

func slimWorkload(item any) (any, error) {
	slim := func(full metav1.ObjectMeta) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: full.Namespace, Name: full.Name, Generation: full.Generation, ResourceVersion: full.ResourceVersion,
			Labels: map[string]string{ReleaseNameLabel: full.Labels[ReleaseNameLabel], ReleaseNamespaceLabel: full.Labels[ReleaseNamespaceLabel]},
		}
	}
	switch w := item.(type) {
	case *appsv1.Deployment:
		w.ObjectMeta, w.Spec = slim(w.ObjectMeta), appsv1.DeploymentSpec{Replicas: w.Spec.Replicas, Paused: w.Spec.Paused}
	case *appsv1.StatefulSet:
		w.ObjectMeta, w.Spec = slim(w.ObjectMeta), appsv1.StatefulSetSpec{Replicas: w.Spec.Replicas, UpdateStrategy: w.Spec.UpdateStrategy}
	case *appsv1.DaemonSet:
		w.ObjectMeta, w.Spec = slim(w.ObjectMeta), appsv1.DaemonSetSpec{UpdateStrategy: w.Spec.UpdateStrategy}
	}
	return item, nil
}

// IndexWorkloads prepares a cache that has yet to start. It must keep Flux's labels, and all that [Of] reads.
func IndexWorkloads(ctx context.Context, c cache.Cache) (*Workloads, error) {
	for _, kind := range workloadKinds() {
		err := c.IndexField(ctx, kind, troubledByRelease, func(workload client.Object) []string {
			if troubleOfWorkload(workload) == Healthy {
				return nil
			}
			return []string{releaseOf(workload).String()}
		})
		if err != nil {
			return nil, fmt.Errorf("index the workloads of releases: %w", err)
		}
	}
	return &Workloads{c}, nil
}

// Watch calls changed with a release whenever one of its workloads breaks or recovers.
func (w *Workloads) Watch(b *builder.Builder, changed func(ctx context.Context, release client.ObjectKey) []reconcile.Request) {
	toRelease := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, workload client.Object) []reconcile.Request {
		return changed(ctx, releaseOf(workload))
	})
	troubled := predicate.NewPredicateFuncs(func(workload client.Object) bool { return troubleOfWorkload(workload) != Healthy })
	troubled.UpdateFunc = func(e event.UpdateEvent) bool {
		return troubleOfWorkload(e.ObjectOld) != troubleOfWorkload(e.ObjectNew)
	}
	for _, kind := range workloadKinds() {
		b.WatchesRawSource(source.Kind(w.cache, kind, toRelease, troubled))
	}
}

// Of is [Of] for a release, except that a ready one shares the trouble of its workloads. Without a cache, w is nil.
func (w *Workloads) Of(ctx context.Context, release *helmv2.HelmRelease) State {
	if state := Of(release); state != Healthy || w == nil {
		return state
	}
	return w.Trouble(ctx, release)
}

// Trouble is Unready or Failed if one of the release's workloads is, and otherwise Healthy. It reads spec.targetNamespace.
func (w *Workloads) Trouble(ctx context.Context, release *helmv2.HelmRelease) State {
	state := Healthy
	for _, list := range WorkloadLists() {
		err := w.cache.List(ctx, list, client.InNamespace(release.GetReleaseNamespace()), client.UnsafeDisableDeepCopy,
			client.MatchingFields{troubledByRelease: client.ObjectKeyFromObject(release).String()})
		if err != nil {
			return Progressing // the cache is not running
		}
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			state = Worse(state, Of(item.(client.Object)))
			return nil
		})
	}
	return state
}

// troubleOfWorkload is what a workload adds to the verdict on its release. One that is only being updated adds nothing.
func troubleOfWorkload(workload client.Object) State {
	if state := Of(workload); workload.GetLabels()[ReleaseNameLabel] != "" && (state == Unready || state == Failed) {
		return state
	}
	return Healthy
}

func releaseOf(workload client.Object) client.ObjectKey {
	return client.ObjectKey{Namespace: workload.GetLabels()[ReleaseNamespaceLabel], Name: workload.GetLabels()[ReleaseNameLabel]}
}
