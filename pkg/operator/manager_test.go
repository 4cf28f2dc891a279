package operator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestAPatchOfASlimObjectSparesWhatWasDropped(t *testing.T) {
	cached := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Annotations:   map[string]string{corev1.LastAppliedConfigAnnotation: "the whole manifest", "ours": "x"},
		ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kubectl"}},
	}}
	_, err := Slim(cached)
	require.NoError(t, err)
	assert.Empty(t, cached.ManagedFields)
	assert.Empty(t, cached.Annotations[corev1.LastAppliedConfigAnnotation])

	next := cached.DeepCopy()
	delete(next.Annotations, "ours")
	patch, err := client.MergeFrom(cached).Data(next)
	require.NoError(t, err)
	assert.JSONEq(t, `{"metadata":{"annotations":{"ours":null}}}`, string(patch))
}
