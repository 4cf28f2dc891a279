package operator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/quintet-dev/quintet/pkg/operator"
)

func TestEdited(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*appsv1.Deployment)
		want   bool
	}{
		"the spec":               {func(d *appsv1.Deployment) { d.Generation++ }, true},
		"a label":                {func(d *appsv1.Deployment) { d.Labels = map[string]string{"a": "b"} }, true},
		"an annotation":          {func(d *appsv1.Deployment) { d.Annotations = map[string]string{"a": "b"} }, true},
		"deleted and made again": {func(d *appsv1.Deployment) { d.UID = "second" }, true},
		"the status":             {func(d *appsv1.Deployment) { d.Status.Replicas++ }, false},
		"a finalizer":            {func(d *appsv1.Deployment) { d.Finalizers = []string{"a"} }, false},
	} {
		old := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{UID: "first", Generation: 1}}
		now := old.DeepCopy()
		test.change(now)
		assert.Equal(t, test.want, operator.Edited.Update(event.UpdateEvent{ObjectOld: old, ObjectNew: now}), name)
	}
}
