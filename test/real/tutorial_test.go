package real

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// tutorialStep matches a block of commands, and the block of output that may follow it.
var tutorialStep = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)\n```)?")

func TestTheTutorialRunsAsWritten(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(box.Root, "docs", "getting-started.md"))
	require.NoError(t, err)
	steps := tutorialStep.FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, steps)
	t.Cleanup(func() {
		ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "tutorial"}}
		assert.NoError(t, box.Client.Delete(context.WithoutCancel(t.Context()), ns))
	})

	dir := shellHome(t)
	for _, step := range steps {
		commands, shown := step[1], step[2]
		output := runInShell(t, dir, commands)
		require.Regexp(t, strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, `(?s:.*)`), output)
	}
}

// shellHome returns a folder with a kubeconfig of its own, so that other tests do not see a change of its namespace.
func shellHome(t *testing.T) string {
	dir := t.TempDir()
	kubeconfig, err := os.ReadFile(box.Kubeconfig)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kubeconfig"), kubeconfig, 0o600))
	return dir
}

// runInShell runs commands with the environment that `make up-real` prints, and fails the test if one of them fails.
func runInShell(t *testing.T, dir, commands string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	bin := filepath.Join(box.Root, "bin")
	cmd := exec.CommandContext(ctx, "bash", "-e", "-c", commands)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = []string{"KUBECONFIG=" + filepath.Join(dir, "kubeconfig"), "HOME=" + dir, "PATH=" + bin + ":" + bin + "/tools:" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	t.Logf("%s\n%s", commands, output)
	require.NoError(t, err)
	return string(output)
}
