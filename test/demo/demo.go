// Package demo tells one story in which all five operators take part, and checks each step of it.
package demo

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox"
)

// SandboxOptions describes the sandbox that the story needs.
func SandboxOptions(dir string) sandbox.Options {
	return sandbox.Options{
		Dir:       dir,
		Operators: sandbox.Operators,
		// Functions are only given the address. No pod runs, so nothing dials it.
		HelmArgs: map[string][]string{"function": {"--set", "pulsar.serviceUrl=pulsar://pulsar.example.com:6650"}},
		Schemes:  []func(*runtime.Scheme) error{appgroup.AddToScheme, helmapp.AddToScheme},
	}
}

// A step returns what it saw, in words, or why that was not what should happen.
var story = []struct {
	operator, title string
	run             func(*stage, context.Context) (string, error)
}{
	{"helmapp", "Charts pass review and appear in the store", (*stage).publish},
	{"appgroup", "A three-tier group installs from the store, in order", (*stage).installGroup},
	{"appenv", "A shared value changes, and each app restarts once", (*stage).changeValue},
	{"cozystack-config", "A definition takes charge of a fleet of releases", (*stage).installFleet},
	{"cozystack-config", "It moves them to a new chart; the API restarts once", (*stage).moveFleet},
	{"cozystack-config", "A bad chart stops at the first batch", (*stage).breakFleet},
	{"cozystack-config", "Reverting the definition heals the fleet", (*stage).healFleet},
	{"function", "A Function becomes Ready, and follows its Package", (*stage).runFunction},
	{"appgroup", "A broken upgrade rolls the whole group back", (*stage).breakGroup},
	{"appgroup", "Deleting the group removes it in reverse", (*stage).deleteGroup},
}

// Run tells the story, with a timed line for each step, and stops at the first that fails or exceeds stepTimeout.
func Run(ctx context.Context, box *sandbox.Sandbox, out io.Writer, stepTimeout time.Duration) error {
	s := &stage{Sandbox: box}
	for _, step := range story {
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
