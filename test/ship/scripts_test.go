package ship

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// repo is a small git repository with two services and the real scripts.
type repo struct {
	*testing.T
	dir string
}

func newRepo(t *testing.T) repo {
	t.Parallel()
	r := repo{t, t.TempDir()}
	for _, name := range []string{"changed.sh", "version.sh", "release.sh"} {
		r.write("scripts/"+name, read(t, testenv.Path(t, "scripts", name)))
	}
	r.write("charts/one/Chart.yaml", "version: 1.2.0\nappVersion: 1.2.0\n")
	r.must("git", "init", "--initial-branch", "main")
	r.commit("services/one/main.go", "services/one/moves.go", "services/two-b/main.go")
	return r
}

func (r repo) write(path, text string) {
	path = filepath.Join(r.dir, path)
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r, os.WriteFile(path, []byte(text), 0o600))
}

func (r repo) commit(paths ...string) {
	for _, path := range paths {
		r.write(path, path)
	}
	r.must("git", "add", "--all")
	r.must("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "--message", "change")
}

func (r repo) run(args ...string) (string, error) {
	cmd := exec.Command("env", args...)
	cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir}
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (r repo) must(args ...string) string {
	r.Helper()
	output, err := r.run(args...)
	require.NoError(r, err, output)
	return output
}

func (r repo) script(name string, args ...string) string {
	r.Helper()
	return r.must(append([]string{"bash", "scripts/" + name}, args...)...)
}

func (r repo) changedSince(base string) (services []string) {
	require.NoError(r, json.Unmarshal([]byte(r.script("changed.sh", base)), &services))
	return services
}

func TestTheMatrixHoldsTheServicesThatAChangeTouches(t *testing.T) {
	r := newRepo(t)
	none, one, two, all := []string{}, []string{"one"}, []string{"two-b"}, []string{"one", "two-b"}
	for paths, want := range map[string][]string{
		"":                                    none,
		"README.md,docs/one.md,cli/main.go":   none,
		"services/one/a.go,services/one/b.go": one,
		"services/one/é and a space.go":       one,
		"charts/two-b/values.yaml,docs/a.md":  two,
		"deploy/one/operator.yaml":            one,
		"test/e2e/two-b_more_test.go":         two,
		"services/one/c.go,charts/two-b/a":    all,
		"pkg/status/a.go":                     all,
		"charts/common/values.yaml":           all,
		"Makefile":                            all,
		"go.work":                             all,
		"scripts/build.sh":                    all,
		".github/workflows/ci.yaml":           all,
		"test/e2e/main_test.go":               all,
		"unheard-of/one/file":                 all,
	} {
		r.commit(strings.FieldsFunc(paths, func(c rune) bool { return c == ',' })...)
		assert.Equal(t, want, r.changedSince("HEAD~"), paths)
	}
	assert.Equal(t, all, r.changedSince(""), "no base")
	assert.Equal(t, all, r.changedSince(strings.Repeat("0", 40)), "a base that the clone lacks")

	r.must("git", "mv", "services/one/moves.go", "services/two-b/moves.go")
	r.commit()
	assert.Equal(t, all, r.changedSince("HEAD~"), "a move touches both ends")

	r.commit("pkg/later.go")
	r.must("git", "switch", "--create", "topic", "HEAD~")
	r.commit("services/one/topic.go")
	assert.Equal(t, one, r.changedSince("main"), "what happened on the base since the branch does not count")
}

func TestEachProgramIsVersionedByItsOwnTags(t *testing.T) {
	r := newRepo(t)
	version := func(program string) string { return r.script("version.sh", program) }
	r.must("git", "tag", "services/one/v1.2.0")
	r.must("git", "tag", "cli/v0.3.0-rc.1")
	assert.Equal(t, "1.2.0", version("one"))
	assert.Equal(t, "0.3.0-rc.1", version("quintet"))
	assert.Regexp(t, `^0\.0\.0-g[0-9a-f]+$`, version("two-b"))
	assert.Equal(t, "7.0.0", r.must("VERSION=v7.0.0", "bash", "scripts/version.sh", "one"))

	r.commit("README.md")
	r.write("README.md", "edited")
	assert.Regexp(t, `^1\.2\.0-1-g[0-9a-f]+-dirty$`, version("one"))

	require.NoError(t, os.RemoveAll(filepath.Join(r.dir, ".git")))
	assert.Equal(t, "0.0.0-unknown", version("one"))
}

func TestATagReleasesOneProgram(t *testing.T) {
	r := newRepo(t)
	assert.Equal(t, "program=one\nversion=1.2.0", r.script("release.sh", "tag", "services/one/v1.2.0"))
	assert.Equal(t, "program=quintet\nversion=2.0.0-rc.1", r.script("release.sh", "tag", "cli/v2.0.0-rc.1"))
	for tag, message := range map[string]string{
		"services/one/v1.3.0":   "Set version: 1.3.0 in charts/one/Chart.yaml",
		"services/three/v1.2.0": "not a release tag",
		"services/one/v1.2":     "not a release tag",
		"cli/v01.0.0":           "not a release tag",
		"v1.2.0":                "not a release tag",
		"":                      "not a release tag",
	} {
		output, err := r.run("bash", "scripts/release.sh", "tag", tag)
		require.Error(t, err, tag)
		assert.Contains(t, output, message, tag)
	}
}
