package controller_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

func (w world) refTo() string {
	return `spec: {package: "", packageRef: {name: pkg, namespace: ` + w.ns + `}}`
}

func (w world) usedBy(pkg *v1alpha1.Package, users ...string) {
	w.t.Helper()
	await(w, pkg, func(c *assert.CollectT) {
		assert.Contains(c, pkg.Finalizers, v1alpha1.PackageFinalizer)
		assert.ElementsMatch(c, users, pkg.Status.Users)
	})
}

func TestAPackageIsHeldWhileAnyFunctionUsesIt(t *testing.T) {
	other := newWorld(t)
	w, _ := start(t)
	pkg := w.pkg()
	near, far := w.function("near"), other.function("far", w.refTo())
	w.usedBy(pkg, w.ns+"/near", other.ns+"/far")

	w.remove(pkg)
	assert.Contains(t, w.packageReason(pkg, v1alpha1.ReasonInUse), other.ns+"/far")
	w.remove(near)
	w.usedBy(pkg, other.ns+"/far")
	w.setImage(pkg, "app:2")
	other.runs(far, "app:2")

	other.edit(far, `spec: {packageRef: {name: another}}`)
	env.WaitGone(t, pkg)
}

func TestAPackageGoesWithItsNamespace(t *testing.T) {
	other := newWorld(t)
	w, _ := start(t)
	pkg, far := w.pkg(), other.function("far", w.refTo())
	w.usedBy(pkg, other.ns+"/far")
	before := other.deployment(far)
	w.remove(pkg)
	w.packageReason(pkg, v1alpha1.ReasonInUse)

	w.remove(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.ns}})
	env.WaitGone(t, pkg)
	other.reason(far, v1alpha1.ReasonPackageNotFound)
	assert.Equal(t, before, other.deployment(far))
}

func TestOnlyListedNamespacesShareTheirPackages(t *testing.T) {
	catalogue, private := newWorld(t), newWorld(t)
	w, _ := start(t, "--shared-package-namespaces="+catalogue.ns)
	catalogue.pkg()
	pkg := private.pkg()
	w.runs(w.function("allowed", catalogue.refTo()), "app:1")
	w.reason(w.function("refused", private.refTo()), v1alpha1.ReasonPackageNotShared)

	own := private.function("own")
	private.usedBy(pkg, private.ns+"/own")
	private.edit(pkg, `metadata: {annotations: {quintet.dev/suspend: "true"}}`)
	private.remove(own)
	private.remove(pkg)
	env.WaitGone(t, pkg)
}
