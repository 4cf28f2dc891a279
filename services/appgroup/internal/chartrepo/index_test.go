package chartrepo

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

const archive = "the bytes of a chart"

// site serves fixed pages.
type site map[string]string

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, ok := s[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	_, _ = io.WriteString(w, page)
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func withPassword(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != "secret" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

var login = Credentials{"username": []byte("ada"), "password": []byte("secret")}

func indexOf(entry string) string { return "apiVersion: v1\nentries:\n  app:\n  - {" + entry + "}\n" }

var repository = site{
	"/index.yaml":  indexOf("version: v1, urls: [files/a.tgz], digest: " + strings.TrimPrefix(Digest([]byte(archive)), "sha256:")),
	"/files/a.tgz": archive,
}

// sessionWith has the given limits in place of the usual ones.
func sessionWith(given limits) *Session {
	session := NewSession("")
	usual := session.limits
	session.limits = limits{cmp.Or(given.timeout, usual.timeout), cmp.Or(given.indexBytes, usual.indexBytes), cmp.Or(given.chartBytes, usual.chartBytes)}
	return session
}

// fetch resolves and downloads app.
func fetch(ctx context.Context, session *Session, repo Repository, version string) (Chart, error) {
	chart, err := session.Resolve(ctx, repo, "app", version)
	if err != nil {
		return chart, err
	}
	got, err := session.Download(ctx, repo, chart)
	if err == nil && string(got) != archive {
		err = fmt.Errorf("downloaded %q", got)
	}
	return chart, err
}

func TestIndexForms(t *testing.T) {
	tests := map[string]struct{ index, version string }{
		"an unquoted 1.10":     {indexOf("version: 1.10, urls: [a.tgz]"), "1.10"},
		"a link from the root": {indexOf("version: v1, urls: [/stable/a.tgz]"), "v1"},
		"JSON": {
			"{\n\t\"apiVersion\":\"v1\",\"entries\":{\"app\":[null,{\"version\":\"v1\",\"urls\":[\".\\/a.tgz\"]}]}}", "v1",
		},
		"a byte-order mark": {"\ufeff" + strings.ReplaceAll(indexOf("version: v1, urls: [a.tgz]"), "\n", "\r\n"), "v1"},
		"an anchor in another version": {
			"apiVersion: v1\nentries:\n  db:\n    - {version: v9, urls: &links [a.tgz]}\n  app:\n    -\n      version: " +
				"v1\n      urls: *links\n", "v1",
		},
		"a list inside a text": {
			"---\nentries:\n  app:\n  # first\n  - description: |\n      db:\n      - version: v7\n    version: " +
				"v1\n    urls:\n    - a.tgz\napiVersion: v1", "v1",
		},
		"JSON by hand": {`{"apiVersion": "v1", "entries": {"app": [{"version": "v1", "urls": ["a.tgz"]},]}}`, "v1"},
		"long JSON": {
			`{"icon":"` + strings.Repeat("x", 5<<20) + `","apiVersion":"v1","entries":{"app":[{"version":"v1","urls":["a.tgz"]}]}}`, "v1",
		},
		"a flow list": {"apiVersion: v1\nentries:\n  app: [\n    {version: v1, urls: [a.tgz]},\n  ]\n  db:\n  - {version: v2}", "v1"},
		"a long line": {indexOf("version: v1, urls: [a.tgz], icon: " + strings.Repeat("x - ", 40000) + "x"), "v1"},
		"two builds": {
			indexOf("version: 1.0.0+a, urls: [a.tgz], created: 2024-02-01T00:00:00Z") + "  - {version: 1.0.0+b, urls: [b], created: " +
				"2024-01-01T00:00:00Z}",
			"1.0.0+a",
		},
		"entries of no use too": {
			indexOf("version: v1, urls: [a.tgz]") + "  - {version: v2}\n  - {version: v3, urls: [b], removed: true}", "v1",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			url := serve(t, site{"/stable/index.yaml": test.index, "/stable/a.tgz": archive})
			for _, suffix := range []string{"/stable", "/stable/"} {
				chart, err := fetch(t.Context(), NewSession(""), Repository{URL: url + suffix}, "*")
				require.NoError(t, err)
				assert.Equal(t, Chart{Name: "app", Version: test.version}, chart)
			}
		})
	}
}

func TestErrorsNameTheURLAndTheCause(t *testing.T) {
	tests := map[string]struct {
		handler http.Handler
		limits  limits
		cause   error
		want    string
	}{
		"no password": {handler: withPassword(repository), want: "index.yaml: 401 Unauthorized"},
		"no index":    {handler: site{}, cause: errNotIndex, want: "index.yaml: 404 Not Found: not a repository index"},
		"a web page": {
			handler: site{"/index.yaml": "<html>hello</html>"}, cause: errNotIndex, want: "not a repository index (it reads as text/html",
		},
		"other YAML": {handler: site{"/index.yaml": "name: app"}, cause: errNotIndex, want: "not a repository index"},
		"another chart": {
			handler: site{"/index.yaml": "{apiVersion: v1, entries: {apps: [], db: []}}"}, cause: ErrNotFound,
			want: `no chart "app"; it has apps`,
		},
		"a version that is gone": {
			handler: site{"/index.yaml": indexOf("version: 2.0.0, urls: [a]")}, cause: ErrNotFound,
			want: `no version "v1"; the nearest are 2.0.0`,
		},
		"an archive that is gone": {
			handler: site{"/index.yaml": repository["/index.yaml"]}, cause: ErrNotFound, want: "/files/a.tgz: 404 Not Found",
		},
		"a replaced archive": {
			handler: site{"/index.yaml": repository["/index.yaml"], "/files/a.tgz": "other"},
			want:    "replaced or damaged",
		},
		"a link to a registry": {
			handler: site{"/index.yaml": indexOf("version: v1, urls: ['oci://registry.example/app:v1']")},
			cause:   ErrInvalid, want: "Flux cannot follow",
		},
		"a large flow list": {
			handler: site{"/index.yaml": "apiVersion: v1\nentries:\n  app: [{icon: " + strings.Repeat("x", maxDocumentBytes) + "}]"},
			cause:   errTooLarge, want: "over 4 MiB that is neither JSON nor a block list",
		},
		"a library": {
			handler: site{"/index.yaml": indexOf("version: v1, urls: [a], type: library")}, cause: ErrInvalid,
			want: "app v1 is a library chart",
		},
		"a large index": {
			handler: repository, limits: limits{indexBytes: 10}, cause: errTooLarge,
			want: "index.yaml is larger than the limit of 10 bytes",
		},
		"a large archive": {
			handler: repository, limits: limits{chartBytes: 10}, cause: errTooLarge, want: "a.tgz is larger than the limit of 10 bytes",
		},
		"a body that never ends": {
			handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			}),
			limits: limits{timeout: 50 * time.Millisecond}, cause: context.DeadlineExceeded, want: "no complete answer within 50ms",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			url := serve(t, test.handler)
			_, err := fetch(t.Context(), sessionWith(test.limits), Repository{URL: url}, "v1")
			require.Error(t, err)
			for _, cause := range []error{ErrNotFound, ErrInvalid, test.cause} {
				assert.Equal(t, cause != nil && errors.Is(test.cause, cause), errors.Is(err, cause), cause)
			}
			assert.ErrorContains(t, err, "repository "+url+": ")
			assert.ErrorContains(t, err, test.want)
		})
	}
}

func TestBadURLsAreRefusedWithoutTheirPasswords(t *testing.T) {
	for _, url := range []string{"", "ada:hunter2@127.0.0.1/charts", "ftp://ada:hunter2@127.0.0.1",
		"http://ada:hunter2@127.0.0.1:port", "file:///charts"} {
		_, err := NewSession("").Resolve(t.Context(), Repository{URL: url}, "app", "")
		require.ErrorIs(t, err, ErrInvalid, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestDownloadKeepsToThePinnedDigest(t *testing.T) {
	pinned := Chart{Name: "app", Version: "v1", Digest: Digest([]byte("what was there before"))}
	_, err := NewSession("").Download(t.Context(), Repository{URL: serve(t, repository)}, pinned)
	require.ErrorContains(t, err, "replaced or damaged")
}

func TestThePasswordGoesToTheRepositoryAlone(t *testing.T) {
	session, url := NewSession(""), serve(t, withPassword(repository))
	chart, err := fetch(t.Context(), session, Repository{URL: url, Credentials: login}, "")
	require.NoError(t, err)
	assert.Equal(t, Chart{Name: "app", Version: "v1", Digest: Digest([]byte(archive))}, chart)
	_, err = fetch(t.Context(), session, Repository{URL: url}, "")
	require.ErrorContains(t, err, "401 Unauthorized", "an index read with a password is not shown to those without it")

	elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, archive)
	}))
	url = serve(t, withPassword(site{"/index.yaml": indexOf("version: v1, urls: ['" + elsewhere + "/a.tgz']")}))
	_, err = fetch(t.Context(), session, Repository{URL: url, Credentials: login}, "")
	require.NoError(t, err)
}

// serveMutualTLS returns a server's address, and the Secret with which a client gets in.
func serveMutualTLS(t *testing.T, handler http.Handler) (string, map[string][]byte) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return server.Listener.Addr().String(), map[string][]byte{
		"ca.crt": certificate, "tls.crt": certificate, "tls.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	}
}

func TestCertificatesArePEMData(t *testing.T) {
	address, secret := serveMutualTLS(t, repository)
	try := func(change func(Credentials)) error {
		repo := Repository{URL: "https://" + address, Credentials: maps.Clone(secret)}
		change(repo.Credentials)
		_, err := fetch(t.Context(), NewSession(""), repo, "")
		return err
	}
	require.NoError(t, try(func(Credentials) {}))
	require.ErrorContains(t, try(func(c Credentials) { c["ca.crt"] = nil }), "unknown authority")
	require.Error(t, try(func(c Credentials) { c["tls.crt"], c["tls.key"] = nil, nil }))
	require.ErrorIs(t, try(func(c Credentials) { c["tls.key"] = nil }), ErrInvalid)
	require.ErrorContains(t, try(func(c Credentials) { c["ca.crt"] = []byte("/etc/ssl/ca.crt") }), "ca.crt holds no PEM certificate")
}

func TestASessionReadsAnIndexOnceAndWaitsForNoOther(t *testing.T) {
	session := NewSession("")
	var all sync.WaitGroup
	arrived, release := make(chan struct{}), make(chan struct{})
	slow := Repository{URL: serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		close(arrived)
		<-release
	}))}
	all.Go(func() {
		_, err := session.Resolve(t.Context(), slow, "app", "")
		assert.ErrorIs(t, err, errNotIndex)
	})
	<-arrived

	var reads atomic.Int32
	repo := Repository{URL: serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/index.yaml" {
			reads.Add(1)
		}
		repository.ServeHTTP(w, r)
	}))}
	var fast sync.WaitGroup
	for range 20 {
		fast.Go(func() {
			_, err := fetch(t.Context(), session, repo, "")
			assert.NoError(t, err)
		})
	}
	fast.Wait()
	close(release)
	all.Wait()
	assert.EqualValues(t, 1, reads.Load())
}

func TestTheDefaultPortIsTheSameOrigin(t *testing.T) {
	for _, tc := range []struct {
		repository, link, wantHost string
		getsPassword               bool
	}{
		{"http://charts.invalid", "http://charts.invalid:80", "charts.invalid:80", true},
		{"https://charts.invalid:443", "https://Charts.invalid", "Charts.invalid", true},
		{"http://charts.invalid", "http://charts.invalid:443", "", false},
		{"https://charts.invalid", "http://charts.invalid:443", "", false},
	} {
		handler := withPassword(site{"/index.yaml": indexOf("version: v1, urls: ['" + tc.link + "/a.tgz']"), "/a.tgz": archive})
		ctx := WithRoute(t.Context(), func(http.RoundTripper) http.RoundTripper {
			return testenv.RoundTripper(func(req *http.Request) (*http.Response, error) {
				reply := httptest.NewRecorder()
				handler(reply, req)
				return reply.Result(), nil
			})
		})
		chart, err := fetch(ctx, NewSession(""), Repository{URL: tc.repository, Credentials: login}, "")
		assert.Equal(t, tc.getsPassword, err == nil, "%v: %v", tc, err)
		assert.Equal(t, tc.wantHost, chart.Host, tc)
	}
}
