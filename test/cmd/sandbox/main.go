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
	"github.com/quintet-dev/quintet/test/sandbox/seal"
)

func main() {
	flags := flag.NewFlagSet("sandbox [flags] demo|up|down", flag.ExitOnError)
	dir := flags.String("dir", ".sandbox", "Folder of the sandbox that up and down act on.")
	realNode := flags.Bool("real", false, "Run containers on a real node. This needs root.")
	// Only a step that fails, or a starved machine, reaches this.
	stepTimeout := flags.Duration("step-timeout", 10*time.Minute, "How long one step of the demo may take.")
	_ = flags.Parse(os.Args[1:]) // exits on an error

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	home, err := filepath.Abs(*dir)
	if err == nil {
		switch flags.Arg(0) {
		case "demo":
			err = runDemo(ctx, *realNode, *stepTimeout)
		case "up":
			err = up(ctx, home, *realNode)
		case "serve":
			err = serve(ctx, home, *realNode)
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

func runDemo(ctx context.Context, realNode bool, stepTimeout time.Duration) error {
	sealed, err := sealIf(realNode)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "quintet-demo-")
	if err != nil {
		return err
	}
	began := time.Now()
	box, err := start(ctx, dir, sealed)
	if err == nil {
		err = demo.Run(ctx, box, os.Stdout, stepTimeout, demo.Installs, demo.Changes)
		box.Stop()
	}
	switch {
	case ctx.Err() != nil:
		return errors.Join(errors.New("interrupted; the sandbox is stopped"), os.RemoveAll(dir))
	case err != nil:
		return withLogs(err, dir)
	}
	stay := "make up"
	if realNode {
		stay = "make up-real"
	}
	fmt.Printf("\nAll steps passed in %.0fs. `%s` starts a sandbox that stays.\n", time.Since(began).Seconds(), stay)
	return os.RemoveAll(dir)
}

func sealIf(realNode bool) (*seal.Sealed, error) {
	if !realNode {
		return nil, nil
	}
	return sandbox.Seal()
}

func start(ctx context.Context, dir string, sealed *seal.Sealed) (*sandbox.Sandbox, error) {
	began := time.Now()
	box, err := demo.Start(ctx, dir, sealed)
	if err != nil {
		return nil, err
	}
	flux := "a stand-in does Flux's job"
	if box.RealFlux {
		flux = "Flux is real"
	}
	title, pods := "A control plane and five operators run on loopback", "pods are simulated"
	if box.RealNode {
		title, pods = "Five operators run as pods on a node with no route out", "containers are real"
	}
	demo.PrintStep(os.Stdout, time.Since(began), "sandbox", title, pods+", and "+flux)
	return box, nil
}

func withLogs(err error, dir string) error {
	return fmt.Errorf("%w\nThe logs are in %s", err, filepath.Join(dir, "logs"))
}
