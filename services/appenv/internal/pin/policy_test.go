package pin_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
)

var env = &testenv.Env{}

func TestMain(m *testing.M) { env.Main(m) }

func install(t *testing.T, template string) {
	helm := exec.CommandContext(t.Context(), testenv.Path(t, "bin", "tools", "helm"), "template", testenv.Path(t, "charts", "appenv"),
		"--kube-version=1.34.0", "--api-versions=admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy", "--show-only="+template)
	text, err := helm.Output()
	require.NoError(t, err)
	// The test's ServiceAccount has the operator's short name.
	objects, err := testenv.DecodeObjects(strings.ReplaceAll(string(text), "quintet-appenv", "appenv"))
	require.NoError(t, err)
	for _, obj := range objects {
		require.NoError(t, client.IgnoreAlreadyExists(env.Client.Create(t.Context(), obj)))
	}
}

// everyWay reads the Secret %[1]s and the ConfigMap %[2]s in each way that the policy must rewrite, beside ways that it must not.
const everyWay = `
imagePullSecrets: [{name: db}]
initContainers:
  - {name: init, image: app, envFrom: [{secretRef: {name: %[1]s}}, {prefix: P, configMapRef: {name: %[2]s}}, {secretRef: {name: other}}]}
containers:
  - {name: bare, image: app}
  - name: main
    image: app
    env:
      - {name: PLAIN, value: db}
      - {name: FIELD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
      - {name: TWICE, valueFrom: {secretKeyRef: {name: %[1]s, key: PASSWORD}}}
      - {name: TWICE, valueFrom: {configMapKeyRef: {name: %[2]s, key: mode}}}
      - {name: MAYBE, valueFrom: {secretKeyRef: {name: %[1]s, key: ABSENT, optional: true}}}
volumes:
  - {name: a, secret: {secretName: %[1]s, items: [{key: USER, path: user}]}}
  - {name: b, configMap: {name: %[2]s}}
  - {name: c, emptyDir: {}}
  - name: d
    projected:
      sources: [{downwardAPI: {items: []}}, {secret: {name: %[1]s}}, {configMap: {name: %[2]s}}, {configMap: {name: other}}]`

func TestThePolicyPointsPodsAtTheListedCopies(t *testing.T) {
	install(t, "templates/pin-policy.yaml")
	namespace := &corev1.Namespace{}
	require.NoError(t, yaml.UnmarshalStrict(sample(t, "namespace.yaml"), namespace))
	require.NoError(t, env.Client.Create(t.Context(), namespace))

	const first, second, next, flags = "db-x7k2pq9f3z", "db-x7k2pw2m6n", "db-x7k2pb4c8d", "db-m5n6pt7v8w"
	admit := func(t require.TestingT, owner, pins, spec string) corev1.PodSpec {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "pod"}}
		require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &pod.Spec))
		if pins != "" {
			pod.Annotations = map[string]string{pin.Annotation: pins}
		}
		if parts := strings.Split(owner, " "); owner != "" {
			pod.Labels = map[string]string{"pod-template-hash": "5d4f"}
			pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: parts[0], Kind: parts[1], Name: parts[2], UID: "1", Controller: new(true)}}
		}
		require.NoError(t, env.Client.Create(ctx, pod, client.DryRunAll))
		return pod.Spec
	}
	const web = "apps/v1 ReplicaSet my-web-5d4f"
	testenv.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, first, admit(c, web, "", fmt.Sprintf(everyWay, "db", "db")).Volumes[0].Secret.SecretName)
	})

	many := everyWay
	for i := range 500 {
		many = strings.Replace(many, "    env:\n", fmt.Sprintf("    env:\n      - {name: V%d, valueFrom: {secretKeyRef: {name: %%[1]s, key: USER}}}\n", i), 1)
	}
	for name, c := range map[string]struct{ owner, pins, spec, secret, configMap string }{
		"a Deployment that has not moved": {web, "", everyWay, first, flags},
		"a StatefulSet":                   {"apps/v1 StatefulSet web", "", everyWay, first, flags},
		"a DaemonSet":                     {"apps/v1 DaemonSet web", "", everyWay, first, flags},
		"a Job":                           {"batch/v1 Job nightly-123", "", everyWay, first, flags},
		"one that has moved":              {web, "ConfigMap.gone=x,Secret.db=" + second, everyWay, second, flags},
		"a copy that is newer than the API server's view": {web, "Secret.db=" + next, everyWay, next, flags},
		"a copy that is no longer listed":                 {web, "Secret.db=db-x7k2pzzzzz", everyWay, first, flags},
		"a name that is no copy":                          {web, "Secret.db=other", everyWay, first, flags},
		"a damaged annotation":                            {web, ",=,Secret.db,==", everyWay, first, flags},
		"hundreds of variables":                           {web, "", many, first, flags},
		"a variable that the copy lacks":                  {web, "", strings.Replace(everyWay, "PASSWORD", "TOKEN", 1), "db", flags},
		"a file that the copy lacks":                      {web, "", strings.Replace(everyWay, "USER", "TOKEN", 1), "db", flags},
		"a key that only the pinned copy has":             {web, "Secret.db=" + second, strings.Replace(everyWay, "USER", "TOKEN", 1), second, flags},
		"a bare pod":                                      {"", "Secret.db=" + second, everyWay, "db", "db"},
		"a bare ReplicaSet":                               {"apps/v1 ReplicaSet web", "", everyWay, "db", "db"},
		"another controller's StatefulSet":                {"apps.kruise.io/v1beta1 StatefulSet web", "", everyWay, "db", "db"},
		"a skipped StatefulSet":                           {"apps/v1 StatefulSet queue", "", everyWay, "db", "db"},
		"a skipped Deployment":                            {"apps/v1 ReplicaSet an-operand-5d4f", "", everyWay, "db", "db"},
		"a skipped ServiceAccount":                        {web, "", everyWay + "\nserviceAccountName: locked", "db", "db"},
	} {
		t.Run(name, func(t *testing.T) {
			want := admit(t, "", "", fmt.Sprintf(c.spec, c.secret, c.configMap))
			assert.Equal(t, want, admit(t, c.owner, c.pins, fmt.Sprintf(c.spec, "db", "db")))
			assert.Equal(t, []pin.Ref{pin.Ref("ConfigMap." + c.configMap), "ConfigMap.other", pin.Ref("Secret." + c.secret), "Secret.other"},
				pin.Reads(&want))
		})
	}
}

func TestTheOperatorMayChangeOnlyItsOwnPartOfANamespace(t *testing.T) {
	install(t, "templates/limits-policy.yaml")
	operator, err := client.New(env.OperatorConfig(t, "appenv"), client.Options{})
	require.NoError(t, err)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: env.Namespace(t)}}
	patch := func(metadata string) error {
		return operator.Patch(ctx, namespace, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{`+metadata+`}}`)))
	}
	const refusal = "may change only"
	testenv.Eventually(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, patch(`"labels":{"team":"`+token()+`"}`), refusal)
	})
	assert.ErrorContains(t, patch(`"annotations":{"note":"x"}`), refusal)
	assert.ErrorContains(t, patch(`"finalizers":["example.com/hold"]`), refusal)
	assert.Error(t, patch(`"ownerReferences":[{"apiVersion":"v1","kind":"Namespace","name":"gone","uid":"1"}]`))
	assert.NoError(t, patch(`"labels":{"quintet.dev/revisions":"v1"},"annotations":{"quintet.dev/revisions":"x"}`))
	assert.NoError(t, patch(`"labels":{"quintet.dev/revisions":null},"annotations":null`))

	source := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "db"}}
	copied := pin.NewCopy(source, "db-x7k2pq9f3z", nil)
	require.NoError(t, env.Client.Create(ctx, source))
	require.NoError(t, env.Client.Create(ctx, copied))
	assert.ErrorContains(t, operator.Delete(ctx, source), "may delete only")
	assert.NoError(t, operator.Delete(ctx, copied))
}
