package ship

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
)

// chart renders in this process, which is quick enough to try every value.
type chart struct{ *chartv2.Chart }

type rendering struct {
	objects []*unstructured.Unstructured
	notes   string
}

func loadChart(t *testing.T, name string) chart {
	loaded, err := loader.Load(chartPath(t, name))
	require.NoError(t, err)
	return chart{loaded}
}

func eachChart(t *testing.T, test func(*testing.T, chart)) {
	t.Parallel()
	for _, name := range operators {
		t.Run(name, func(t *testing.T) { test(t, loadChart(t, name)) })
	}
}

// try leaves out the CRDs, and merges the layers of values in order. Output that is not YAML fails the test.
func (c chart) try(t *testing.T, layers ...map[string]any) (out rendering, err error) {
	t.Helper()
	values := map[string]any{"crds": map[string]any{"enabled": false}}
	for _, layer := range layers {
		values = loader.MergeMaps(values, layer)
	}
	scope, err := commonutil.ToRenderValues(c.Chart, values,
		common.ReleaseOptions{Name: c.Name(), Namespace: sandbox.Namespace, IsInstall: true}, nil)
	if err != nil {
		return out, err
	}
	files, err := engine.Engine{}.RenderWithContext(t.Context(), c.Chart, scope)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Base(name) == "NOTES.txt" {
			out.notes = files[name]
		} else {
			out.objects = append(out.objects, decode(t, files[name])...)
		}
	}
	return out, err
}

func (c chart) render(t *testing.T, layers ...map[string]any) rendering {
	t.Helper()
	out, err := c.try(t, layers...)
	require.NoError(t, err)
	return out
}

func (r rendering) ofKind(kinds ...string) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(r.objects), func(obj *unstructured.Unstructured) bool {
		return !slices.Contains(kinds, obj.GetKind())
	})
}

func parseValues(t *testing.T, text string) map[string]any {
	t.Helper()
	values, err := loader.LoadValues(strings.NewReader(text))
	require.NoError(t, err)
	return values
}

func allOptions(t *testing.T) map[string]any {
	return parseValues(t, read(t, testenv.Path(t, everyOption)))
}

// walk visits every value and map of values, the top one included.
func walk(keys []string, value any, visit func(keys []string, value any)) {
	visit(keys, value)
	children, _ := value.(map[string]any)
	for key, child := range children {
		walk(append(slices.Clone(keys), key), child, visit)
	}
}

func at(keys []string, value any) map[string]any {
	for _, key := range slices.Backward(keys) {
		value = map[string]any{key: value}
	}
	return value.(map[string]any)
}

// passedThrough reports values that go to Kubernetes as they are, for the API server to check.
func passedThrough(keys []string) bool {
	return len(keys) > 0 && slices.Contains([]string{"podSecurityContext", "securityContext"}, keys[0]) || len(keys) > 1 &&
		keys[0] == "resources"
}

func TestTheSchemaRejectsATypoAtEveryLevel(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		walk(nil, c.Values, func(keys []string, value any) {
			if children, _ := value.(map[string]any); len(children) > 0 && !passedThrough(keys) {
				_, err := c.try(t, at(append(keys, "mistyped"), true))
				assert.ErrorContains(t, err, "mistyped", "%v", keys)
			}
		})
	})
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		for values, message := range map[string]string{
			"image: {tag: 1.10}":                                         "/image/tag",
			"image: {digest: latest}":                                    "/image/digest",
			"image: {pullPolicy: always}":                                "/image/pullPolicy",
			"imagePullSecrets: [registry]":                               "/imagePullSecrets/0",
			"logLevel: verbose":                                          "/logLevel",
			"concurrent: 0":                                              "/concurrent",
			"podAnnotations: {scrape: true}":                             "/podAnnotations/scrape",
			"extraEnv: [{name: GOGC, value: 50}]":                        "/extraEnv/0/value",
			"extraEnv: [{name: GOGC, values: off}]":                      "/extraEnv/0",
			"metrics: {enabled: false, serviceMonitor: {enabled: true}}": "needs metrics.enabled",
			"metrics: {enabled: false, alerts: {enabled: true}}":         "needs metrics.enabled",
		} {
			_, err := c.try(t, parseValues(t, values))
			assert.ErrorContains(t, err, message, values)
		}
	})
}

// A string that YAML would misread must be refused, or else give the same objects as a harmless one.
func TestEveryStringIsQuoted(t *testing.T) {
	const harmless = "harmless"
	asJSON := func(value any) string {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return string(text)
	}
	eachChart(t, func(t *testing.T, c chart) {
		// Some values count only when another is set, so each is also tried among all the other strings.
		options, filled := allOptions(t), allOptions(t)
		var paths [][]string
		walk(nil, c.Values, func(keys []string, value any) {
			if _, isString := value.(string); isString && !passedThrough(keys) {
				paths = append(paths, keys)
				if _, err := c.try(t, filled, at(keys, "other")); err == nil {
					filled = loader.MergeMaps(filled, at(keys, "other"))
				}
			}
		})
		for _, keys := range paths {
			for _, base := range []map[string]any{options, filled} {
				want, err := c.try(t, base, at(keys, harmless))
				if err != nil {
					continue
				}
				for _, tricky := range []string{"0123", `a: 'b", [c] #d`} {
					if got, err := c.try(t, base, at(keys, tricky)); err == nil {
						swap := strings.NewReplacer(harmless, strings.Trim(asJSON(tricky), `"`), encode(harmless), encode(tricky))
						assert.JSONEq(t, swap.Replace(asJSON(want.objects)), asJSON(got.objects), "%v: %s", keys, tricky)
					}
				}
			}
		}
	})
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestRolesHaveNoWildcardAndCannotEscalate(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		roles := c.render(t, allOptions(t)).ofKind("Role", "ClusterRole")
		require.NotEmpty(t, roles)
		for _, obj := range roles {
			for _, rule := range typed[rbacv1.ClusterRole](t, obj).Rules {
				assert.NotContains(t, rule.String(), "*", obj.GetName())
				assert.NotContains(t, rule.APIGroups, rbacv1.GroupName, obj.GetName())
				assert.NotContains(t, rule.Verbs, "impersonate", obj.GetName())
			}
		}
	})
}

func TestTenantsGainOnlyWhatTheyCouldAlreadyRead(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		var gained []string
		for _, obj := range c.render(t, allOptions(t)).ofKind("ClusterRole") {
			for label := range obj.GetLabels() {
				if role, ok := strings.CutPrefix(label, "rbac.authorization.k8s.io/aggregate-to-"); ok {
					for _, rule := range typed[rbacv1.ClusterRole](t, obj).Rules {
						gained = append(gained, fmt.Sprint(role, rule.Verbs, rule.Resources))
					}
				}
			}
		}
		want := map[string][]string{"function": {"view[get list watch] [packages]", "edit[get list watch] [functions]"}}
		assert.ElementsMatch(t, want[c.Name()], gained)
	})
}

func TestTheDefaultPod(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		out := c.render(t)
		container := typed[appsv1.Deployment](t, out.ofKind("Deployment")[0]).Spec.Template.Spec.Containers[0]
		assert.Equal(t, fmt.Sprintf("ghcr.io/quintet-dev/%s:%s", c.Name(), c.AppVersion()), container.Image)
		assert.Contains(t, container.Args, "--leader-elect")
		assert.True(t, *container.SecurityContext.ReadOnlyRootFilesystem)
		assert.Equal(t, "/healthz", container.LivenessProbe.HTTPGet.Path)
		assert.Equal(t, "/readyz", container.ReadinessProbe.HTTPGet.Path)
		assert.Contains(t, out.notes, "kubectl", "NOTES give something to try")
	})
}

func TestTheNetworkPolicyOpensOnlyTheServedPorts(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		out := c.render(t, allOptions(t), parseValues(t, "networkPolicy: {from: [{podSelector: {matchLabels: {app: client}}}]}"))
		policy := typed[networkingv1.NetworkPolicy](t, out.ofKind("NetworkPolicy")[0]).Spec
		ports := typed[corev1.Service](t, out.ofKind("Service")[0]).Spec.Ports
		require.Len(t, policy.Ingress, len(ports))
		for i, port := range ports {
			assert.Equal(t, port.Port, policy.Ingress[i].Ports[0].Port.IntVal)
			assert.Equal(t, port.Name == "metrics", policy.Ingress[i].From[0].NamespaceSelector != nil, port.Name)
		}
		assert.Equal(t, []networkingv1.PolicyType{"Ingress", "Egress"}, policy.PolicyTypes)
	})
}

func TestAMetricsCertificateIsServedAndVerified(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		out := c.render(t, allOptions(t), parseValues(t, "metrics: {tlsSecret: mine}"))
		pod := typed[appsv1.Deployment](t, out.ofKind("Deployment")[0]).Spec.Template.Spec
		volume := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Secret != nil && v.Secret.SecretName == "mine" })
		require.NotEqual(t, -1, volume)
		assert.Contains(t, pod.Containers[0].Args, "--metrics-cert-path="+pod.Containers[0].VolumeMounts[volume].MountPath)

		endpoints, _, _ := unstructured.NestedSlice(out.ofKind("ServiceMonitor")[0].Object, "spec", "endpoints")
		assert.Equal(t, map[string]any{
			"serverName": "quintet-" + c.Name() + ".quintet-system.svc",
			"ca":         map[string]any{"secret": map[string]any{"name": "mine", "key": "ca.crt"}},
		}, endpoints[0].(map[string]any)["tlsConfig"])
	})
}

func TestGoKnowsTheMemoryLimitUnlessTheUserSetsIt(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		for values, want := range map[string]string{"{}": "$(MEMORY_LIMIT_MIB)000000", "extraEnv: [{name: GOMEMLIMIT, value: 1GiB}]": "1GiB"} {
			env := typed[appsv1.Deployment](t, c.render(t, parseValues(t, values)).ofKind("Deployment")[0]).Spec.Template.Spec.Containers[0].Env
			env = slices.DeleteFunc(env, func(v corev1.EnvVar) bool { return v.Name != "GOMEMLIMIT" })
			assert.Equal(t, []corev1.EnvVar{{Name: "GOMEMLIMIT", Value: want}}, env)
		}
	})
}

func TestTheWebhooksURLComesFromASecret(t *testing.T) {
	for _, name := range []string{"appenv", "appgroup", "cozystack-config", "function"} {
		out := loadChart(t, name).render(t, parseValues(t, "notifications: {urlSecret: chat}"))
		pod := typed[appsv1.Deployment](t, out.ofKind("Deployment")[0]).Spec.Template.Spec
		volume := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Secret != nil && v.Secret.SecretName == "chat" })
		require.NotEqual(t, -1, volume, name)
		assert.Contains(t, pod.Containers[0].Args, "--notify-url-file="+pod.Containers[0].VolumeMounts[volume].MountPath+"/url")
	}
}

func TestAlertsCoverStallsAndTheRolloutsThatCanHalt(t *testing.T) {
	eachChart(t, func(t *testing.T, c chart) {
		rules := fmt.Sprint(c.render(t, allOptions(t)).ofKind("PrometheusRule")[0].Object["spec"])
		assert.Contains(t, rules, "quintet_object_stalled")
		assert.Equal(t, slices.Contains([]string{"appenv", "cozystack-config", "function"}, c.Name()),
			strings.Contains(rules, "quintet_rollout_halted"))
	})
}
