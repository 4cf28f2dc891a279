// Package observe reads the facts that plan decides from.
package observe

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/paging"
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
	storeCopy, err := App(ctx, reader, id+v1alpha1.CopySuffix)
	if storeCopy != nil && !storeCopy.IsCopy() {
		return plan.Family{Origin: origin, Namesake: storeCopy}, nil
	}
	return plan.Family{Origin: origin, Copy: storeCopy}, err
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

// ChartOwner returns the owner of the chart name that versions share, or nil if the name is free.
func ChartOwner(ctx context.Context, reader client.Reader, versions []plan.Version) (*plan.ChartOwner, error) {
	first := plan.FirstOfChart(versions)
	if first == nil {
		return nil, nil
	}
	app, err := Origin(ctx, reader, first.AppID())
	return plan.OwnerThrough(first, app), err
}

// pageSize bounds the memory for a page of versions, each of which may hold a package.
const pageSize = 10

// Versions lists versions from an uncached reader, with their data dropped.
func Versions(ctx context.Context, reader client.Reader, opts ...client.ListOption) ([]plan.Version, error) {
	var versions []plan.Version
	err := paging.Each(ctx, reader, &v1alpha1.HelmApplicationVersionList{}, func(v *plan.Version) error {
		plan.DropData(v)
		versions = append(versions, *v)
		return nil
	}, append(opts, client.Limit(pageSize))...)
	if err != nil {
		return nil, fmt.Errorf("list versions: %w", err)
	}
	return versions, nil
}

// VersionsOfChart is Versions for one chart name, and downloads no other chart's packages if the CRD allows that.
func VersionsOfChart(ctx context.Context, reader client.Reader, chart string) ([]plan.Version, error) {
	versions, err := Versions(ctx, reader, client.MatchingFields{"spec.name": chart})
	if !apierrors.IsBadRequest(err) {
		return versions, err
	}
	// KubeSphere's CRD has no selectable fields.
	versions, err = Versions(ctx, reader)
	return slices.DeleteFunc(versions, func(v plan.Version) bool { return v.Spec.Name != chart }), err
}

// Bytes returns what is stored as the package of v, which must have its data. store may be nil.
func Bytes(ctx context.Context, v *plan.Version, store *bucket.Bucket) ([]byte, error) {
	if len(v.Spec.Data) > 0 {
		return v.Spec.Data, nil
	}
	if store == nil {
		return nil, bucket.ErrNotFound
	}
	return store.Get(ctx, plan.BucketKeys(v)...)
}

// Package reads and checks the package of v, which must have its data. store may be nil.
func Package(ctx context.Context, v *plan.Version, store *bucket.Bucket) (*archive.Package, error) {
	raw, err := Bytes(ctx, v, store)
	if err != nil {
		return nil, err
	}
	return archive.Inspect(raw)
}
