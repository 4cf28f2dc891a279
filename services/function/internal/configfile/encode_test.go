package configfile_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/services/function/internal/configfile"
)

func encode(t *testing.T, document string) string {
	t.Helper()
	value, err := configfile.Parse([]byte(document))
	require.NoError(t, err)
	file, err := configfile.Encode(value.(map[string]any))
	require.NoError(t, err)
	return string(file)
}

var spellings = map[string]string{
	`0.00001`:               `1.0e-05`,
	`1e21`:                  `1.0e+21`,
	`-2.5`:                  `-2.5e+00`,
	`9223372036854775807`:   `9223372036854775807`,
	`100000000000000000001`: `100000000000000000001`,
	`true`:                  `true`,
	`null`:                  `null`,
	`[]`:                    `[]`,
	`{}`:                    `{}`,
	`""`:                    `""`,
	`"yes"`:                 `"yes"`,
	`"pa$$word"`:            `"pa$$word"`,
	`"="`:                   `"="`,
	`"2025-13-45"`:          `"2025-13-45"`,
	`"a\nb"`:                `"a\nb"`,
	`"é€😀"`:                 `"\u00E9\u20AC\U0001F600"`,
	`"\\é"`:                 `"\\\u00E9"`,
	`"\u007f\u0085"`:        `"\x7F\N"`,
}

func TestSpelling(t *testing.T) {
	for value, want := range spellings {
		assert.Equal(t, `"k": `+want+"\n", encode(t, `{"k":`+value+`}`), value)
	}
	assert.Equal(t, "\"<<\": 1\n\"a\":\n  - 2\n\"b\": 3\n", encode(t, `{"b":3,"a":[2],"<<":1}`))
}

// Another layout would rewrite every config Secret on an upgrade.
func TestLayout(t *testing.T) {
	assert.Equal(t, `"a":
  - - 1
    - []
  - "b":
      "c": 2
    "d": {}
? "e\nf"
: - 3
  - 4
`, encode(t, `{"a":[[1,[]],{"b":{"c":2},"d":{}}],"e\nf":[3,4]}`))
}

func TestWhatCannotBeWrittenIsAnError(t *testing.T) {
	for _, value := range []any{"\xff", json.Number("1e999"), 1.5} {
		_, err := configfile.Encode(map[string]any{"k": value})
		assert.Error(t, err, "%v", value)
	}
}

var traps = []string{
	"", " ", "yes", "on", "No", "null", "~", "1:30", "017", "1_000", "1e3", ".inf", "=", "<<", "2025-01-02", "2025-13-45",
	"2025-01-02T03:04:05", "0x" + strings.Repeat("ab", 20), "pa$$word", "$(HOME)", "- a", "a: b", "# c", "*a", "&a", "!!int", "---",
	"\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeffa b", "\uffff", "😀", "a\n b \n", "\t", `\`, `"`,
	strings.Repeat("k", 1100), strings.Repeat("é", 64), strings.Repeat("\x01", 128), strings.Repeat("word ", 100),
}

func jsonValue(depth int) *rapid.Generator[any] {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom(traps))
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), text.AsAny(), rapid.Int64().AsAny(), rapid.Uint64().AsAny(),
		rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).AsAny(),
	}
	if depth > 0 {
		inner := jsonValue(depth - 1)
		kinds = append(kinds, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(text, inner, 0, 4).AsAny())
	}
	return rapid.OneOf(kinds...)
}

type sample struct {
	JSON string `json:"json"`
	YAML string `json:"yaml"`
}

// samples are the same on every run: each random one comes from a seed of its own.
func samples(t *testing.T) []sample {
	var values []any
	for value := range spellings {
		values = append(values, json.RawMessage(value))
	}
	for _, trap := range traps {
		values = append(values, map[string]any{trap: trap})
	}
	generator := rapid.SliceOfN(jsonValue(3), 1, 4)
	for seed := range 500 {
		values = append(values, generator.Example(seed))
	}
	all := make([]sample, len(values))
	for i, value := range values {
		document, err := json.Marshal(map[string]any{"value": value})
		require.NoError(t, err)
		all[i] = sample{string(document), encode(t, string(document))}
	}
	return all
}

func TestAnyValueIsPrintableASCIIAndSurvivesAGoReader(t *testing.T) {
	for _, s := range samples(t) {
		require.Regexp(t, `^[\n -~]*$`, s.YAML)
		var got, want any
		require.NoError(t, yaml.Unmarshal([]byte(s.YAML), &got), s.YAML)
		require.NoError(t, json.Unmarshal([]byte(s.JSON), &want))
		require.Equal(t, want, got, s.YAML)
	}
}

// Dumping tells 1 from 1.0 and from true, and fails on a date.
const compareInPython = `
import json, sys, yaml
samples = json.load(sys.stdin.buffer)
for sample in samples:
    got, want = (json.dumps(v, sort_keys=True, ensure_ascii=False) for v in (yaml.safe_load(sample["yaml"]), json.loads(sample["json"])))
    if got != want:
        sys.exit(ascii((got, want)))
print(len(samples))
`

func TestAnyValueSurvivesPyYAML(t *testing.T) {
	python := pythonWithYAML(t)
	all := samples(t)
	input, err := json.Marshal(all)
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), python, "-c", compareInPython)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, strconv.Itoa(len(all)), strings.TrimSpace(string(output)))
}

// A distribution's PyYAML serves only its own Python, which may not be the first on the PATH.
func pythonWithYAML(t *testing.T) string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if python := filepath.Join(dir, "python3"); exec.CommandContext(t.Context(), python, "-c", "import yaml").Run() == nil {
			return python
		}
	}
	t.Skip("no python3 on the PATH has PyYAML, which is what the runtime reads its config with")
	return ""
}
