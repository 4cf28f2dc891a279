package staged_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/preview"
)

func TestTheLabel(t *testing.T) {
	op := run(t, true)
	stories := map[string]func(*testing.T){
		"labelling writes no workload, and the source lists its readers": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.create("StatefulSet", "manual", "updateStrategy: {type: OnDelete}", "")
			n.create("StatefulSet", "parted", "updateStrategy: {rollingUpdate: {partition: 1}}", "")
			n.create("DaemonSet", "strict", "", "serviceAccountName: strict")
			account := &corev1.ServiceAccount{ObjectMeta: n.meta("strict")}
			account.Annotations = map[string]string{"kubernetes.io/enforce-mountable-secrets": "true"}
			require.NoError(t, env.Client.Create(t.Context(), account))
			n.patch(n.deployment("b"), `{"metadata":{"ownerReferences":[{"apiVersion":"a/v1","kind":"Kafka","name":"k","uid":"1","controller":true}]}}`)
			n.awaitStatus(`read by Deployment/a\b.*DaemonSet/strict \(enforce-mountable-secrets\), Deployment/b \(owned by a Kafka\), StatefulSet/manual \(OnDelete\)`)
			testenv.Eventually(t, func(c *assert.CollectT) {
				assert.Equal(c, strings.Fields("DaemonSet/strict Deployment/b ServiceAccount/strict StatefulSet/manual StatefulSet/parted"), n.list().Skip)
			})
			assert.EqualValues(t, 1, n.deployment("a").Generation)
		},
		"a good change moves each once, and only then reaches other pods": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.inLaterWave("b")
			n.rotate("hunter2")
			n.awaitStatus("awaits approval")
			n.awaitPins("a=hunter2 b=")
			n.awaitListed("hunter1", "hunter2")
			n.patch(n.db, `{"metadata":{"annotations":{"quintet.dev/approved":"2/1"}}}`)
			n.awaitPins("a=hunter2 b=hunter2")
			n.awaitStatus("Good")
			n.awaitListed("hunter2")
			d := n.deployment("b")
			assert.Equal(t, map[string]string{"theirs": "kept"}, d.Annotations)
			assert.Equal(t, map[string]string{"theirs": "kept", rollout.WaveLabel: "1"}, d.Labels)
			assert.Equal(t, "kept", d.Spec.Template.Annotations["theirs"])
		},
		"a bad change goes back, and reverting the source restarts nothing more": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.awaitStatus("Good")
			n.patch(n.db, `{"metadata":{"annotations":{"quintet.dev/soak":"1h"}}}`)
			n.rotate("hunter2")
			n.awaitPins("a=hunter2 b=")
			n.report("a", false)
			n.awaitPins("a=hunter1 b=")
			n.awaitListed("hunter1")
			n.report("a", true)
			n.patch(n.db, `{"metadata":{"annotations":{"quintet.dev/soak":null}}}`)
			n.awaitStatus("was rolled back")
			template := n.deployment("a").Spec.Template
			n.rotate("hunter1")
			n.awaitStatus("revision 3.*Good")
			assert.Equal(t, template, n.deployment("a").Spec.Template)
			assert.EqualValues(t, 1, n.deployment("b").Generation)
		},
		"a plan names those that lack the value": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.inLaterWave("b")
			n.rotate("hunter2")
			n.awaitStatus("awaits approval")
			for password, want := range map[string][]string{"hunter1": {"Deployment/a"}, "hunter2": {"Deployment/b"},
				"hunter3": {"Deployment/a", "Deployment/b"}} {
				proposed := n.db.DeepCopy()
				proposed.Data["password"] = []byte(password)
				result, err := preview.Plan(t.Context(), env.Client, preview.Options{}, proposed)
				require.NoError(t, err)
				var restarts []string
				for _, app := range result.Apps {
					restarts = append(restarts, app.Restarts...)
					assert.Equal(t, []string{"password"}, app.Changed)
				}
				assert.Equal(t, want, restarts, password)
			}
		},
		"a suspended workload moves when it is resumed": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.patch(n.deployment("b"), `{"metadata":{"annotations":{"quintet.dev/suspend":"true"}}}`)
			n.awaitStatus("Good")
			n.rotate("hunter2")
			n.awaitListed("hunter2")
			n.awaitPins("a=hunter2 b=")
			n.patch(n.deployment("b"), `{"metadata":{"annotations":{"quintet.dev/suspend":null}}}`)
			n.awaitPins("b=hunter2")
		},
		"a new pod spec moves a waiting workload at once, and a restart does not": func(t *testing.T) {
			n := newTeam(t, "a", "b", "c")
			n.inLaterWave("b", "c")
			n.rotate("hunter2")
			n.awaitStatus("awaits approval")
			n.patch(n.deployment("b"), `{"spec":{"replicas":2,"template":{"metadata":{"annotations":{"kubectl.kubernetes.io/restartedAt":"now"}}}}}`)
			n.patch(n.deployment("c"), `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:2"}]}}}}`)
			n.awaitPins("c=hunter2 b=")
		},
		"a mark that rollout undo brings back counts for nothing": func(t *testing.T) {
			n := newTeam(t, "a")
			n.patch(n.deployment("a"), `{"metadata":{"annotations":{"quintet.dev/moved-at":"2020-01-01T00:00:00Z",
				"quintet.dev/move-failed":"true","quintet.dev/moved-for":"Secret/`+n.ns+`/db"}}}`)
			n.rotate("hunter2")
			n.awaitStatus("revision 2.*Good")
		},
		"a copy or a list that someone removes is made again": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.inLaterWave("b")
			n.rotate("hunter2")
			n.awaitStatus("awaits approval")
			n.patch(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.ns}}, `{"metadata":{"annotations":null,"labels":null}}`)
			n.awaitListed("hunter1", "hunter2")
			require.NoError(t, env.Client.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace(n.ns), client.HasLabels{pin.CopyLabel}))
			n.awaitListed("hunter1", "hunter2")
			n.awaitPins("a=hunter2 b=")
		},
		"a Secret that has the next copy's name is left alone": func(t *testing.T) {
			n := newTeam(t, "a")
			theirs := &corev1.Secret{ObjectMeta: n.meta(n.list().Entries["Secret.db"].Next), StringData: map[string]string{"password": "theirs"}}
			require.NoError(t, env.Client.Create(t.Context(), theirs))
			n.rotate("hunter2")
			n.awaitPins("a=hunter2")
			assert.Equal(t, "theirs", n.passwordIn(theirs.Name))
		},
		"a refused copy stalls the source until it is allowed": func(t *testing.T) {
			n := newTeam(t, "a")
			webhook := env.Refuse(t, n.ns, "secrets", 403)
			n.rotate("hunter2")
			n.awaitStatus("WriteRefused")
			n.awaitPins("a=")
			webhook.Lift()
			n.awaitPins("a=hunter2")
		},
		"a source that is made again goes on where it was": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.inLaterWave("b")
			n.awaitStatus("Good")
			require.NoError(t, env.Client.Delete(t.Context(), n.db))
			n.db.ResourceVersion, n.db.UID, n.db.Data["password"] = "", "", []byte("hunter2")
			require.NoError(t, env.Client.Create(t.Context(), n.db))
			n.awaitStatus("awaits approval")
			n.awaitPins("a=hunter2 b=")
			n.awaitListed("hunter1", "hunter2")
		},
		"labelling again restarts nothing": func(t *testing.T) {
			n := newTeam(t, "a")
			n.rotate("hunter2")
			n.awaitStatus("revision 2.*Good")
			n.patch(n.db, `{"metadata":{"labels":null}}`)
			n.awaitListed()
			n.patch(n.db, `{"metadata":{"labels":{"quintet.dev/staged":"true"}},"stringData":{"password":"hunter3"}}`)
			n.awaitListed("hunter3")
			n.awaitStatus("Good")
			n.awaitPins("a=hunter2")
		},
		"a promotion passes a closed window, and its earlier value is no longer handed out": func(t *testing.T) {
			n := newTeam(t, "a", "b")
			n.awaitStatus("Good")
			later := time.Now().UTC().Add(12 * time.Hour).Hour()
			n.patch(n.db, fmt.Sprintf(`{"metadata":{"annotations":{"quintet.dev/window":"* %d * * *","quintet.dev/bake":"1h"}}}`, later))
			n.rotate("hunter2")
			n.awaitStatus("The window opens at")
			n.awaitPins("a= b=")
			n.awaitListed("hunter1", "hunter2")
			n.patch(n.db, `{"metadata":{"annotations":{"quintet.dev/promoted":"2/forget-earlier alice"}}}`)
			n.awaitPins("a=hunter2 b=hunter2")
			n.awaitListed("hunter2")
		},
		"a token is refused": func(t *testing.T) {
			n := &team{T: t, ns: env.Namespace(t)}
			n.db = &corev1.Secret{ObjectMeta: n.meta("db"), Type: corev1.SecretTypeServiceAccountToken}
			n.db.Labels, n.db.Annotations = map[string]string{rollout.StagedLabel: "true"}, map[string]string{corev1.ServiceAccountNameKey: "a"}
			require.NoError(t, env.Client.Create(t.Context(), n.db))
			n.awaitStatus("CannotStage")
			assert.Empty(t, n.copies())
		},
	}
	t.Run("story", func(t *testing.T) {
		for name, story := range stories {
			t.Run(name, func(t *testing.T) { t.Parallel(); story(t) })
		}
	})
	op.RequireQuiet(t)
	assert.NotContains(t, op.Logs(), "hunter")
	op.Stop()
	op = run(t, true)
	op.RequireQuiet(t)
	assert.Empty(t, slices.DeleteFunc(op.Writes(), func(write string) bool { return strings.Contains(write, "/events") }))
}

func TestAnUnlimitedChangeToTwoSourcesIsOneWriteForEachWorkload(t *testing.T) {
	op := run(t, true, "--settle=1s", "--default-max-in-flight=unlimited")
	n := newTeam(t, "a", "b")
	flags := &corev1.ConfigMap{ObjectMeta: n.meta("flags"), Data: map[string]string{"key": "text"}}
	flags.Labels, flags.Annotations = n.db.Labels, map[string]string{rollout.MaxInFlightAnnotation: rollout.Unlimited}
	require.NoError(t, env.Client.Create(t.Context(), flags))
	n.patch(n.db, `{"metadata":{"annotations":{"quintet.dev/max-in-flight":"unlimited"}}}`)
	testenv.Eventually(t, func(c *assert.CollectT) { assert.Len(c, n.list().Entries, 2) })

	n.rotate("hunter2")
	n.rotate("hunter3")
	// The same bytes, which no variable can read any more.
	n.patch(flags, `{"data":null,"binaryData":{"key":"dGV4dA=="}}`)
	n.awaitPins("a=hunter3 b=hunter3")
	op.RequireQuiet(t)
	assert.Len(t, pin.WorkloadOf(n.deployment("a")).Pins(), 2)
	assert.Len(t, slices.DeleteFunc(op.Writes(), func(write string) bool { return !strings.Contains(write, n.ns+"/deployments") }), 2)
	assert.Len(t, n.copies(), 2)
}

func TestCopiesGoOnceNothingNeedsThem(t *testing.T) {
	op := run(t, true)
	n := newTeam(t, "a")
	pod := func(name, secret string) *corev1.Pod {
		from := corev1.EnvFromSource{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}}
		pod := &corev1.Pod{ObjectMeta: n.meta(name)}
		pod.Spec.Containers = []corev1.Container{{Name: "app", Image: "app", EnvFrom: []corev1.EnvFromSource{from}}}
		require.NoError(t, env.Client.Create(t.Context(), pod))
		return pod
	}
	later := func() {
		op.RequireQuiet(t)
		testenv.ClockOf(t).Advance(2*time.Minute + time.Second)
	}
	slow, bare := pod("slow", n.copies()[0].Name), pod("bare", "db")
	for _, password := range []string{"hunter2", "hunter3"} {
		n.rotate(password)
		n.awaitListed(password)
	}
	n.awaitStatus("unprotected until they are replaced: bare")
	op.RequireQuiet(t)
	assert.Len(t, n.copies(), 3)
	later()
	n.awaitCopies(2)

	require.NoError(t, env.Client.Delete(t.Context(), slow))
	require.NoError(t, env.Client.Delete(t.Context(), bare))
	later()
	n.awaitCopies(1)
	n.awaitStatus(`No target is failing[^}]*}]`)

	require.NoError(t, env.Client.Delete(t.Context(), n.db))
	op.RequireQuiet(t)
	n.awaitListed("hunter3")
	later()
	n.awaitListed()
	later()
	n.awaitCopies(0)
	namespace := &corev1.Namespace{}
	require.NoError(t, env.Client.Get(t.Context(), client.ObjectKey{Name: n.ns}, namespace))
	assert.NotContains(t, namespace.Labels, pin.Annotation)
}

func TestWithoutThePolicyABadChangeOnlyHalts(t *testing.T) {
	run(t, false)
	n := newTeam(t, "a", "b")
	n.awaitStatus("cannot be held back or returned to.*Good")
	n.patch(n.db, `{"metadata":{"annotations":{"quintet.dev/soak":"1h"}}}`)
	n.rotate("hunter2")
	n.awaitPins("a=hunter2")
	n.report("a", false)
	n.awaitStatus("Halted$")
	n.awaitPins("a=hunter2 b=")
}
