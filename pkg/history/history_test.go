package history

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTrimKeepsTheLastTenTheGoodAndTheHeld(t *testing.T) {
	var record Record
	for number := 1; number <= 14; number++ {
		if record.Add(Entry{}, Data{"value": {byte(number)}}); number == 2 {
			record.Latest().Outcome = Good
		}
		record.Trim(3)
	}
	assert.Equal(t, []int{2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14}, slices.Sorted(maps.Keys(record.Data)))
	assert.Len(t, record.Revisions, len(record.Data))
}

func TestADigestTellsKeysFromValues(t *testing.T) {
	assert.NotEqual(t, Data{"a": []byte("b"), "c": nil}.Digest(), Data{"a": []byte(`b"c" 0 `)}.Digest())
	assert.Equal(t, Data{"a": nil}.Digest(), Data{"a": {}}.Digest())
}
