package controller

import (
	"encoding/json"
	"os"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

func (s *story) orkestraLabels() map[string]string {
	return map[string]string{v1alpha1.OwnerLabel: s.name, v1alpha1.HeritageLabel: v1alpha1.Heritage}
}

// orkestraRelease makes a running release of version 1.0.0, as Orkestra would have.
func (s *story) orkestraRelease(name string, labels, annotations map[string]string) *helmv2.HelmRelease {
	s.Helper()
	require.NoError(s, client.IgnoreAlreadyExists(env.Client.Create(s.Context(), &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: s.name},
	})))
	release := &helmv2.HelmRelease{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name, Labels: labels, Annotations: annotations},
		Spec: helmv2.HelmReleaseSpec{ReleaseName: name, TargetNamespace: s.name,
			Chart: &helmv2.HelmChartTemplate{Spec: helmv2.HelmChartTemplateSpec{
				Chart: "web", Version: "1.0.0", SourceRef: helmv2.CrossNamespaceObjectReference{
					Kind: "HelmRepository", Name: "chartmuseum",
				},
			}}},
	}
	s.create(release)
	s.happened(name+" 1.0.0", name+" ready")
	return release
}

func TestTakingOverFromOrkestra(t *testing.T) {
	op := start(t).op
	t.Run("an early release keeps its name, a leaked one is left, and the namespace loses its owner", func(t *testing.T) {
		s := newStory(t, op)
		old := s.orkestraRelease("frontend", map[string]string{"owner": s.name, "heritage": "orkestra", "chart": "frontend"}, nil)
		s.orkestraRelease("leaked", s.orkestraLabels(), nil)
		app := s.app("web", "1.0.0")
		app.Name = "frontend"
		s.group.Finalizers = []string{plan.OldFinalizer}
		s.group.Annotations = map[string]string{plan.OldLastSuccessfulAnnotation: "{}"}
		s.install(app)
		adopted := s.release("frontend")
		assert.Equal(t, []any{old.UID, "frontend"}, []any{adopted.UID, adopted.Spec.ReleaseName})
		env.WaitFor(t, s.group, func(c *assert.CollectT) { assert.Empty(c, s.group.Annotations) })

		namespace := s.namespace()
		s.edit(namespace, func() {
			namespace.OwnerReferences = []metav1.OwnerReference{
				*metav1.NewControllerRef(s.group, v1alpha1.GroupVersion.WithKind("ApplicationGroup")),
			}
		})
		op.RequireQuiet(t)
		s.remove()
		assert.Equal(t, []string{"leaked@1.0.0"}, s.releases())
		assert.Empty(t, s.namespace().OwnerReferences)
		assert.Nil(t, s.namespace().DeletionTimestamp)
	})
	t.Run("a failure returns to the spec in the annotation", func(t *testing.T) {
		s := newStory(t, op)
		s.orkestraRelease("web", s.orkestraLabels(), nil)
		last, err := json.Marshal(v1alpha1.ApplicationGroupSpec{Applications: []v1alpha1.Application{s.app("web", "1.0.0")}})
		require.NoError(t, err)
		s.group.Annotations = map[string]string{v1alpha1.LastSuccessfulAnnotation: string(last)}
		s.set(broken(s.app("web", "2.0.0")))
		s.reaches(status.StateStalled, "Rolled back")
		s.happened("web 2.0.0", "web failed", "web 1.0.0", "web ready")
	})
	t.Run("an unreadable annotation removes nothing", func(t *testing.T) {
		s := newStory(t, op)
		s.group.Annotations = map[string]string{v1alpha1.LastSuccessfulAnnotation: `{"applications":[{"na`}
		s.set(broken(s.app("web", "2.0.0")))
		s.reaches(status.StateStalled, "cannot be read, so nothing was changed or removed")
		assert.Equal(t, []string{"web@2.0.0"}, s.releases())
	})
	t.Run("a reversal removes only what the group created", func(t *testing.T) {
		s := newStory(t, op)
		s.orkestraRelease("web", s.orkestraLabels(), nil)
		s.set(s.app("web", "1.0.0"), broken(s.app("new", "1.0.0", "web")))
		s.reaches(status.StateStalled, "were removed")
		assert.Equal(t, []string{"web@1.0.0"}, s.releases())
	})
}

func TestOnOrkestrasCRD(t *testing.T) {
	derived := testenv.CRDsWithout(t, v1alpha1.CRDs,
		"status.progress", "status.lastHandledRetry", "status.applications.pinnedVersion", "status.applications.release",
		"status.applications.step", "status.applications.subcharts.pinnedVersion", "status.applications.subcharts.release",
		"status.applications.subcharts.step", "spec.remediation", "spec.rollbackOrder", "spec.sourcePlacement", "spec.applications.prune")
	theirs := testenv.UpstreamCRDs(t, derived, "appgroup", "crds")
	t.Cleanup(func() { env.InstallCRDs(t, testenv.ReadCRDs(t, v1alpha1.CRDs)...) })
	env.InstallCRDs(t, theirs...)
	s := start(t)
	s.group.Annotations = map[string]string{v1alpha1.KeepAnnotation: "cache, db", v1alpha1.RemediationAnnotation: "None"}
	s.install(s.app("db", "1.0.0"), s.app("web", "1.0.0", "db"))
	assert.Empty(t, s.group.Status.Progress, "their CRD has no such field")
	s.set(broken(s.app("web", "2.0.0")))
	s.reaches(status.StateStalled, "Nothing was undone")

	s.run()
	s.op.RequireQuiet(t)
	assert.Empty(t, s.op.Writes())
	s.remove()
	assert.Equal(t, []string{"db@1.0.0"}, s.releases())
}

func TestTheChartStorePathHoldsAChartAndItsParts(t *testing.T) {
	dir := t.TempDir()
	s := start(t, "--chart-store-path="+dir)
	s.install(s.umbrella("1.0.0"))
	archives, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, archives, 4)
}

func TestOrkestrasFlagsAreAccepted(t *testing.T) {
	s := start(t, "--metrics-addr=0", "--enable-leader-election=false", "--log-level=-1", "--config=", "--debug",
		"--chart-store-path="+t.TempDir(), "--cleanup-downloaded-charts")
	s.install(s.umbrella("1.0.0"))
}
