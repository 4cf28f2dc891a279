package command

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/quintet-dev/quintet/cli/internal/progress"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
)

func (s *session) promote() *cobra.Command {
	var forget bool
	cmd := &cobra.Command{
		Use: "promote KIND/NAME", Short: "Send the present revision to every target now",
		Long: "Send the present revision to every target now, past the cap, soaks, approvals and window, by the annotation " +
			rollout.PromotedAnnotation + ".\nIt holds for this revision only, and the history says who did it.",
		Example: "  quintet promote -n shop secret/db --forget-earlier",
	}
	cmd.Flags().BoolVar(&forget, "forget-earlier", false, "Also drop the earlier values, so that no rollback can bring one back")
	return s.onRecorded(cmd, sourceKinds, func(ctx context.Context, r *subject) error {
		if err := r.requirePromotable(ctx); err != nil {
			return err
		}
		var caller authenticationv1.SelfSubjectReview
		if err := r.Client.Create(ctx, &caller); err != nil {
			return fmt.Errorf("ask the API server who you are: %w", err)
		}
		latest, option, done := *r.Latest(), "", "promoted"
		if forget {
			option, done = "/forget-earlier", "promoted, and its earlier values forgotten"
		}
		value := fmt.Sprintf("%d%s %s", latest.Number, option, caller.Status.UserInfo.Username)
		if _, err := setAnnotation(ctx, r.Cluster, r.reference, rollout.PromotedAnnotation, value); err != nil {
			return err
		}
		// In an emergency, success must mean that the operator has acted.
		err := awaitOperator(ctx, func(ctx context.Context) (bool, error) {
			err := r.readHistory(ctx)
			promotion := r.Latest().Promotion
			return promotion != nil && (promotion.ForgotEarlier || !forget) && r.Latest().Outcome != history.RolledBack, err
		})
		if wait.Interrupted(err) {
			return fmt.Errorf("%s of %s is annotated, but its promotion is not recorded yet; see quintet status", &latest, r.title())
		} else if err != nil {
			return err
		}
		return s.show(progress.RevisionOf(*r.Latest()), func(screen view.Screen) {
			screen.Line(view.Plain, "%s %s: %s goes to every target now", r.title(), done, r.Latest())
		})
	})
}

// requirePromotable refuses to promote a revision other than the one that the caller sees in the source.
func (r *subject) requirePromotable(ctx context.Context) error {
	switch row := r.row; {
	case row.Suspended:
		return fmt.Errorf("%s is suspended; run quintet resume first", r.title())
	case row.Reason == progress.ReasonPending:
	case row.State == status.StateReady || row.State == status.StateReconciling || row.Reason == rollout.ReasonHalted ||
		row.Reason == rollout.ReasonRolledBack:
		return nil
	default:
		// There is no status, or one that may be about content which is invalid and so no revision.
		typed, record, err := r.readRecord(ctx)
		if err != nil || (record.Latest() != nil && holds(typed, record, record.Latest())) {
			return err
		}
	}
	return fmt.Errorf("the %s operator has not taken up the present content of %s, so nothing was promoted: %s",
		r.kind.Operator, r.title(), r.row.Message)
}
