package command

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/plan"
	"github.com/quintet-dev/quintet/cli/internal/render"
)

func (s *session) plan() *cobra.Command {
	var input files
	var planner plan.Planner
	cmd := &cobra.Command{
		Use: "plan -f FILE|DIR|-", Short: "Show what applying manifests would install, move and restart",
		Long: "Show what applying manifests would install, move and restart. It writes nothing.\n" +
			"With --diff it also renders each release before and after, and shows how its objects change. It withholds secrets.\n" +
			"Exits with 0 for no change, 1 for changes and 2 for an error, as kubectl diff does.",
		Example: "  quintet plan -f smtp-host.yaml\n  kustomize build . | quintet plan -f - --diff -o markdown",
		RunE: func(cmd *cobra.Command, args []string) error {
			in, linted, err := s.readValid(input, args)
			if err != nil {
				return err
			}
			if planner.Cluster, err = cluster.Connect(cmd.Context(), s.kube); err != nil {
				return err
			}
			if planner.Diff && s.errOut.Terminal {
				planner.Progress = s.showProgress
			}
			if s.format == "markdown" {
				planner.Published = in.Strings()
			}
			result, err := planner.Plan(cmd.Context(), in)
			if err != nil {
				return err
			}
			result.AddWarnings(linted.Findings)
			printer := result.Print
			if s.format == "markdown" {
				printer = result.PrintMarkdown
			}
			err = s.show(result, printer)
			if err == nil && result.Releases.Has(render.MissingChart) {
				return errors.New("the plan names a chart version that does not exist")
			}
			return foundIf(result.Changes, err)
		},
	}
	input.bind(cmd)
	bindOperatorNamespace(cmd, &planner.OperatorNamespace)
	cmd.Flags().BoolVar(&planner.Diff, "diff", false, "Render the releases that change, and show the differences in their objects")
	planner.Limits.Bind(cmd.Flags())
	return s.withOutput(cmd, "markdown")
}

// showProgress keeps one line of the terminal up to date, and clears it at the end.
func (s *session) showProgress(done, total int) {
	const clearLine = "\r\x1b[K"
	fmt.Fprint(s.errOut, clearLine)
	if done < total {
		fmt.Fprintf(s.errOut, "Rendered %d of %d releases", done, total)
	}
}
