package controller_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

func TestAPasswordAppearsNowhereButWhereItIsDelivered(t *testing.T) {
	const canary = "canary-hunter2"
	withHosts(t)
	op := run(t, "--zap-log-level=100")
	n := newTenant(t)
	source := n.staged("PASSWORD", canary+"-1", "5")
	user := n.user("TOKEN", canary)
	release, web := n.release("web", "web-values"), n.deployment("web", "web-env")
	plain := n.appEnv("web", "Deployment/web,HelmRelease/web", n.ref("PASSWORD"), n.ref("TOKEN"), literal("OWN", canary))
	n.waitReason(plain, "Delivered")
	hosted, manager := n.olaresApp("wiki", "running", n.synced("PASSWORD", canary+"-1"))
	n.patch(manager, fields{"spec": fields{"config": fmt.Sprintf(`{"password":%q}`, canary)}})

	n.set(source, canary+"-2")
	n.waitDelivered(plain, "PASSWORD", canary+"-2")
	n.waitDelivered(hosted, "PASSWORD", canary+"-2")
	seen := []any{}
	for _, rule := range []fields{{"type": "url"}, {"type": nil, "regex": `^(?=\d)`}, {"options": []fields{{"title": "a", "value": "a"}}}} {
		n.patch(source, rule)
		seen = append(seen, n.waitReason(source, "InvalidValue"), n.waitReason(plain, "InvalidValue"))
	}
	n.waitEvent(plain, "InvalidValue")
	op.RequireQuiet(t)

	for _, obj := range []client.Object{source, user, plain, hosted, manager, web, release, n.secret("web-env"), n.secret("web-values")} {
		n.reload(obj)
		seen = append(seen, obj.GetAnnotations(), obj.GetLabels())
	}
	var events eventsv1.EventList
	require.NoError(t, env.Client.List(t.Context(), &events))
	families, err := metrics.Registry.Gather()
	require.NoError(t, err)
	text, err := json.Marshal(append(seen, op.Logs(), events, families,
		source.Status, user.Status, plain.Status, hosted.Status, manager.Object["status"], web.Spec))
	require.NoError(t, err)
	assert.Contains(t, op.Logs(), "Reconciling", "the log is verbose")
	assert.Contains(t, string(text), "quintet_appenv_restarts_total")
	assert.NotContains(t, string(text), canary)
	assert.NotContains(t, string(text), base64.StdEncoding.EncodeToString([]byte(canary[:12])))
}

func TestKubectlGetPrintsNoValue(t *testing.T) {
	for _, crd := range testenv.ReadCRDs(t, v1alpha1.CRDs) {
		for _, column := range crd.Spec.Versions[0].AdditionalPrinterColumns {
			assert.NotRegexp(t, `^\.(value|default|envs|options)`, column.JSONPath, crd.Name)
		}
	}
}
