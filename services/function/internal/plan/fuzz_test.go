package plan_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// Whatever has become of the record of our fields, one patch puts the image and the record right.
func FuzzOwnedFields(f *testing.F) {
	const spec = `{env: [{name: A, value: b}]}`
	f.Add(running(f, spec).Deployment.Annotations[v1alpha1.OwnedFieldsAnnotation])
	for _, record := range []string{
		``, `null`, `{"spec":{"replicas":"one"}}`,
		`{"spec":{"template":{"spec":{"containers":[{"name":"function","env":[{"name":"A"},{"name":"A"}]},{"name":"function"},{}]}}}}`,
	} {
		f.Add(record)
	}
	f.Fuzz(func(t *testing.T, record string) {
		in := running(t, spec)
		in.Deployment.Annotations[v1alpha1.OwnedFieldsAnnotation] = record
		in.Package = packageOf("app:2")
		in.Deployment = after(t, in)
		require.Equal(t, "app:2", plan.HeldImage(in.Function, in.Deployment))
		require.Equal(t, "app:2", in.Deployment.Spec.Template.Spec.Containers[0].Image)
		require.Nil(t, plan.Function(in).Patch)
	})
}
