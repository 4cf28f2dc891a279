// Package testenv runs an operator against a real API server, under the RBAC that its chart grants.
//
//	var env = &testenv.Env{Schemes: ..., CRDs: []fs.FS{v1alpha1.CRDs, testenv.FluxCRDs}}
//
//	func TestMain(m *testing.M) { env.Main(m) }
//
//	func TestSomething(t *testing.T) {
//		op := env.Run(t, Definition(), "--some-flag=1")
//		...
//		op.RequireQuiet(t)
//	}
package testenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// Env is etcd and an API server. There is no garbage collector, and nothing runs workloads.
type Env struct {
	// Schemes add types to those of Kubernetes.
	Schemes []func(*runtime.Scheme) error
	// CRDs are installed at the start: every YAML file in each.
	CRDs []fs.FS

	// Config and Client act as the administrator, without a cache. They are set once the server runs.
	Config *rest.Config
	Client client.WithWatch

	server *envtest.Environment
}

// Main runs a package's tests against one API server.
func (e *Env) Main(m *testing.M) {
	if err := e.start(); err != nil {
		fmt.Fprintln(os.Stderr, "start the API server:", errors.Join(err, e.stop()))
		os.Exit(1)
	}
	code := m.Run()
	if err := e.stop(); err != nil {
		fmt.Fprintln(os.Stderr, "stop the API server:", err)
		code = 1
	}
	os.Exit(code)
}

// Start runs an API server for one test. That costs seconds: prefer Main, and InstallCRDs to swap a CRD.
func (e *Env) Start(t testing.TB) *Env {
	t.Helper()
	t.Cleanup(func() { require.NoError(t, e.stop()) })
	require.NoError(t, e.start())
	return e
}

func (e *Env) start() error {
	ctrl.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	builder := append(runtime.SchemeBuilder{clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme}, e.Schemes...)
	if err := builder.AddToScheme(scheme); err != nil {
		return err
	}
	crds, err := readCRDs(e.CRDs...)
	if err != nil {
		return err
	}
	tools, err := ToolsDir()
	if err != nil {
		return err
	}
	e.server = &envtest.Environment{
		BinaryAssetsDirectory:    tools,
		CRDInstallOptions:        envtest.CRDInstallOptions{CRDs: crds, MaxTime: Timeout},
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 3 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
	}
	e.server.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// Before Kubernetes 1.36, these two turn on MutatingAdmissionPolicies.
		Set("feature-gates", "MutatingAdmissionPolicy=true").
		Set("runtime-config", "admissionregistration.k8s.io/v1beta1=true").
		// Some distributions turn this on, and it makes owner references need RBAC of their own.
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	if e.Config, err = e.server.Start(); err != nil {
		return err
	}
	e.Config.QPS = -1
	e.Client, err = client.NewWithWatch(e.Config, client.Options{Scheme: scheme})
	return err
}

func (e *Env) stop() error {
	if e.server == nil {
		return nil
	}
	return e.server.Stop()
}

// As returns a configuration that acts as the given user, who has only the rights that the test binds.
func (e *Env) As(user string, groups ...string) *rest.Config {
	config := rest.CopyConfig(e.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	return config
}

// Namespace creates a namespace with a new name.
func (e *Env) Namespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	require.NoError(t, e.Client.Create(t.Context(), namespace))
	return namespace.Name
}

// Root returns the top of the repository, found from the working directory.
func Root() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("not inside the repository: no go.work above the working directory"), err)
}

// Path returns the absolute path of a file of the repository.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	root, err := Root()
	require.NoError(t, err)
	return filepath.Join(root, filepath.Join(elem...))
}

// ToolsDir returns the folder that `make tools` fills.
func ToolsDir() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "bin", "tools")
	if _, err := os.Stat(filepath.Join(dir, "kube-apiserver")); err != nil {
		return "", fmt.Errorf("run `make tools` first: %w", err)
	}
	return dir, nil
}
