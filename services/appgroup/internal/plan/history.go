package plan

import (
	"errors"
	"slices"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/notify"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// Revision is what a group's history says of its present spec.
type Revision struct {
	Generation int64
	// Pinned is false until the spec has a plan.
	Pinned  bool
	Outcome history.Outcome
	Failure string
}

// Revision describes the present spec. It is not ok while the spec has neither a plan nor a reason for lacking one.
func (v View) Revision() (revision Revision, ok bool) {
	record := v.Record
	revision = Revision{Generation: v.Group.Generation, Pinned: !v.pending(), Outcome: history.Pending}
	switch _, refused := errors.AsType[*Refusal](v.Blocker); {
	case v.pending() && refused:
		revision.Outcome, revision.Failure = history.Halted, shorten(v.Blocker.Error())
	case v.pending() || record.Forward == nil:
		return revision, v.pending() && v.Blocker != nil
	case record.Current().Active():
	case record.Good != nil && record.Good.Generation == record.Generation && record.Undo == nil:
		// The failure, if there is one, came while pruning.
		revision.Outcome, revision.Failure = history.Good, shorten(record.Forward.Failure)
	case record.Undo == nil:
		revision.Outcome, revision.Failure = history.Halted, shorten(record.Forward.Failure)
	case record.Undo.Is(Rollback) && record.Undo.Phase == Succeeded:
		revision.Outcome, revision.Failure = history.RolledBack, shorten(record.Forward.Failure)
	default:
		revision.Outcome, revision.Failure = history.Failed, shorten(record.Forward.Failure)
	}
	return revision, true
}

// Notification tells what has become of the present spec, whose entry in the history is no longer pending.
func (v View) Notification(entry *history.Entry, now time.Time) notify.Message {
	message := notify.Message{
		Event: notify.Halted, Time: now, Kind: "ApplicationGroup", Name: v.Group.Name,
		Revision: entry.Number, Title: entry.Title, RolledBackTo: entry.RolledBackTo, Cause: entry.Failure,
	}
	switch undo := v.Record.Undo; {
	case v.pending():
		return message
	case entry.Failure == "":
		message.Event = notify.Completed
	case undo != nil && undo.Phase == Succeeded:
		message.Event = notify.RolledBack
	case undo != nil:
		message.Event, message.Cause = notify.Failed, entry.Failure+". "+v.remediationResult()
	}
	for _, release := range v.Record.Plan.All() {
		if phaseOf(v.Record.Forward, Install, release).Phase == Failed {
			message.FailedTargets = append(message.FailedTargets, release.Title())
		}
	}
	return message
}

// PinnedSpec returns the present spec with the version that each range resolved to, so that an undo returns to the same
// charts. An OCIRepository's tag need not be a version, so it stays as it is.
func (v View) PinnedSpec() *v1alpha1.ApplicationGroupSpec {
	spec, versions := v.Group.Spec.DeepCopy(), map[string]string{}
	for _, release := range v.Record.Plan.All() {
		chart := release.Chart
		if !v.pending() && release.Subchart == "" &&
			(chart.Source.Ref.Kind != sourcev1.OCIRepositoryKind || satisfies(chart.Version, ">=0.0.0-0")) {
			versions[release.App] = chart.SourceVersion
		}
	}
	for _, app := range spec.Applications {
		if version := versions[app.Name]; version != "" && app.Spec != nil {
			app.Spec.Chart.Version = version
		}
	}
	return spec
}

// Title lists a spec's chart versions, starting with those that differ from the previous spec, which may be nil.
func Title(spec, previous *v1alpha1.ApplicationGroupSpec) string {
	versions := func(spec *v1alpha1.ApplicationGroupSpec) (all []string) {
		for _, app := range orZero(spec).Applications {
			all = append(all, app.Name+" "+orZero(app.Spec).Chart.Version)
		}
		return all
	}
	var changed, same []string
	before := versions(previous)
	for _, version := range versions(spec) {
		if slices.Contains(before, version) {
			same = append(same, version)
		} else {
			changed = append(changed, version)
		}
	}
	return shorten(listed(append(changed, same...), ", "))
}
