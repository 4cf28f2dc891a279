package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// A running sandbox holds a lock on this file, which names its process. The kernel drops the lock when the
// process ends, however it ends, so a process id is never trusted after it could have been reused.
const lockName = "lock"

// up starts `serve` in a session of its own and relays its output, which it closes once it is ready or has failed.
func up(ctx context.Context, home string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	server := exec.Command(self, "--dir", home, "serve")
	server.Stdout, server.Stderr, server.SysProcAttr = input, input, &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(server.Start(), input.Close()); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = server.Process.Signal(syscall.SIGTERM) })()
	if _, err := io.Copy(os.Stdout, output); err != nil {
		return err
	}
	if pid, err := holder(home); err != nil || pid != server.Process.Pid {
		return errors.Join(errors.New("no sandbox was started"), err)
	}
	return nil
}

func serve(ctx context.Context, home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(filepath.Join(home, lockName), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return fmt.Errorf("a sandbox is already up in %s; `make down` stops it", home)
	}
	dir := filepath.Join(home, "cluster")
	if _, err := fmt.Fprintf(lock, "%010d", os.Getpid()); err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	box, err := start(ctx, dir)
	if err != nil {
		return withLogs(err, dir)
	}
	fmt.Printf("\nexport KUBECONFIG=%q PATH=%q:\"$PATH\"\n\nThe store is at http://%s and the logs are in %s. `make down` stops it all.\n",
		box.Kubeconfig, filepath.Join(box.Root, "bin", "tools"), box.Operator("helmapp").Address("repo"), filepath.Join(dir, "logs"))
	err = errors.Join(os.Stdout.Close(), os.Stderr.Close())

	<-ctx.Done()
	box.Stop()
	return errors.Join(err, os.RemoveAll(dir))
}

func down(ctx context.Context, home string) error {
	pid, err := holder(home)
	if err != nil {
		return err
	}
	if pid == 0 {
		fmt.Println("No sandbox is up.")
		return nil
	}
	err = syscall.Kill(pid, syscall.SIGTERM)
	for err == nil && pid != 0 && ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
		pid, err = holder(home)
	}
	return errors.Join(err, ctx.Err())
}

// holder returns the id of the process that runs the sandbox in home, or 0.
func holder(home string) (int, error) {
	lock, err := os.Open(filepath.Join(home, lockName))
	if errors.Is(err, os.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer lock.Close()
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
		return 0, nil
	}
	pid, err := io.ReadAll(lock)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(pid))
}
