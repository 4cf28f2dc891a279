package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// shared is what the loops have in common. None of it needs to survive the process.
type shared struct {
	cluster observe.Cluster
	clock   clock.PassiveClock
	fleet   *fanout.Fleet
	hasFlux bool
	// workloads is nil without Flux.
	workloads *health.Workloads
	// fluxReinstalls is [plan.Catalog.FluxReinstalls].
	fluxReinstalls bool
	// attempts holds the plan.Attempts on each release, by namespace/name.
	attempts sync.Map
	// pinRefusals holds the status.Outcome of each definition for whose pin a write is refused, by Kind/name.
	pinRefusals sync.Map

	decoded atomic.Pointer[decodedCatalog]
}

func (s *shared) attemptsOn(release string) plan.Attempts {
	known, _ := s.attempts.Load(release)
	attempts, _ := known.(plan.Attempts)
	return attempts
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
		last.FluxReinstalls = s.fluxReinstalls
		for _, d := range last.Definitions {
			// The operator's defaults can stage a definition too, and an older Flux may not serve what a pin needs.
			d.PinByDefault = plan.PinsByDefault(s.fleet.PolicyOf(d.Object)) && s.cluster.CanPin(d)
		}
		s.decoded.Store(last)
	}
	return last.Catalog, nil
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
