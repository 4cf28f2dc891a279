package repo

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

const (
	concurrentLoads = 4
	loadTimeout     = time.Minute
)

// errGone means that the bytes that the index promised do not exist, as opposed to being out of reach.
var errGone = errors.New("the package is missing or has changed")

// packages reads packages on demand, and returns only bytes that have the digest in the index.
type packages struct {
	live   client.Reader
	writer client.Writer
	store  *bucket.Bucket
	recent *archive.Cache
	flight singleflight.Group
	loads  *semaphore.Weighted
	// sizes remembers the size of each package that has been read, by digest. No object records it.
	sizes sync.Map
}

// size reads the package the first time that it is asked about it.
func (p *packages) size(ctx context.Context, listed *plan.Version) (int, error) {
	if size, known := p.sizes.Load(listed.Spec.Digest); known {
		return size.(int), nil
	}
	data, err := p.get(ctx, listed)
	if err == nil {
		p.sizes.Store(listed.Spec.Digest, len(data))
	}
	return len(data), err
}

func (p *packages) get(ctx context.Context, listed *plan.Version) ([]byte, error) {
	if data, ok := p.recent.Get(listed.Spec.Digest); ok {
		return data, nil
	}
	data, err, _ := p.flight.Do(listed.Spec.Digest, func() (any, error) {
		// Other requests share this load, so it must outlive the one that began it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
		defer cancel()
		return p.load(ctx, listed)
	})
	return data.([]byte), err
}

func (p *packages) load(ctx context.Context, listed *plan.Version) ([]byte, error) {
	if err := p.loads.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.loads.Release(1)

	v := &plan.Version{}
	if err := p.live.Get(ctx, client.ObjectKeyFromObject(listed), v); apierrors.IsNotFound(err) {
		return nil, errGone
	} else if err != nil {
		return nil, err
	}
	raw, err := observe.Bytes(ctx, v, p.store)
	if errors.Is(err, bucket.ErrUnavailable) {
		return nil, err
	}
	data, intact := archive.Verify(raw, listed.Spec.Digest)
	if !intact {
		err := p.withdraw(ctx, v)
		return nil, errors.Join(errGone, err)
	}
	p.recent.Add(listed.Spec.Digest, data)
	return data, nil
}

// withdraw takes v out of the index of every replica, and has the leader check it again and say what is wrong.
func (p *packages) withdraw(ctx context.Context, v *plan.Version) error {
	if !plan.Live(v) {
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:null}}}`,
		v.ResourceVersion, v1alpha1.CheckedAnnotation)
	return p.writer.Patch(ctx, v, client.RawPatch(types.MergePatchType, patch))
}
