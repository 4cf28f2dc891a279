package controller_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

func TestAFunctionRunsAndThenRests(t *testing.T) {
	w, op := start(t)
	pkg, fn := w.pkg(), w.function("fn")
	w.reason(fn, v1alpha1.ReasonProgressing)

	d, secret := w.runs(fn, "app:1"), w.config(fn, `"subscriptionName": "fs-fn"`)
	assert.Equal(t, "function-fn", d.Name)
	assert.True(t, metav1.IsControlledBy(d, fn) && metav1.IsControlledBy(secret, fn))
	for _, labels := range []map[string]string{d.Labels, d.Spec.Selector.MatchLabels, d.Spec.Template.Labels} {
		assert.Equal(t, map[string]string{"function": "fn"}, labels)
	}
	pod := d.Spec.Template.Spec
	assert.Empty(t, pod.InitContainers)
	assert.Empty(t, pod.Containers[0].Command)
	assert.Equal(t, []corev1.EnvVar{{Name: "FS_CONFIG_PATH", Value: "/config/config.yaml"}}, pod.Containers[0].Env)
	assert.Equal(t, []corev1.VolumeMount{{Name: "function-config", MountPath: "/config", ReadOnly: true}}, pod.Containers[0].VolumeMounts)
	assert.Equal(t, &corev1.SecretVolumeSource{
		SecretName: secret.Name, Items: []corev1.KeyToPath{{Key: "config.yaml", Path: "config.yaml"}}, DefaultMode: new(int32(0o444)),
	}, pod.Volumes[0].Secret)

	w.succeed(fn)
	w.reason(fn, v1alpha1.ReasonAvailable)
	s := fn.Status
	assert.Equal(t, []int32{1, 1, 1, 1}, []int32{s.Replicas, s.ReadyReplicas, s.AvailableReplicas, s.UpdatedReplicas})

	w.setImage(pkg, "app:2")
	w.runs(fn, "app:2")
	w.fail(fn)
	w.reason(fn, v1alpha1.ReasonProgressDeadlineExceeded)
	assert.EqualValues(t, 1, fn.Status.ObservedGeneration, "the Function's own generation")
	w.event(fn, v1alpha1.ReasonProgressDeadlineExceeded)

	w.succeed(fn)
	await(w, pkg, func(c *assert.CollectT) {
		assert.Equal(c, &v1alpha1.RolloutStatus{Total: 1, Moved: 1, Healthy: 1}, pkg.Status.Rollout)
	})
	requireRestartWritesNothing(t, op)
}

func TestAFunctionWaitsForItsPackageAndOutlivesItsImage(t *testing.T) {
	w, _ := start(t)
	fn := w.function("fn")
	assert.Contains(t, w.reason(fn, v1alpha1.ReasonPackageNotFound), w.ns+"/pkg")
	w.event(fn, v1alpha1.ReasonPackageNotFound)

	// A stalled Function has no timer, so only the watch can bring this about.
	pkg := w.pkg()
	d := w.runs(fn, "app:1")

	w.edit(pkg, `spec: {functionType: {cloud: null}}`)
	w.reason(fn, v1alpha1.ReasonImageMissing)
	w.packageReason(pkg, v1alpha1.ReasonImageMissing)
	w.edit(fn, `spec: {package: "not/a name"}`)
	w.reason(fn, v1alpha1.ReasonPackageNotFound)
	assert.Equal(t, d, w.deployment(fn))
}

func TestEditsThatRestartNothing(t *testing.T) {
	w, _ := start(t)
	w.pkg()
	fn := w.function("fn")
	before := w.deployment(fn)

	for _, replicas := range []int32{3, 0} {
		scale := &autoscalingv1.Scale{ObjectMeta: w.meta("fn"), Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}
		require.NoError(t, env.Client.SubResource("scale").Update(t.Context(), fn, client.WithSubResourceBody(scale)))
		w.deploymentWhen(fn, func(c *assert.CollectT, d *appsv1.Deployment) { assert.Equal(c, replicas, *d.Spec.Replicas) })
	}
	w.succeed(fn)
	w.reason(fn, v1alpha1.ReasonScaledToZero)
	var scale autoscalingv1.Scale
	require.NoError(t, env.Client.SubResource("scale").Get(t.Context(), fn, &scale))
	assert.Equal(t, "function=fn", scale.Status.Selector)

	w.edit(fn, `spec: {displayName: Title, description: Text}`)
	w.reason(fn, v1alpha1.ReasonScaledToZero)
	w.config(fn, `"description": "Text"`)
	assert.Equal(t, before.Spec.Template, w.deployment(fn).Spec.Template)
}

func TestValuesReachTheFileUnchanged(t *testing.T) {
	w, _ := start(t)
	w.pkg()
	fn := w.function("fn")
	before := w.deployment(fn)
	w.edit(fn, `spec: {config: {a: 0.00001, b: pa$$word, c: "=", d: "2025-13-45", e: 😀, f: 9223372036854775807, g: {list: [null]}}}`)
	w.config(fn, `"config":
  "a": 1.0e-05
  "b": "pa$$word"
  "c": "="
  "d": "2025-13-45"
  "e": "\U0001F600"
  "f": 9223372036854775807
  "g":
    "list":
      - null
`)
	before = w.restarted(fn, before)

	w.edit(fn, `spec: {config: {big: `+strings.Repeat("é", 200_000)+`}}`)
	assert.Contains(t, w.reason(fn, v1alpha1.ReasonConfigTooLarge), "a Secret holds 1024 KiB")
	assert.Equal(t, before, w.deployment(fn))
}

func TestWhatTheAPIServerDoesToValues(t *testing.T) {
	w, _ := start(t)
	w.pkg()
	fn := &v1alpha1.Function{ObjectMeta: w.meta("fn")}
	require.NoError(t, json.Unmarshal([]byte(`{"package": "pkg", "config": {"big": 18446744073709551615, "none": null, "one": 1.0}}`), &fn.Spec))
	w.create(fn)
	w.config(fn, "\"big\": 18446744073709552000\n  \"one\": 1\n")
}

func TestLongNamesRun(t *testing.T) {
	w, _ := start(t)
	pkg := strings.Repeat("p", 70)
	w.pkg(`metadata: {name: ` + pkg + `}`)
	for _, length := range []int{80, 253} {
		fn := w.function(strings.Repeat("f", length), `spec: {package: `+pkg+`}`)
		w.succeed(fn)
		w.reason(fn, v1alpha1.ReasonAvailable)
		assert.Len(t, fn.Labels["package"], 63)
	}
}

func TestOurFieldsAreRestoredAndOthersKept(t *testing.T) {
	w, op := start(t)
	w.pkg()
	fn := w.function("fn")
	d := w.deployment(fn)

	w.edit(d, `{metadata: {labels: {team: a}}, spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}}`)
	want := d.DeepCopy()
	w.edit(d, `{metadata: {labels: {function: null}}, spec: {replicas: 7, template: {spec: {containers: [{name: function, image: "x:1"}]}}}}`)
	d = w.runs(fn, "app:1")
	assert.Equal(t, want.Labels, d.Labels)
	assert.Equal(t, want.Spec, d.Spec)

	secret := w.config(fn, "")
	w.edit(secret, `{metadata: {labels: null}, stringData: {config.yaml: edited}}`)
	secret = w.config(fn, "fs-fn")
	assert.Contains(t, secret.Labels, v1alpha1.SecretLabel)
	op.RequireQuiet(t)
	assert.Equal(t, want.Spec, w.deployment(fn).Spec)

	w.remove(secret)
	w.config(fn, "fs-fn")
	w.remove(d)
	assert.NotEqual(t, d.UID, w.runs(fn, "app:1").UID)
}

const productionSpec = `spec:
  serviceAccountName: runner
  imagePullSecrets: [{name: registry}]
  resources: {requests: {cpu: "0.1"}, limits: {memory: 1024Mi}}
  env: [{name: LEVEL, value: debug}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
  patches:
    - patch: |
        spec:
          strategy: {type: Recreate}
          template:
            spec:
              containers:
                - name: function
                  livenessProbe: {exec: {command: ["true"]}}
              volumes:
                - name: token
                  projected: {sources: [{serviceAccountToken: {path: token}}]}
    - patch: '[{"op": "add", "path": "/spec/minReadySeconds", "value": 5}]'
`

func TestPodSettingsAndPatchesComeAndGo(t *testing.T) {
	w, op := start(t)
	w.pkg()
	fn := w.function("fn")
	plain := w.deployment(fn)

	w.edit(fn, productionSpec)
	d := w.restarted(fn, plain)
	pod := d.Spec.Template.Spec
	assert.Equal(t, "runner", pod.ServiceAccountName)
	assert.Equal(t, "registry", pod.ImagePullSecrets[0].Name)
	assert.Equal(t, "100m", pod.Containers[0].Resources.Requests.Cpu().String())
	assert.Len(t, pod.Containers[0].Env, 3)
	assert.NotNil(t, pod.Containers[0].LivenessProbe)
	assert.Equal(t, appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}, d.Spec.Strategy)
	assert.EqualValues(t, 5, d.Spec.MinReadySeconds)
	// The API server has added defaults inside our fields, which must not look like drift.
	requireRestartWritesNothing(t, op)

	w.edit(fn, `spec: {config: {edited: true}, patches: [{patch: "metadata: {name: other}"}]}`)
	assert.Contains(t, w.reason(fn, v1alpha1.ReasonInvalidPatch), "spec.patches[0]")
	assert.NotContains(t, string(w.config(fn, "").Data[v1alpha1.ConfigKey]), "edited")
	w.edit(fn, `spec: {config: null, patches: [{patch: "spec: {minReadySeconds: -1}"}]}`)
	assert.Contains(t, w.reason(fn, v1alpha1.ReasonDeploymentRefused), "spec.minReadySeconds")
	assert.Equal(t, d, w.deployment(fn))

	w.edit(fn, `spec: {serviceAccountName: null, imagePullSecrets: null, resources: null, env: null, patches: null}`)
	assert.Equal(t, plain.Spec, w.restarted(fn, d).Spec)
}

func TestForeignObjectsAreLeftAlone(t *testing.T) {
	w, _ := start(t)
	w.pkg()
	theirs := &appsv1.Deployment{ObjectMeta: w.meta("function-fn")}
	w.create(theirs, `spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: x}]}}}`)
	secret := &corev1.Secret{ObjectMeta: w.meta("function-second-config")}
	w.create(secret, `stringData: {config.yaml: theirs}`)

	fn, second := w.function("fn"), w.function("second")
	w.reason(fn, v1alpha1.ReasonDeploymentConflict)
	w.reason(second, v1alpha1.ReasonSecretConflict)
	assert.Equal(t, theirs.ResourceVersion, w.deployment(fn).ResourceVersion)
	assert.Equal(t, secret.ResourceVersion, w.config(second, "theirs").ResourceVersion)

	w.remove(theirs)
	w.runs(fn, "app:1")
}

func TestThePackageLabelIsKeptOnlyForTheEarlierShape(t *testing.T) {
	w, op := start(t)
	w.pkg()
	earlier := w.function("earlier", `metadata: {labels: {package: wrong, team: a}}`)
	later := w.function("later", `spec: {package: "", packageRef: {name: pkg}}`)
	w.reason(later, v1alpha1.ReasonProgressing)
	assert.Equal(t, w.ns+".pkg", later.Labels["package"])

	for _, fn := range []*v1alpha1.Function{earlier, later} {
		w.edit(fn, `metadata: {labels: {package: null}}`)
	}
	await(w, earlier, func(c *assert.CollectT) {
		assert.Equal(c, map[string]string{"package": "pkg", "team": "a"}, earlier.Labels)
	})
	op.RequireQuiet(t)
	w.reason(later, v1alpha1.ReasonProgressing)
	assert.Empty(t, later.Labels)
	assert.Empty(t, later.Spec.Package)
}

func TestWarningsStopNothingAndFollowOtherFunctions(t *testing.T) {
	other := newWorld(t)
	w, op := start(t)
	warning := func(fn *v1alpha1.Function, want string) {
		t.Helper()
		await(w, fn, func(c *assert.CollectT) {
			condition := meta.FindStatusCondition(fn.Status.Conditions, v1alpha1.WarningCondition)
			if assert.Equal(c, want != "", condition != nil) && condition != nil {
				assert.Contains(c, condition.Message, want)
			}
		})
	}
	w.pkg()
	odd := w.function("odd", `spec: {module: other, sources: []}`)
	warning(odd, "declares no module")
	warning(odd, "no input topic")
	w.event(odd, v1alpha1.ReasonUndeclaredModule)
	w.succeed(odd)
	w.reason(odd, v1alpha1.ReasonAvailable)

	fn := w.function("fn")
	w.reason(fn, v1alpha1.ReasonProgressing)
	twin := other.function("fn", `spec: {packageRef: {name: pkg, namespace: `+w.ns+`}, sources: [{pulsar: {topic: `+w.ns+`}}]}`)
	warning(fn, other.ns+"/fn")
	warning(twin, w.ns+"/fn")
	other.edit(twin, `spec: {subscriptionName: own}`)
	warning(fn, "")
	warning(twin, "")
	requireRestartWritesNothing(t, op)
}

func TestASuspendedFunctionIsLeftAlone(t *testing.T) {
	w, op := start(t)
	pkg, fn := w.pkg(), w.function("fn")
	before := w.deployment(fn)
	w.edit(fn, `{metadata: {annotations: {quintet.dev/suspend: "true"}}, spec: {replicas: 2}}`)
	w.reason(fn, v1alpha1.ReasonSuspended)
	w.setImage(pkg, "app:2")
	assert.Contains(t, w.packageReason(pkg, "RolloutComplete"), "suspended and skipped: "+w.ns+"/fn")
	op.RequireQuiet(t)
	assert.Equal(t, before, w.deployment(fn))

	w.edit(fn, `metadata: {annotations: null}`)
	assert.EqualValues(t, 2, *w.runs(fn, "app:2").Spec.Replicas)
}

func TestTheSchema(t *testing.T) {
	w := newWorld(t)
	for spec, refusal := range map[string]string{
		`package: a`:                                         "",
		`packageRef: {name: a}`:                              "",
		`package: "", packageRef: {name: a}`:                 "",
		`package: a, packageRef: {name: ""}`:                 "",
		`package: a, packageRef: {name: a, namespace: b}`:    "",
		`package: a, resources: {limits: {cpu: 1, x/y: 1k}}`: "",
		`package: a, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}]`:      "",
		`package: a, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1e1.5"}}}]`: "divisor",
		`package: a, resources: {requests: {cpu: "1e1.5"}}`:                                                     "must be a quantity",
		`package: a, replicas: -1`:            "spec.replicas",
		`package: a, packageRef: {name: b}`:   "must be equal",
		`package: "", packageRef: {name: ""}`: "name a Package",
		`replicas: 1`:                         "name a Package",
	} {
		objects, err := testenv.DecodeObjects(`{apiVersion: fs.functionstream.github.io/v1alpha1, kind: Function,
			metadata: {name: fn, namespace: ` + w.ns + `}, spec: {module: m, ` + spec + `}}`)
		require.NoError(t, err)
		if err := env.Client.Create(t.Context(), objects[0], client.DryRunAll); refusal == "" {
			assert.NoError(t, err, spec)
		} else {
			assert.ErrorContains(t, err, refusal, spec)
		}
	}
}
