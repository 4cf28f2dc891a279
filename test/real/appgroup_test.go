package real

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// shop is a group in which web depends on api. Each has one Deployment, whose image is that of a mode.
type shop struct {
	*testing.T
	group *appgroup.ApplicationGroup
	// soak, timeout and workflow go into the next spec. workflow is api's, and an empty soak is the default.
	soak, timeout, workflow string
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	s := &shop{
		T: t, group: &appgroup.ApplicationGroup{ObjectMeta: metav1.ObjectMeta{Name: namespace(t)}}, soak: "0s",
		timeout: "3m", workflow: "[]",
	}
	charts := chartserver.New(t, chartserver.Build(t, "app", "1.0.0", map[string]string{"templates/app.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      containers: [{name: main, image: {{ quote .Values.image }}, volumeMounts: [{name: tmp, mountPath: /tmp}]}]
      volumes: [{name: tmp, emptyDir: {}}]`}))
	// The operator's pod cannot reach this server, and Flux can.
	apply(t, `{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: %s},
  spec: {url: %q, interval: 10m}}`, s.group.Name, charts.URL)
	t.Cleanup(func() { assert.NoError(t, box.Client.Delete(context.Background(), s.group)) })
	s.set("serve", "serve")
	s.settles(status.StateReady)
	return s
}

func (s *shop) set(api, web string) {
	annotations := ""
	if s.soak != "" {
		annotations = "quintet.dev/soak: " + s.soak
	}
	apply(s.T, `
apiVersion: orkestra.azure.microsoft.com/v1alpha1
kind: ApplicationGroup
metadata: {name: %[1]s, annotations: {%[2]s}}
spec:
  rollbackOrder: DependantsFirst
  applications:
    - name: api
      spec:
        chart: {sourceRef: {kind: HelmRepository, name: charts}, name: app}
        release: {targetNamespace: %[1]s, releaseName: api, timeout: %[3]s, values: {image: %[4]q}}
        workflow: %[6]s
    - name: web
      dependencies: [api]
      spec:
        chart: {sourceRef: {kind: HelmRepository, name: charts}, name: app}
        release: {targetNamespace: %[1]s, releaseName: web, values: {image: %[5]q}}`,
		s.group.Name, annotations, s.timeout, imageOf(api), imageOf(web), s.workflow)
}

func (s *shop) settles(want status.State) string {
	s.Helper()
	var outcome status.Outcome
	require.EventuallyWithT(s, func(c *assert.CollectT) {
		require.NoError(c, box.Client.Get(s.Context(), client.ObjectKeyFromObject(s.group), s.group))
		outcome = status.Of(s.group.Status.Conditions)
		require.Equal(c, s.group.Generation, s.group.Status.ObservedGeneration, outcome.Message)
		require.NotEqual(c, status.StateReconciling, outcome.State, outcome.Message)
	}, 3*testenv.Timeout, testenv.Timeout/100)
	require.Equal(s, want, outcome.State, outcome.Message)
	return outcome.Message
}

// deployed returns a Deployment's mode and generation.
func (s *shop) deployed(name string) string {
	s.Helper()
	deployment := &appsv1.Deployment{}
	require.NoError(s, box.Client.Get(s.Context(), client.ObjectKey{Namespace: s.group.Name, Name: name}, deployment))
	return fmt.Sprint(modeInImage(s, deployment), " ", deployment.Generation)
}

func (s *shop) awaitHealth(want metav1.ConditionStatus, pattern string) {
	s.Helper()
	env.WaitFor(s, s.group, func(c *assert.CollectT) {
		healthy := meta.FindStatusCondition(s.group.Status.Conditions, health.Condition)
		require.NotNil(c, healthy)
		assert.Equal(c, want, healthy.Status, healthy.Message)
		assert.Regexp(c, pattern, healthy.Message)
	})
}

func TestAGroupRollsBackAReleaseThatCrashesOnceItIsReady(t *testing.T) {
	s := newShop(t)
	s.soak, s.timeout = "", "45s"
	s.set("crash-4s", "errors")
	assert.Regexp(t, "Failed at api: "+crashed+".* Rolled back to generation 1", s.settles(status.StateStalled))
	assert.Equal(t, []string{"serve 3", "serve 1"}, []string{s.deployed("api"), s.deployed("web")})
	s.awaitHealth(metav1.ConditionTrue, "")
}

func TestAGroupsSoakForgivesOneCrash(t *testing.T) {
	s := newShop(t)
	s.soak = "15s"
	s.set("crash-once", "serve")
	s.settles(status.StateReady)
}

func TestAGroupThatDoesNotSoakSaysThatItIsUnhealthy(t *testing.T) {
	s := newShop(t)
	s.set("crash-4s", "serve")
	s.awaitHealth(metav1.ConditionFalse, "Failing: 1 of 2 releases. api: "+crashes)
	output, code := quintet(t, "status", "applicationgroup/"+s.group.Name, "--watch", "--healthy", "--timeout", "1m")
	assert.Equal(t, 1, code, output)
}

func TestAGroupKeepsThePodsReasonAfterItsRollback(t *testing.T) {
	s := newShop(t)
	s.timeout = "15s"
	s.set("missing", "serve")
	assert.Regexp(t, `Failed at api: container main of pod \S+ cannot start \(ImagePullBackOff\).* Rolled back`,
		s.settles(status.StateStalled))
	assert.Contains(t, s.group.Status.Applications[0].Error, "ImagePullBackOff")
	assert.Equal(t, "serve 3", s.deployed("api"))
}

func TestTheLogOfAFailedExecutorCanBeRead(t *testing.T) {
	s := newShop(t)
	s.workflow = fmt.Sprintf(`[{name: deploy}, {name: test, dependencies: [deploy], type: custom,
          image: {name: test, image: %q, args: [call, "http://127.0.0.1:1"]}}]`, imageOf("serve"))
	s.set("serve", "serve")
	command := regexp.MustCompile(`see kubectl (logs [^)]+)\)`).FindStringSubmatch(s.settles(status.StateStalled))
	require.NotNil(t, command)
	log, err := box.Kubectl(t.Context(), strings.Fields(command[1])...)
	require.NoError(t, err)
	assert.Contains(t, log, "connection refused")
}
