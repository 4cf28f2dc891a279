package chartrepo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	dockerconfig "oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

const (
	chartLayerType       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayerType = "application/tar+gzip"
	maxMetadataBytes     = 1 << 20
)

// registry is a path in an OCI registry, below which each chart is a repository.
type registry struct {
	base      *url.URL
	client    *auth.Client
	plainHTTP bool
	limits    limits
	tags      memo[string, []string]
	artifacts memo[[2]string, artifact]
}

type artifact struct {
	archive   ocispec.Descriptor
	chartType string
}

// PlainHTTP reports whether an OCI registry is reached without TLS, which Flux
// has to be told. That is so only on loopback, and with no CA or client certificate.
func (r Repository) PlainHTTP() bool {
	base, err := url.Parse(r.URL)
	if err != nil || !r.IsOCI() || r.Credentials.HasTLS() {
		return false
	}
	return base.Hostname() == "localhost" || net.ParseIP(base.Hostname()).IsLoopback()
}

func newRegistry(base *url.URL, credentials Credentials, client *http.Client, limits limits) (*registry, error) {
	login, err := credentials.registryLogin(base.Host)
	if err != nil {
		return nil, err
	}
	return &registry{
		base:      base,
		client:    &auth.Client{Client: client, Cache: auth.NewCache(), Credential: auth.StaticCredential(base.Host, login)},
		plainHTTP: Repository{URL: base.String(), Credentials: credentials}.PlainHTTP(),
		limits:    limits,
	}, nil
}

func (c Credentials) registryLogin(host string) (auth.Credential, error) {
	if len(c[".dockerconfigjson"]) == 0 {
		return auth.Credential{Username: string(c["username"]), Password: string(c["password"])}, nil
	}
	// The library's errors may quote the Secret.
	logins, err := dockerconfig.NewMemoryStoreFromDockerConfig(c[".dockerconfigjson"])
	if err != nil {
		return auth.EmptyCredential, failf(ErrInvalid, ".dockerconfigjson in the Secret is not a Docker configuration")
	}
	login, _ := logins.Get(context.Background(), host) // it only looks into a map
	if login == auth.EmptyCredential {
		return login, fmt.Errorf(".dockerconfigjson in the Secret has no login for %s", host)
	}
	return login, nil
}

// with runs requests for one chart under a single deadline, since tokens and pages make each call several.
func (r *registry) with(ctx context.Context, name, what string, do func(context.Context, *remote.Repository) error) error {
	repo, err := remote.NewRepository(path.Join(r.base.Host, r.base.Path, name))
	if err != nil {
		return failf(ErrInvalid, "chart %q: %v", name, err)
	}
	repo.Client, repo.PlainHTTP = r.client, r.plainHTTP
	ctx, cancel := context.WithTimeout(ctx, r.limits.timeout)
	defer cancel()

	err = do(ctx, repo)
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return statusError(what, response.StatusCode, ErrNotFound)
	}
	_, explained := errors.AsType[failure](err)
	switch {
	case err == nil || explained:
		return err
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return statusError(what, http.StatusUnauthorized, nil)
	case errors.Is(err, errdef.ErrNotFound):
		return statusError(what, http.StatusNotFound, ErrNotFound)
	case errors.Is(err, content.ErrMismatchedDigest):
		return fmt.Errorf("%s does not match its digest", what)
	default:
		return requestError(what, err, r.limits)
	}
}

// pick needs no tag list for an exact version, since some registries serve none.
func (r *registry) pick(ctx context.Context, name, wanted string) (string, error) {
	var missing error
	if isSemver(wanted) {
		if _, missing = r.artifact(ctx, name, wanted); !errors.Is(missing, ErrNotFound) {
			return wanted, missing
		}
	}
	offered, err := r.versions(ctx, name)
	if err != nil {
		return "", cmp.Or(missing, err)
	}
	// Helm leaves a tag such as v1.0.0 out of a range, but Flux can pull it by name.
	return pickVersion(name, wanted, offered, isStrictSemver)
}

// versions lists the tags that Flux can be asked for. It would take any other, such as 1.2, for a range.
func (r *registry) versions(ctx context.Context, name string) ([]string, error) {
	return r.tags.get(name, func() ([]string, error) {
		var versions []string
		var size int64
		what := "the tag list of " + name
		err := r.with(ctx, name, what, func(ctx context.Context, repo *remote.Repository) error {
			return repo.Tags(ctx, "", func(page []string) error {
				for _, tag := range page {
					size += int64(len(tag))
					// A tag cannot hold a plus sign, so Helm writes an underscore.
					if version := strings.ReplaceAll(tag, "_", "+"); isSemver(version) {
						versions = append(versions, version)
					}
				}
				if size > r.limits.indexBytes {
					return tooLarge(what, r.limits.indexBytes)
				}
				return nil
			})
		})
		return versions, err
	})
}

func (r *registry) artifact(ctx context.Context, name, version string) (artifact, error) {
	return r.artifacts.get([2]string{name, version}, func() (artifact, error) {
		var found artifact
		what := fmt.Sprintf("the manifest of %s %s", name, version)
		err := r.with(ctx, name, what, func(ctx context.Context, repo *remote.Repository) error {
			root, err := repo.Resolve(ctx, strings.ReplaceAll(version, "+", "_"))
			if err != nil {
				return err
			}
			var manifest ocispec.Manifest
			if err := fetchJSON(ctx, repo, what, root, &manifest); err != nil {
				return err
			}
			layer := slices.IndexFunc(manifest.Layers, func(l ocispec.Descriptor) bool {
				return l.MediaType == chartLayerType || l.MediaType == legacyChartLayerType
			})
			if layer < 0 {
				return failf(ErrInvalid, "%s %s is not a Helm chart", name, version)
			}
			var config struct {
				Type string `json:"type"`
			}
			err = fetchJSON(ctx, repo, what, manifest.Config, &config)
			found = artifact{archive: manifest.Layers[layer], chartType: config.Type}
			return err
		})
		return found, err
	})
}

func (r *registry) describe(ctx context.Context, name, version string) (Chart, error) {
	found, err := r.artifact(ctx, name, version)
	return Chart{Name: name, Version: version, Digest: found.archive.Digest.String(), kind: found.chartType}, err
}

func (r *registry) download(ctx context.Context, name, version string) ([]byte, error) {
	found, err := r.artifact(ctx, name, version)
	if err != nil {
		return nil, err
	}
	what := fmt.Sprintf("the archive of %s %s", name, version)
	if found.archive.Size > r.limits.chartBytes {
		return nil, tooLarge(what, r.limits.chartBytes)
	}
	var archive []byte
	err = r.with(ctx, name, what, func(ctx context.Context, repo *remote.Repository) (err error) {
		archive, err = content.FetchAll(ctx, repo, found.archive)
		return err
	})
	return archive, err
}

func fetchJSON(ctx context.Context, repo *remote.Repository, what string, blob ocispec.Descriptor, into any) error {
	if blob.Size > maxMetadataBytes {
		return tooLarge(what, maxMetadataBytes)
	}
	data, err := content.FetchAll(ctx, repo, blob)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
