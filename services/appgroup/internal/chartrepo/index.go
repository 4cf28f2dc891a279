package chartrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// index is an HTTP(S) Helm repository.
type index struct {
	base        *url.URL
	credentials Credentials
	client      *http.Client
	limits      limits
	entries     indexEntries
}

// load reads the index. If charts are named, it keeps the versions of only those.
func (r *index) load(ctx context.Context, charts []string) error {
	all, err := r.sharedEntries(ctx)
	r.entries = indexEntries{}
	for name, versions := range all {
		r.entries[name] = nil
		if len(charts) == 0 || slices.Contains(charts, name) {
			r.entries[name] = versions
		}
	}
	return err
}

func (r *index) pick(_ context.Context, name, wanted string) (string, error) {
	entries, ok := r.entries[name]
	if !ok {
		return "", failf(ErrNotFound, "the index has no chart %q%s", name, r.suggest(name))
	}
	// Of two builds of one version, Flux takes the one that was created last.
	var versions []string
	for _, entry := range slices.SortedFunc(slices.Values(entries), func(a, b indexEntry) int {
		return cmp.Or(cmp.Compare(a.created, b.created), cmp.Compare(a.version, b.version))
	}) {
		versions = append(versions, entry.version)
	}
	return pickVersion(name, wanted, versions, isSemver)
}

// suggest names the charts whose names are like the given one.
func (r *index) suggest(name string) string {
	start := strings.ToLower(name[:min(3, len(name))])
	similar := slices.DeleteFunc(slices.Sorted(maps.Keys(r.entries)), func(other string) bool {
		return !strings.Contains(strings.ToLower(other), start)
	})
	if len(similar) == 0 {
		return ""
	}
	return "; it has " + strings.Join(similar[:min(5, len(similar))], ", ")
}

// entry returns a version that pick has chosen.
func (r *index) entry(name, version string) indexEntry {
	entries := r.entries[name]
	return entries[slices.IndexFunc(entries, func(e indexEntry) bool { return e.version == version })]
}

func (r *index) describe(_ context.Context, name, version string) (Chart, error) {
	entry := r.entry(name, version)
	found := Chart{Name: name, Version: version, kind: entry.chartType}
	if entry.digest != "" {
		found.Digest = "sha256:" + strings.TrimPrefix(strings.ToLower(entry.digest), "sha256:")
	}
	target, err := r.archiveURL(name, version)
	if err == nil && target.Host != r.base.Host && origin(target) == origin(r.base) {
		found.Host = target.Host
	}
	return found, err
}

func (r *index) archiveURL(name, version string) (*url.URL, error) {
	link, err := url.Parse(r.entry(name, version).url)
	if err != nil {
		return nil, failf(errNotIndex, "the index gives a malformed URL for %s %s", name, version)
	}
	target := r.base.ResolveReference(link)
	if !link.IsAbs() && link.Host == "" && link.RawQuery == "" {
		// A token in the repository's query is needed for its archives too.
		target.RawQuery = r.base.RawQuery
	}
	if target.Scheme != "http" && target.Scheme != "https" {
		return nil, failf(ErrInvalid, "the index sends %s %s to %s, where Flux cannot follow; set chart.url to that repository",
			name, version, withoutSecrets(target))
	}
	return target, nil
}

// origin is the same whether or not an address spells out its scheme's default port.
func origin(address *url.URL) [3]string {
	defaultPort := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	return [3]string{address.Scheme, strings.ToLower(address.Hostname()), cmp.Or(address.Port(), defaultPort)}
}

func withoutSecrets(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func (r *index) download(ctx context.Context, name, version string) ([]byte, error) {
	target, err := r.archiveURL(name, version)
	if err != nil {
		return nil, err
	}
	what := withoutSecrets(target)
	response, err := r.request(ctx, what, target, "", ErrNotFound)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	archive, err := io.ReadAll(io.LimitReader(response.Body, r.limits.chartBytes+1))
	if err != nil {
		return nil, requestError(what, err, r.limits)
	}
	if int64(len(archive)) > r.limits.chartBytes {
		return nil, tooLarge(what, r.limits.chartBytes)
	}
	return archive, nil
}

// request returns a response with the status 200, or 304 if the content still has the given ETag.
func (r *index) request(ctx context.Context, what string, target *url.URL, etag string, ifMissing error) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, requestError(what, err, r.limits)
	}
	// An index may point anywhere; the password is for the repository alone.
	if c := r.credentials; c.HasPassword() && origin(target) == origin(r.base) {
		request.SetBasicAuth(string(c["username"]), string(c["password"]))
	}
	if etag != "" {
		request.Header.Set("If-None-Match", etag)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, requestError(what, err, r.limits)
	}
	if response.StatusCode != http.StatusOK && (response.StatusCode != http.StatusNotModified || etag == "") {
		_ = response.Body.Close()
		return nil, statusError(what, response.StatusCode, ifMissing)
	}
	return response, nil
}

func tooLarge(what string, limit int64) error {
	return failf(errTooLarge, "%s is larger than the limit of %d bytes", what, limit)
}

// requestError words a transport failure the same way each time, so that a
// status which quotes it is not rewritten for a new local port number.
func requestError(what string, err error, limits limits) error {
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return failf(context.DeadlineExceeded, "%s: no complete answer within %s", what, limits.timeout)
	}
	if failed, ok := errors.AsType[*net.DNSError](err); ok {
		return failf(err, "%s: cannot resolve the host %s", what, failed.Name)
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s: %w", what, failed.Err)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", what, err)
}
