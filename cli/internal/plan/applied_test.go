package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestApplied(t *testing.T) {
	decode := func(text string) *unstructured.Unstructured {
		obj := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte(text), &obj.Object))
		return obj
	}
	const (
		body = `spec: {image: a, replicas: 3, dropped: x, list: [1, 2]}, status: {ready: true}`
		file = `{metadata: {name: f, uid: copied}, spec: {image: b, list: [3]}, status: {ready: false}}`
	)
	for name, tc := range map[string]struct{ metadata, spec, annotations string }{
		"after kubectl apply, what the file dropped goes, and what others set stays": {
			`annotations: {mine: a, theirs: b, kubectl.kubernetes.io/last-applied-configuration:
				'{"metadata": {"uid": "1", "annotations": {"mine": "a"}}, "spec": {"image": "a", "dropped": "x"}, "status": {}}'}`,
			`{image: b, replicas: 3, list: [3]}`, `{theirs: b}`,
		},
		"so it does after a server-side apply": {
			`annotations: {mine: a, theirs: b}, managedFields: [
				{manager: scaler, operation: Apply, fieldsV1: {"f:spec": {"f:replicas": {}}}},
				{manager: flux, operation: Apply, fieldsV1: {"f:metadata": {"f:annotations": {"f:mine": {}}}, "f:spec": {"f:image": {}, "f:dropped": {}}}}]`,
			`{image: b, replicas: 3, list: [3]}`, `{theirs: b}`,
		},
		"an object that was never applied loses nothing": {
			`annotations: {mine: a}`, `{image: b, replicas: 3, dropped: x, list: [3]}`, `{mine: a}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := applied(decode(`{metadata: {name: f, uid: real, `+tc.metadata+`}, `+body+`}`), decode(file))
			unstructured.RemoveNestedField(got.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
			unstructured.RemoveNestedField(got.Object, "metadata", "managedFields")
			assert.Equal(t, decode(`{metadata: {name: f, uid: real, labels: {}, annotations: `+tc.annotations+`}, spec: `+tc.spec+`, status: {ready: true}}`), got)
		})
	}
}
