// Package faults takes each built operator through its main stories while things go wrong between it and the
// API server. docs/development.md lists the faults and what must hold. Run `make build` first.
package faults

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox"
)

var (
	long     = flag.Bool("long", false, "Crash at every write, and try the other faults more often.")
	seed     = flag.Uint64("seed", 1, "Seed of the choice of faults.")
	binDir   = flag.String("bin", "", "Folder with the operators to test, instead of bin/.")
	storeDir = flag.String("store", "", "Folder in which to save each story's objects as they are in mid-rollout.")
	giveUp   = flag.Duration("give-up", testenv.Timeout,
		"How long an operator that is not done may stay silent. Only a failing run gets that far.")
	width = flag.Int("width", 12, "Runs at the same time. They mostly wait.")
)

var box *sandbox.Sandbox

func TestMain(m *testing.M) {
	flag.Parse()
	dir, err := os.MkdirTemp("", "quintet-faults-")
	if err == nil {
		err = runTests(m, dir)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%v\nThe logs are in %s/logs\n", err, dir)
		os.Exit(1)
	}
	_ = os.RemoveAll(dir)
}

func runTests(m *testing.M, dir string) (err error) {
	if box, err = sandbox.Start(context.Background(), sandbox.Options{Dir: dir, Bare: true}); err != nil {
		return err
	}
	defer box.Stop()
	if *binDir == "" {
		*binDir = filepath.Join(box.Root, "bin")
	}
	if code := m.Run(); code != 0 {
		return fmt.Errorf("tests failed with code %d", code)
	}
	return nil
}

var installed sync.Once

// stories returns those of the operators under test, and installs their CRDs and roles on first use.
func stories(t *testing.T) []*story {
	installed.Do(func() {
		crds := []string{testenv.Path(t, "pkg/testenv/flux"), testenv.Path(t, "deploy/examples/appenv/applicationmanager-crd.yaml")}
		for _, name := range sandbox.Operators {
			crds = append(crds, testenv.Path(t, "services", name, "api/v1alpha1/crds"))
			grant(t, name)
		}
		_, err := envtest.InstallCRDs(box.Config, envtest.CRDInstallOptions{Paths: crds, ErrorIfPathMissing: true, MaxTime: testenv.Timeout})
		require.NoError(t, err)
		require.NoError(t, box.Apply(t.Context(), defaultCategory))
		require.NoError(t, box.Apply(t.Context(), policyBinding))
	})
	all := []*story{
		groupRollback, groupReversedRollback, groupRemoval, functionRollout, fleetRollout, workloadRollout, secretRollout, labelRollout,
		olaresRollout, storeReview,
	}
	only := os.Getenv("SERVICE")
	return slices.DeleteFunc(all, func(s *story) bool { return only != "" && s.operator != only })
}

// grant gives the user of an operator's name the rights of its chart. Those in its own namespace apply in all,
// since each run has another.
func grant(t *testing.T, name string) {
	role := &rbacv1.ClusterRole{Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"coordination.k8s.io"}, Resources: []string{"leases"}, Verbs: []string{"get", "create", "update"}},
		{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"create", "patch"}},
	}}
	for _, obj := range testenv.ReadObjects(t, testenv.Path(t, "charts", name, "generated", "role.yaml")) {
		var generated rbacv1.Role
		require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &generated))
		role.Rules = append(role.Rules, generated.Rules...)
	}
	binding := &rbacv1.ClusterRoleBinding{
		RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
	}
	role.Name, binding.Name = name, name
	require.NoError(t, box.Client.Create(t.Context(), role))
	require.NoError(t, box.Client.Create(t.Context(), binding))
	(&testenv.Env{Client: box.Client}).WaitAllowed(t, name, "", role.Rules[0])
}
