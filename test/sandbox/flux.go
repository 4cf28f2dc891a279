package sandbox

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/test/sandbox/flux"
)

func (s *Sandbox) startFlux(ctx context.Context) error {
	crds, err := fs.Sub(testenv.FluxCRDs, "flux")
	if err != nil {
		return err
	}
	if err := os.CopyFS(s.path("flux-crds"), crds); err != nil {
		return err
	}
	if _, err := envtest.InstallCRDs(s.Config, envtest.CRDInstallOptions{Paths: []string{s.path("flux-crds")}, MaxTime: startTimeout}); err != nil {
		return err
	}
	if dir := os.Getenv("FLUX_BIN"); dir != "" {
		s.RealFlux = true
		return s.startRealFlux(ctx, dir)
	}
	stop, err := flux.Start(s.Config, s.Client.Scheme(), s.Kubeconfig, s.path("tmp"))
	if err == nil {
		s.stopStandIn = stop
	}
	return err
}

func (s *Sandbox) startRealFlux(ctx context.Context, dir string) error {
	dir, dirErr := filepath.Abs(dir)
	storage, storageErr := testenv.PickAddress()
	if err := errors.Join(dirErr, storageErr, os.Mkdir(s.path("artifacts"), 0o700)); err != nil {
		return err
	}
	for name, args := range map[string][]string{
		"source-controller": {"--storage-path=" + s.path("artifacts"), "--storage-addr=" + storage, "--storage-adv-addr=" + storage},
		"helm-controller":   nil,
	} {
		health, err := testenv.PickAddress()
		if err != nil {
			return err
		}
		controller, err := s.spawn(name, filepath.Join(dir, name), []string{"KUBECONFIG=" + s.Kubeconfig, "RUNTIME_NAMESPACE=flux-system"},
			append(args, "--metrics-addr=0", "--health-addr="+health, "--concurrent=16")...)
		if err != nil {
			return err
		}
		if err := controller.waitUntil(ctx, func() error { return probe(ctx, "http://"+health+"/readyz") }); err != nil {
			return err
		}
	}
	return nil
}
