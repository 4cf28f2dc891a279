package controller

import (
	"slices"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

func TestAnotherChartIsAnUpgradeInPlaceUnlessTheReleaseSaysOtherwise(t *testing.T) {
	w := newWorld(t)
	d, releases := w.definition("redis", "Redis"), w.releases(2)
	w.patch(releases[0], "spec: {upgrade: {force: true}}")
	w.patch(releases[1], "spec: {upgrade: {chartNameChangeStrategy: Reinstall}}")
	w.run()

	w.moveTo(d, "v2")
	for i, want := range []helmv2.Upgrade{{Force: true, ChartNameChangeStrategy: "InPlaceUpdate"}, {ChartNameChangeStrategy: "Reinstall"}} {
		w.awaitSource(releases[i], "v2")
		assert.Equal(t, want, releases[i].GetUpgrade())
	}
}

func TestAnotherChartIsHeldOnAFluxThatWouldReinstall(t *testing.T) {
	current := slices.DeleteFunc(testenv.ReadCRDs(t, testenv.FluxCRDs), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Names.Kind != helmv2.HelmReleaseKind
	})[0]
	older := current.DeepCopy()
	delete(older.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["upgrade"].Properties, "chartNameChangeStrategy")
	env.InstallCRDs(t, older)
	t.Cleanup(func() { env.InstallCRDs(t, current) })
	w := newWorld(t)
	d, release := w.definition("redis", "Redis"), w.releases(1)[0]
	op := w.run()

	w.moveTo(d, "v2")
	assert.Contains(t, w.awaitReason(d, plan.ReasonReinstallHeld), plan.NameOf(release))
	assert.Equal(t, []string{"v1"}, w.sources(op))

	w.annotate(d, `quintet.dev/allow-reinstall: "true"`)
	w.awaitSource(release, "v2")
}
