// Package real tests the operators as pods on a real node, where containers can crash. Run `make test-real`.
package real

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/demo"
	"github.com/quintet-dev/quintet/test/sandbox"
)

var (
	enabled = flag.Bool("real", false, "Run the tests, which need root and `make tools-real images-real`.")

	box *sandbox.Sandbox
	// env gives the sandbox the helpers of testenv: Namespace, WaitFor, WaitGone, Events and As.
	env *testenv.Env
)

// imageOf names the test workload with a mode of its own. The node has one for each of modes. A name with a
// registry stays as it is.
func imageOf(mode string) string {
	if strings.Contains(mode, "/") {
		return mode
	}
	return "example.test/workload:" + mode
}

var modes = []string{"serve", "unready", "errors", "crash-0s", "crash-4s", "crash-once", "crash-twice"}

func TestMain(m *testing.M) {
	if flag.Parse(); !*enabled {
		fmt.Println("These tests run with `make test-real`.")
		return
	}
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	sealed, err := sandbox.Seal()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "quintet-real-")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	box, err = sandbox.Start(ctx, sandbox.Options{
		Dir: dir, Sealed: sealed, Operators: sandbox.Operators, HelmArgs: helmArgs,
		Schemes: []func(*runtime.Scheme) error{
			appenv.AddToScheme, appgroup.AddToScheme, cozystack.AddToScheme, function.AddToScheme, helmapp.AddToScheme,
		},
	})
	if err == nil {
		err = runTests(ctx, m)
		box.Stop()
	}
	if err != nil && ctx.Err() == nil {
		_ = os.RemoveAll(filepath.Join(dir, "containerd")) // the images are large, and explain nothing
		return fmt.Errorf("%w\nThe sandbox's logs are in %s/logs", err, dir)
	}
	_ = os.RemoveAll(dir)
	return err
}

// helmArgs is how each operator is installed. A test that installs one otherwise must restore this.
var helmArgs = map[string][]string{
	"function": {"--set", broker, "--set", "prometheus.url=http://" + gatewayAddress, "--set", "prometheus.tenant=" + tenant},
}

const broker = "pulsar.serviceUrl=pulsar://pulsar.example.com:6650"

func runTests(ctx context.Context, m *testing.M) error {
	env = &testenv.Env{Config: box.Config, Client: box.Client}
	if err := demo.LoadImages(ctx, box); err != nil {
		return err
	}
	for _, mode := range modes {
		if err := box.LoadWorkload(ctx, mode, imageOf(mode)); err != nil {
			return err
		}
	}
	finished := make(chan int)
	go func() { finished <- m.Run() }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case code := <-finished:
		for _, name := range sandbox.Operators {
			if refusals := box.Operator(name).Refusals(); len(refusals) > 0 {
				return fmt.Errorf("the chart of %s lacks an RBAC rule:\n%s", name, strings.Join(slices.Compact(refusals), "\n"))
			}
		}
		if code != 0 {
			return fmt.Errorf("tests failed with code %d", code)
		}
		return nil
	}
}

// apply creates or updates the objects in a YAML stream, which is first formatted with args.
func apply(t *testing.T, manifests string, args ...any) {
	t.Helper()
	require.NoError(t, box.Apply(t.Context(), fmt.Sprintf(manifests, args...)))
}

// namespace makes a namespace that goes with the test, so that its pods do not slow the next one.
func namespace(t *testing.T) string {
	t.Helper()
	ns := &corev1.Namespace{}
	ns.Name = env.Namespace(t)
	t.Cleanup(func() { assert.NoError(t, box.Client.Delete(context.WithoutCancel(t.Context()), ns)) })
	return ns.Name
}

func podsIn(t require.TestingT, namespace string, opts ...client.ListOption) []corev1.Pod {
	var pods corev1.PodList
	require.NoError(t, box.Client.List(context.Background(), &pods, append(opts, client.InNamespace(namespace))...))
	return pods.Items
}

// quintet runs the CLI as the administrator, and returns its output and exit code.
func quintet(t *testing.T, args ...string) (string, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(box.Root, "bin", "quintet"), args...)
	cmd.Env = []string{"KUBECONFIG=" + box.Kubeconfig, "HOME=" + box.Dir}
	output, err := cmd.CombinedOutput()
	require.GreaterOrEqual(t, cmd.ProcessState.ExitCode(), 0, "%v: %s", err, output)
	return string(output), cmd.ProcessState.ExitCode()
}
