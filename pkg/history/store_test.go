package history

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestAStoredRecordOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/record.v2.yaml")
	require.NoError(t, err)
	var secret corev1.Secret
	require.NoError(t, yaml.UnmarshalStrict(text, &secret))
	secret.Data = Data{recordKey: []byte(secret.StringData[recordKey])}

	record, apart, err := decode(&secret)
	require.NoError(t, err)
	assert.Equal(t, Data{"password": []byte("two")}, record.Data[2])
	again, err := json.Marshal(stored{Record: record, Inline: record.Data, Apart: apart})
	require.NoError(t, err)
	assert.JSONEq(t, secret.StringData[recordKey], string(again))
}
