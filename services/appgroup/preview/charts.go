package preview

import (
	"context"
	"net/http"

	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
)

// ErrNoSuchChart is the cause of an error from a repository that answers, and has no such chart or version.
var ErrNoSuchChart = chartrepo.ErrNotFound

// WithRoute returns a context in which this package reaches chart repositories through route.
func WithRoute(ctx context.Context, route func(direct http.RoundTripper) http.RoundTripper) context.Context {
	return chartrepo.WithRoute(ctx, route)
}

// Repositories finds charts as the operator does, and reads each index once. It is safe for concurrent use.
type Repositories struct{ session *chartrepo.Session }

// NewRepositories contacts nothing.
func NewRepositories() *Repositories { return &Repositories{chartrepo.NewSession("")} }

// Chart is a version that a repository has.
type Chart struct {
	Version string
	// Download returns its archive, checked against the repository's digest.
	Download func(context.Context) ([]byte, error)
}

// Resolve picks the version that Flux would for a version or a range. credentials is the data of Flux's Secrets.
func (r *Repositories) Resolve(
	ctx context.Context, url string, credentials map[string][]byte, name, version string,
) (Chart, error) {
	repository := chartrepo.Repository{URL: url, Credentials: credentials}
	resolved, err := r.session.Resolve(ctx, repository, name, version)
	download := func(ctx context.Context) ([]byte, error) { return r.session.Download(ctx, repository, resolved) }
	return Chart{resolved.Version, download}, err
}
