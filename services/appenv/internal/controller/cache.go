package controller

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
	"github.com/quintet-dev/quintet/services/appenv/internal/staged"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

const (
	// envNameIndex finds sources by the name that they declare.
	envNameIndex = "envName"
	// dependsIndex finds AppEnvs by what they depend on: see dependencies.
	dependsIndex = "depends"
)

var ownSecrets = client.MatchingLabels{workload.SecretLabel: "true"}

func configureCache(env operator.Env, options *ctrl.Options) error {
	byObject := map[client.Object]cache.ByObject{
		&corev1.Secret{}:         {Label: labels.SelectorFromSet(labels.Set(ownSecrets)), Transform: shareLargeValues()},
		&corev1.ServiceAccount{}: {Transform: staged.SlimAccount},
		&coordinationv1.Lease{}:  {Field: fields.OneTermEqualSelector("metadata.name", v1alpha1.BatchLeaseName)},
	}
	if servesApps(env) {
		byObject[&v1alpha1.SystemEnv{}] = cache.ByObject{Transform: fanout.KeepManagers}
		byObject[&v1alpha1.UserEnv{}] = cache.ByObject{Transform: fanout.KeepManagers}
	}
	for _, obj := range servedTargets(env) {
		byObject[obj] = cache.ByObject{Transform: workload.Slim}
	}
	if env.APIs.Has(olares.Resource) {
		byObject[&olares.ApplicationManager{}] = cache.ByObject{Transform: olares.Slim}
	}
	options.Cache.ByObject = byObject
	return nil
}

// shareLargeValues has the cached Secrets hold one copy of a value that many apps take. Nothing changes a cached object.
func shareLargeValues() toolscache.TransformFunc {
	const large, remembered = 1 << 10, 64
	recent := lru.New(remembered)
	return func(item any) (any, error) {
		secret, _ := item.(*corev1.Secret)
		if secret == nil {
			return item, nil
		}
		for key, value := range secret.Data {
			if len(value) < large {
				continue
			}
			digest := sha256.Sum256(value)
			if same, found := recent.Get(digest); found {
				secret.Data[key] = same.([]byte)
			} else {
				recent.Add(digest, value)
			}
		}
		return operator.Slim(item)
	}
}

// newDataCache holds the Secrets and ConfigMaps with a label.
func newDataCache(ctx context.Context, mgr *operator.Manager, label labels.Set) (cache.Cache, error) {
	return mgr.NewCache(ctx, cache.Options{DefaultLabelSelector: labels.SelectorFromSet(label)}, &corev1.Secret{}, &corev1.ConfigMap{})
}

func servedTargets(env operator.Env) map[string]client.Object {
	targets := map[string]client.Object{}
	for kind, empty := range workload.Kinds {
		if kind != helmv2.HelmReleaseKind || env.APIs.Has(workload.HelmReleases) {
			targets[kind] = empty()
		}
	}
	return targets
}

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	envName := func(obj client.Object) []string {
		source, _ := observe.SourceOf(obj)
		return []string{source.EnvName}
	}
	return errors.Join(
		indexer.IndexField(ctx, &v1alpha1.SystemEnv{}, envNameIndex, envName),
		indexer.IndexField(ctx, &v1alpha1.UserEnv{}, envNameIndex, envName),
		indexer.IndexField(ctx, &v1alpha1.AppEnv{}, dependsIndex, dependencies),
	)
}

// dependency is a key of dependsIndex.
func dependency(kind, namespace, name string) string {
	return strings.Join([]string{kind, namespace, name}, "/")
}

// dependencyOn is the key under which the apps that could use a source are found.
func dependencyOn(source *plan.Source) string {
	if source.Key.HoldsData() {
		return source.Key.String()
	}
	return sourceDependency(source.Key.Namespace, source.EnvName)
}

// sourceDependency names a source by its envName, so that it also covers sources that do not exist yet.
func sourceDependency(namespace, envName string) string {
	return dependency("source", namespace, envName)
}

func dependencies(obj client.Object) []string {
	env := obj.(*v1alpha1.AppEnv)
	keys := []string{dependency("Lease", env.UserNamespace(), v1alpha1.BatchLeaseName), dependency("Namespace", "", env.Namespace)}
	for _, envName := range plan.References(env) {
		keys = append(keys, sourceDependency("", envName), sourceDependency(env.UserNamespace(), envName))
	}
	for _, source := range plan.DataReferences(env) {
		keys = append(keys, source.String())
	}
	if !workload.Requested(env) {
		return append(keys, dependency("ApplicationManager", "", olares.ManagerName(env)))
	}
	refs, _ := workload.ParseTargets(env.Annotations[v1alpha1.DeliverToAnnotation])
	for _, ref := range refs {
		keys = append(keys, dependency(ref.Kind, env.Namespace, ref.Name))
	}
	return append(keys, dependency("Secret", env.Namespace, env.EnvSecretName()), dependency("Secret", env.Namespace, env.ValuesSecretName()))
}

// dependants returns AppEnvs that share memory with the cache, and must not be changed.
func dependants(ctx context.Context, reader client.Reader, key string) ([]v1alpha1.AppEnv, error) {
	var list v1alpha1.AppEnvList
	err := reader.List(ctx, &list, client.MatchingFields{dependsIndex: key}, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// indexed returns a Lookup over the cache.
func indexed(reader client.Reader) observe.Lookup {
	return func(ctx context.Context, namespace string, envNames []string) ([]plan.Source, error) {
		var sources []plan.Source
		for _, envName := range envNames {
			found, err := observe.ListSources(ctx, reader, namespace, client.MatchingFields{envNameIndex: envName}, client.UnsafeDisableDeepCopy)
			if err != nil {
				return nil, err
			}
			sources = append(sources, found...)
		}
		return sources, nil
	}
}
