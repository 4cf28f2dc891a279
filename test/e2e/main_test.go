// Package e2e tests the built operators, installed from their charts, in one sandbox.
// Run `make build` first. SERVICE=<name> skips the tests that need another operator, and FLUX_BIN=<folder>
// replaces the Flux stand-in with the real controllers.
package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/quintet-dev/quintet/pkg/testenv"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
)

var (
	box *sandbox.Sandbox
	// env gives the sandbox the helpers of testenv: Namespace, WaitFor, WaitGone, Events and As.
	env *testenv.Env
	// installs holds, by operator, a func() error that installs it once.
	installs sync.Map
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "quintet-e2e-")
	if err == nil {
		err = run(m, dir)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%v\nThe sandbox's logs are in %s/logs\n", err, dir)
		os.Exit(1)
	}
	_ = os.RemoveAll(dir)
}

func run(m *testing.M, dir string) (err error) {
	box, err = sandbox.Start(context.Background(), sandbox.Options{Dir: dir, Schemes: []func(*runtime.Scheme) error{
		appenv.AddToScheme, appgroup.AddToScheme, function.AddToScheme, helmapp.AddToScheme,
	}})
	if err != nil {
		return err
	}
	defer box.Stop()
	env = &testenv.Env{Config: box.Config, Client: box.Client}

	code := m.Run()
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

// needs returns a running operator, which is installed with its chart's defaults on first use.
// A test that stops or reinstalls one must not run in parallel with its other tests, and must restore it.
func needs(t *testing.T, name string) *sandbox.Operator {
	t.Helper()
	if only := os.Getenv("SERVICE"); only != "" && only != name {
		t.Skipf("needs %s, and SERVICE is %s", name, only)
	}
	install, _ := installs.LoadOrStore(name, sync.OnceValue(func() error { return box.Operator(name).Install(context.Background()) }))
	require.NoError(t, install.(func() error)())
	return box.Operator(name)
}

// apply creates or updates the objects in a YAML stream, which is first formatted with args.
func apply(t *testing.T, manifests string, args ...any) {
	t.Helper()
	require.NoError(t, box.Apply(t.Context(), fmt.Sprintf(manifests, args...)))
}
