package controller

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

// recordedRevision is what this process last wrote to a group's history. It spares each pass two reads.
type recordedRevision struct {
	uid types.UID
	plan.Revision
}

func historySource(group *v1alpha1.ApplicationGroup) history.Source {
	return history.Source{Kind: "ApplicationGroup", Name: group.Name, UID: group.UID}
}

// revisionID stands in for a digest of the spec, whose encoding could change with the operator's version.
func revisionID(generation int64) string { return fmt.Sprint("generation ", generation) }

// updateHistory follows the saving of the record. No decision rests on the history, so a fault here stops nothing.
func (p *pass) updateHistory(ctx context.Context) error {
	revision, ok := p.Revision()
	present := recordedRevision{p.Group.UID, revision}
	if last, _ := p.recorded.Load(p.Group.Name); !ok || last == present || p.Group.DeletionTimestamp != nil {
		return nil
	}
	stored, err := p.history.Load(ctx, historySource(p.Group))
	if err != nil {
		return err
	}
	next := p.withRevision(stored, revision)
	var public history.History
	if next.Equal(stored) {
		public, err = p.history.LoadCopy(ctx, next.Source)
	} else {
		err = p.history.Save(ctx, next)
	}
	// The history remembers what has been told, so a restart repeats no message.
	before, after := stored.Latest(), next.Latest()
	news := before == nil || before.Number != after.Number || before.Outcome != after.Outcome
	if err == nil && news && after.Outcome != history.Pending {
		p.notifier.Send(p.Notification(after, p.clock.Now()))
	}
	if err == nil && !equality.Semantic.DeepEqual(public, next.History) {
		err = p.history.SaveCopy(ctx, next.History, v1alpha1.GroupVersion.String())
	}
	if err != nil {
		return fmt.Errorf("store the history: %w", err)
	}
	p.recorded.Store(p.Group.Name, present)
	return nil
}

func (p *pass) withRevision(stored *history.Record, revision plan.Revision) *history.Record {
	next, spec := stored.Clone(), p.PinnedSpec()
	data := survey.EncodeSpec(spec)
	if id := revisionID(revision.Generation); next.Digest != id {
		// The operator may have stopped between a success and the note of it.
		if good := p.Record.Good; good != nil && next.Latest() != nil && next.Digest == revisionID(good.Generation) {
			next.Latest().Outcome = history.Good
		}
		entry := history.Entry{Time: metav1.NewTime(p.clock.Now()).Rfc3339Copy()}
		if managers := rollout.Managers(p.Group, "spec"); len(managers) > 0 {
			entry.Manager = managers[len(managers)-1]
		}
		if cause := status.Note(p.Group.Annotations[history.CauseAnnotation]); cause != next.SeenCause {
			entry.Cause, next.SeenCause = cause, cause
		}
		next.Add(entry, data)
		next.Digest = id
	}
	latest := next.Latest()
	previous, _ := survey.DecodeSpec(next.Data[latest.Number-1]) // without it, the title lists the charts in their order
	latest.Title, next.Data[latest.Number] = plan.Title(spec, previous), data
	latest.Outcome, latest.Failure, latest.RolledBackTo = revision.Outcome, revision.Failure, 0
	if good := next.LastGood(); good != nil && revision.Outcome == history.RolledBack {
		latest.RolledBackTo = good.Number
	}
	next.Trim()
	return next
}
