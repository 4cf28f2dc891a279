package command

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/lint"
	"github.com/quintet-dev/quintet/cli/internal/progress"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

func sourceKinds() []*kinds.Kind {
	return slices.DeleteFunc(kinds.Reported(), func(kind *kinds.Kind) bool { return !lint.IsSource(kind) })
}

// recordedKinds are those whose operator keeps a history.
func recordedKinds() []*kinds.Kind { return append(sourceKinds(), groupKind()) }

// onRecorded makes a command's RunE of a function that needs one object and its history.
func (s *session) onRecorded(cmd *cobra.Command, among func() []*kinds.Kind, run func(context.Context, *subject) error) *cobra.Command {
	var operatorNamespace string
	bindOperatorNamespace(cmd, &operatorNamespace)
	return s.onObjects(cmd, among, func(ctx context.Context, c *cluster.Cluster, references []reference) error {
		if len(references) > 1 {
			return usage(cmd)
		}
		found, err := readSubject(ctx, c, references[0], operatorNamespace)
		if err == nil {
			err = found.readHistory(ctx)
		}
		if err != nil {
			return err
		}
		return run(ctx, found)
	})
}

func (s *session) history() *cobra.Command {
	return s.onRecorded(&cobra.Command{
		Use: "history KIND/NAME", Short: "List the last revisions of a source or a group, and what became of each",
		Long:    "List the last revisions of a source or a group, and what became of each. It shows images and charts, never values, and reads no Secret.",
		Example: "  quintet history -n streams package/orders",
	}, recordedKinds, func(_ context.Context, r *subject) error {
		var revisions []progress.Revision
		for _, entry := range r.Revisions {
			revisions = append(revisions, progress.RevisionOf(entry))
		}
		result := map[string]any{"source": r.Source, "revisions": revisions}
		return s.show(result, func(screen view.Screen) { progress.PrintHistory(screen, revisions) })
	})
}

func (s *session) approve() *cobra.Command {
	var expected int
	cmd := &cobra.Command{
		Use: "approve KIND/NAME", Short: "Let the wave that waits for approval move",
		Long:    "Let the wave that waits for approval move, by the annotation " + rollout.ApprovedAnnotation + ". It holds for this revision only.",
		Example: "  quintet approve systemenv/smtp-host --revision 4",
	}
	cmd.Flags().IntVar(&expected, "revision", 0, "Refuse unless this is still the present revision")
	return s.onRecorded(cmd, sourceKinds, func(ctx context.Context, r *subject) error {
		latest := r.Latest()
		switch {
		case expected != 0 && expected != latest.Number:
			return fmt.Errorf("%s is now at %s, not revision %d; nothing was approved", r.title(), latest, expected)
		case latest.Wave == nil:
			return fmt.Errorf("no wave of %s awaits approval: %s is %s", r.title(), latest, latest.State())
		}
		// The time makes the annotation new, even if an earlier object of this name had the same approval.
		value := fmt.Sprintf("%d/%d %s", latest.Number, *latest.Wave, time.Now().UTC().Format(time.RFC3339))
		return s.annotate(ctx, r.Cluster, []reference{r.reference}, rollout.ApprovedAnnotation, value,
			fmt.Sprintf("approved: wave %d of %s", *latest.Wave, latest))
	})
}
