// Package command holds the commands of quintet: their flags, their help and their exit codes.
package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/view"
)

// errFound ends a command that worked, and has shown changes, faults or a failed rollout.
var errFound = errors.New("found something")

// The exit codes, as those of kubectl diff.
const (
	exitNothing = iota
	exitFound
	exitError
)

// session is what all commands share.
type session struct {
	streams     genericiooptions.IOStreams
	out, errOut view.Screen
	kube        *genericclioptions.ConfigFlags
	format      string
}

// Run runs a command line, whose first word is the program's path, and returns the exit code.
func Run(ctx context.Context, version string, args []string, streams genericiooptions.IOStreams) int {
	s := &session{streams: streams, out: view.New(streams.Out), errOut: view.New(streams.ErrOut), kube: genericclioptions.NewConfigFlags(false)}
	root := s.root(version)
	program, args := strings.TrimSuffix(filepath.Base(args[0]), ".exe"), append([]string{}, args[1:]...)
	switch program {
	case "kubectl-quintet":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl quintet"}
	case "kubectl_complete-quintet":
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root.SetArgs(args)

	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitNothing
	case errors.Is(err, errFound):
		return exitFound
	default:
		s.errOut.Line(view.Red, "error: %s", explain(err))
		return exitError
	}
}

// explain leaves out how a refused request came about, since the server's words say who may not do what.
func explain(err error) string {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsForbidden(refusal) {
		if _, cause, found := strings.Cut(refusal.Error(), " is forbidden: "); found {
			return "permission denied: " + cause
		}
	}
	return err.Error()
}

func (s *session) root(version string) *cobra.Command {
	root := &cobra.Command{
		Use: "quintet", Short: "See what a change will touch before you make it", Version: version,
		Long: "See what a change will touch before you make it, and follow it afterwards.\n\n" +
			"Exit codes: 0 for nothing to report, 1 for changes, faults or a failed rollout, 2 for an error.",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetIn(s.streams.In)
	root.SetOut(s.streams.Out)
	root.SetErr(s.streams.ErrOut)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	s.kube.CacheDir = nil // nothing is cached
	s.kube.AddFlags(root.PersistentFlags())
	s.completeKubeFlags(root)
	root.AddCommand(s.plan(), s.lint(), s.graph(), s.status(), s.store(), s.env(), s.suspend(), s.resume())
	root.AddCommand(s.history(), s.undo(), s.retry(), s.approve(), s.promote())
	return root
}

// parent returns a command that only holds others. Cobra would let a mistyped one succeed.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(children...)
	return cmd
}

// withOutput adds -o, which takes text, json, yaml and any more formats.
func (s *session) withOutput(cmd *cobra.Command, more ...string) *cobra.Command {
	formats := append([]string{"text", "json", "yaml"}, more...)
	cmd.Flags().StringVarP(&s.format, "output", "o", "text", "Output format: "+strings.Join(formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(formats, s.format) {
			return fmt.Errorf("-o is %q; use %s", s.format, strings.Join(formats, ", "))
		}
		return nil
	}
	return cmd
}

// show writes result as JSON or YAML if that was asked for, and otherwise calls text.
func (s *session) show(result any, text func(view.Screen)) error {
	if s.format == "json" || s.format == "yaml" {
		return s.out.Encode(s.format, result)
	}
	text(s.out)
	return nil
}

// connected makes a command's RunE of a function that needs the cluster.
func (s *session) connected(run func(context.Context, *cluster.Cluster, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := cluster.Connect(cmd.Context(), s.kube)
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
}

func usage(cmd *cobra.Command) error { return fmt.Errorf("usage: %s", cmd.UseLine()) }

// takes checks the number of arguments, and names them if it is wrong. A negative most is no limit.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || (most >= 0 && len(args) > most) {
			return usage(cmd)
		}
		return nil
	}
}
