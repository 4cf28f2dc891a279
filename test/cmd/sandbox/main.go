// Sandbox runs the demo, or starts and stops a sandbox to try things in.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/quintet-dev/quintet/test/demo"
	"github.com/quintet-dev/quintet/test/sandbox"
)

func main() {
	flags := flag.NewFlagSet("sandbox [flags] demo|up|down", flag.ExitOnError)
	dir := flags.String("dir", ".sandbox", "Folder of the sandbox that up and down act on.")
	stepTimeout := flags.Duration("step-timeout", 2*time.Minute, "How long one step of the demo may take.")
	_ = flags.Parse(os.Args[1:]) // exits on an error

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	home, err := filepath.Abs(*dir)
	if err == nil {
		switch flags.Arg(0) {
		case "demo":
			err = runDemo(ctx, *stepTimeout)
		case "up":
			err = up(ctx, home)
		case "serve":
			err = serve(ctx, home)
		case "down":
			err = down(ctx, home)
		default:
			err = errors.New("usage: " + flags.Name())
		}
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runDemo(ctx context.Context, stepTimeout time.Duration) error {
	dir, err := os.MkdirTemp("", "quintet-demo-")
	if err != nil {
		return err
	}
	began := time.Now()
	box, err := start(ctx, dir)
	if err == nil {
		err = demo.Run(ctx, box, os.Stdout, stepTimeout)
		box.Stop()
	}
	switch {
	case ctx.Err() != nil:
		return errors.Join(errors.New("interrupted; the sandbox is stopped"), os.RemoveAll(dir))
	case err != nil:
		return withLogs(err, dir)
	}
	fmt.Printf("\nAll steps passed in %.0fs. `make up` starts a sandbox that stays.\n", time.Since(began).Seconds())
	return os.RemoveAll(dir)
}

func start(ctx context.Context, dir string) (*sandbox.Sandbox, error) {
	began := time.Now()
	box, err := sandbox.Start(ctx, demo.SandboxOptions(dir))
	if err != nil {
		return nil, err
	}
	flux := "a stand-in does Flux's job"
	if box.RealFlux {
		flux = "Flux is real"
	}
	demo.PrintStep(os.Stdout, time.Since(began), "sandbox", "A control plane and five operators run on loopback", "pods are simulated, and "+flux)
	return box, nil
}

func withLogs(err error, dir string) error {
	return fmt.Errorf("%w\nThe logs are in %s", err, filepath.Join(dir, "logs"))
}
