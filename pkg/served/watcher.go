package served

import (
	"context"
	"fmt"
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// Watcher follows the CRDs of a fixed set of resources.
type Watcher struct {
	stores  map[schema.GroupVersionResource]cache.Store
	changed chan struct{}
}

// Watch follows the given resources until ctx ends, and returns once it has seen their present state.
// Each CRD is watched by name, so that RBAC can be limited to those names.
func Watch(ctx context.Context, config *rest.Config, resources []schema.GroupVersionResource) (*Watcher, error) {
	crds, err := apiextensionsclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("create a client for CRDs: %w", err)
	}
	w := &Watcher{stores: map[schema.GroupVersionResource]cache.Store{}, changed: make(chan struct{}, 1)}
	var synced []cache.InformerSynced
	for _, resource := range resources {
		byName := fields.OneTermEqualSelector("metadata.name", resource.GroupResource().String())
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(crds.RESTClient(), "customresourcedefinitions", metav1.NamespaceAll, byName),
			ObjectType:    &apiextensionsv1.CustomResourceDefinition{},
			Handler: cache.ResourceEventHandlerFuncs{
				AddFunc:    func(any) { w.notify() },
				UpdateFunc: func(_, _ any) { w.notify() },
				DeleteFunc: func(any) { w.notify() },
			},
		})
		w.stores[resource] = store
		synced = append(synced, informer.HasSynced)
		go informer.RunWithContext(ctx)
	}
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return nil, ctx.Err()
	}
	return w, nil
}

func (w *Watcher) notify() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// Current returns what is served now.
func (w *Watcher) Current() (APIs, error) {
	apis := APIs{}
	for resource, store := range w.stores {
		for _, item := range store.List() {
			api, ok, err := FromCRD(item.(*apiextensionsv1.CustomResourceDefinition), resource.Version)
			if err != nil {
				return nil, err
			}
			if ok {
				apis[resource] = api
			}
		}
	}
	return apis, nil
}

// WaitForChange returns when what is served differs from apis, or when ctx ends.
// It must not be called twice at once.
func (w *Watcher) WaitForChange(ctx context.Context, apis APIs) {
	for {
		now, err := w.Current()
		if err != nil || !maps.EqualFunc(now, apis, func(a, b API) bool { return a.revision == b.revision }) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-w.changed:
		}
	}
}
