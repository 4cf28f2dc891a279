package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCacheStaysWithinItsBytes(t *testing.T) {
	cache := NewCache(10)
	for _, digest := range []string{"a", "b", "a", "c"} {
		cache.Add(digest, make([]byte, 4))
	}
	assert.Equal(t, []string{"a", "c"}, cache.lru.Keys())
	cache.Add("huge", make([]byte, 11))
	assert.Equal(t, []int{0, 10}, []int{cache.lru.Len(), cache.free})
}
