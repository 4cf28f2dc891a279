package chartrepo

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2/content"
)

// newTestRegistry serves the pull side of the distribution API for charts/app.
func newTestRegistry(t *testing.T) http.HandlerFunc {
	const prefix = "/v2/charts/app/"
	pages := site{prefix + "tags/list": `{"tags":["1.0.0","1.1.0_b2","0.1.0","0.2.0","sha256-0.sig","20240101","1.2","v1.3.0"]}`}
	blob := func(mediaType, data string) ocispec.Descriptor {
		descriptor := content.NewDescriptorFromBytes(mediaType, []byte(data))
		pages[prefix+"blobs/"+descriptor.Digest.String()] = data
		return descriptor
	}
	for tag, kind := range map[string]struct{ config, layer string }{
		"1.0.0":    {`{}`, legacyChartLayerType},
		"1.1.0_b2": {`{"type":"application"}`, chartLayerType},
		"0.1.0":    {`{"type":"library"}`, chartLayerType},
		"0.2.0":    {`{}`, ocispec.MediaTypeImageLayerGzip},
	} {
		manifest, err := json.Marshal(ocispec.Manifest{
			Config: blob("application/vnd.cncf.helm.config.v1+json", kind.config),
			Layers: []ocispec.Descriptor{blob("application/vnd.cncf.helm.chart.provenance.v1.prov", "signed"), blob(kind.layer, archive)},
		})
		require.NoError(t, err)
		pages[prefix+"manifests/"+tag] = string(manifest)
		pages[prefix+"manifests/"+Digest(manifest)] = string(manifest)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.Path]; ok && strings.Contains(r.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", ocispec.MediaTypeImageManifest)
			w.Header().Set("Content-Length", strconv.Itoa(len(page)))
			w.Header().Set("Docker-Content-Digest", Digest([]byte(page)))
		}
		pages.ServeHTTP(w, r)
	}
}

func ociURL(httpURL string) string {
	return strings.Replace(httpURL, "http://", "oci://", 1) + "/charts"
}

func dockerLogin(url string) Credentials {
	host := strings.Split(url, "/")[2]
	return Credentials{
		".dockerconfigjson": []byte(`{"auths":{"https://` + host + `":{"auth":"YWRhOnNlY3JldA=="}}}`),
	}
}

func TestAnExactVersionNeedsNoTagList(t *testing.T) {
	registry := newTestRegistry(t)
	repo := Repository{URL: ociURL(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/tags/list") {
			http.NotFound(w, r)
			return
		}
		registry(w, r)
	})))}
	chart, err := fetch(t.Context(), NewSession(""), repo, "1.1.0+b2")
	require.NoError(t, err)
	assert.Equal(t, "1.1.0+b2", chart.Version)
	_, err = fetch(t.Context(), NewSession(""), repo, "1.0.1")
	assert.ErrorContains(t, err, "the manifest of app 1.0.1: 404")
}

func TestRegistry(t *testing.T) {
	registry := newTestRegistry(t)
	tokens := serve(t, withPassword(site{"/token": `{"token":"granted"}`}))
	withToken := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer granted" {
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+tokens+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		registry(w, r)
	})
	open, basic, bearer := ociURL(serve(t, registry)), ociURL(serve(t, withPassword(registry))), ociURL(serve(t, withToken))
	address, secret := serveMutualTLS(t, registry)

	for name, repo := range map[string]Repository{
		"open":                   {URL: open + "/"},
		"basic auth":             {URL: basic, Credentials: login},
		"a Docker configuration": {URL: basic, Credentials: dockerLogin(basic)},
		"a token":                {URL: bearer, Credentials: login},
		"mutual TLS":             {URL: "oci://" + address + "/charts", Credentials: maps.Clone(secret)},
	} {
		t.Run(name, func(t *testing.T) {
			session := NewSession("")
			for wanted, want := range map[string]string{"": "1.1.0+b2", "~1.0": "1.0.0"} {
				chart, err := fetch(t.Context(), session, repo, wanted)
				require.NoError(t, err)
				assert.Equal(t, []string{"app", want, Digest([]byte(archive))}, []string{chart.Name, chart.Version, chart.Digest})
			}
		})
	}

	for name, test := range map[string]struct {
		repo    Repository
		version string
		limits  limits
		cause   error
		want    string
	}{
		"no password": {repo: Repository{URL: basic}, want: "401 Unauthorized"},
		"a wrong password": {
			repo: Repository{URL: bearer, Credentials: Credentials{"username": []byte("ada"), "password": []byte("x")}}, want: "401",
		},
		"another host's login": {
			repo: Repository{URL: basic, Credentials: dockerLogin(open)}, want: "has no login for",
		},
		"a tag that Flux takes for a range": {
			repo: Repository{URL: open}, version: "1.2", cause: ErrNotFound, want: `no version "1.2"`,
		},
		"no such chart": {
			repo: Repository{URL: open + "/other"}, cause: ErrNotFound, want: "the tag list of app: 404",
		},
		"no such version": {
			repo: Repository{URL: open}, version: "1.0.1", cause: ErrNotFound, want: "1.0.0, 1.1.0+b2",
		},
		"a library": {
			repo: Repository{URL: open}, version: "0.1.0", cause: ErrInvalid, want: "is a library chart",
		},
		"an image": {
			repo: Repository{URL: open}, version: "0.2.0", cause: ErrInvalid, want: "is not a Helm chart",
		},
		"a large archive": {
			repo: Repository{URL: open}, limits: limits{chartBytes: 10}, cause: errTooLarge, want: "limit of 10 bytes",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := fetch(t.Context(), sessionWith(test.limits), test.repo, test.version)
			require.Error(t, err)
			for _, cause := range []error{ErrNotFound, ErrInvalid, test.cause} {
				assert.Equal(t, cause != nil && errors.Is(test.cause, cause), errors.Is(err, cause), cause)
			}
			assert.ErrorContains(t, err, "repository "+test.repo.URL+": ")
			assert.ErrorContains(t, err, test.want)
		})
	}
}

func TestOnlyLoopbackRegistriesGoWithoutTLS(t *testing.T) {
	for url, want := range map[string]bool{
		"oci://localhost:5000/a": true, "oci://[::1]/a": true, "oci://registry.example/a": false, "http://127.0.0.1": false,
	} {
		assert.Equal(t, want, Repository{URL: url}.PlainHTTP(), url)
	}
}
