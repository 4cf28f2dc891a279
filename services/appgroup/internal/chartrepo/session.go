// Package chartrepo resolves and downloads charts from HTTP(S) Helm repositories and OCI registries.
// Every error names its repository, and is worded for a status message.
package chartrepo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Repository says where charts are and how to get in.
type Repository struct {
	// URL starts with http://, https:// or oci://, and does not include the chart's name.
	URL         string
	Credentials Credentials
}

// IsOCI reports whether the repository is an OCI registry.
func (r Repository) IsOCI() bool { return strings.HasPrefix(r.URL, "oci://") }

// Chart is one version of a chart.
type Chart struct {
	Name string
	// Version is the repository's own spelling, which is the only one that Flux is sure to find.
	Version string
	// Digest is "sha256:<hex>" of the archive, or empty if the index gives none.
	Digest string
	// Host is set if the index spells the repository's host and port in another way.
	Host string

	kind string
}

// limits bound each request. The timeout covers its whole body.
type limits struct {
	timeout                time.Duration
	indexBytes, chartBytes int64
}

// Session reads each index or tag list once, and remembers the answer or the
// failure for as long as it lives. It is safe for concurrent use, a slow
// repository delays only the calls that name it, and it needs no closing.
type Session struct {
	limits   limits
	charts   []string
	archives Directory
	catalogs memo[string, catalog]
}

// catalog is what one repository offers to one set of credentials.
type catalog interface {
	// pick returns the version that Flux would take for a version or a range.
	pick(ctx context.Context, name, wanted string) (string, error)
	describe(ctx context.Context, name, version string) (Chart, error)
	download(ctx context.Context, name, version string) ([]byte, error)
}

// NewSession returns a session that has read nothing yet, and keeps what it downloads in archives. If charts are named,
// it can resolve only those, and holds no more of an index than they need. Its limits on size are Flux's own.
func NewSession(archives Directory, charts ...string) *Session {
	return &Session{charts: charts, archives: archives, limits: limits{timeout: time.Minute, indexBytes: 50 << 20, chartBytes: 10 << 20}}
}

// Resolve pins a version or a range (empty means "*") to the best version on
// offer. To learn whether a pinned version is still there, resolve it again
// and test for ErrNotFound.
func (s *Session) Resolve(ctx context.Context, repo Repository, name, version string) (Chart, error) {
	chart, _, err := s.resolve(ctx, repo, name, version)
	return chart, located(repo, err)
}

// Download returns the archive of a resolved chart, checked against its digest.
func (s *Session) Download(ctx context.Context, repo Repository, chart Chart) ([]byte, error) {
	if archive, kept := s.archives.read(chart.Digest); kept {
		return archive, nil
	}
	current, source, err := s.resolve(ctx, repo, chart.Name, chart.Version)
	if err != nil {
		return nil, located(repo, err)
	}
	archive, err := source.download(ctx, current.Name, current.Version)
	if err != nil {
		return nil, located(repo, err)
	}
	if want, got := cmp.Or(chart.Digest, current.Digest), Digest(archive); want != "" && got != want {
		return nil, located(repo, fmt.Errorf("the archive of %s %s has digest %s, not %s: it was replaced or damaged", chart.Name, chart.Version, got, want))
	}
	s.archives.Keep(ctx, archive)
	return archive, nil
}

// Digest returns an archive's digest in the form of Chart.Digest.
func Digest(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }

func (s *Session) resolve(ctx context.Context, repo Repository, name, wanted string) (Chart, catalog, error) {
	key := fmt.Sprintf("%q %q", strings.TrimRight(repo.URL, "/"), repo.Credentials)
	source, err := s.catalogs.get(key, func() (catalog, error) { return s.open(ctx, repo) })
	if err != nil {
		return Chart{}, nil, err
	}
	version, err := source.pick(ctx, name, strings.TrimSpace(wanted))
	if err != nil {
		return Chart{}, nil, err
	}
	chart, err := source.describe(ctx, name, version)
	if err == nil && chart.kind != "" && chart.kind != "application" {
		err = failf(ErrInvalid, "%s %s is a %s chart, which cannot be installed", name, version, chart.kind)
	}
	return chart, source, err
}

func (s *Session) open(ctx context.Context, repo Repository) (catalog, error) {
	base, err := url.Parse(repo.URL)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https" && !repo.IsOCI()) {
		return nil, failf(ErrInvalid, "the URL must start with http://, https:// or oci:// and name a host")
	}
	client, err := repo.Credentials.httpClient(s.limits.timeout)
	if err != nil {
		return nil, err
	}
	client.Transport = routed(ctx, client.Transport)
	if repo.IsOCI() {
		return newRegistry(base, repo.Credentials, client, s.limits)
	}
	source := &index{base: base.JoinPath("/"), credentials: repo.Credentials, client: client, limits: s.limits}
	return source, source.load(ctx, s.charts)
}

// memo computes each key's value once, without holding up other keys.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	once, _ := result.(func() (V, error))
	return once()
}
