package plan

import (
	"cmp"
	"errors"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// applications returns the status of each application, and the progress of all.
func (v View) applications() ([]v1alpha1.ApplicationStatus, string) {
	releases := v.Record.Plan.All()
	if v.Group.DeletionTimestamp != nil {
		releases = v.Record.Inventory.Releases()
	} else if v.pending() {
		releases = nil
	}
	byApp, good, done := map[string][]*Release{}, byKey(v.Record.Good.All()), 0
	for _, release := range releases {
		byApp[release.App] = append(byApp[release.App], release)
		if _, unhealthy := v.Unhealthy[release.Key()]; !unhealthy && phaseOf(v.Record.Forward, Install, release).Phase == Succeeded {
			done++
		}
	}
	pull, _ := errors.AsType[*PullError](v.Blocker)

	var apps []v1alpha1.ApplicationStatus
	specs := v.Group.Spec.Applications
	for _, spec := range specs[:min(len(specs), MaxReleases)] {
		app := v1alpha1.ApplicationStatus{Name: spec.Name, ChartStatus: v1alpha1.ChartStatus{Step: v1alpha1.StepPending}}
		if v.Group.DeletionTimestamp != nil {
			app.Step = v1alpha1.StepRemoved
		}
		for _, release := range byApp[spec.Name] {
			chart := v.chartStatus(release, good[release.Key()])
			chart.Conditions = copyConditions(v.Releases[release.Key()], len(releases))
			if release.Subchart == "" {
				app.ChartStatus = chart
				continue
			}
			if app.Subcharts == nil {
				app.Subcharts = map[string]v1alpha1.ChartStatus{}
			}
			app.Subcharts[release.Subchart] = chart
		}
		app.Version = orZero(spec.Spec).Chart.Version
		if pull != nil && pull.App == spec.Name {
			app.Error = shorten(pull.Err.Error())
		}
		apps = append(apps, app)
	}
	if v.pending() || v.Group.DeletionTimestamp != nil {
		return apps, ""
	}
	return apps, fmt.Sprintf("%d/%d", done, len(releases))
}

// phaseOf sums up a release's steps in a run. The phase is empty if none has started.
func phaseOf(run *Run, action Action, release *Release) (sum StepState) {
	if run == nil {
		return sum
	}
	if run.Phase == Succeeded && action == Install {
		return StepState{Phase: Succeeded}
	}
	executors, succeeded := release.executors(), 0
	for _, executor := range executors {
		state := run.Steps[stepID(action, release, executor)]
		switch {
		case state == nil:
			continue
		case state.Phase == Failed:
			return *state
		case state.Phase == Succeeded:
			succeeded++
		}
		sum.Phase, sum.Problem = Running, cmp.Or(sum.Problem, state.Problem)
	}
	if succeeded == len(executors) {
		sum.Phase = Succeeded
	}
	return sum
}

// chartStatus describes a release. good is the same release in the last success, if it was there.
func (v View) chartStatus(release, good *Release) v1alpha1.ChartStatus {
	undo, entry := v.Record.Undo, v.Record.Inventory[release.Key()]
	forward, removal := phaseOf(v.Record.Forward, Install, release), phaseOf(undo, Delete, release)
	if wait := orZero(v.Record.Forward).Steps[stepID(Wait, release, v1alpha1.Executor{})]; wait != nil && wait.Phase != Succeeded {
		forward = *wait
	}
	var back StepState
	if undo.Is(Rollback) && good != nil {
		back = phaseOf(undo, Install, good)
	}
	problem, unhealthy := v.Unhealthy[release.Key()]
	chart := v1alpha1.ChartStatus{
		Release: release.Key(), Version: release.Chart.SourceVersion, PinnedVersion: release.Chart.SourceVersion,
		Staged: release.Chart.Source.Staged,
		Error:  cmp.Or(removal.Problem, back.Problem, shorten(problem), forward.Problem, shorten(v.Failing[release.Key()])),
	}
	switch {
	case removal.Phase == Failed || back.Phase == Failed:
		chart.Step = v1alpha1.StepFailed
	case removal.Phase == Running && entry != nil:
		chart.Step = v1alpha1.StepRemoving
	case undo != nil && entry == nil && phaseOf(v.Record.Forward, Install, release).Phase != "":
		chart.Step = v1alpha1.StepRemoved
	case undo != nil && good == nil && orZero(entry).Keep:
		chart.Step = v1alpha1.StepKept
	case unhealthy:
		chart.Step = v1alpha1.StepNotReady
	case back.Phase == Running:
		chart.Step = v1alpha1.StepRollingBack
	case back.Phase == Succeeded:
		chart.Step = v1alpha1.StepRolledBack
	default:
		chart.Step = map[Phase]v1alpha1.Step{
			"": v1alpha1.StepPending, Running: v1alpha1.StepProgressing, Succeeded: v1alpha1.StepReady, Failed: v1alpha1.StepFailed,
		}[forward.Phase]
	}
	if back.Phase != "" {
		chart.PinnedVersion = good.Chart.SourceVersion
	}
	return chart
}

// manyReleases is the size above which a group's status has to be brief to fit into one object.
const manyReleases = 100

// copyConditions leaves out Reconciling, which comes and goes with each of Flux's routine checks.
func copyConditions(release *helmv2.HelmRelease, groupSize int) []metav1.Condition {
	if release == nil {
		return nil
	}
	var conditions []metav1.Condition
	for _, condition := range release.Status.Conditions {
		condition.Message = shorten(messageOf(release, condition))
		if groupSize > manyReleases {
			condition.Message = ""
		}
		if condition.Type == fluxmeta.ReadyCondition || (groupSize <= manyReleases && condition.Type != fluxmeta.ReconcilingCondition) {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}
