package manifest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"golang.org/x/text/encoding/unicode"

	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

const (
	header = "apiVersion: sys.bytetrade.io/v1alpha1\nkind: SystemEnv\n"
	clean  = header + "metadata: {name: host}\nenvName: HOST\ntitle: Zoë 😀\nvalue: a/b\ndefault: a/b\n"
	asJSON = `{"apiVersion": "sys.bytetrade.io/v1alpha1", "kind": "SystemEnv", "metadata": {"name": "host"},` + "\n" +
		`	"envName": "HOST", "title": "Zo\u00eb \ud83d\ude00",` + "\n" + `	"value": "a\/b", "default": "a/b"}` + "\n"
	unrelated = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n"
)

func read(t *testing.T, text string) *Input {
	in, err := Read([]string{"-"}, false, strings.NewReader(text))
	require.NoError(t, err)
	return in
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func item(text string) string { return "- " + strings.ReplaceAll(text, "\n", "\n  ") + "\n" }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	crlf := strings.ReplaceAll("---\n"+clean+"---\n"+unrelated, "\n", "\r\n")
	want := read(t, clean).Objects[0].Object
	require.Equal(t, "Zoë 😀", want["title"])
	for name, tc := range map[string]struct {
		text               string
		valueLine, skipped int
	}{
		"no final newline":        {strings.TrimSpace(clean), 6, 0},
		"empty documents":         {"---\n---\n\n--- # none\nnull\n---\n" + clean + "---\n", 12, 0},
		"comments":                {"# top\n---\n# only this\n---\n" + clean + "# end\n...\n", 10, 0},
		"unrelated kinds":         {unrelated + "---\n" + clean + "---\napiVersion: cozystack.io/v1alpha1\nkind: Package\n", 10, 2},
		"CRLF":                    {crlf, 7, 1},
		"a byte-order mark":       {"\ufeff" + crlf, 7, 1},
		"joined files with marks": {"\ufeff" + unrelated + "\ufeff---\n\ufeff" + clean, 10, 1},
		"UTF-16 from PowerShell":  {utf16(unicode.LittleEndian, unicode.UseBOM, crlf), 7, 1},
		"big-endian UTF-16":       {utf16(unicode.BigEndian, unicode.UseBOM, clean), 6, 0},
		"anchors": {strings.NewReplacer("value: a/b", "value: &v a/b", "default: a/b",
			"default: *v").Replace(clean), 6, 0},
		"a merge":          {strings.Replace(clean, "value: a/b", "<<:\n  value: a/b\n  default: hidden", 1), 7, 0},
		"a List":           {"apiVersion: v1\nkind: List\nitems:\n" + item(unrelated) + item(clean), 13, 1},
		"a List in a List": {"kind: List\nitems:\n" + item("kind: List\nitems:\n"+item(clean)), 10, 0},
		"a typed list": {strings.Replace(header, "Env", "EnvList",
			1) + "items:\n" + item(strings.TrimPrefix(clean, header)), 7, 0},
		"JSON":             {asJSON, 3, 0},
		"a stream of JSON": {`{"apiVersion": "v1", "kind": "Secret"}` + "\n" + asJSON, 4, 1},
		"JSON among YAML":  {unrelated + "---\n" + asJSON, 7, 1},
		"a List in JSON":   {`{"apiVersion": "v1", "kind": "List", "items": [` + "\n" + asJSON + "]}", 4, 0},
		"JSON in UTF-16":   {utf16(unicode.LittleEndian, unicode.UseBOM, asJSON), 3, 0},
	} {
		t.Run(name, func(t *testing.T) {
			in := read(t, tc.text)
			require.Empty(t, in.Findings)
			require.Len(t, in.Objects, 1)
			assert.Equal(t, want, in.Objects[0].Object)
			assert.Equal(t, tc.valueLine, in.Objects[0].Finding(Error, "value", "").Line)
			assert.Equal(t, tc.skipped, in.Skipped)
		})
	}
}

func TestAFaultNamesItsLineAndSparesTheOtherDocuments(t *testing.T) {
	for name, tc := range map[string]struct {
		text  string
		line  int
		cause string
	}{
		"a tab": {header + "metadata:\n\tname: a\n", 4, "indented with a tab"},
		"bad indentation": {
			header + "metadata:\n    name: a\n    labels: {}\n  namespace: b\nvalue: c\n", 6, "did not find expected key",
		},
		"a colon in a value":           {header + "value: hunter2: b\n", 3, "mapping values are not allowed"},
		"an open quote":                {header + "value: \"hunter2\ntype: b\n", 3, "unexpected end of stream"},
		"a value with a star":          {header + "value: *hunter2\n", 3, "put it in quotes"},
		"an alias of itself":           {header + "options: &a [*a]\n", 3, "inside its own anchor"},
		"a template":                   {header + "value: {{ hunter2 }}\n", 3, "render a {{ template }} first"},
		"infinity":                     {header + "value: .inf\n", 3, "no infinity"},
		"a wrong tag":                  {header + "value: !!int hunter2\n", 1, "no form in JSON"},
		"a repeated key":               {header + "metadata:\n  name: a\n  name: b\n", 5, `"name" is already set on line 12`},
		"a lost separator":             {clean + unrelated, 8, "is a --- missing"},
		"a document after ...":         {unrelated + "...\n--- {kind: A}\n", 5, "another document begins here"},
		"Windows-1252":                 {header + "title: Zo\xeb\n", 3, "not UTF-8"},
		"UTF-16 without a mark":        {utf16(unicode.LittleEndian, unicode.IgnoreBOM, header), 1, "not UTF-8"},
		"terminal colours":             {header + "\x1b[0m\n", 3, "U+001B"},
		"no-break spaces":              {header + "metadata:\n\u00a0\u00a0name: a\n", 4, "no-break spaces"},
		"a no-break space after a key": {"apiVersion:\u00a0v1\nkind: A\n", 1, "no-break spaces"},
		"a Markdown fence":             {"```yaml\n" + unrelated, 1, "Markdown fence"},
		"a comment in JSON":            {"// note\n{\n" + asJSON[1:], 1, "comments of this form"},
		"plain text":                   {"hunter2\n", 1, "not a Kubernetes object"},
		"no kind":                      {"apiVersion: v1\n", 1, "no kind"},
		"no apiVersion":                {"kind: SystemEnv\n", 1, "no apiVersion"},
		"a mistyped kind":              {strings.Replace(clean, "SystemEnv", "systemEvn", 1), 2, "did you mean SystemEnv?"},
		"a source in capitals":         {"apiVersion: v1\nkind: SECRET\n" + labelled, 2, "did you mean Secret?"},
		"a source with a full stop":    {"apiVersion: v1\nkind: ConfigMap.\n" + labelled, 2, "did you mean ConfigMap?"},
		"a source's wrong version":     {"apiVersion: V1\nkind: Secret\n" + labelled, 1, "did you mean v1?"},
		"a wrong version":              {strings.Replace(clean, "v1alpha1", "v1", 1), 1, "did you mean sys.bytetrade.io/v1alpha1?"},
		"a mistyped group": {
			strings.Replace(clean, "bytetrade", "bytetrad", 1), 1, "did you mean sys.bytetrade.io/v1alpha1?",
		},
		"broken JSON":          {"{\n\"kind\": \"A\",\n\"a\": 1\n\"b\": 2\n}\n", 4, "not valid JSON"},
		"JSON that is cut off": {"{\n\"kind\": \"A\",\n\"a\": [\n", 3, "not valid JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			in := read(t, clean+"---\n"+tc.text+"\n---\n"+clean)
			require.Len(t, in.Findings, 1)
			assert.Equal(t, 8+tc.line, in.Findings[0].Line, in.Findings[0])
			assert.Contains(t, in.Findings[0].Message, tc.cause)
			assert.NotContains(t, in.Findings[0].Message, "hunter2")
			assert.Len(t, in.Objects, 2)
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestTooMuchIsRefused(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	longText := func(aliases int) string {
		return unrelated + "a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", aliases) + "]\n"
	}
	for name, tc := range map[string]struct {
		source io.Reader
		want   string
	}{
		"endless input":          {endless{}, "past the limit of 32 MiB"},
		"nested aliases":         {strings.NewReader(laughs), "stdin:1: aliases expand"},
		"aliases of a long text": {strings.NewReader(longText(600)), "stdin:1: aliases expand"},
		"several documents":      {strings.NewReader(longText(20) + "---\n" + longText(500)), "stdin:7: aliases expand"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Read([]string{"-"}, false, tc.source)
			require.ErrorContains(t, err, tc.want)
		})
	}
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.yml", "a.yaml", "c.json", "notes.txt", "below/d.yaml", ".github/e.yaml", "empty/.keep"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(clean), 0o600))
	}
	files := func(recursive bool, path string) (names []string) {
		in, err := Read([]string{path}, recursive, nil)
		require.NoError(t, err)
		for _, obj := range in.Objects {
			names = append(names, filepath.Base(obj.File))
		}
		return names
	}
	assert.Equal(t, []string{"a.yaml", "b.yml", "c.json"}, files(false, dir))
	assert.Equal(t, []string{"a.yaml", "b.yml", "d.yaml", "c.json"}, files(true, dir))
	assert.Equal(t, []string{"notes.txt"}, files(false, filepath.Join(dir, "notes.txt")))

	_, err := Read([]string{filepath.Join(dir, "empty")}, false, nil)
	require.ErrorContains(t, err, "holds no .yaml")
	_, err = Read([]string{filepath.Join(dir, "absent.yaml")}, false, nil)
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestADocumentWithTooManyValuesIsRefusedUnparsed(t *testing.T) {
	for _, list := range []string{"[" + strings.Repeat("1,", 4<<20) + "1]", strings.Repeat("\n- - - a", 1<<20)} {
		_, err := Read([]string{"-"}, false, strings.NewReader("---\nkind: Other\nspec: "+list))
		assert.ErrorContains(t, err, "stdin:2: this document is past the limit of 400000 keys, values and list items")
	}
}

const labelled = "metadata: {name: a, labels: {" + appenv.SourceLabel + `: "true"}}`
