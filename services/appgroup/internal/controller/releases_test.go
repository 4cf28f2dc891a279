package controller

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/preview"
)

func TestReleasesThatWouldShareAHelmChart(t *testing.T) {
	op := start(t).op
	// pair returns applications for the releases <name>/staging-redis and <name>-staging/redis.
	pair := func(s *story) (v1alpha1.Application, v1alpha1.Application) {
		second := s.app("redis", "1.0.0")
		second.Spec.Release.TargetNamespace += "-staging"
		return s.app("staging-redis", "1.0.0"), second
	}
	t.Run("in one group are refused", func(t *testing.T) {
		s := newStory(t, op)
		s.set(pair(s))
		s.reaches(status.StateStalled, "one HelmChart, quintet-system/"+s.name+"-staging-redis")
		assert.Empty(t, s.releases())
	})
	t.Run("in two groups refuse the second, until its sources move", func(t *testing.T) {
		s, other := newStory(t, op), newStory(t, op)
		first, second := pair(s)
		s.install(first)
		other.set(second)
		other.reaches(status.StateStalled, "one HelmChart")
		other.edit(other.group, func() { other.group.Spec.SourcePlacement = v1alpha1.ReleaseNamespaceSources })
		other.reaches(status.StateReconciling, "Rolling out redis")
		assert.EqualValues(t, 1, s.release("staging-redis").Generation)
	})
	t.Run("and that exist already are not called ready", func(t *testing.T) {
		s := newStory(t, op)
		s.install(s.app("staging-redis", "1.0.0"))
		s.create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name + "-staging"}})
		s.create(&helmv2.HelmRelease{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.name + "-staging", Name: "redis", Labels: s.orkestraLabels()},
			Spec:       s.release("staging-redis").Spec,
		})
		s.reaches(status.StateReconciling, "No longer ready", "one HelmChart")
	})
}

func TestAGroupOwnsAnOptionalFieldOnlyWhileItSetsIt(t *testing.T) {
	s := start(t)
	from := func(name string) []helmv2.ValuesReference {
		return []helmv2.ValuesReference{{Kind: "Secret", Name: name}}
	}
	plain, full := s.app("web", "1.0.0"), s.app("web", "1.0.0")
	options := &full.Spec.Release
	options.ValuesFrom, options.ServiceAccountName = new(from("ours")), "deployer"
	options.Test = &v1alpha1.Test{Enable: true, Timeout: "90s"}
	options.DriftDetection = &helmv2.DriftDetection{Mode: helmv2.DriftDetectionWarn}

	s.install(plain)
	release, byHand := s.release("web"), []helmv2.PostRenderer{{Kustomize: &helmv2.Kustomize{}}}
	s.edit(release, func() { release.Spec.ValuesFrom, release.Spec.PostRenderers = from("theirs"), byHand })
	s.install(withValues(plain, `{"a":1}`))
	assert.Equal(t, from("theirs"), s.release("web").Spec.ValuesFrom)

	t.Log("a rollback brings back what the failed spec displaced")
	s.set(broken(full))
	s.reaches(status.StateStalled, "Rolled back")
	spec := s.release("web").Spec
	assert.Equal(t, []any{from("theirs"), "", byHand}, []any{spec.ValuesFrom, spec.ServiceAccountName, spec.PostRenderers})

	s.install(full)
	spec = s.release("web").Spec
	assert.Equal(t, []any{from("ours"), "deployer", true, options.DriftDetection}, []any{
		spec.ValuesFrom, spec.ServiceAccountName, spec.Test.Enable, spec.DriftDetection,
	})
	s.run()
	s.op.RequireQuiet(t)
	assert.Empty(t, s.op.Writes())

	t.Log("it clears only what it set")
	s.install(plain)
	release = s.release("web")
	assert.Equal(t, helmv2.HelmReleaseSpec{PostRenderers: byHand}, helmv2.HelmReleaseSpec{
		ValuesFrom: release.Spec.ValuesFrom, ServiceAccountName: release.Spec.ServiceAccountName, Test: release.Spec.Test,
		DriftDetection: release.Spec.DriftDetection, PostRenderers: release.Spec.PostRenderers,
	})
	assert.NotContains(t, release.Annotations, v1alpha1.OwnedFieldsAnnotation)

	plain.Spec.Release.PostRenderers = &[]helmv2.PostRenderer{}
	s.install(plain)
	assert.Empty(t, s.release("web").Spec.PostRenderers, "an empty list is set too")
}

func TestAnOlderFluxGetsNoWritesAtRestAndNoNewChartName(t *testing.T) {
	crds := testenv.ReadCRDs(t, testenv.FluxCRDs)
	present := crds[slices.IndexFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Names.Kind == "HelmRelease"
	})]
	older := present.DeepCopy()
	delete(older.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["upgrade"].Properties,
		"chartNameChangeStrategy")
	t.Cleanup(func() { env.InstallCRDs(t, present) })
	env.InstallCRDs(t, older)

	s := start(t)
	s.install(s.app("web", "1.0.0"))
	require.Empty(t, s.release("web").Spec.Upgrade.ChartNameChangeStrategy)
	s.run()
	s.op.RequireQuiet(t)
	assert.Empty(t, s.op.Writes())

	s.group.Spec.Interval = "1m"
	result, err := preview.Plan(t.Context(), preview.Cluster{Reader: env.Client, Namespace: operator.DefaultNamespace}, s.group)
	require.NoError(t, err)
	assert.False(t, result.Changes)

	next := s.app("web-ha", "2.0.0")
	next.Name = "web"
	s.set(next)
	s.reaches(status.StateStalled, "to go from chart web to web-ha, this Flux would uninstall the release")
	assert.Equal(t, []string{"web@1.0.0"}, s.releases())
}

func TestFluxsErrorsAboutValuesFromASecretAreNotRepeated(t *testing.T) {
	const fluxSays = "the pod never started"
	s := start(t)
	s.install(s.app("web", "1.0.0"))
	bad := broken(s.app("web", "2.0.0"))
	bad.Spec.Release.ValuesFrom = &[]helmv2.ValuesReference{{Kind: "Secret", Name: "login", TargetPath: "password"}}
	watcher, err := env.Client.Watch(t.Context(), &v1alpha1.ApplicationGroupList{}, client.MatchingFields{"metadata.name": s.name})
	require.NoError(t, err)
	defer watcher.Stop()

	// The rollback takes the reference away while the HelmRelease still shows the error.
	s.set(bad)
	s.reaches(status.StateStalled, "Failed at web: UpgradeFailed", "kubectl events -n "+s.name+" --for helmrelease/web", "Rolled back")
	for event := range watcher.ResultChan() {
		group := event.Object.(*v1alpha1.ApplicationGroup)
		require.NotContains(t, fmt.Sprint(group.Status), fluxSays)
		if group.ResourceVersion == s.group.ResourceVersion {
			break
		}
	}
	s.awaitEvent(corev1.EventTypeWarning, v1alpha1.EventError)
	_, public := s.history()
	assert.NotContains(t, fmt.Sprint(public, env.Events(t, s.group)), fluxSays)
}

func TestAPatchThatLosesARaceIsTriedAgain(t *testing.T) {
	s := start(t)
	s.install(withValues(s.app("web", "1.0.0"), `{"a":1}`))
	s.op.Stop()
	release := s.release("web")
	removeValues := sync.OnceFunc(func() { s.edit(release, func() { release.Spec.Values = nil }) })
	config := env.OperatorConfig(t, "appgroup")
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return testenv.RoundTripper(func(req *http.Request) (*http.Response, error) {
			if req.Method == http.MethodPatch && strings.HasSuffix(req.URL.Path, "/helmreleases/web") {
				removeValues()
			}
			return next.RoundTrip(req)
		})
	})
	s.set(s.app("web", "2.0.0"))
	s.op = env.Launch(t, Definition(), config, "--staging-bind-address=0")
	s.reaches(status.StateReady)
	assert.Equal(t, []string{"web@2.0.0"}, s.releases())
}

func TestRollbackWithDependantsFirst(t *testing.T) {
	op := start(t).op
	t.Run("passes through the states of the upgrade in reverse", func(t *testing.T) {
		s := newStory(t, op)
		s.group.Spec.RollbackOrder = v1alpha1.DependantsFirst
		s.install(s.app("db", "1.0.0"), s.app("api", "1.0.0", "db"), s.app("web", "1.0.0", "api"))
		s.set(s.app("db", "2.0.0"), s.app("cache", "1.0.0", "db"), broken(s.app("api", "2.0.0", "cache")), s.app("web", "2.0.0", "api"))
		s.reaches(status.StateStalled, "Rolled back to generation 1")
		s.happened("db 2.0.0", "db ready", "cache 1.0.0", "cache ready", "api 2.0.0", "api failed",
			"api 1.0.0", "api ready", "cache deleting", "cache gone", "db 1.0.0", "db ready")
		assert.Equal(t, []string{"db RolledBack 1.0.0", "cache Removed 1.0.0", "api RolledBack 1.0.0", "web RolledBack 1.0.0"},
			s.steps())
	})
	t.Run("is not stopped by a dependant that needs its dependency back", func(t *testing.T) {
		s := newStory(t, op)
		s.group.Annotations = map[string]string{v1alpha1.RollbackOrderAnnotation: "DependantsFirst"}
		s.flux.change(func() { s.flux.cured = true })
		s.install(s.app("db", "1.0.0"), broken(s.app("api", "1.0.0", "db")))
		s.flux.change(func() { s.flux.cured = false })
		s.flux.hold("api")
		s.set(s.app("db", "2.0.0"), broken(s.app("api", "2.0.0", "db")))
		s.happened("db 2.0.0", "db ready", "api 2.0.0")
		s.flux.hold("db")
		s.flux.free("api")
		s.happened("api failed", "api 1.0.0", "api failed", "db 1.0.0")
		s.flux.change(func() { s.flux.cured = true })
		s.flux.free("db")
		s.reaches(status.StateStalled, "Rolled back to generation 1")
		s.happened("db ready", "api 1.0.0", "api ready")
	})
}
