package controller

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// Indexes of Functions.
const (
	byCredentials = "credentials"
	byClaim       = "claim"
)

func addIndexes(ctx context.Context, mgr *operator.Manager) error {
	for name, keys := range map[string]func(*v1alpha1.Function) []string{
		byClaim: plan.Claims,
		byCredentials: func(fn *v1alpha1.Function) []string {
			if fn.Spec.PulsarSecretRef == nil {
				return nil
			}
			return []string{fn.Namespace + "/" + fn.Spec.PulsarSecretRef.Name}
		},
	} {
		extract := func(obj client.Object) []string { return keys(obj.(*v1alpha1.Function)) }
		if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.Function{}, name, extract); err != nil {
			return fmt.Errorf("index Functions by %s: %w", name, err)
		}
	}
	return nil
}

func watchFunctions(mgr *operator.Manager, r *functionReconciler) error {
	return mgr.Complete(ctrl.NewControllerManagedBy(mgr).
		// Changes of status count too: a pass that read a stale one may have skipped its write.
		For(&v1alpha1.Function{}).
		Watches(&v1alpha1.Function{}, route(operator.Enqueue, r.rivalsOf), builder.WithPredicates(operator.Edited)).
		Watches(&v1alpha1.Package{}, route(operator.Enqueue, r.usersOf), builder.WithPredicates(operator.Edited)).
		Watches(&appsv1.Deployment{}, route(operator.Enqueue, functionOfDeployment)).
		Watches(&corev1.Secret{}, route(operator.Enqueue, r.readersOf)).
		WatchesRawSource(&r.fleet.Inbox), r)
}

func (s *shared) watchPackages(b *builder.Builder) {
	notify := func(_ operator.Queue, functions ...types.NamespacedName) {
		for _, key := range functions {
			if fn := find[v1alpha1.Function](s.index.functions, key.String()); fn != nil {
				s.fleet.Notify(packageKind, fn.PackageKey(), key.String())
			}
		}
	}
	// A Function that has gone, or names another Package now, is known only from its event.
	notifyOwn := func(_ context.Context, obj client.Object) ([]types.NamespacedName, error) {
		fn := obj.(*v1alpha1.Function)
		s.fleet.Notify(packageKind, fn.PackageKey(), plan.NameOf(fn))
		return nil, nil
	}
	b.Watches(&v1alpha1.Function{}, route(notify, notifyOwn), builder.WithPredicates(operator.Edited)).
		Watches(&appsv1.Deployment{}, route(notify, functionOfDeployment)).
		Watches(&corev1.Secret{}, route(notify, s.readersOf)).
		WatchesMetadata(&corev1.Namespace{}, s.fleet.Notifying(packageKind, s.packagesConcernedBy))
}

type router func(context.Context, client.Object) ([]types.NamespacedName, error)

// route enqueues the objects that an event affects. The initial list is passed
// over, since every object gets a first pass once all caches are full.
func route(enqueue func(operator.Queue, ...types.NamespacedName), affected router) handler.EventHandler {
	send := func(ctx context.Context, target operator.Queue, objects ...client.Object) {
		for _, obj := range objects {
			keys, err := affected(ctx, obj)
			// Routers read only the cache, which fails only while it starts or stops.
			for ; err != nil && ctx.Err() == nil; keys, err = affected(ctx, obj) {
				ctrl.LoggerFrom(ctx).Error(err, "Cannot route an event; trying again")
				time.Sleep(time.Second)
			}
			enqueue(target, keys...)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, target operator.Queue) {
			if !e.IsInInitialList {
				send(ctx, target, e.Object)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, target operator.Queue) {
			if e.ObjectOld.GetResourceVersion() != e.ObjectNew.GetResourceVersion() {
				send(ctx, target, e.ObjectOld, e.ObjectNew)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, target operator.Queue) { send(ctx, target, e.Object) },
	}
}

// indexed returns the Functions under any of the keys. They share memory with the cache.
func (s *shared) indexed(ctx context.Context, index string, keys ...string) ([]v1alpha1.Function, error) {
	var all []v1alpha1.Function
	for _, key := range keys {
		var list v1alpha1.FunctionList
		if err := s.client.List(ctx, &list, client.MatchingFields{index: key}, client.UnsafeDisableDeepCopy); err != nil {
			return nil, fmt.Errorf("list Functions by %s: %w", index, err)
		}
		if all == nil {
			all = list.Items
		} else {
			all = append(all, list.Items...)
		}
	}
	return all, nil
}

func keysOf(functions []v1alpha1.Function, err error) ([]types.NamespacedName, error) {
	keys := make([]types.NamespacedName, len(functions))
	for i := range functions {
		keys[i] = client.ObjectKeyFromObject(&functions[i])
	}
	return keys, err
}

func (s *shared) usersOf(_ context.Context, pkg client.Object) ([]types.NamespacedName, error) {
	users, err := s.index.naming(pkg)
	keys := make([]types.NamespacedName, len(users))
	for i, user := range users {
		keys[i] = client.ObjectKeyFromObject(user)
	}
	return keys, err
}

func (s *shared) rivalsOf(ctx context.Context, fn client.Object) ([]types.NamespacedName, error) {
	return keysOf(s.indexed(ctx, byClaim, plan.RivalClaims(fn.(*v1alpha1.Function))...))
}

func (s *shared) readersOf(ctx context.Context, secret client.Object) ([]types.NamespacedName, error) {
	if secret.GetNamespace() == s.namespace && secret.GetName() == s.options.pulsarSecret {
		var all v1alpha1.FunctionList
		err := s.client.List(ctx, &all, client.UnsafeDisableDeepCopy)
		return keysOf(all.Items, err)
	}
	keys, err := keysOf(s.indexed(ctx, byCredentials, client.ObjectKeyFromObject(secret).String()))
	return append(keys, functionsBehind(secret, strings.TrimSuffix(secret.GetName(), plan.SecretSuffix))...), err
}

func functionOfDeployment(_ context.Context, deployment client.Object) ([]types.NamespacedName, error) {
	return functionsBehind(deployment, deployment.GetName()), nil
}

// functionsBehind returns the Function that controls obj, or else the one that wants its name.
func functionsBehind(obj client.Object, generatedName string) []types.NamespacedName {
	name, generated := strings.CutPrefix(generatedName, plan.NamePrefix)
	if !generated {
		return nil
	}
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && owner.APIVersion == v1alpha1.GroupVersion.String() {
		name = owner.Name
	}
	return []types.NamespacedName{{Namespace: obj.GetNamespace(), Name: name}}
}

// packagesConcernedBy returns those that leave with a namespace, and those whose share-with may select it.
func (s *shared) packagesConcernedBy(ctx context.Context, namespace client.Object) (requests []ctrl.Request) {
	var list v1alpha1.PackageList
	if err := s.client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list Packages")
	}
	for i := range list.Items {
		pkg := &list.Items[i]
		if pkg.Annotations[v1alpha1.ShareWithAnnotation] != "" || (namespace.GetDeletionTimestamp() != nil && pkg.Namespace == namespace.GetName()) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(pkg)})
		}
	}
	return requests
}
