package staged

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

const (
	// PolicyName is that of the admission policy, and of its binding.
	PolicyName = "quintet-revisions"
	// readsIndex finds workloads by a pin.Ref.
	readsIndex = "reads"
)

// Stager is the label's part of the operator. Nothing that it holds in memory needs to survive the process.
type Stager struct {
	*operator.Manager
	Fleet    *fanout.Fleet
	Pace     plan.Pace
	Restarts *prometheus.CounterVec
	// Sources holds the labelled Secrets and ConfigMaps, and Copies their copies.
	Sources, Copies cache.Cache
	// Bindings holds the admission policy's, and Binding is an empty one. Both are nil if that kind is not served.
	Bindings cache.Cache
	Binding  *metav1.PartialObjectMetadata

	// keeper queues namespaces.
	keeper operator.Inbox
	// edits holds, by target, when someone last changed the pod spec.
	edits sync.Map

	mu     sync.Mutex
	wishes map[string]map[pin.Ref]wish
	// By namespace, memories holds the keeper's *memory, and lists the text that it last wrote or found.
	memories, lists sync.Map
}

// SlimAccount is the cache's transform for ServiceAccounts, of which one annotation matters.
func SlimAccount(item any) (any, error) {
	account, ok := item.(*corev1.ServiceAccount)
	if !ok {
		return item, nil
	}
	slim := &corev1.ServiceAccount{}
	slim.Namespace, slim.Name, slim.ResourceVersion = account.Namespace, account.Name, account.ResourceVersion
	if limitsSecrets(account) {
		slim.Annotations = map[string]string{enforceMountable: "true"}
	}
	return slim, nil
}

// enforceMountable has the API server refuse a pod that reads any Secret but those that its ServiceAccount lists.
const enforceMountable = "kubernetes.io/enforce-mountable-secrets"

func limitsSecrets(account client.Object) bool {
	limits, _ := strconv.ParseBool(account.GetAnnotations()[enforceMountable]) // as the API server reads it
	return limits
}

// pinsPods reports whether the admission policy is installed.
func (s *Stager) pinsPods(ctx context.Context) bool {
	return s.Binding != nil && s.Bindings.Get(ctx, client.ObjectKey{Name: PolicyName}, s.Binding.DeepCopy()) == nil
}

// source returns a labelled Secret or ConfigMap that shares memory with the cache, or nil.
func (s *Stager) source(ctx context.Context, namespace string, ref pin.Ref) client.Object {
	obj, key := locate(namespace, ref)
	if s.Sources.Get(ctx, key, obj, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	return obj
}

// locate returns an empty object of the ref's kind, and its key.
func locate(namespace string, ref pin.Ref) (client.Object, types.NamespacedName) {
	kind, name := ref.Split()
	return observe.DataKinds[kind](), types.NamespacedName{Namespace: namespace, Name: name}
}

// each visits what a cache holds of several kinds. The objects share memory with it, and must not be changed.
func each(ctx context.Context, reader client.Reader, visit func(client.Object), lists []client.ObjectList, options ...client.ListOption) error {
	var errs []error
	for _, list := range lists {
		errs = append(errs, reader.List(ctx, list, append(slices.Clip(options), client.UnsafeDisableDeepCopy)...),
			meta.EachListItem(list, func(item runtime.Object) error { visit(item.(client.Object)); return nil }))
	}
	return errors.Join(errs...)
}

func dataLists() []client.ObjectList {
	return []client.ObjectList{&corev1.SecretList{}, &corev1.ConfigMapList{}}
}

// readers returns the workloads that read a source.
func (s *Stager) readers(ctx context.Context, namespace string, source pin.Ref) (all []pin.Workload, err error) {
	err = each(ctx, s.Client, func(obj client.Object) { all = append(all, s.workloadOf(ctx, obj)) },
		health.WorkloadLists(), client.InNamespace(namespace), client.MatchingFields{readsIndex: string(source)})
	return all, err
}

func (s *Stager) workloadOf(ctx context.Context, obj client.Object) pin.Workload {
	w, account := pin.WorkloadOf(obj), &corev1.ServiceAccount{}
	key := client.ObjectKey{Namespace: obj.GetNamespace(), Name: w.Account()}
	if s.Client.Get(ctx, key, account, client.UnsafeDisableDeepCopy) == nil && limitsSecrets(account) {
		w.Obstacle = "enforce-mountable-secrets"
	}
	return w
}

// listOf recalls a list that a Namespace has lost, as it does when it is replaced. Without the list, every workload
// would seem to hold the latest revision.
func (s *Stager) listOf(namespace *corev1.Namespace) pin.List {
	if text, known := s.lists.Load(namespace.Name); known && namespace.Annotations[pin.Annotation] == "" {
		return pin.ParseList(text.(string))
	}
	return pin.ListOf(namespace)
}

// shelf returns a namespace's list, and those of the listed copies that the cache has.
func (s *Stager) shelf(ctx context.Context, name string, sources ...pin.Ref) (pin.List, pin.Copies, error) {
	namespace, copies := &corev1.Namespace{}, pin.Copies{}
	err := client.IgnoreNotFound(s.Client.Get(ctx, client.ObjectKey{Name: name}, namespace, client.UnsafeDisableDeepCopy))
	list := s.listOf(namespace)
	for _, source := range sources {
		for _, copied := range list.Entries[source].Copies {
			if obj, key := locate(name, source.Sibling(copied.Name)); s.Copies.Get(ctx, key, obj, client.UnsafeDisableDeepCopy) == nil {
				copies[pin.RefOf(obj)] = obj
			}
		}
	}
	return list, copies, err
}
