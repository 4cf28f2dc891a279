package ship

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

const everyOption = "test/ship/testdata/every-option.yaml"

func TestAChartFromInstallToRemoval(t *testing.T) {
	useSandbox(t)
	stored := map[string][]*unstructured.Unstructured{}
	stillThere := func(t *testing.T, name string) {
		t.Helper()
		for _, was := range stored[name] {
			is := was.DeepCopy()
			require.NoError(t, box.Client.Get(t.Context(), client.ObjectKeyFromObject(was), is))
			assert.Equal(t, was.GetUID(), is.GetUID())
			assert.Nil(t, is.GetDeletionTimestamp())
		}
	}

	for _, name := range operators {
		require.True(t, t.Run("alone/"+name, func(t *testing.T) {
			require.NoError(t, box.Operator(name).Install(t.Context()))
			stored[name] = reconciles(t, name)
			rolledOut(t, name, 1)

			box.Operator(name).Stop()
			helm(t, "uninstall", name)
			env.WaitGone(t, &appsv1.Deployment{ObjectMeta: own(name)})
			stillThere(t, name)
		}))
	}

	require.True(t, together(t, "reinstalled together with every option", func(t *testing.T, name string) {
		require.NoError(t, box.Operator(name).Install(t.Context(), "--values", everyOption))
		stillThere(t, name)
		rolledOut(t, name, 2)
		budget := &policyv1.PodDisruptionBudget{ObjectMeta: own(name)}
		env.WaitFor(t, budget, func(c *assert.CollectT) { assert.EqualValues(c, 1, budget.Status.DisruptionsAllowed) })
		reconciles(t, name)
		requireGuardedMetrics(t, name)
	}))

	require.True(t, together(t, "upgraded and rolled back", func(t *testing.T, name string) {
		helm(t, "upgrade", name, nextRelease(t, name), "--reset-values")
		assert.Equal(t, "ghcr.io/quintet-dev/"+name+":99.0.0", rolledOut(t, name, 1).Spec.Template.Spec.Containers[0].Image)
		requireCRDTitles(t, name, "next")
		env.WaitGone(t, &policyv1.PodDisruptionBudget{ObjectMeta: own(name)})

		helm(t, "rollback", name)
		assert.Contains(t, rolledOut(t, name, 2).Spec.Template.Spec.Containers[0].Image, "@sha256:")
		requireCRDTitles(t, name, "")
		stillThere(t, name)
	}))

	t.Run("one removed with its CRDs", func(t *testing.T) {
		name, others := operators[0], operators[1:]
		box.Operator(name).Stop()
		helm(t, "upgrade", name, chartPath(t, name), "--reset-values", "--set", "crds.keep=false")
		for _, crd := range crdsOf(t, name) {
			deleteObjects(t, crd)
		}
		helm(t, "uninstall", name)
		for _, crd := range crdsOf(t, name) {
			env.WaitGone(t, crd)
		}
		for _, other := range others {
			stillThere(t, other)
			reconciles(t, other)
		}
	})
}

// nextRelease packages the chart under a later version, with a change to every CRD's schema.
func nextRelease(t *testing.T, name string) string {
	chart, err := loader.Load(chartPath(t, name))
	require.NoError(t, err)
	chart.Metadata.Version, chart.Metadata.AppVersion = "99.0.0", "99.0.0"
	for _, file := range chart.Files {
		file.Data = bytes.ReplaceAll(file.Data, []byte("openAPIV3Schema:\n"), []byte("openAPIV3Schema:\n        title: next\n"))
	}
	path, err := chartutil.Save(chart, t.TempDir())
	require.NoError(t, err)
	return path
}

func requireCRDTitles(t *testing.T, name, title string) {
	t.Helper()
	for _, crd := range crdsOf(t, name) {
		require.Equal(t, title, installed(t, crd.Name).Spec.Versions[0].Schema.OpenAPIV3Schema.Title, crd.Name)
	}
}

func installed(t *testing.T, name string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	require.NoError(t, box.Client.Get(t.Context(), client.ObjectKey{Name: name}, crd))
	return crd
}

// requireGuardedMetrics scrapes as the ServiceMonitor tells Prometheus to.
func requireGuardedMetrics(t *testing.T, name string) {
	t.Helper()
	selfSigned := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	scrape := func(t require.TestingT, token string) (int, string) {
		request, err := http.NewRequest(http.MethodGet, "https://"+box.Operator(name).Address("metrics")+"/metrics", nil)
		require.NoError(t, err)
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		reply, err := selfSigned.Do(request)
		require.NoError(t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		require.NoError(t, err)
		return reply.StatusCode, string(body)
	}

	secret := &corev1.Secret{ObjectMeta: own(name + "-scraper")}
	env.WaitFor(t, secret, func(c *assert.CollectT) {
		require.NotEmpty(c, secret.Data["token"])
		code, body := scrape(c, string(secret.Data["token"]))
		require.Equal(c, http.StatusOK, code, body)
		assert.True(c, strings.Contains(body, "\nquintet_objects{"), "no quintet_objects")
	})
	code, _ := scrape(t, "")
	assert.Equal(t, http.StatusUnauthorized, code)
	stranger, err := box.Kubectl(t.Context(), "create", "token", "default", "--namespace", "default")
	require.NoError(t, err)
	code, _ = scrape(t, strings.TrimSpace(stranger))
	assert.Equal(t, http.StatusForbidden, code)
}

// upstreamCRDs gives the folder, under UPSTREAM_DIR/<operator>, of the CRDs that a host platform would have installed.
var upstreamCRDs = map[string]string{"cozystack-config": "crds/v0.41.11", "function": "crds/later"}

// onUpstreamCRDs gives the values that an operator needs when our extra fields are lost.
var onUpstreamCRDs = map[string]string{"function": "pulsar.serviceUrl=pulsar://127.0.0.1:6650", "helmapp": "policy.enabled=false"}

func TestInstallingWhereTheCRDsExist(t *testing.T) {
	useSandbox(t)
	together(t, "each", func(t *testing.T, name string) {
		generations := map[string]int64{}
		for _, theirs := range foreignCRDs(t, name) {
			require.NoError(t, box.Client.Create(t.Context(), theirs, client.FieldOwner("host-platform")))
			generations[theirs.GetName()] = theirs.GetGeneration()
		}
		require.NotEmpty(t, generations)

		_, err := tryHelm("install", name, chartPath(t, name))
		require.ErrorContains(t, err, "exists and cannot be imported", "a plain install takes nothing over")

		require.NoError(t, box.Operator(name).Install(t.Context(), "--set", "crds.enabled=false,"+onUpstreamCRDs[name]))
		stored := reconciles(t, name)
		for crd, generation := range generations {
			assert.Equal(t, generation, installed(t, crd).Generation)
			assert.Empty(t, installed(t, crd).Annotations["meta.helm.sh/release-name"])
		}

		helm(t, "upgrade", name, chartPath(t, name), "--reset-values", "--take-ownership", "--force-conflicts")
		for _, ours := range crdsOf(t, name) {
			now := installed(t, ours.Name)
			assert.Equal(t, name, now.Annotations["meta.helm.sh/release-name"])
			assert.Equal(t, ours.Spec.Versions[0].AdditionalPrinterColumns, now.Spec.Versions[0].AdditionalPrinterColumns)
		}
		for _, was := range stored {
			is := was.DeepCopy()
			env.WaitFor(t, is, func(c *assert.CollectT) { assert.Equal(c, was.GetUID(), is.GetUID()) })
		}
	})
}

// foreignCRDs returns upstream's CRDs for the operator's kinds, or without UPSTREAM_DIR ours with no printer columns.
func foreignCRDs(t *testing.T, name string) (crds []client.Object) {
	root := os.Getenv("UPSTREAM_DIR")
	if root == "" {
		t.Log("UPSTREAM_DIR is not set, so our own CRDs stand in for upstream's")
	}
	for _, ours := range crdsOf(t, name) {
		if root == "" {
			ours.Spec.Versions[0].AdditionalPrinterColumns = nil
			crds = append(crds, ours)
			continue
		}
		file := filepath.Join(root, name, cmp.Or(upstreamCRDs[name], "crds"), ours.Spec.Group+"_"+ours.Spec.Names.Plural+".yaml")
		// No one version of Cozystack has both kinds of definition.
		if _, err := os.Stat(file); err == nil {
			crds = append(crds, testenv.ReadObjects(t, file)[0])
		}
	}
	return crds
}
