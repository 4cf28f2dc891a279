package staged_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/internal/controller"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/preview"
)

// The cluster has none of Olares' CRDs. Nothing runs workloads, so the tests play their controllers.
var env = &testenv.Env{Schemes: []func(*runtime.Scheme) error{preview.AddToScheme}}

func TestMain(m *testing.M) { env.Main(m) }

// run starts the operator. It looks only for the policy's binding, and package pin tests what the policy does.
func run(t *testing.T, withPolicy bool, args ...string) *testenv.Process {
	binding := decode(t, `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: quintet-revisions}
spec: {policyName: quintet-revisions}`)
	if withPolicy {
		require.NoError(t, client.IgnoreAlreadyExists(env.Client.Create(t.Context(), binding)))
	} else {
		require.NoError(t, client.IgnoreNotFound(env.Client.Delete(t.Context(), binding)))
	}
	return env.Run(t, controller.Definition(func(string) string { return "" }), append([]string{"--settle=30ms", "--default-soak=0s"}, args...)...)
}

func decode(t *testing.T, text string) client.Object {
	objects, err := testenv.DecodeObjects(text)
	require.NoError(t, err)
	return objects[0]
}

// team is a namespace with a Secret db.
type team struct {
	*testing.T
	ns string
	db *corev1.Secret
}

// newTeam makes healthy Deployments that read db, labels it, and waits for its first revision.
func newTeam(t *testing.T, deployments ...string) *team {
	n := &team{T: t, ns: env.Namespace(t)}
	n.db = &corev1.Secret{ObjectMeta: n.meta("db"), StringData: map[string]string{"password": "hunter1"}}
	require.NoError(t, env.Client.Create(t.Context(), n.db))
	for _, name := range deployments {
		n.create("Deployment", name, "", "")
		n.report(name, true)
	}
	n.patch(n.db, `{"metadata":{"labels":{"quintet.dev/staged":"true"}}}`)
	n.awaitStatus("revision 1")
	n.awaitCopies(1)
	return n
}

func (n *team) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: n.ns, Name: name}
}

// create makes a workload that reads db and the ConfigMap flags, with more fields in its spec and its pods'.
func (n *team) create(kind, name, spec, pod string) {
	require.NoError(n, env.Client.Create(n.Context(), decode(n.T, fmt.Sprintf(`
apiVersion: apps/v1
kind: %s
metadata: {name: %[2]s, namespace: %[3]s, labels: {theirs: kept}, annotations: {theirs: kept}}
spec:
  %[4]s
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}, annotations: {theirs: kept}}
    spec:
      %[5]s
      containers: [{name: app, image: app, envFrom: [{secretRef: {name: db}}, {configMapRef: {name: flags, optional: true}}]}]`,
		kind, name, n.ns, spec, pod))))
}

func (n *team) patch(obj client.Object, patch string) {
	n.Helper()
	require.NoError(n, env.Client.Patch(n.Context(), obj, client.RawPatch(types.StrategicMergePatchType, []byte(patch))))
}

func (n *team) rotate(password string) { n.patch(n.db, `{"stringData":{"password":"`+password+`"}}`) }

func (n *team) deployment(name string) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: n.meta(name)}
	require.NoError(n, env.Client.Get(n.Context(), client.ObjectKeyFromObject(d), d))
	return d
}

// report gives a Deployment a verdict, which also holds for the generations that marks will add.
func (n *team) report(name string, healthy bool) {
	status := `{"status":{"observedGeneration":1000,"replicas":1,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1,"conditions":null}}`
	if !healthy {
		status = `{"status":{"availableReplicas":0,"conditions":[{"type":"Progressing","status":"False","reason":"ProgressDeadlineExceeded"}]}}`
	}
	require.NoError(n, env.Client.Status().Patch(n.Context(), n.deployment(name), client.RawPatch(types.MergePatchType, []byte(status))))
}

func (n *team) list() pin.List {
	namespace := &corev1.Namespace{}
	require.NoError(n, env.Client.Get(n.Context(), client.ObjectKey{Name: n.ns}, namespace))
	return pin.ListOf(namespace)
}

func (n *team) passwordIn(name string) string {
	secret := &corev1.Secret{}
	require.NoError(n, client.IgnoreNotFound(env.Client.Get(n.Context(), client.ObjectKey{Namespace: n.ns, Name: name}, secret)))
	return string(secret.Data["password"])
}

// awaitPins waits until the Deployments' templates name these passwords, as in "a=hunter2 b=".
func (n *team) awaitPins(want string) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		for pair := range strings.FieldsSeq(want) {
			name, password, _ := strings.Cut(pair, "=")
			got := pin.WorkloadOf(n.deployment(name)).Pins()["Secret.db"]
			if got != "" {
				got = n.passwordIn(got)
			}
			assert.Equal(c, password, got, name)
		}
	})
}

// awaitListed waits until the Namespace lists copies of these passwords, in this order.
func (n *team) awaitListed(want ...string) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		var got []string
		for _, copied := range n.list().Entries["Secret.db"].Copies {
			got = append(got, n.passwordIn(copied.Name))
		}
		assert.Equal(c, want, got)
	})
}

func (n *team) copies() []corev1.Secret {
	var copies corev1.SecretList
	require.NoError(n, env.Client.List(n.Context(), &copies, client.InNamespace(n.ns), client.HasLabels{pin.CopyLabel}))
	return copies.Items
}

func (n *team) awaitCopies(count int) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		assert.Len(c, n.copies(), count)
		assert.Equal(c, count > 0 && pin.Labelled(n.db), n.list().Entries["Secret.db"].Next != "")
	})
}

// awaitStatus waits until db's conditions, and the state of its latest revision, match.
func (n *team) awaitStatus(pattern string) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		public, _ := history.Store{Reader: env.Client}.LoadCopy(n.Context(), history.Source{Namespace: n.ns, UID: n.db.UID})
		require.NotNil(c, public.Status)
		require.Equal(c, n.db.ResourceVersion, public.Status.ObservedVersion)
		text := fmt.Sprint(public.Status.Conditions, public.Latest().State())
		assert.Regexp(c, pattern, text)
		assert.NotContains(c, text, "hunter")
	})
}

// inLaterWave has the Deployments wait for an approval, which leaves a rollout under way.
func (n *team) inLaterWave(names ...string) {
	for _, name := range names {
		n.patch(n.deployment(name), `{"metadata":{"labels":{"`+rollout.WaveLabel+`":"1"}}}`)
	}
	n.patch(n.db, `{"metadata":{"annotations":{"quintet.dev/approve-waves":"1"}}}`)
}
