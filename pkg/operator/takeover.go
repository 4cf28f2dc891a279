package operator

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/quintet-dev/quintet/pkg/guard"
)

const (
	// takeoverPageSize is small because a page holds whole objects, chart archives included.
	takeoverPageSize = 50
	takeoverPoll     = 50 * time.Millisecond
	takeoverRetry    = time.Second
)

// takeover holds a new leader's controllers back until its caches are as new as the API server was when it won.
// They filled while another replica led. If the cache of a source is behind and that of its targets is not, the
// last leader's moves look like drift, and no guard on a target's version would stop their being undone.
type takeover struct {
	log      logr.Logger
	caughtUp sync.Once

	mu     sync.Mutex
	caches []followed
}

// followed is one cache, and the way to list what it should hold.
type followed struct {
	informer toolscache.SharedIndexInformer
	lister   toolscache.ListerWithContext
}

// Add adds a runnable to the manager. With leader election, a controller starts only once the caches are current.
func (m *Manager) Add(runnable manager.Runnable) error {
	if _, reconciles := runnable.(controller.Controller); !reconciles || m.takeover == nil {
		return m.Manager.Add(runnable)
	}
	return m.Manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if m.takeover.caughtUp.Do(func() { m.takeover.catchUp(ctx) }); ctx.Err() != nil {
			return nil
		}
		return runnable.Start(ctx)
	}))
}

func (t *takeover) newInformer(lw toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
	informer := toolscache.NewSharedIndexInformer(lw, kind, resync, indexers)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.caches = append(t.caches, followed{informer, toolscache.ToListerWithContext(lw)})
	return informer
}

// catchUp returns when every cache is current, or ctx has ended.
func (t *takeover) catchUp(ctx context.Context) {
	t.mu.Lock()
	caches := slices.Clone(t.caches)
	t.mu.Unlock()
	t.log.Info("Elected; waiting for the caches to show all that the last leader saw")
	for _, cache := range caches {
		_ = wait.PollUntilContextCancel(ctx, takeoverRetry, true, func(ctx context.Context) (bool, error) {
			err := cache.catchUp(ctx)
			if err != nil && ctx.Err() == nil {
				t.log.Error(err, "Cannot compare a cache with the API server; trying again")
			}
			return err == nil, nil
		})
	}
}

// catchUp cannot just wait for the list's own version, which a watch of a quiet kind takes a minute to reach.
func (f followed) catchUp(ctx context.Context) error {
	var listedAt, newest string
	existing := sets.New[toolscache.ObjectName]()
	pages := pager.New(func(ctx context.Context, position metav1.ListOptions) (runtime.Object, error) {
		page, err := f.lister.ListWithContext(ctx, position)
		if list, ok := page.(metav1.ListInterface); ok && err == nil {
			listedAt = list.GetResourceVersion()
		}
		return page, err
	})
	pages.PageSize, pages.PageBufferSize = takeoverPageSize, 0
	err := pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		obj := item.(metav1.Object)
		existing.Insert(toolscache.MetaObjectToName(obj))
		if newest == "" || guard.Newer(obj.GetResourceVersion(), newest) {
			newest = obj.GetResourceVersion()
		}
		return nil
	})
	if err != nil {
		return err
	}

	deleted := func(item any) bool {
		obj, ok := item.(metav1.Object)
		return ok && !existing.Has(toolscache.MetaObjectToName(obj)) && !guard.Newer(obj.GetResourceVersion(), listedAt)
	}
	return wait.PollUntilContextCancel(ctx, takeoverPoll, true, func(context.Context) (bool, error) {
		store := f.informer.GetStore()
		reached := cmp.Or(store.LastStoreSyncResourceVersion(), f.informer.LastSyncResourceVersion())
		return !guard.Newer(newest, reached) && !slices.ContainsFunc(store.List(), deleted), nil
	})
}
