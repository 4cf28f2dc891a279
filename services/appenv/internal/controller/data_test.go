package controller_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

func (n *tenant) sourceMeta(name string) metav1.ObjectMeta {
	meta := n.meta(name)
	meta.Labels = map[string]string{v1alpha1.SourceLabel: "true"}
	return meta
}

func (n *tenant) sourceSecret(name, password string) *corev1.Secret {
	return create(n, &corev1.Secret{ObjectMeta: n.sourceMeta(name), StringData: map[string]string{"user": "shop", "password": password}})
}

// taker is an AppEnv that takes every key of the sources, and its Deployment.
func (n *tenant) taker(name, sources string, envs ...v1alpha1.AppVariable) (*v1alpha1.AppEnv, *appsv1.Deployment) {
	deployment, meta := n.deployment(name, name+"-env"), n.meta(name)
	meta.Annotations = map[string]string{v1alpha1.DeliverToAnnotation: "Deployment/" + name, v1alpha1.EnvFromAnnotation: sources}
	return create(n, &v1alpha1.AppEnv{ObjectMeta: meta, Envs: envs}), deployment
}

func keyOf(name, reference string) v1alpha1.AppVariable {
	return v1alpha1.AppVariable{Variable: v1alpha1.Variable{EnvName: name}, ApplyOnChange: true,
		ValueFrom: &v1alpha1.Reference{EnvName: reference}}
}

// waitCopy returns the source's public history once that has the reason and the outcome, for the source as it is now.
func (n *tenant) waitCopy(source client.Object, reason string, outcome history.Outcome) (public history.History) {
	n.Helper()
	testenv.Eventually(n, func(c *assert.CollectT) {
		public, _ = history.Store{Reader: env.Client}.LoadCopy(n.Context(), history.Source{Namespace: n.ns, UID: source.GetUID()})
		require.NotNil(c, public.Status)
		assert.Equal(c, source.GetResourceVersion(), public.Status.ObservedVersion)
		assert.Equal(c, []any{reason, outcome}, []any{status.Of(public.Status.Conditions).Reason, public.Latest().Outcome})
	})
	return public
}

func TestSecretsAndConfigMaps(t *testing.T) {
	op := run(t)
	together(t, map[string]func(*tenant){
		"keys that change together are one restart, and metadata is none": func(n *tenant) {
			db := n.sourceSecret("db", "hunter1")
			create(n, &corev1.ConfigMap{ObjectMeta: n.sourceMeta("db"), Data: map[string]string{"user": "later", "tls.crt": "a\r\nb"}})
			app, deployment := n.taker("web", "Secret/db,ConfigMap/db", keyOf("PASSWORD", "Secret/db#password"))
			n.waitReason(app, "Delivered")
			values, _ := n.values(n, app)
			assert.Equal(n, map[string]string{"user": "later", "password": "hunter1", "PASSWORD": "hunter1", "tls.crt": "a\r\nb"}, values)
			assert.Equal(n, []v1alpha1.VariableStatus{{EnvName: "PASSWORD", Layer: v1alpha1.LayerSecret, Source: n.ns + "/db"}},
				app.Status.Variables)

			n.finish(deployment, true)
			n.annotate(db, "note", "only metadata")
			assert.Len(n, n.waitCopy(db, rollout.ReasonComplete, history.Good).Revisions, 1)
			n.patch(db, fields{"stringData": fields{"password": "hunter2", "host": "db"}})
			n.waitDelivered(app, "PASSWORD", "hunter2")
			assert.Equal(n, []any{"db", 1}, []any{n.value(app, "host"), n.restarts(deployment)})
		},
		"binary data reaches a volume, and stalls before it reaches an environment": func(n *tenant) {
			keys := create(n, &corev1.ConfigMap{ObjectMeta: n.sourceMeta("keys"), BinaryData: map[string][]byte{"key.der": {0, 0xff}}})
			app, deployment := n.taker("web", "ConfigMap/"+keys.Name)
			assert.Contains(n, n.waitReason(app, "InvalidValue"), "key.der has a NUL")
			n.patch(deployment, fields{"spec": fields{"template": fields{"spec": fields{
				"containers": []fields{{"name": "app", "image": "app"}}, "volumes": []fields{{"name": "keys",
					"secret": fields{"secretName": "web-env"}}},
			}}}})
			n.waitReason(app, "Delivered")
			assert.Equal(n, "\x00\xff", n.value(app, "key.der"))
		},
		"a source that is made again restarts only for other values": func(n *tenant) {
			db := n.sourceSecret("db", "hunter1")
			app, deployment := n.taker("web", "Secret/db")
			for restarts, password := range []string{"hunter1", "hunter2"} {
				n.waitReason(app, "Delivered")
				n.delete(db)
				n.waitReason(app, "SourceUnavailable")
				assert.Equal(n, "hunter1", n.value(app, "password"))
				db = n.sourceSecret("db", password)
				n.waitReason(app, "Delivered")
				n.waitDelivered(app, "password", password)
				assert.Equal(n, restarts, n.restarts(deployment))
			}
		},
		"an AppEnv that is made again restarts only for other values": func(n *tenant) {
			app, deployment := n.plainApp("web", literal("MODE", "a"))
			for restarts, mode := range []string{"a", "b"} {
				n.delete(app)
				n.delete(n.secret("web-env")) // as the garbage collector would
				app = n.appEnv("web", "Deployment/web", literal("MODE", mode))
				n.waitReason(app, "Delivered")
				assert.Equal(n, restarts, n.restarts(deployment))
			}
		},
		"another namespace needs consent, and a refusal tells nothing": func(n *tenant) {
			platform := newTenant(n.T)
			app, _ := n.taker("web", "Secret/"+platform.ns+"/db")
			absent := n.waitReason(app, "SourceUnavailable")
			db := platform.sourceSecret("db", "hunter1")
			platform.annotate(db, v1alpha1.ShareWithAnnotation, "team="+n.ns)
			assert.Zero(n, platform.waitCopy(db, rollout.ReasonComplete, history.Good).Status.Rollout.Total)
			assert.Equal(n, absent, n.waitReason(app, "SourceUnavailable"))

			n.patch(n.namespace(), fields{"metadata": fields{"labels": fields{"team": n.ns}}})
			n.waitDelivered(app, "password", "hunter1")
			platform.patch(db, fields{"stringData": fields{"password": "hunter2"}, "metadata": fields{"annotations": nil}})
			assert.Equal(n, absent, n.waitReason(app, "SourceUnavailable"))
			assert.Equal(n, "hunter1", n.value(app, "password"))
		},
		"a SystemEnv can be limited too": func(n *tenant) {
			source := n.system("HOST", "old")
			app, _ := n.plainApp("web", n.ref("HOST"))
			n.waitDelivered(app, "HOST", "old")
			n.patch(source, fields{"value": "new", "metadata": fields{"annotations": fields{v1alpha1.ShareWithAnnotation: "team=other"}}})
			n.waitEvent(app, "MissingReference")
			assert.Equal(n, "old", n.value(app, "HOST"))
		},
		"no Secret is read without its label, nor written into envs": func(n *tenant) {
			create(n, &corev1.Secret{ObjectMeta: n.meta("private"), StringData: map[string]string{"password": "hunter1"}})
			app, _ := n.taker("web", "Secret/private")
			n.waitReason(app, "SourceUnavailable")

			n.sourceSecret("db", "hunter1")
			create(n, &corev1.ConfigMap{ObjectMeta: n.sourceMeta("flags"), Data: map[string]string{"mode": "fast"}})
			leaky := n.appEnv("leaky", "", keyOf("PASSWORD", "Secret/db#password"))
			assert.Contains(n, n.waitReason(leaky, "InvalidEnvFrom"), v1alpha1.DeliverToAnnotation)
			assert.Empty(n, n.value(leaky, "PASSWORD"))
			plain := n.appEnv("plain", "", keyOf("MODE", "ConfigMap/flags#mode"))
			testenv.Eventually(n, func(c *assert.CollectT) {
				values, _ := n.values(c, plain)
				assert.Equal(c, "fast", values["MODE"])
			})
		},
		"a bad Secret reaches one app and is rolled back": func(n *tenant) {
			db := n.sourceSecret("db", "hunter1")
			n.annotate(db, rollout.MaxInFlightAnnotation, "1")
			n.annotate(db, rollout.OnFailureAnnotation, "rollback")
			var apps []*v1alpha1.AppEnv
			var deployments []*appsv1.Deployment
			for _, name := range []string{"a", "b"} {
				app, deployment := n.taker(name, "Secret/db")
				n.waitReason(app, "Delivered")
				n.finish(deployment, true)
				apps, deployments = append(apps, app), append(deployments, deployment)
			}
			n.waitCopy(db, rollout.ReasonComplete, history.Good)

			n.patch(db, fields{"data": fields{"user": nil}, "stringData": fields{"password": "hunter2"}})
			n.waitReason(apps[1], "WaitingForRollout")
			n.finish(n.waitRolling(1)[0], false)
			n.waitDelivered(apps[0], "user", "shop")
			n.finish(n.waitRolling(1)[0], true)
			public := n.waitCopy(db, rollout.ReasonRolledBack, history.RolledBack)
			n.waitReason(apps[1], "Delivered")
			for i, restarts := range []int{2, 0} {
				assert.Equal(n, []any{"hunter1", restarts}, []any{n.value(apps[i], "password"), n.restarts(deployments[i])})
			}
			assert.Contains(n, n.waitEvent(db, rollout.ReasonRolledBack), "quintet retry secret/db -n "+n.ns)
			assert.NotContains(n, fmt.Sprint(public, *public.Status, apps[0], env.Events(n, db)), "hunter")

			n.patch(db, fields{"metadata": fields{"labels": nil}})
			testenv.Eventually(n, func(c *assert.CollectT) {
				public, _ = history.Store{Reader: env.Client}.LoadCopy(n.Context(), public.Source)
				assert.Nil(c, public.Status)
			})
		},
	})
	assert.NotContains(t, op.Logs(), "hunter")
}

func TestAStagedSecretIsOpenToAppEnvsOnlyAsASource(t *testing.T) {
	run(t)
	n := newTenant(t)
	db := &corev1.Secret{ObjectMeta: n.meta("db"), StringData: map[string]string{"password": "hunter1"}}
	db.Labels = map[string]string{rollout.StagedLabel: "true"}
	create(n, db)
	direct := n.deployment("direct", "db")
	app, _ := n.taker("web", "Secret/db")
	n.waitReason(app, "SourceUnavailable")

	n.patch(db, fields{"metadata": fields{
		"labels": fields{v1alpha1.SourceLabel: "true"}, "annotations": fields{rollout.MaxInFlightAnnotation: rollout.Unlimited},
	}})
	n.waitReason(app, "Delivered")
	testenv.Eventually(t, func(c *assert.CollectT) {
		public, _ := history.Store{Reader: env.Client}.LoadCopy(t.Context(), history.Source{Namespace: n.ns, UID: db.UID})
		require.NotNil(c, public.Status)
		assert.EqualValues(c, 2, public.Status.Rollout.Total, "one rollout has both kinds of target")
	})
	n.patch(db, fields{"stringData": fields{"password": "hunter2"}})
	env.WaitFor(t, direct, func(c *assert.CollectT) {
		values, _ := n.values(c, app)
		assert.Equal(c, "hunter2", values["password"])
		assert.Contains(c, direct.Spec.Template.Annotations["quintet.dev/revisions"], "Secret.db=db-")
	})
}
