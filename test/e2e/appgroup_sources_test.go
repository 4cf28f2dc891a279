package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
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
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// private puts a repository behind TLS and a password, and returns its host and the Secret that opens it.
func (s *groupStory) private(repository http.Handler) (string, *corev1.ObjectReference) {
	server := testenv.NewUnstartedServer(s, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if user, password, _ := req.BasicAuth(); user != "me" || password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		repository.ServeHTTP(w, req)
	}))
	server.StartTLS()
	namespace := s.name
	if !sandbox.FluxLockedDown() {
		namespace = env.Namespace(s)
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "login"}, StringData: map[string]string{
		"username": "me", "password": "sesame",
		"ca.crt": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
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

func needsRegistrySupport(t *testing.T) {
	if !box.RealFlux {
		t.Skip("the stand-in for Flux cannot read a registry; set FLUX_BIN")
	}
}

func TestGroupInstallsFromARegistry(t *testing.T) {
	t.Parallel()
	needsRegistrySupport(t)
	s := newGroupStory(t)
	host, login := s.private(webRegistry(t, []string{"1.2.0", "1.3", "20240101"}, "1.2.0"))
	app := s.published("web", "*")
	app.Spec.Chart.URL, app.Spec.Chart.AuthSecretRef = "oci://"+host+"/charts", login
	s.set(app)
	s.settles(status.StateReady)
	assert.Equal(t, []string{"web:1.2.0"}, s.images())
}

func TestGroupInstallsFromARegistryWithNoTagList(t *testing.T) {
	t.Parallel()
	needsRegistrySupport(t)
	s := newGroupStory(t)
	host, login := s.private(webRegistry(t, nil, "1.2.0"))
	app := s.published("web", "1.2.0")
	app.Spec.Chart.URL, app.Spec.Chart.AuthSecretRef = "oci://"+host+"/charts", login
	s.set(app)
	s.settles(status.StateReady)
}

func TestGroupLogsInWithADockerConfiguration(t *testing.T) {
	t.Parallel()
	needsRegistrySupport(t)
	s := newGroupStory(t)
	host, login := s.private(webRegistry(t, []string{"1.2.0"}, "1.2.0"))
	secret := &corev1.Secret{}
	require.NoError(t, box.Client.Get(t.Context(), client.ObjectKey{Namespace: login.Namespace, Name: login.Name}, secret))
	login.Name = "docker"
	require.NoError(t, box.Client.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: login.Namespace, Name: login.Name}, Type: corev1.SecretTypeDockerConfigJson,
		Data: map[string][]byte{
			"ca.crt":            secret.Data["ca.crt"],
			".dockerconfigjson": fmt.Appendf(nil, `{"auths":{%q:{"username":"me","password":"sesame"}}}`, host),
		},
	}))
	app := s.published("web", "1.x")
	app.Spec.Chart.URL, app.Spec.Chart.AuthSecretRef = "oci://"+host+"/charts", login
	s.set(app)
	s.settles(status.StateReady)
}

func fromSource(app appgroup.Application, kind, namespace, name string) appgroup.Application {
	app.Spec.Chart.URL, app.Spec.Chart.SourceRef = "", &appgroup.SourceReference{Kind: kind, Namespace: namespace, Name: name}
	return app
}

func TestGroupUsesAHelmRepositoryThatExists(t *testing.T) {
	t.Parallel()
	s := newGroupStory(t)
	s.app("web", "1.0.0")
	apply(t, `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: ours, namespace: %[1]s}, spec: {url: %[2]q, interval: 1h}}
`, s.name, s.charts.URL)
	web := func(version string) appgroup.Application {
		return fromSource(s.published("web", version), "HelmRepository", "", "ours")
	}
	s.set(web("1.x"))
	s.settles(status.StateReady)
	assert.Equal(t, "1.0.0", s.release("web").Spec.Chart.Spec.Version)

	t.Log("a version that does not exist changes nothing, and is found once it does")
	s.set(web("2.x"))
	s.says("HelmRepository "+s.name+"/ours", "matching '2.x'")
	s.charts.Withdraw("web", "1.0.0")
	s.app("web", "2.0.0")
	s.settles(status.StateReady)
	assert.Equal(t, []string{"web:2.0.0"}, s.images())
	s.awaitEvent(appgroup.EventRollbackAtRisk, "version 1.0.0 of chart web, which is no longer in HelmRepository")

	s.app("web", "3.0.0")
	s.set(failingApp(web("*"), map[string]any{"image": "broken"}))
	s.rolledBack()
	assert.Equal(t, []string{"web:2.0.0"}, s.images())
	s.remove()
	left, err := box.Kubectl(t.Context(), "get", "helmcharts,helmrepositories", "--namespace", s.name, "--output=name")
	require.NoError(t, err)
	assert.Equal(t, "helmrepository.source.toolkit.fluxcd.io/ours\n", left)
}

func TestGroupUsesAnOCIRepositoryThatExists(t *testing.T) {
	t.Parallel()
	needsRegistrySupport(t)
	s := newGroupStory(t)
	host, login := s.private(webRegistry(t, []string{"1.0.0", "2.0.0"}, "1.0.0", "2.0.0"))
	apply(t, `
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: web, namespace: %s}
spec:
  url: oci://%s/charts/web
  interval: 1h
  ref: {tag: 1.0.0}
  layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}
  secretRef: {name: docker}
  certSecretRef: {name: login}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/dockerconfigjson
metadata: {name: docker, namespace: %[1]s}
stringData: {.dockerconfigjson: '{"auths":{"%[2]s":{"username":"me","password":"sesame"}}}'}
`, login.Namespace, host)
	web := func(version string) appgroup.Application {
		return fromSource(s.published("web", version), "OCIRepository", login.Namespace, "web")
	}
	s.set(web("*"))
	s.settles(status.StateReady)
	assert.Equal(t, "1.0.0", s.group.Status.Applications[0].PinnedVersion)
	s.set(failingApp(web("2.x"), map[string]any{"image": "broken"}))
	s.rolledBack()
	assert.Contains(t, s.images()[0], "web:1.0.0+", "Flux adds the digest to the chart's version")
	s.set(web("2.0.0"))
	s.settles(status.StateReady)
	assert.Contains(t, s.images()[0], "web:2.0.0+")
}

// webRegistry serves versions of the chart "web" by the OCI distribution protocol, and a tag list if tags are given.
func webRegistry(t *testing.T, tags []string, versions ...string) http.HandlerFunc {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	contents := map[string]string{"v2": "{}"}
	digest := func(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }
	blob := func(mediaType, content string) string {
		contents[digest(content)] = content
		return fmt.Sprintf(`{"mediaType":"application/vnd.cncf.helm.%s","digest":%q,"size":%d}`, mediaType,
			digest(content), len(content))
	}
	for _, version := range versions {
		manifest := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType,
			blob("config.v1+json", fmt.Sprintf(`{"apiVersion":"v2","name":"web","version":%q}`, version)),
			blob("chart.content.v1.tar+gzip", string(chartserver.Build(t, "web", version, workloadChart))))
		contents[version], contents[digest(manifest)] = manifest, manifest
	}
	if tags != nil {
		list, err := json.Marshal(map[string]any{"name": "charts/web", "tags": tags})
		require.NoError(t, err)
		contents["list"] = string(list)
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
