package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

const (
	// startTimeout is long because only a starved machine reaches it: a program that exits is noticed at once.
	startTimeout = 3 * time.Minute
	stopTimeout  = 10 * time.Second
)

// process is a child that cannot outlive us.
type process struct {
	name, log string
	cmd       *exec.Cmd
	exited    <-chan struct{}
}

// spawn starts a program with only the given environment, so that none of the user's settings reach it.
func (s *Sandbox) spawn(name, program string, env []string, args ...string) (*process, error) {
	p := &process{name: name, log: s.LogPath(name), cmd: exec.Command(program, args...)}
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = s.Dir, log, log
	p.cmd.Env = slices.Concat([]string{"HOME=" + s.Dir, "TMPDIR=" + s.path("tmp")}, env)
	if p.exited, err = StartChild(p.cmd); err != nil {
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.processes = append(s.processes, p)
	return p, nil
}

// StartChild starts a command that cannot outlive us, and returns a channel that is closed once it has ended.
func StartChild(cmd *exec.Cmd) (<-chan struct{}, error) {
	cmd.SysProcAttr = childAttributes()
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// The kernel ties the child's life to the thread that started it, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait()
			close(exited)
		}
	}()
	return exited, <-started
}

// spawnTool starts a program from bin/tools.
func (s *Sandbox) spawnTool(name string, args ...string) (*process, error) {
	return s.spawn(name, filepath.Join(s.tools, name), nil, args...)
}

// waitUntil repeats check until it succeeds, and gives up if the process exits.
func (p *process) waitUntil(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended with %s; see %s", p.name, p.cmd.ProcessState, p.log)
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w (%w); see %s", p.name, ctx.Err(), err, p.log)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// end signals the process and waits for it, killing it if it lingers.
func (p *process) end(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}
