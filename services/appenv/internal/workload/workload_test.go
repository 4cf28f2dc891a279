package workload

import (
	"runtime"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

func TestParseTargets(t *testing.T) {
	refs, err := ParseTargets(" deployment/web,\nHelmRelease/shop,Deployment/web,")
	require.NoError(t, err)
	assert.Equal(t, []Ref{{"Deployment", "web"}, {"HelmRelease", "shop"}}, refs)
	for _, bad := range []string{"", " , ", "web", "Job/web", "Deployment/", "Deployment/other/web", "Deployment/Web",
		"Deployment/a Deployment/b"} {
		_, err := ParseTargets(bad)
		assert.ErrorContains(t, err, "quintet.dev/deliver-to", bad)
	}
}

func TestRevisionKeysOfLongNamesAreValidAndDistinct(t *testing.T) {
	long := strings.Repeat("a", 200)
	assert.Empty(t, validation.IsQualifiedName(revisionKey(long+"1")))
	assert.NotEqual(t, revisionKey(long+"1"), revisionKey(long+"2"))
}

func uses(obj client.Object) map[string]plan.Use {
	all := map[string]plan.Use{}
	for _, secret := range []string{"a", "b", "c", "d", "map", "other", "pull"} {
		if use, used := useOf(obj, secret); used {
			all[secret] = use
		}
	}
	return all
}

func TestSecretsUsedSurviveTheCache(t *testing.T) {
	deployment, release := &appsv1.Deployment{}, &helmv2.HelmRelease{}
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
spec:
  template:
    spec:
      imagePullSecrets: [{name: pull}]
      initContainers: [{envFrom: [{secretRef: {name: a}}, {configMapRef: {name: map}}]}]
      containers: [{env: [{name: PLAIN}, {valueFrom: {secretKeyRef: {name: b, key: key}}}]}]
      volumes: [{secret: {secretName: c}}, {projected: {sources: [{secret: {name: d}}, {configMap: {name: map}}]}}]`), deployment))
	require.NoError(t, yaml.UnmarshalStrict([]byte(`
spec:
  valuesFrom: [{kind: Secret, name: a}, {kind: ConfigMap, name: map}, {kind: Secret, name: other, valuesKey: other.yaml}]`), release))
	for range 2 {
		assert.Equal(t, map[string]plan.Use{"a": {AllAsEnv: true}, "b": {AsEnv: []string{"key"}}, "c": {}, "d": {}}, uses(deployment))
		assert.Equal(t, map[string]plan.Use{"a": {AsText: true}}, uses(release))
		assert.Equal(t, []pin.Ref{"ConfigMap.map", "Secret.a", "Secret.b", "Secret.c", "Secret.d"}, pin.Reads(&deployment.Spec.Template.Spec))
		for _, obj := range []any{deployment, release} {
			_, err := Slim(obj)
			require.NoError(t, err)
		}
	}
}

func TestHelmReadsEveryValueAsTheSameString(t *testing.T) {
	for seed := range 300 {
		values := rapid.MapOf(rapid.StringMatching(`on|null|[-._a-zA-Z0-9]{1,8}`), rapid.String()).Example(seed)
		values["breaks"] = " a\r\n\u0085\u2028\ufeff\x7f\t" + strings.Repeat("word  ", 40)
		document, err := helmValues(values)
		require.NoError(t, err)
		var read map[string]map[string]any
		require.NoError(t, yaml.Unmarshal(document, &read))
		require.Len(t, read["olaresEnv"], len(values))
		for name, value := range values {
			require.Equal(t, value, read["olaresEnv"][name])
		}
	}
}

// BenchmarkACachedDeployment reports the memory that the cache keeps for an ordinary Deployment.
func BenchmarkACachedDeployment(b *testing.B) {
	deployment := &appsv1.Deployment{}
	require.NoError(b, yaml.UnmarshalStrict([]byte(`
metadata:
  name: web
  namespace: shop
  labels: {app.kubernetes.io/name: web, app.kubernetes.io/managed-by: Helm}
  annotations: {meta.helm.sh/release-name: web, deployment.kubernetes.io/revision: "3"}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1", env: [{name: A, value: b}], envFrom: [{secretRef: {name: db}}]}]}
status: {conditions: [{type: Available, message: It has minimum availability.}, {type: Progressing, reason: NewReplicaSetAvailable}]}`), deployment))
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	var cached []any
	before := heap()
	for b.Loop() {
		slim, err := Slim(deployment.DeepCopy())
		require.NoError(b, err)
		cached = append(cached, slim)
	}
	b.ReportMetric((heap()-before)/float64(len(cached)), "B/cached")
	runtime.KeepAlive(cached)
}
