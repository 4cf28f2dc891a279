package controller

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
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
	functions, deployments toolscache.Indexer
}

func newUserIndex(ctx context.Context, informers cache.Informers) (userIndex, error) {
	functions, functionsErr := storeOf(ctx, informers, &v1alpha1.Function{})
	deployments, deploymentsErr := storeOf(ctx, informers, &appsv1.Deployment{})
	if err := errors.Join(functionsErr, deploymentsErr); err != nil {
		return userIndex{}, err
	}
	return userIndex{functions, deployments}, functions.AddIndexers(toolscache.Indexers{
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

// of pairs each Function that names the Package with its Deployment.
func (u userIndex) of(pkg types.NamespacedName) ([]plan.User, error) {
	functions, err := u.functions.ByIndex(byPackage, pkg.String())
	users := make([]plan.User, len(functions))
	for i, item := range functions {
		fn := item.(*v1alpha1.Function)
		found, _, err := u.deployments.GetByKey(fn.Namespace + "/" + plan.DeploymentName(fn))
		if err != nil {
			return nil, err
		}
		deployment, _ := found.(*appsv1.Deployment)
		users[i] = plan.User{Function: fn, Deployment: deployment}
	}
	return users, err
}
