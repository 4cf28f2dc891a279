package e2e

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// private puts a repository behind TLS and a password, and returns its host and the Secret that opens it.
func (s *groupStory) private(repository http.Handler) (string, *corev1.ObjectReference) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if user, password, _ := req.BasicAuth(); user != "me" || password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		repository.ServeHTTP(w, req)
	}))
	s.Cleanup(server.Close)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace(s), Name: "login"}, StringData: map[string]string{
		"username": "me", "password": "sesame", "ca.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
	}}
	require.NoError(s, box.Client.Create(s.Context(), secret))
	return server.Listener.Addr().String(), &corev1.ObjectReference{Namespace: secret.Namespace, Name: secret.Name}
}

func TestGroupInstallsFromAPrivateRepository(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	app := s.app("web", "v1")
	public, err := url.Parse(s.charts.URL)
	require.NoError(t, err)
	host, login := s.private(httputil.NewSingleHostReverseProxy(public))
	app.Spec.Chart.URL, app.Spec.Chart.Version, app.Spec.Chart.AuthSecretRef = "https://"+host, "*", login
	s.set(app)
	s.settles(status.StateReady)
	assert.Equal(t, []string{"web:v1"}, s.images())
}

func TestGroupInstallsFromARegistry(t *testing.T) {
	t.Parallel()
	if !box.RealFlux {
		t.Skip("the stand-in for Flux cannot read a registry; set FLUX_BIN")
	}
	s := newGroupStory(t)
	host, login := s.private(oneChartRegistry("1.2.0", chartserver.Build(t, "web", "1.2.0", workloadChart)))
	app := s.published("web", "1.x")
	app.Spec.Chart.URL, app.Spec.Chart.AuthSecretRef = "oci://"+host+"/charts", login
	s.set(app)
	s.settles(status.StateReady)
	assert.Equal(t, []string{"web:1.2.0"}, s.images())
}

// oneChartRegistry serves one version of the chart "web" by the OCI distribution protocol.
func oneChartRegistry(version string, archive []byte) http.HandlerFunc {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	digest := func(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }
	describe := func(mediaType, content string) string {
		return fmt.Sprintf(`{"mediaType":"application/vnd.cncf.helm.%s","digest":%q,"size":%d}`, mediaType, digest(content), len(content))
	}
	config := fmt.Sprintf(`{"apiVersion":"v2","name":"web","version":%q}`, version)
	manifest := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`,
		manifestType, describe("config.v1+json", config), describe("chart.content.v1.tar+gzip", string(archive)))
	contents := map[string]string{
		"v2": "{}", "list": fmt.Sprintf(`{"name":"charts/web","tags":[%q]}`, version), version: manifest,
		digest(manifest): manifest, digest(config): config, digest(string(archive)): string(archive),
	}
	return func(w http.ResponseWriter, req *http.Request) {
		content, found := contents[path.Base(req.URL.Path)]
		if !found {
			http.NotFound(w, req)
			return
		}
		if strings.Contains(req.URL.Path, "/manifests/") {
			w.Header().Set("Content-Type", manifestType)
		}
		w.Header().Set("Docker-Content-Digest", digest(content))
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		_, _ = w.Write([]byte(content))
	}
}
