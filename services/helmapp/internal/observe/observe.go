// Package observe reads the facts that plan decides from.
package observe

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
)

// App returns the app with the given name, or nil if there is none.
func App(ctx context.Context, reader client.Reader, name string) (*plan.App, error) {
	if name == "" {
		return nil, nil
	}
	app := &plan.App{}
	if err := reader.Get(ctx, client.ObjectKey{Name: name}, app); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return app, nil
}

// Origin returns the app that versions with the given app id belong to, or nil if there is none.
func Origin(ctx context.Context, reader client.Reader, id string) (*plan.App, error) {
	app, err := App(ctx, reader, id)
	if app != nil && app.IsCopy() {
		return nil, nil
	}
	return app, err
}

// Apps returns the family of an app id, without its versions.
func Apps(ctx context.Context, reader client.Reader, id string) (plan.Family, error) {
	origin, err := Origin(ctx, reader, id)
	if err != nil || id == "" {
		return plan.Family{}, err
	}
	twin, err := App(ctx, reader, id+v1alpha1.CopySuffix)
	if twin != nil && !twin.IsCopy() {
		return plan.Family{Origin: origin, Namesake: twin}, nil
	}
	return plan.Family{Origin: origin, Copy: twin}, err
}

// Family returns the whole family of an app id. It needs no field index, so reader may be uncached.
func Family(ctx context.Context, reader client.Reader, id string) (plan.Family, error) {
	family, err := Apps(ctx, reader, id)
	// No version can name an app whose name is too long for a label, and the server would refuse the selector.
	if err != nil || len(validation.IsValidLabelValue(id)) > 0 {
		return family, err
	}
	family.Versions, err = Versions(ctx, reader, client.MatchingLabels{v1alpha1.AppLabel: id})
	return family, err
}

// pageSize keeps a page of versions, each of which may hold a package, to a few megabytes.
const pageSize = 20

// Versions lists versions from an uncached reader, with their data dropped.
func Versions(ctx context.Context, reader client.Reader, opts ...client.ListOption) ([]plan.Version, error) {
	var versions []plan.Version
	for next := ""; ; {
		var page v1alpha1.HelmApplicationVersionList
		if err := reader.List(ctx, &page, append(opts, client.Limit(pageSize), client.Continue(next))...); err != nil {
			return nil, fmt.Errorf("list versions: %w", err)
		}
		for i := range page.Items {
			plan.DropData(&page.Items[i])
		}
		versions = append(versions, page.Items...)
		if next = page.Continue; next == "" {
			return versions, nil
		}
	}
}

// Bytes returns what is stored as the package of v, which must have its data. store may be nil.
func Bytes(ctx context.Context, v *plan.Version, store *bucket.Bucket) ([]byte, error) {
	if len(v.Spec.Data) > 0 {
		return v.Spec.Data, nil
	}
	if store == nil {
		return nil, plan.ErrNoPackage
	}
	raw, err := store.Get(ctx, plan.BucketKeys(v)...)
	switch {
	case errors.Is(err, bucket.ErrNotFound):
		return nil, plan.ErrNoPackage
	case err != nil && !errors.Is(err, bucket.ErrTooLarge):
		return nil, fmt.Errorf("%w: %w", plan.ErrBucketUnavailable, err)
	}
	return raw, err
}

// Package reads and checks the package of v, which must have its data. store may be nil.
func Package(ctx context.Context, v *plan.Version, store *bucket.Bucket) (*archive.Package, error) {
	raw, err := Bytes(ctx, v, store)
	if err != nil {
		return nil, err
	}
	return archive.Inspect(raw)
}
