package controller_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

func (n *tenant) batchLease(seconds int32) *coordinationv1.Lease {
	return create(n, &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: n.userNamespace(), Name: v1alpha1.BatchLeaseName},
		Spec:       coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro()), LeaseDurationSeconds: &seconds},
	})
}

func TestOlares(t *testing.T) {
	withHosts(t)
	op := run(t)
	together(t, map[string]func(*tenant){
		"references resolve, user over system": func(n *tenant) {
			system := n.system("HOST", "system")
			n.user("HOST", "user")
			n.system("EMPTY", "system")
			n.user("EMPTY", "")
			n.patch(n.system("PORT", ""), fields{"default": "25", "type": "int"})
			newTenant(n.T).user("PORT", "someone else's")
			gone := n.synced("GONE", "kept")
			app := n.appEnv("wiki", "", n.ref("HOST"), literal("OWN", "own"), n.ref("PORT"), n.ref("EMPTY"), gone)

			want := []v1alpha1.AppVariable{n.synced("HOST", "user"), literal("OWN", "own"), n.synced("PORT", "25"), n.synced("EMPTY", ""), gone}
			want[2].Type, want[4].ValueFrom = "int", &v1alpha1.Reference{EnvName: n.envName("GONE"), Status: "notfound"}
			env.WaitFor(n, app, func(c *assert.CollectT) { assert.Equal(c, want, app.Envs) })
			assert.Contains(n, n.waitReason(app, "NoReceiver"), "No source for GONE")
			assert.True(n, app.NeedApply)
			assert.Equal(n, v1alpha1.VariableStatus{EnvName: "HOST", Layer: "User", Source: system.Name, Overrides: system.Name},
				app.Status.Variables[0])
			assert.Contains(n, n.waitEvent(app, "MissingReference"), "GONE")

			n.waitRestarts(n.manager("wiki", "running"), 1)
		},
		"the request sets what Olares reads and keeps the rest": func(n *tenant) {
			source := n.system("HOST", "old")
			app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "old"))
			n.patch(manager, fields{
				"metadata": fields{"annotations": fields{"bytetrade.io/token": "token"}},
				"spec":     fields{"config": `{"title":"Wiki"}`},
				"status": fields{
					"opGeneration": 7, "reason": "earlier", "payload": fields{"a": "b"},
					"progress": "100", "completed": true, "opTime": "2026-01-01T00:00:00Z", "lastState": "initializing",
				},
			})
			// An edit that comes before the first status is no change to the operator.
			env.WaitFor(n, source, func(c *assert.CollectT) { assert.EqualValues(c, 1, source.Status.Apps) })
			n.set(source, "new")
			n.waitDelivered(app, "HOST", "new")

			n.reload(manager)
			got := manager.Object["status"].(fields)
			assert.Regexp(n, `^\d{16}$`, got["opId"])
			assert.NotEmpty(n, got["statusTime"])
			assert.Equal(n, fields{
				"opType": "applyEnv", "state": "applyingEnv", "message": "waiting for applying env", "opGeneration": int64(8),
				"opId": got["opId"], "statusTime": got["statusTime"], "updateTime": got["statusTime"],
				"reason": "earlier", "payload": fields{"a": "b"},
			}, got)
			assert.Subset(n, manager.Object["spec"], fields{"opType": "applyEnv", "config": `{"title":"Wiki"}`})
			assert.Equal(n, "token", manager.GetAnnotations()["bytetrade.io/token"])
			assert.Contains(n, n.waitEvent(source, "Changed"), source.EnvName)
		},
		"only a changed value with applyOnChange asks for an apply": func(n *tenant) {
			host, level := n.system("HOST", "a"), n.system("LEVEL", "info")
			app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "a"), passive(n.synced("LEVEL", "info")))
			n.set(level, "debug")
			n.waitDelivered(app, "LEVEL", "debug")
			n.patch(host, fields{"type": "domain"})
			env.WaitFor(n, app, func(c *assert.CollectT) { assert.Equal(c, "domain", app.Envs[0].Type) })
			n.patch(host, fields{"envName": "RENAMED_" + host.EnvName})
			env.WaitFor(n, app, func(c *assert.CollectT) { assert.Equal(c, "notfound", app.Envs[0].ValueFrom.Status) })
			n.delete(host)
			n.system("HOST", "a")
			env.WaitFor(n, app, func(c *assert.CollectT) { assert.Equal(c, "synced", app.Envs[0].ValueFrom.Status) })
			n.waitDelivered(app, "HOST", "a")
			assert.Zero(n, n.restarts(manager))
		},
		"a stopped app stays stopped and gets the change when it runs": func(n *tenant) {
			source := n.system("HOST", "old")
			app, manager := n.olaresApp("wiki", "stopped", n.synced("HOST", "old"))
			n.set(source, "new")
			n.waitReason(app, "WaitingForApp")
			assert.True(n, app.NeedApply)
			assert.Zero(n, n.restarts(manager))
			n.setState(manager, "running")
			n.waitDelivered(app, "HOST", "new")
			assert.Equal(n, 1, n.restarts(manager))
		},
		"a change during an apply follows it, and a failed apply shows": func(n *tenant) {
			source := n.system("HOST", "1")
			app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "1"))
			n.set(source, "2")
			n.waitRestarts(manager, 1)
			n.set(source, "3")
			n.waitReason(app, "WaitingForApp")
			n.setState(manager, "running")
			n.waitDelivered(app, "HOST", "3")
			assert.Equal(n, 2, n.restarts(manager))
			n.setState(manager, "applyEnvFailed")
			n.waitReason(app, "ApplyFailed")
		},
		"needApply raised by someone else is served, and the sync annotation goes": func(n *tenant) {
			app, manager := n.olaresApp("wiki", "running", literal("OWN", "1"))
			for round := 1; round <= 2; round++ {
				n.setState(manager, "running")
				n.patch(app, fields{"needApply": true})
				n.annotate(app, v1alpha1.SyncAnnotation, "OWN")
				n.waitDelivered(app, "OWN", "1")
				assert.Equal(n, round, n.restarts(manager))
				env.WaitFor(n, app, func(c *assert.CollectT) { assert.Empty(c, app.Annotations) })
			}
		},
		"a batch lease holds the request until it is deleted": func(n *tenant) {
			host, port := n.user("HOST", "a"), n.user("PORT", "1")
			app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "a"), n.synced("PORT", "1"))
			lease := n.batchLease(3600)
			n.set(host, "b")
			n.waitReason(app, "BatchEdit")
			assert.Equal(n, "b", app.Envs[0].Value)
			assert.Zero(n, n.restarts(manager))
			n.set(port, "2")
			n.delete(lease)
			n.waitDelivered(app, "PORT", "2")
			assert.Equal(n, 1, n.restarts(manager))
		},
		"a batch lease runs out": func(n *tenant) {
			host := n.user("HOST", "a")
			_, manager := n.olaresApp("wiki", "running", n.synced("HOST", "a"))
			lease := n.batchLease(1)
			n.set(host, "b")
			n.waitRestarts(manager, 1)
			assert.True(n, time.Now().After(lease.Spec.RenewTime.Add(time.Second)))
		},
		"a deleted UserEnv falls back to the SystemEnv": func(n *tenant) {
			system, user := n.system("HOST", "system"), n.user("HOST", "user")
			app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "user"))
			env.WaitFor(n, user, func(c *assert.CollectT) { assert.EqualValues(c, 1, user.Status.Apps) })
			n.waitReason(system, "Available")
			assert.Zero(n, system.Status.Apps)
			n.delete(user)
			n.waitDelivered(app, "HOST", "system")
			assert.Equal(n, 1, n.restarts(manager))
			env.WaitFor(n, system, func(c *assert.CollectT) { assert.EqualValues(c, 1, system.Status.Apps) })
		},
		"the conventional name wins among duplicates": func(n *tenant) {
			other := create(n, &v1alpha1.SystemEnv{
				ObjectMeta: metav1.ObjectMeta{Name: "a-" + n.ns}, Variable: v1alpha1.Variable{EnvName: n.envName("HOST"), Value: "other"},
			})
			conventional := n.system("HOST", "conventional")
			app := n.appEnv("wiki", "", passive(n.ref("HOST")))
			n.waitDelivered(app, "HOST", "conventional")
			assert.Contains(n, n.waitReason(other, "DuplicateName"), conventional.Name)
			n.delete(conventional)
			n.waitReason(other, "Available")
			n.waitDelivered(app, "HOST", "other")
		},
		"an invalid literal is not applied": func(n *tenant) {
			app, manager := n.olaresApp("wiki", "running", literal("PORT", "1"))
			n.patch(app, fields{"needApply": true, "envs": []fields{{"envName": "PORT", "type": "int", "value": "x"}}})
			assert.Contains(n, n.waitReason(app, "InvalidValue"), "PORT is not of type int")
			assert.Zero(n, n.restarts(manager))
		},
		"the manager of another namespace is not asked": func(n *tenant) {
			manager := n.manager("wiki", "running")
			n.patch(manager, fields{"spec": fields{"appNamespace": "elsewhere"}})
			n.system("HOST", "a")
			n.waitReason(n.appEnv("wiki", "", n.ref("HOST")), "ForeignManager")
			assert.Zero(n, n.restarts(manager))
		},
		"a suspended manager is left alone": func(n *tenant) {
			source := n.system("HOST", "old")
			app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "old"))
			n.annotate(manager, suspend.Annotation, "true")
			n.set(source, "new")
			n.waitReason(app, "Suspended")
			assert.Zero(n, n.restarts(manager))
			n.annotate(manager, suspend.Annotation, nil)
			n.waitRestarts(manager, 1)
		},
	})
	assert.Contains(t, op.Logs(), "A UserEnv hides a SystemEnv")
}

func TestUpgradeBetweenCheckAndWriteIsNotOverwritten(t *testing.T) {
	withHosts(t)
	n := newTenant(t)
	source, manager := n.system("HOST", "old"), n.manager("wiki", "running")
	upgrade := sync.OnceFunc(func() {
		n.patch(manager.DeepCopy(), fields{"spec": fields{"opType": "upgrade"}, "status": fields{"state": "upgrading"}})
	})
	runWith(t, nil, func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if req.Method == http.MethodPatch && strings.Contains(req.URL.Path, "/applicationmanagers/") {
			upgrade()
		}
		return next.RoundTrip(req)
	})
	app := n.appEnv("wiki", "", n.synced("HOST", "old"))
	n.set(source, "new")

	assert.Contains(t, n.waitReason(app, "WaitingForApp"), "upgrading")
	require.Zero(t, n.restarts(manager))
	opType, _, _ := unstructured.NestedString(manager.Object, "spec", "opType")
	assert.Equal(t, "upgrade", opType)

	n.setState(manager, "running")
	n.waitDelivered(app, "HOST", "new")
	assert.Equal(t, 1, n.restarts(manager))
}

func TestUsersEditsBetweenOurWritesAreKeptAndApplied(t *testing.T) {
	withHosts(t)
	n := newTenant(t)
	n.system("HOST", "new")
	manager := n.manager("wiki", "running")
	app := n.appEnv("wiki", "", n.synced("HOST", "old"), literal("OWN", "0"))
	edit := func(value string, needApply bool) {
		edited := &v1alpha1.AppEnv{ObjectMeta: n.meta("wiki")}
		n.reload(edited)
		edited.Envs[1].Value, edited.NeedApply = value, needApply
		assert.NoError(t, env.Client.Update(t.Context(), edited))
	}
	beforeResolving, afterRequest := sync.OnceFunc(func() { edit("1", false) }), sync.OnceFunc(func() {
		assert.Equal(t, "1", n.value(&v1alpha1.AppEnv{ObjectMeta: n.meta("wiki")}, "OWN"))
		edit("2", true)
	})
	runWith(t, nil, func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
		if req.Method == http.MethodPatch && strings.HasSuffix(req.URL.Path, "/appenvs/wiki") {
			beforeResolving()
		} else if req.Method == http.MethodPatch && strings.Contains(req.URL.Path, "/applicationmanagers/") {
			defer afterRequest()
		}
		return next.RoundTrip(req)
	})

	n.waitReason(app, "WaitingForApp")
	assert.True(t, app.NeedApply)
	n.setState(manager, "running")
	n.waitDelivered(app, "OWN", "2")
	assert.Equal(t, 2, n.restarts(manager))
}
