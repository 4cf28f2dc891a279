package chartrepo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"

	"github.com/quintet-dev/quintet/pkg/guard"
)

// smallIndexBytes is how much of an index is read without waiting for a turn.
const smallIndexBytes = 1 << 20

// These are shared by all sessions, so that memory does not grow with their number.
var (
	downloads    singleflight.Group
	largeIndexes = semaphore.NewWeighted(2)
	// lastLargeIndexes holds taggedIndex values. One is reused only if its server says that it has not changed.
	lastLargeIndexes = lru.New(2)
)

type taggedIndex struct {
	etag    string
	entries indexEntries
}

// sharedEntries downloads the index, or joins a download of the same URL with the same credentials.
func (r *index) sharedEntries(ctx context.Context) (indexEntries, error) {
	key := Digest(fmt.Appendf(nil, "%q %q %v", r.base, r.credentials, r.limits))
	for {
		select {
		case <-ctx.Done():
			return nil, requestError("index.yaml", ctx.Err(), r.limits)
		case result := <-downloads.DoChan(key, func() (any, error) {
			var entries indexEntries
			err := guard.Recovered(func() (err error) {
				entries, err = r.fetchEntries(ctx, key)
				return err
			})()
			if ctx.Err() != nil {
				return nil, errAbandoned
			}
			return entries, err
		}):
			if !errors.Is(result.Err, errAbandoned) {
				entries, _ := result.Val.(indexEntries)
				return entries, result.Err
			}
			if ctx.Err() != nil {
				return nil, requestError("index.yaml", ctx.Err(), r.limits)
			}
		}
	}
}

// errAbandoned tells those who joined a download that its caller has left, so that one of them starts it again.
var errAbandoned = errors.New("abandoned")

func (r *index) fetchEntries(ctx context.Context, key string) (indexEntries, error) {
	const what = "index.yaml"
	cached, _ := lastLargeIndexes.Get(key)
	last, _ := cached.(taggedIndex)
	response, err := r.request(ctx, what, r.base.JoinPath(what), last.etag, errNotIndex)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNotModified {
		return last.entries, nil
	}

	body := &indexBody{ctx: ctx, Reader: response.Body, limits: r.limits}
	defer func() {
		if body.large {
			largeIndexes.Release(1)
		}
	}()
	entries, err := parseIndex(body)
	if body.err != nil {
		return nil, body.err
	}
	if etag := response.Header.Get("ETag"); err == nil && body.large && etag != "" {
		lastLargeIndexes.Add(key, taggedIndex{etag, entries})
	}
	return entries, err
}

// indexBody enforces the limit on size, and takes a turn among largeIndexes once the index proves to be one.
type indexBody struct {
	io.Reader
	ctx    context.Context
	limits limits
	size   int64
	large  bool
	// err is kept here, because the parsers hide why a read failed.
	err error
}

func (b *indexBody) Read(into []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err = b.Reader.Read(into)
	b.size += int64(n)
	if err == nil && !b.large && b.size > smallIndexBytes {
		err = largeIndexes.Acquire(b.ctx, 1)
		b.large = err == nil
	}
	switch {
	case b.size > b.limits.indexBytes:
		b.err = tooLarge("index.yaml", b.limits.indexBytes)
	case err != nil && !errors.Is(err, io.EOF):
		b.err = requestError("index.yaml", err, b.limits)
	default:
		return n, err
	}
	return 0, b.err
}
