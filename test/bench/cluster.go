package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

// The users whose requests are audited. The floor's are too, so that both pay for it.
const (
	operatorUser = "operator"
	floorUser    = "floor"
	otherUser    = "other"
)

// cluster is etcd and an API server, with no controllers.
type cluster struct {
	*options
	dir string
	// admin prepares and checks; floor makes the writes that the operator is compared with.
	admin, floor *api
	audit        *auditLog

	server    *envtest.Environment
	processes []*process
}

func (o *options) inFreshCluster(ctx context.Context, scenario func(context.Context, *cluster) ([]result, error)) (_ []result, err error) {
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	c := &cluster{options: o}
	if c.dir, err = os.MkdirTemp("", "quintet-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		cancel()
		if err = errors.Join(err, c.stop()); err != nil || o.keepFiles {
			log.Printf("the logs are in %s", c.dir)
		} else {
			err = os.RemoveAll(c.dir)
		}
	}()
	if err := c.start(ctx); err != nil {
		return nil, fmt.Errorf("start the API server: %w", err)
	}
	return scenario(ctx, c)
}

func (c *cluster) start(ctx context.Context) error {
	tools, err := testenv.ToolsDir()
	if err != nil {
		return err
	}
	crds, err := filepath.Glob(filepath.Join(c.root, "services", "*", "api", "*", "crds"))
	if err != nil {
		return err
	}
	crds = append(crds, filepath.Join(c.root, "pkg", "testenv", "flux"),
		filepath.Join(c.root, "deploy", "examples", "appenv", "applicationmanager-crd.yaml"))
	if c.crds != "" {
		// Of two CRDs with one name, the later is installed.
		crds = append(crds, c.crds)
	}
	if err := os.WriteFile(c.path("audit-policy.yaml"), []byte(auditPolicy), 0o600); err != nil {
		return err
	}
	c.server = &envtest.Environment{
		BinaryAssetsDirectory:    tools,
		CRDInstallOptions:        envtest.CRDInstallOptions{Paths: crds, ErrorIfPathMissing: true, MaxTime: time.Minute},
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: 3 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
	}
	c.server.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("feature-gates", "MutatingAdmissionPolicy=true").Set("runtime-config", "admissionregistration.k8s.io/v1beta1=true").
		Set("audit-policy-file", c.path("audit-policy.yaml")).Set("audit-log-path", c.path("audit.log")).Set("audit-log-maxsize", "100000")
	if _, err := c.server.Start(); err != nil {
		return err
	}
	var operatorErr, floorErr, otherErr error
	_, operatorErr = c.addUser(operatorUser)
	c.floor, floorErr = c.addUser(floorUser)
	c.admin, otherErr = c.addUser(otherUser)
	if err := errors.Join(operatorErr, floorErr, otherErr); err != nil {
		return err
	}
	if c.audit, err = openAuditLog(c.path("audit.log")); err != nil {
		return err
	}
	return c.admin.createNamespace(ctx, operator.DefaultNamespace)
}

// addUser makes an administrator with a kubeconfig, so that an operator needs no RBAC of its own.
func (c *cluster) addUser(name string) (*api, error) {
	user, err := c.server.AddUser(envtest.User{Name: name, Groups: []string{"system:masters"}}, nil)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(c.kubeconfig(name), kubeconfig, 0o600); err != nil {
		return nil, err
	}
	return newAPI(user.Config())
}

func (c *cluster) stop() error {
	for _, p := range slices.Backward(c.processes) {
		p.stop()
	}
	if c.audit != nil {
		c.audit.close()
	}
	if c.server == nil {
		return nil
	}
	return c.server.Stop()
}

func (c *cluster) path(name string) string       { return filepath.Join(c.dir, name) }
func (c *cluster) kubeconfig(user string) string { return c.path(user + ".kubeconfig") }
