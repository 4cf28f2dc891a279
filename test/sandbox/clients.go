package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// Apply creates or updates the objects in a YAML stream by server-side apply. Unknown fields are an error.
func (s *Sandbox) Apply(ctx context.Context, manifests string) error {
	objects, err := testenv.DecodeObjects(manifests)
	if err != nil {
		return err
	}
	for _, obj := range objects {
		err := s.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("sandbox"), client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("apply %s %s: %w", obj.GetKind(), obj.GetName(), err)
		}
	}
	return nil
}

// Helm runs the real helm against the sandbox, with a home of its own, and returns its standard output.
func (s *Sandbox) Helm(ctx context.Context, args ...string) (string, error) {
	return s.runTool(ctx, "helm", args)
}

// Kubectl runs kubectl as the administrator and returns its standard output.
func (s *Sandbox) Kubectl(ctx context.Context, args ...string) (string, error) {
	return s.runTool(ctx, "kubectl", args)
}

func (s *Sandbox) runTool(ctx context.Context, name string, args []string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(s.tools, name), args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.Root, &stdout, &stderr
	cmd.Env = []string{"HOME=" + s.Dir, "TMPDIR=" + s.path("tmp"), "KUBECONFIG=" + s.Kubeconfig}
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}
