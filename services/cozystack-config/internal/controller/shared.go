package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// shared is what the loops have in common. None of it needs to survive the process.
type shared struct {
	cluster observe.Cluster
	// gate is nil without Flux.
	gate             *rollout.Gate
	writes           writeLog
	releaseQueue     operator.Inbox
	definitionQueues map[string]*operator.Inbox

	decoded atomic.Pointer[decodedCatalog]
}

type decodedCatalog struct {
	*plan.Catalog
	versions map[types.UID]string
}

// catalog returns the cached definitions, and decodes them again only when one has changed.
func (s *shared) catalog(ctx context.Context) (*plan.Catalog, error) {
	objects, err := s.cluster.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	versions := make(map[types.UID]string, len(objects))
	for _, obj := range objects {
		versions[obj.GetUID()] = obj.GetResourceVersion()
	}
	last := s.decoded.Load()
	if last == nil || !maps.Equal(last.versions, versions) {
		last = &decodedCatalog{plan.NewCatalog(objects), versions}
		s.decoded.Store(last)
	}
	return last.Catalog, nil
}

func releaseKey(name string) types.NamespacedName {
	namespace, name, _ := strings.Cut(name, "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}

func definitionRequest(name string) reconcile.Request {
	return reconcile.Request{NamespacedName: types.NamespacedName{Name: name}}
}

// guardedPatch writes patch unless obj has changed since it was read, and returns the resulting resourceVersion.
func guardedPatch(ctx context.Context, c client.Writer, kind schema.GroupVersionKind, obj client.Object, patch plan.Patch) (string, error) {
	patch.Set(obj.GetResourceVersion(), "metadata", "resourceVersion")
	body, err := json.Marshal(patch)
	if err != nil {
		return "", fmt.Errorf("encode the patch: %w", err)
	}
	reply := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName()}}
	reply.SetGroupVersionKind(kind)
	err = c.Patch(ctx, reply, client.RawPatch(types.MergePatchType, body))
	return reply.ResourceVersion, err
}
