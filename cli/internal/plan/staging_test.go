package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEqualBatchesAreListedOnce(t *testing.T) {
	assert.Equal(t, "1, 2, 4 (3 times), 1", listBatches([]int{1, 2, 4, 4, 4, 1}))
}
