package guard

import (
	"context"
	"errors"
	"fmt"
	"path"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// maxConflicts in a row take an operator some ten seconds, which no race and no healthy cache lasts.
	maxConflicts = 8
	// maxRemembered is far more writes than a cache is ever behind.
	maxRemembered = 2048
)

// Client is an operator's client. Each write that the API server rejects fails with a [WriteError].
type Client struct {
	client.Client
	confidential bool
	// conflicts counts those in a row by object name, and written holds the newest resourceVersion by UID.
	conflicts, written *lru.Cache
}

// NewClient wraps c. With confidential, every object is treated as a Secret.
func NewClient(c client.Client, confidential bool) *Client {
	return &Client{c, confidential, lru.New(maxRemembered), lru.New(maxRemembered)}
}

// Current returns [ErrStale] if a cached object is older than our own last write to it. A write that rested on it
// would only conflict, and a decision about another object would be wrong.
func (c *Client) Current(cached client.Object) error {
	if written, ok := c.written.Get(cached.GetUID()); ok && Newer(written.(string), cached.GetResourceVersion()) {
		return ErrStale
	}
	return nil
}

// Newer reports whether one resourceVersion is after another. It is false for any that cannot be compared.
func Newer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err == nil && order > 0
}

// Create implements client.Writer.
func (c *Client) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	return c.note(obj, "", c.Client.Create(ctx, obj, opts...))
}

// Update implements client.Writer.
func (c *Client) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return c.note(obj, "", c.Client.Update(ctx, obj, opts...))
}

// Patch implements client.Writer.
func (c *Client) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.note(obj, "", c.Client.Patch(ctx, obj, patch, opts...))
}

// Delete implements client.Writer.
func (c *Client) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	if err := c.Client.Delete(ctx, obj, opts...); err != nil {
		return c.note(obj, "the deletion of ", err)
	}
	return nil
}

// Status implements client.StatusClient.
func (c *Client) Status() client.SubResourceWriter { return statusWriter{c.Client.Status(), c} }

type statusWriter struct {
	client.SubResourceWriter
	owner *Client
}

func (w statusWriter) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
	return w.owner.note(obj, "the status of ", w.SubResourceWriter.Patch(ctx, obj, patch, opts...))
}

func (c *Client) note(obj client.Object, part string, err error) error {
	type identity struct {
		part string
		types.NamespacedName
		kind string
	}
	kind, _ := c.GroupVersionKindFor(obj) // the write has failed already if the type is unknown
	id := identity{part, client.ObjectKeyFromObject(obj), kind.Kind}
	if err == nil {
		c.conflicts.Remove(id)
		c.written.Add(obj.GetUID(), obj.GetResourceVersion())
		return nil
	}
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) {
		return err
	}
	failure := &WriteError{
		Object: fmt.Sprintf("%s%s %s", part, kind.Kind, path.Join(obj.GetNamespace(), obj.GetName())),
		cause:  err, answer: answer.Status(), confidential: c.confidential || kind.Kind == "Secret",
	}
	if apierrors.IsConflict(err) {
		known, _ := c.conflicts.Get(id)
		count, _ := known.(int)
		c.conflicts.Add(id, count+1)
		failure.endless = count+1 >= maxConflicts
	}
	return failure
}
