package controller

import (
	"testing"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

func (s *story) namespace() *corev1.Namespace {
	s.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
	s.get(namespace)
	return namespace
}

func (s *story) again() {
	s.group = &v1alpha1.ApplicationGroup{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
}

func TestGroupCreatedAgainAtOnceKeepsItsNewReleases(t *testing.T) {
	s := start(t)
	apps := []v1alpha1.Application{s.app("a", "1.0.0"), s.app("b", "1.0.0", "a")}
	s.install(apps...)
	assert.Equal(t, s.name, s.namespace().Labels["name"])
	s.flux.hold("b")
	s.delete(s.group)
	s.reaches(status.StateReconciling, "Removing b.")
	assert.Equal(t, []any{metav1.ConditionFalse, v1alpha1.ReasonTerminating}, []any{
		s.condition("Ready").Status, s.condition("Ready").Reason,
	})
	early := &v1alpha1.ApplicationGroup{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
	assert.True(t, apierrors.IsAlreadyExists(env.Client.Create(t.Context(), early)))

	s.flux.free("b")
	env.WaitGone(t, s.group)
	assert.Zero(t, s.count(&corev1.SecretList{})+s.count(&sourcev1.HelmRepositoryList{}))
	s.delete(s.namespace())
	s.again()
	s.set(apps...)
	s.reaches(status.StateReconciling, "waiting for namespace "+s.name+" to finish terminating")

	namespace := s.namespace()
	namespace.Spec.Finalizers = nil
	require.NoError(t, env.Client.SubResource("finalize").Update(t.Context(), namespace))
	s.reaches(status.StateReady)
	s.op.RequireQuiet(t)
	s.happened("b deleting", "b gone", "a deleting", "a gone", "a 1.0.0", "a ready", "b 1.0.0", "b ready")
}

func TestDeletion(t *testing.T) {
	op := start(t).op
	t.Run("spares a kept application and its source, for a later group to adopt", func(t *testing.T) {
		s := newStory(t, op)
		db, web := kept(s.app("db", "1.0.0", "base")), s.app("web", "1.0.0", "db")
		base := s.app("base", "1.0.0")
		s.install(base, db, web)
		s.remove()
		s.happened("web deleting", "web gone", "base deleting", "base gone")
		assert.Equal(t, 1, s.count(&sourcev1.HelmRepositoryList{}))

		s.again()
		s.install(s.app("db", "1.0.0"))
		assert.EqualValues(t, 1, s.release("db").Generation)
	})
	t.Run("spares a kept application that was dropped earlier", func(t *testing.T) {
		s := newStory(t, op)
		s.install(kept(s.app("db", "1.0.0")), s.app("web", "1.0.0"))
		s.install(s.app("web", "1.0.0"))
		s.remove()
		assert.Equal(t, []string{"db@1.0.0"}, s.releases())
	})
	t.Run("honours a mark that came with a refused spec", func(t *testing.T) {
		s := newStory(t, op)
		s.install(s.app("db", "1.0.0"))
		s.set(kept(s.app("db", "1.0.0", "nobody")))
		s.remove()
		assert.Equal(t, []string{"db@1.0.0"}, s.releases())
	})
	t.Run("spares a namespace that it made, with what others have put there", func(t *testing.T) {
		s := newStory(t, op)
		s.install(s.app("web", "1.0.0"))
		s.create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "theirs"}})
		s.remove()
		assert.Empty(t, s.releases())
		assert.Nil(t, s.namespace().DeletionTimestamp)
	})
	t.Run("waits for a release that Flux would not uninstall", func(t *testing.T) {
		s := newStory(t, op)
		s.install(s.app("web", "1.0.0"))
		release := s.release("web")
		s.edit(release, func() { release.Spec.Suspend = true })
		s.delete(s.group)
		s.reaches(status.StateReconciling, "has spec.suspend set, so Flux would leave its workloads behind")
		s.edit(release, func() { release.Spec.Suspend = false })
		env.WaitGone(t, s.group)
	})
	t.Run("removes nothing while the record is unreadable, and works from labels without one", func(t *testing.T) {
		s := newStory(t, op)
		s.install(s.app("a", "1.0.0"), s.app("b", "1.0.0", "a"))
		record := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: operator.DefaultNamespace, Name: plan.RecordName(s.name)}}
		s.edit(record, func() { record.Data[survey.RecordKey] = survey.Compress([]byte(`{"format":3}`)) })
		s.delete(s.group)
		s.reaches(status.StateStalled, record.Name, "it has format 3, and this operator reads up to 2")
		assert.Len(t, s.releases(), 2)

		s.delete(record)
		s.annotate(s.group, v1alpha1.RetryAnnotation, "1")
		env.WaitGone(t, s.group)
		s.happened("b deleting", "b gone", "a deleting", "a gone")
	})
}
