package operator_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/operator"
)

func TestALargeFanOutWaitsForSmallerOnesAndSmallOnesKeepTheirOrder(t *testing.T) {
	q := priorityqueue.New[reconcile.Request](t.Name())
	defer q.ShutDown()
	var inbox operator.Inbox
	inbox.Add(types.NamespacedName{Namespace: "before the start"})
	require.NoError(t, inbox.Start(t.Context(), q))

	total := 0
	for _, size := range []int{2 * operator.LargeFanOut, operator.LargeFanOut, operator.LargeFanOut - 1, 1} {
		keys := make([]types.NamespacedName, size)
		for i := range keys {
			keys[i] = types.NamespacedName{Namespace: fmt.Sprint(size), Name: fmt.Sprint(i)}
		}
		inbox.Add(keys...)
		total += size
	}
	require.Equal(t, total, q.Len())

	var served []string
	for range total {
		request, _ := q.Get()
		served = append(served, request.Namespace)
	}
	assert.Equal(t, []string{"99", "1", "100", "200"}, slices.Compact(served))
}
