package rollout

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"
)

func TestThePauseGrowsWithASourcesOwnTargets(t *testing.T) {
	var pacer Pacer
	large, other := types.NamespacedName{Name: "large"}, types.NamespacedName{Namespace: "other", Name: "large"}
	pacer.Note(large, 10000)
	assert.Equal(t, 2050*time.Millisecond, pacer.Pause(large))
	assert.Equal(t, MinPause, pacer.Pause(other))
	pacer.Note(large, 0)
	assert.Equal(t, MinPause, pacer.Pause(large))
}
