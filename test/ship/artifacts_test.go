package ship

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
)

var dist = flag.Bool("dist", false, "Test what runs outside the checkout: dist/, and a fresh clone.")

// run returns a command's standard output.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s: %s", cmd, &stderr)
	return strings.TrimSpace(string(output))
}

func runsFrom(t *testing.T, name, dir, version string) {
	t.Helper()
	binary := filepath.Join(dir, name)
	assert.Equal(t, name+" "+version, run(t, dir, binary, "--version"))
	require.NoError(t, box.Operator(name).StartAs(t.Context(), func(l *sandbox.Launch) { l.Program = binary }))
	defer box.Operator(name).Stop()
	reconciles(t, name)
}

func needDist(t *testing.T) {
	if !*dist {
		t.Skip("`make test-dist` runs this")
	}
}

func TestDist(t *testing.T) {
	needDist(t)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(testenv.Path(t, "dist"))))
	var sums []string
	for _, file := range glob(t, filepath.Join(dir, "*-*")) {
		sums = append(sums, fmt.Sprintf("%x  %s", sha256.Sum256([]byte(read(t, file))), filepath.Base(file)))
	}
	assert.ElementsMatch(t, sums, strings.Split(strings.TrimSpace(read(t, filepath.Join(dir, "checksums.txt"))), "\n"))
	for _, archive := range glob(t, filepath.Join(dir, "*-"+runtime.GOOS+"-"+runtime.GOARCH+".tar.gz")) {
		run(t, dir, "tar", "-xzf", archive)
	}
	if os.Getenv("SERVICE") == "" {
		version := strings.TrimPrefix(run(t, dir, "./quintet", "--version"), "quintet version ")
		assert.FileExists(t, filepath.Join(dir, fmt.Sprintf("quintet-%s-%s-%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)))
	}

	for title, install := range map[string]func(t *testing.T, name, base string){
		"from the chart archive": func(t *testing.T, name, base string) { helm(t, "install", name, base+".tgz") },
		"from the plain manifests": func(t *testing.T, _, base string) {
			applyManifests(t, read(t, base+"-crds.yaml")+read(t, base+".yaml"))
		},
	} {
		t.Run(title, func(t *testing.T) {
			useSandbox(t)
			together(t, "each", func(t *testing.T, name string) {
				base := strings.TrimSuffix(glob(t, filepath.Join(dir, name+"-*.tgz"))[0], ".tgz")
				version := strings.TrimPrefix(filepath.Base(base), name+"-")
				install(t, name, base)
				assert.True(t, strings.HasSuffix(rolledOut(t, name, 1).Spec.Template.Spec.Containers[0].Image, "/"+name+":"+version))
				runsFrom(t, name, dir, version)
			})
		})
	}
}

// TestAFreshClone tests the last commit, not the working tree.
func TestAFreshClone(t *testing.T) {
	needDist(t)
	clone, prefix := t.TempDir(), filepath.Join(t.TempDir(), "a prefix")
	run(t, clone, "git", "clone", "file://"+testenv.Path(t), ".")
	run(t, clone, "make", "install", "PREFIX="+prefix)
	if os.Getenv("SERVICE") == "" {
		plugin := run(t, prefix, "env", "PATH="+filepath.Join(prefix, "bin"), testenv.Path(t, "bin", "tools", "kubectl"), "quintet", "--version")
		assert.Contains(t, plugin, run(t, clone, "scripts/version.sh", "quintet"))
	}

	useSandbox(t)
	together(t, "each", func(t *testing.T, name string) {
		helm(t, "install", name, filepath.Join(clone, "charts", name))
		runsFrom(t, name, filepath.Join(prefix, "bin"), run(t, clone, "scripts/version.sh", name))
	})
}
