package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// save writes a file where the commands run.
func (s *stage) save(name string, content []byte) error {
	return os.WriteFile(filepath.Join(s.Dir, name), content, 0o600)
}

// quintet runs bin/quintet as the administrator, and expects an exit code.
func (s *stage) quintet(ctx context.Context, code int, line string) (string, error) {
	cmd := exec.CommandContext(ctx, filepath.Join(s.Root, "bin", "quintet"), strings.Fields(line)...)
	cmd.Dir, cmd.Env = s.Dir, []string{"KUBECONFIG=" + s.Kubeconfig}
	output, err := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got < 0 {
		return "", fmt.Errorf("quintet %s: %w", line, err)
	} else if got != code {
		return "", fmt.Errorf("quintet %s exited with %d, not %d:\n%s", line, got, code, output)
	}
	return string(output), nil
}

func (s *stage) quietly(ctx context.Context, code int, line string) error {
	_, err := s.quintet(ctx, code, line)
	return err
}

// show adds a command and its output to the step's transcript.
func (s *stage) show(ctx context.Context, code int, line string) error {
	output, err := s.quintet(ctx, code, line)
	fmt.Fprintf(&s.transcript, "$ quintet %s\n%s", line, output)
	return err
}

// planAndApply shows the plan for an edited example, which must have changes, and then applies it.
func (s *stage) planAndApply(ctx context.Context, name string, oldNew ...string) error {
	manifests, err := s.example(name, oldNew...)
	if err != nil {
		return err
	}
	return inOrder(
		func() error { return s.save(path.Base(name), []byte(manifests)) },
		func() error { return s.show(ctx, 1, "plan -f "+path.Base(name)) },
		func() error { return s.Apply(ctx, manifests) },
	)
}
