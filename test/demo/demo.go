// Package demo tells one story in which all five operators take part, and checks each step of it.
package demo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
	"github.com/quintet-dev/quintet/test/sandbox/seal"
)

// Start starts the sandbox that the story needs: with a real node if sealed is not nil.
func Start(ctx context.Context, dir string, sealed *seal.Sealed) (*sandbox.Sandbox, error) {
	box, err := sandbox.Start(ctx, sandbox.Options{
		Dir:       dir,
		Sealed:    sealed,
		Operators: sandbox.Operators,
		// Functions are only given the address. Nothing dials it.
		HelmArgs: map[string][]string{"function": {"--set", "pulsar.serviceUrl=pulsar://pulsar.example.com:6650"}},
		Schemes:  []func(*runtime.Scheme) error{appgroup.AddToScheme, helmapp.AddToScheme},
	})
	if err != nil || !box.RealNode {
		return box, err
	}
	if err := LoadImages(ctx, box); err != nil {
		box.Stop()
		return nil, err
	}
	return box, nil
}

// LoadImages gives the real node every image that deploy/examples names. All are the test workload.
func LoadImages(ctx context.Context, box *sandbox.Sandbox) error {
	for mode, images := range map[string]string{
		"serve": "api:1.0 cache:1.0 cozystack-api:1.0 database:1.0 database:2.0 mailer:1.0 orders:1.0 orders:1.1 " +
			"redis:1.0 smoke-test:1.0 valkey:1.0 web:1.0",
		"crash-4s": "orders:1.2",
		"crash-0s": "valkey:broken web:broken",
	} {
		var names []string
		for image := range strings.FieldsSeq(images) {
			names = append(names, "registry.example.com/"+image)
		}
		if err := box.LoadWorkload(ctx, mode, names...); err != nil {
			return err
		}
	}
	return nil
}

// Act is a part of the story.
type Act []struct {
	operator, title string
	// run returns what it saw, in words, or why that was not what should happen.
	run func(*stage, context.Context) (string, error)
}

// Installs is the first act, which sets the platform up.
var Installs = Act{
	{"helmapp", "Charts pass review and appear in the store", (*stage).publish},
	{"appgroup", "A three-tier group installs from the store, in order", (*stage).installGroup},
	{"appenv", "Apps get a shared value", (*stage).installApps},
	{"cozystack-config", "A definition takes charge of a fleet of releases", (*stage).installFleet},
	{"function", "Three Functions become Ready", (*stage).installFunctions},
}

// Changes is the second act, in which shared things change.
var Changes = Act{
	{"function", "Functions follow their Package, one at a time", (*stage).moveFunctions},
	{"function", "A change that looks fine and then crashes stops at its first target", (*stage).crashFunctions},
	{"appenv", "A bad rotation of a labelled Secret harms one app, and heals", (*stage).breakSecret},
	{"appenv", "The shared value changes, and each app restarts once", (*stage).changeValue},
	{"cozystack-config", "The fleet moves to a new chart; the API restarts once", (*stage).moveFleet},
	{"cozystack-config", "A bad chart stops at the first batch", (*stage).breakFleet},
	{"cozystack-config", "Reverting the definition heals the fleet", (*stage).healFleet},
	{"helmapp", "A new version goes through review", (*stage).publishUpgrades},
	{"appgroup", "A broken upgrade rolls the whole group back", (*stage).breakGroup},
	{"appgroup", "Deleting the group removes it in reverse", (*stage).deleteGroup},
}

// Run tells the acts, with a timed line for each step, and stops at the first that fails or exceeds stepTimeout.
func Run(ctx context.Context, box *sandbox.Sandbox, out io.Writer, stepTimeout time.Duration, acts ...Act) error {
	s := &stage{Sandbox: box}
	for _, step := range slices.Concat(acts...) {
		start := time.Now()
		stepCtx, cancel := context.WithTimeout(ctx, stepTimeout)
		seen, err := step.run(s, stepCtx)
		cancel()
		if err != nil {
			return fmt.Errorf("the step %q failed: %w", step.title, err)
		}
		PrintStep(out, time.Since(start), step.operator, step.title, seen)
		for line := range strings.Lines(s.transcript.String()) {
			fmt.Fprintf(out, "%11s%s", "", line)
		}
		s.transcript.Reset()
	}
	return nil
}

// PrintStep prints the lines of one finished step.
func PrintStep(out io.Writer, took time.Duration, who, title, seen string) {
	fmt.Fprintf(out, "ok %5.1fs  %-16s  %s\n%29s%s\n", took.Seconds(), who, title, "", seen)
}
