package controller_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// guarded makes a Secret that rolls back, with the given keys, and one healthy app that takes them.
func (n *tenant) guarded(data map[string]string) (*corev1.Secret, *v1alpha1.AppEnv) {
	db := n.guardedSecret(data)
	app, deployment := n.taker("web", "Secret/db")
	n.finish(deployment, true)
	n.waitReason(app, "Delivered")
	n.waitCopy(db, rollout.ReasonComplete, history.Good)
	return db, app
}

func (n *tenant) guardedSecret(data map[string]string) *corev1.Secret {
	meta := n.sourceMeta("db")
	meta.Annotations = map[string]string{rollout.OnFailureAnnotation: "rollback"}
	return create(n, &corev1.Secret{ObjectMeta: meta, StringData: data})
}

// prove answers for a restart, and then for the removal of the mark.
func (n *tenant) prove(db *corev1.Secret) {
	n.finish(n.waitRolling(1)[0], true)
	n.waitCopy(db, rollout.ReasonComplete, history.Good)
}

func (n *tenant) failAndReturn(db *corev1.Secret) {
	n.finish(n.waitRolling(1)[0], false)
	n.waitCopy(db, rollout.ReasonRolledBack, history.RolledBack)
	n.waitRolling(1)
}

func (n *tenant) recordOf(db *corev1.Secret) *history.Record {
	store := history.Store{Reader: env.Client, Namespace: operator.DefaultNamespace}
	record, err := store.LoadByName(n.Context(), history.Source{Kind: "Secret", Namespace: n.ns, Name: db.Name})
	require.NoError(n, err)
	return record
}

func TestARollbackSurvivesARestartAtAnySize(t *testing.T) {
	longKey := strings.Repeat("k", 253)
	large := func(value string) map[string]string {
		data := map[string]string{}
		for i := range 10 {
			data[fmt.Sprint("key", i)] = value + strings.Repeat("x", 100<<10)
		}
		return data
	}
	for name, good := range map[string]map[string]string{"1000 KiB": large("2"), "a key of 253 characters": {longKey: "2"}, "no keys": {}} {
		t.Run(name, func(t *testing.T) {
			n, op := newTenant(t), run(t)
			db, app := n.guarded(map[string]string{"first": "1"})
			n.patch(db, fields{"data": nil, "stringData": good})
			n.prove(db)
			op.Stop()
			run(t)
			n.patch(db, fields{"data": nil, "stringData": large("3")})
			n.failAndReturn(db)
			values, _ := n.values(n, app)
			assert.Equal(t, history.Data{"": fmt.Append(nil, good)}.Digest(), history.Data{"": fmt.Append(nil, values)}.Digest())
		})
	}
}

func TestTheRecord(t *testing.T) {
	run(t)
	together(t, map[string]func(*tenant){
		"a Secret that is made again still rolls back": func(n *tenant) {
			db, app := n.guarded(map[string]string{"password": "good"})
			n.delete(db)
			testenv.Eventually(n, func(c *assert.CollectT) { assert.False(c, n.recordOf(db).GoneSince.IsZero()) })
			n.failAndReturn(n.guardedSecret(map[string]string{"password": "bad"}))
			assert.Equal(n, "good", n.value(app, "password"))
		},
		"but not in another tenant's namespace of the same name": func(n *tenant) {
			db, _ := n.guarded(map[string]string{"password": "theirs"})
			n.delete(db)
			testenv.Eventually(n, func(c *assert.CollectT) { assert.False(c, n.recordOf(db).GoneSince.IsZero()) })
			// The test's API server never finishes deleting a namespace, so the record is made to name an earlier one.
			record := n.recordOf(db)
			record.NamespaceUID = "earlier"
			require.NoError(n, history.Store{Writer: env.Client, Namespace: operator.DefaultNamespace, Operator: "appenv"}.Save(n.Context(), record))
			db = n.guardedSecret(map[string]string{"password": "mine"})
			testenv.Eventually(n, func(c *assert.CollectT) {
				assert.Equal(c, map[int]history.Data{1: {"password": []byte("mine")}}, n.recordOf(db).Data)
			})
		},
		"a promotion can forget the earlier values": func(n *tenant) {
			db, app := n.guarded(map[string]string{"password": "leaked" + strings.Repeat("x", 100<<10), "a": strings.Repeat("x", 100<<10), "b": strings.Repeat("x", 100<<10)})
			n.annotate(db, rollout.ApproveWavesAnnotation, "0")
			n.patch(db, fields{"data": nil, "stringData": fields{"password": "new"}})
			n.waitCopy(db, rollout.ReasonAwaitingApproval, history.AwaitingApproval)
			n.annotate(db, rollout.PromotedAnnotation, "2/forget-earlier alice")
			n.waitDelivered(app, "password", "new")
			record := n.recordOf(db)
			assert.Equal(n, []any{"alice", 1}, []any{record.Latest().Promotion.By, len(record.Data)})
			var secrets corev1.SecretList
			require.NoError(n, env.Client.List(n.Context(), &secrets, client.InNamespace(operator.DefaultNamespace)))
			for _, secret := range secrets.Items {
				assert.False(n, strings.HasPrefix(string(secret.Data["password"]), "leaked"), secret.Name)
			}
		},
		"a history that is deleted or refused comes back": func(n *tenant) {
			refusal := env.Refuse(n, n.ns, "configmaps", http.StatusForbidden)
			db := n.guardedSecret(nil)
			n.waitEvent(db, fanout.ReasonRecordFailed)
			refusal.Lift()
			n.waitCopy(db, rollout.ReasonComplete, history.Good)
			n.delete(&corev1.ConfigMap{ObjectMeta: n.meta("quintet-history-" + string(db.UID))})
			n.waitCopy(db, rollout.ReasonComplete, history.Good)
		},
		"a Secret that is deleted during a halt is remade on the good value, and the halt stays": func(n *tenant) {
			source := n.staged("HOST", "good", "1")
			apps, deployments := n.fleet(2, n.refs("HOST"))
			n.waitCounts(source, rollout.ReasonComplete, rollout.Counts{Total: 2, Moved: 2, Healthy: 2})
			n.set(source, "bad")
			n.finish(n.waitRolling(1)[0], false)
			n.waitReason(source, rollout.ReasonHalted)
			for _, app := range apps {
				n.delete(n.secret(app.EnvSecretName()))
				n.waitDelivered(app, "HOST", "good")
			}
			n.finish(n.waitRolling(1)[0], true)
			n.waitCounts(source, rollout.ReasonHalted, rollout.Counts{Total: 2, Waiting: 2})
			assert.Zero(n, n.restarts(deployments[1]))
		},
		"a halted source holds up no other, whose change brings none of its value": func(n *tenant) {
			host, port := n.staged("HOST", "good", "1"), n.staged("PORT", "1", "2")
			apps, _ := n.fleet(2, n.refs("HOST", "PORT"))
			n.waitCounts(host, rollout.ReasonComplete, rollout.Counts{Total: 2, Moved: 2, Healthy: 2})
			n.waitCounts(port, rollout.ReasonComplete, rollout.Counts{Total: 2, Moved: 2, Healthy: 2})
			n.set(host, "bad")
			n.finish(n.waitRolling(1)[0], false)
			n.waitReason(apps[0], "ApplyFailed")
			n.set(port, "2")
			for _, d := range n.waitRolling(2) {
				n.finish(d, d.Name != apps[0].Name)
			}
			n.waitCounts(port, rollout.ReasonComplete, rollout.Counts{Total: 2, Moved: 2, Healthy: 1, Failed: 1})
			assert.Equal(n, []string{"good", "2"}, []string{n.value(apps[1], "HOST"), n.value(apps[1], "PORT")})
			n.waitReason(host, rollout.ReasonHalted)
		},
	})
}
