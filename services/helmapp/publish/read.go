package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
	"github.com/quintet-dev/quintet/services/helmapp/internal/observe"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
)

// Chart is a version with its package.
type Chart struct {
	preview.Version
	// Metadata is the package's own Chart.yaml.
	Metadata v1alpha1.ChartMetadata `json:"metadata"`
	Audit    []v1alpha1.AuditRecord `json:"audit,omitempty"`
	Readme   string                 `json:"readme,omitempty"`
	Values   string                 `json:"values,omitempty"`
	// Bytes has the digest of the version.
	Bytes      []byte `json:"-"`
	Provenance []byte `json:"-"`
}

// Read returns a version. Its package has passed the operator's checks, and is the one that a pass would be for.
func (s Store) Read(ctx context.Context, selector Selector) (*Chart, error) {
	v, _, err := s.find(ctx, selector)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, v)
}

// ReadWithBase also returns the version to compare with: baseVersion if that is given, or else the last released one,
// which is nil if there is none.
func (s Store) ReadWithBase(ctx context.Context, selector Selector, baseVersion string) (chart, base *Chart, err error) {
	v, stored, err := s.find(ctx, selector)
	if err != nil {
		return nil, nil, err
	}
	other := lastReleased(v, stored)
	if baseVersion != "" {
		named, err := Selector{Chart: selector.Chart, Version: baseVersion}.named(stored)
		if err != nil {
			return nil, nil, err
		}
		other = &named[0]
		for i := range named {
			if plan.Outranks(&named[i], other) {
				other = &named[i]
			}
		}
	}
	if chart, err = s.read(ctx, v); err != nil || other == nil {
		return chart, nil, err
	}
	base, err = s.read(ctx, other)
	return chart, base, err
}

func (s Store) find(ctx context.Context, selector Selector) (v *plan.Version, stored []plan.Version, err error) {
	if stored, err = observe.VersionsOfChart(ctx, s.client, selector.Chart); err != nil {
		return nil, nil, err
	}
	named, err := selector.named(stored)
	switch {
	case err != nil:
		return nil, nil, err
	case len(named) > 1:
		return nil, nil, ambiguous(named)
	}
	return &named[0], stored, nil
}

// lastReleased returns the version that users would upgrade to v from: the highest served one below it, so that a fix
// for an old line is compared with that line. Failing that it is the nearest one above, and then a suspended one.
func lastReleased(v *plan.Version, stored []plan.Version) *plan.Version {
	for _, state := range []v1alpha1.State{v1alpha1.StateActive, v1alpha1.StateSuspended} {
		released := slices.DeleteFunc(slices.Clone(stored), func(other plan.Version) bool {
			_, published := plan.PublishedAt(&other)
			return !published || other.Status.State != state || other.Name == v.Name
		})
		slices.SortFunc(released, plan.ListOrder)
		below, _ := slices.BinarySearchFunc(released, *v, plan.ListOrder)
		if len(released) > 0 {
			return &released[min(below, len(released)-1)]
		}
	}
	return nil
}

func (s Store) read(ctx context.Context, v *plan.Version) (*Chart, error) {
	chosen := v.Revision()
	if err := s.reread(ctx, v); err != nil {
		return nil, err
	}
	pkg, err := observe.Package(ctx, v, s.bucket)
	switch {
	case v.Revision() != chosen:
		return nil, fmt.Errorf("%s has just changed; try again", title(v))
	case errors.Is(err, bucket.ErrNotFound) && s.bucket == nil:
		return nil, fmt.Errorf("the package of %s is not in its object; name the operator's bucket with --s3-endpoint", title(v))
	case err != nil:
		return nil, fmt.Errorf("read the package of %s: %w", title(v), err)
	case pkg.Digest != v.Spec.Digest:
		return nil, fmt.Errorf("the package of %s has the digest %s, but its spec says %.64q; see its status",
			title(v), pkg.Digest, v.Spec.Digest)
	}
	documents, err := archive.ReadDocuments(pkg.Bytes)
	return &Chart{
		Version: preview.Describe(v), Metadata: pkg.Metadata, Audit: v.Status.Audit,
		Readme: string(documents.Readme), Values: string(documents.Values), Bytes: pkg.Bytes, Provenance: v.Spec.Provenance,
	}, err
}
