package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

const byPackage = "package"

// userIndex finds a Package's users in the informers' own stores. Through the client, each pass over a Package
// would copy every Function and Deployment, which is a third of the cache. What it returns must not be changed.
type userIndex struct {
	functions, deployments, secrets toolscache.Indexer
}

func newUserIndex(ctx context.Context, informers cache.Informers) (userIndex, error) {
	functions, functionsErr := storeOf(ctx, informers, &v1alpha1.Function{})
	deployments, deploymentsErr := storeOf(ctx, informers, &appsv1.Deployment{})
	secrets, secretsErr := storeOf(ctx, informers, &corev1.Secret{})
	if err := errors.Join(functionsErr, deploymentsErr, secretsErr); err != nil {
		return userIndex{}, err
	}
	return userIndex{functions, deployments, secrets}, functions.AddIndexers(toolscache.Indexers{
		byPackage: func(fn any) ([]string, error) { return []string{fn.(*v1alpha1.Function).PackageKey().String()}, nil },
	})
}

func storeOf(ctx context.Context, informers cache.Informers, kind client.Object) (toolscache.Indexer, error) {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return nil, err
	}
	indexed, ok := informer.(toolscache.SharedIndexInformer)
	if !ok {
		return nil, fmt.Errorf("the informer of %T is a %T, which has no store", kind, informer)
	}
	return indexed.GetIndexer(), nil
}

// find returns nil if there is no such object. A store in memory has no other way to fail.
func find[T any](store toolscache.Indexer, key string) *T {
	item, _, _ := store.GetByKey(key)
	found, _ := item.(*T)
	return found
}

// naming returns the Functions that name the Package, whether or not they may use it.
func (u userIndex) naming(pkg client.Object) ([]*v1alpha1.Function, error) {
	items, err := u.functions.ByIndex(byPackage, client.ObjectKeyFromObject(pkg).String())
	functions := make([]*v1alpha1.Function, len(items))
	for i, item := range items {
		functions[i] = item.(*v1alpha1.Function)
	}
	return functions, err
}

// users returns the Functions that use the Package: all, or those among the named.
func (s *shared) users(pkg client.Object, only ...string) (functions []*v1alpha1.Function, err error) {
	if len(only) == 0 {
		functions, err = s.index.naming(pkg)
	}
	for _, name := range only {
		if fn := find[v1alpha1.Function](s.index.functions, name); fn != nil && fn.PackageKey() == client.ObjectKeyFromObject(pkg) {
			functions = append(functions, fn)
		}
	}
	return slices.DeleteFunc(functions, func(fn *v1alpha1.Function) bool { return !s.options.settings.Uses(fn) }), err
}

// complete returns the input with a Function, its Deployment and its Secrets.
func (u userIndex) complete(in plan.Input, fn *v1alpha1.Function) plan.Input {
	in.Function = fn
	in.Deployment = find[appsv1.Deployment](u.deployments, fn.Namespace+"/"+plan.DeploymentName(fn))
	in.Secret = find[corev1.Secret](u.secrets, fn.Namespace+"/"+plan.SecretName(fn))
	if ref := fn.Spec.PulsarSecretRef; ref != nil {
		in.Credentials = find[corev1.Secret](u.secrets, fn.Namespace+"/"+ref.Name)
	}
	return in
}
