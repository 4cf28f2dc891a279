package lint

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/cli/internal/manifest"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

// Any file is read and checked without a panic, and each finding says what is wrong and on which line.
func FuzzAnyFileGetsFindingsWithALine(f *testing.F) {
	examples, err := filepath.Glob(testenv.Path(f, "deploy", "examples", "demo", "*.yaml"))
	require.NoError(f, err)
	require.NotEmpty(f, examples)
	for _, example := range examples {
		text, err := os.ReadFile(example)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Add([]byte(`{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"sys.bytetrade.io/v1alpha1","kind":"AppEnv","envs":[null]}]}`))
	f.Add([]byte("a: &a [*a]\n<<: *a\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		in, err := manifest.Read([]string{"-"}, false, bytes.NewReader(text))
		if err != nil {
			return
		}
		for _, finding := range Check(in).Findings {
			require.Positive(t, finding.Line, finding.Message)
			require.NotEmpty(t, finding.Message)
		}
	})
}
