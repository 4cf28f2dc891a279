package chartrepo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// index is an HTTP(S) Helm repository.
type index struct {
	base        *url.URL
	credentials Credentials
	client      *http.Client
	limits      Limits
	entries     map[string][]indexEntry
}

// indexEntry keeps only what resolving needs, as public indexes run to tens of megabytes.
type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest"  yaml:"digest"`
	Type    string   `json:"type"    yaml:"type"`
	URLs    []string `json:"urls"    yaml:"urls"`
	Removed bool     `json:"removed" yaml:"removed"`
}

func loadIndex(ctx context.Context, base *url.URL, credentials Credentials, client *http.Client, limits Limits) (catalog, error) {
	repo := &index{base: base.JoinPath("/"), credentials: credentials, client: client, limits: limits}
	body, err := repo.get(ctx, "index.yaml", base.JoinPath("index.yaml"), limits.IndexBytes, ErrNotIndex)
	if err != nil {
		return nil, err
	}
	var file struct {
		APIVersion string                  `json:"apiVersion" yaml:"apiVersion"`
		Entries    map[string][]indexEntry `json:"entries"    yaml:"entries"`
	}
	unmarshal := yaml.Unmarshal
	if json.Valid(body) {
		unmarshal = json.Unmarshal
	}
	// The parser's own error is left out: it quotes the body, which may be any page that the operator can reach.
	if unmarshal(body, &file) != nil || file.APIVersion == "" {
		return nil, failf(ErrNotIndex, "index.yaml is not a repository index (it reads as %s)", http.DetectContentType(body))
	}
	repo.entries = file.Entries
	return repo, nil
}

func (r *index) versions(_ context.Context, name string) ([]string, error) {
	entries, ok := r.entries[name]
	if !ok {
		return nil, failf(ErrNotFound, "the index has no chart %q%s", name, r.suggest(name))
	}
	var versions []string
	for _, entry := range entries {
		if entry.usable() {
			versions = append(versions, entry.Version)
		}
	}
	return versions, nil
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

func (e indexEntry) usable() bool { return !e.Removed && len(e.URLs) > 0 }

// entry returns a version that versions has listed.
func (r *index) entry(name, version string) indexEntry {
	entries := r.entries[name]
	return entries[slices.IndexFunc(entries, func(e indexEntry) bool { return e.usable() && e.Version == version })]
}

func (r *index) describe(_ context.Context, name, version string) (description, error) {
	entry := r.entry(name, version)
	found := description{chartType: entry.Type}
	if entry.Digest != "" {
		found.digest = "sha256:" + strings.TrimPrefix(strings.ToLower(entry.Digest), "sha256:")
	}
	return found, nil
}

func (r *index) download(ctx context.Context, name, version string) ([]byte, error) {
	link, err := url.Parse(r.entry(name, version).URLs[0])
	if err != nil {
		return nil, failf(ErrNotIndex, "the index gives a malformed URL for %s %s", name, version)
	}
	target := r.base.ResolveReference(link)
	if !link.IsAbs() && link.Host == "" && link.RawQuery == "" {
		// A token in the repository's query is needed for its archives too.
		target.RawQuery = r.base.RawQuery
	}
	shown := url.URL{Scheme: target.Scheme, Host: target.Host, Path: target.Path}
	if target.Scheme != "http" && target.Scheme != "https" {
		return nil, failf(ErrInvalid, "the index sends %s %s to %s; use that repository's own URL", name, version, &shown)
	}
	return r.get(ctx, shown.String(), target, r.limits.ChartBytes, ErrNotFound)
}

func (r *index) get(ctx context.Context, what string, target *url.URL, limit int64, ifMissing error) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, requestError(what, err, r.limits)
	}
	// An index may point anywhere; the password is for the repository alone.
	if c := r.credentials; c.Username+c.Password != "" && target.Scheme == r.base.Scheme && target.Host == r.base.Host {
		request.SetBasicAuth(c.Username, c.Password)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, requestError(what, err, r.limits)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(what, response.StatusCode, ifMissing)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if err != nil {
		return nil, requestError(what, err, r.limits)
	}
	if int64(len(body)) > limit {
		return nil, tooLarge(what, limit)
	}
	return body, nil
}

func tooLarge(what string, limit int64) error {
	return failf(ErrTooLarge, "%s is larger than the limit of %d bytes", what, limit)
}

// requestError words a transport failure the same way each time, so that a
// status which quotes it is not rewritten for a new local port number.
func requestError(what string, err error, limits Limits) error {
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return failf(context.DeadlineExceeded, "%s: no complete answer within %s", what, limits.Timeout)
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
