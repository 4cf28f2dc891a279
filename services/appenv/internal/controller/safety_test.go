package controller_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// waitOwners stands in for the garbage collector, which keeps a Secret while any of its owners exists.
func (n *tenant) waitOwners(name string, owners ...client.Object) {
	n.Helper()
	secret := n.secret(name)
	env.WaitFor(n, secret, func(c *assert.CollectT) {
		var want, have []types.UID
		for _, owner := range owners {
			want = append(want, owner.GetUID())
		}
		for _, owner := range secret.OwnerReferences {
			have = append(have, owner.UID)
		}
		assert.ElementsMatch(c, want, have)
	})
}

func TestASecretBelongsToTheWorkloadsThatReadItToo(t *testing.T) {
	withHosts(t)
	run(t)
	n := newTenant(t)
	web, release := n.deployment("web", "web-env"), n.release("web", "web-values")
	app := n.appEnv("web", "Deployment/web,Deployment/late,HelmRelease/web", literal("A", "1"))
	n.waitOwners("web-env", app, web)
	n.waitOwners("web-values", app, release)
	late := n.deployment("late", "web-env")
	n.waitOwners("web-env", app, web, late)

	t.Log("a target that stops reading it lets go, and one that is only no longer listed does not")
	n.patch(late, fields{"spec": fields{"template": podUsing("other")}})
	n.waitOwners("web-env", app, web)
	n.annotate(app, v1alpha1.DeliverToAnnotation, "HelmRelease/web")
	n.waitReason(app, "Delivered")
	n.waitOwners("web-env", app, web)

	t.Log("an AppEnv that is made again takes the Secret back, with no restart")
	n.delete(app)
	app = n.appEnv("web", "Deployment/web", literal("A", "1"))
	n.waitReason(app, "Delivered")
	n.waitOwners("web-env", app, web)
	assert.Zero(t, n.restarts(web))
}

func TestAPasswordGoesOnlyWhereItIsShared(t *testing.T) {
	op := run(t)
	n := newTenant(t)
	source, required := n.system("PASSWORD", "first"), n.ref("PASSWORD")
	required.Required = true
	earlier, web := n.plainApp("web", required)
	n.patch(source, fields{"type": "password", "value": "second"})

	listed, strict := n.appEnv("listed", "", n.ref("PASSWORD")), n.appEnv("strict", "", required)
	assert.Contains(t, n.waitReason(listed, "NoReceiver"), v1alpha1.ShareWithAnnotation)
	assert.Contains(t, n.waitReason(strict, plan.ReasonMissingReference), v1alpha1.ShareWithAnnotation)
	op.RequireQuiet(t)
	assert.Contains(t, n.waitReason(earlier, "Delivered"), v1alpha1.ShareWithAnnotation)
	assert.Equal(t, []string{"first", "", ""}, []string{n.value(earlier, "PASSWORD"), n.value(listed, "PASSWORD"), n.value(strict, "PASSWORD")})
	assert.Zero(t, n.restarts(web))

	n.annotate(source, v1alpha1.ShareWithAnnotation, "kubernetes.io/metadata.name="+n.ns)
	n.waitDelivered(earlier, "PASSWORD", "second")
	env.WaitFor(t, listed, func(c *assert.CollectT) { assert.Equal(c, "second", listed.Envs[0].Value) })
}
