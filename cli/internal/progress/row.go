// Package progress reads how objects are doing from their status.
package progress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/lint"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
)

// The states that no operator reports.
const (
	// StateUnknown is for an object that has no conditions.
	StateUnknown status.State = "Unknown"
	// StateDeleted is for one that went while it was watched.
	StateDeleted status.State = "Deleted"
)

// ReasonPending is for an object whose status is from before its last change.
const ReasonPending = "Pending"

// Row is how one object is doing.
type Row struct {
	Operator  string `json:"operator"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	status.Outcome
	Suspended bool `json:"suspended,omitempty"`
	Deleting  bool `json:"deleting,omitempty"`
	// OperatorDown means that the operator is known not to run.
	OperatorDown bool `json:"operatorDown,omitempty"`
	// Unchecked is for a Secret that the caller may not read, and that may so have changed since its status.
	Unchecked bool `json:"unchecked,omitempty"`
	// Progress is there for an object that rolls out to others.
	Progress *Progress `json:"progress,omitempty"`
	// Soaking is how many targets work, and must go on doing so before the next ones move.
	Soaking int `json:"soaking,omitempty"`
	// Revision is a source's present one, if its history has been read.
	Revision *Revision `json:"revision,omitempty"`
	// Releases are those of a group.
	Releases []Release `json:"releases,omitempty"`
	// Health is the condition Healthy, and Targets are those that do not work, if their pods have been read.
	Health  *Health  `json:"health,omitempty"`
	Targets []Target `json:"targets,omitempty"`
	// Warning says what a rollout does not protect.
	Warning string `json:"warning,omitempty"`
}

// Health says whether an object's targets work. An object is ready once they have its change, whatever this says.
type Health struct {
	Status  metav1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason"`
	Message string                 `json:"message"`
}

// Unhealthy reports whether a target is failing.
func (r Row) Unhealthy() bool { return r.Health != nil && r.Health.Status == metav1.ConditionFalse }

// Progress counts the targets of a rollout.
type Progress struct {
	Done   int `json:"done"`
	Failed int `json:"failed"`
	Total  int `json:"total"`
	// Moving have the change, and have yet to prove themselves on it.
	Moving int `json:"moving,omitempty"`
	// Rollback means that these count the way back to the last good revision.
	Rollback bool `json:"rollback,omitempty"`
}

// Release is an application of a group, or application/subchart.
type Release struct {
	Name    string        `json:"name"`
	Version string        `json:"version,omitempty"`
	Step    appgroup.Step `json:"step,omitempty"`
	Error   string        `json:"error,omitempty"`
}

// RowOf reads an object's status. What was said of an earlier generation does not count.
func RowOf(kind *kinds.Kind, obj *unstructured.Unstructured) Row {
	var shared struct {
		Conditions []metav1.Condition `json:"conditions"`
		Rollout    *rollout.Counts    `json:"rollout"`
	}
	fields, _ := obj.Object["status"].(map[string]any)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &shared) // any other shape has nothing to show
	row := Row{
		Operator: kind.Operator, Kind: kind.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName(),
		Outcome: status.Of(shared.Conditions), Suspended: suspend.Requested(obj), Deleting: obj.GetDeletionTimestamp() != nil,
	}
	if counts := shared.Rollout; counts != nil && counts.Total > 0 {
		row.Progress = &Progress{
			Done: int(counts.Healthy), Failed: int(counts.Failed), Total: int(counts.Total),
			Moving: int(max(0, counts.Moved-counts.Healthy-counts.Failed)), Rollback: row.Reason == rollout.ReasonRolledBack,
		}
		row.Soaking = int(counts.Soaking)
	}
	if condition := meta.FindStatusCondition(shared.Conditions, health.Condition); condition != nil {
		row.Health = &Health{condition.Status, condition.Reason, condition.Message}
	}
	if condition := meta.FindStatusCondition(shared.Conditions, "Warning"); condition != nil {
		row.Warning = condition.Message
	}

	ready := meta.FindStatusCondition(shared.Conditions, string(status.StateReady))
	behind := ready != nil && ready.ObservedGeneration != 0 && ready.ObservedGeneration < obj.GetGeneration()
	if kind.HoldsData() {
		row.Unchecked = obj.GetResourceVersion() == ""
		behind = !row.Unchecked && fields["observedVersion"] != obj.GetResourceVersion()
	}
	// These two take orders by annotation, which leaves the generation as it is.
	if kind.Operator == "appgroup" || kind.Operator == "cozystack-config" {
		switch typed, _ := lint.Typed(kind, obj.Object); typed := typed.(type) {
		case *appgroup.ApplicationGroup:
			row.addReleases(typed.Status)
			behind = behind || retryPending(typed)
		case cozystack.Definition:
			behind = behind || cozypreview.ChartPending(typed)
		}
	}
	switch {
	case ready == nil:
		row.Outcome = status.Outcome{State: StateUnknown, Reason: "NoStatus", Message: "No operator has reported on it."}
	case behind || (row.Deleting && row.State == status.StateReady):
		row.Outcome = status.Reconciling(ReasonPending, "The operator has yet to take up the last change.")
		row.Progress, row.Soaking, row.Releases, row.Health = nil, 0, nil, nil
	}
	return row
}

func retryPending(group *appgroup.ApplicationGroup) bool {
	// Orkestra's CRD prunes the steps and lastHandledRetry alike, so there a retry would look pending for ever.
	reported := len(group.Status.Applications) > 0 && group.Status.Applications[0].Step != ""
	asked := group.Annotations[appgroup.RetryAnnotation]
	return reported && asked != "" && asked != group.Status.LastHandledRetry && status.Of(group.Status.Conditions).State == status.StateStalled
}

func (r *Row) addReleases(group appgroup.ApplicationGroupStatus) {
	var progress Progress
	add := func(name string, chart appgroup.ChartStatus) {
		r.Releases = append(r.Releases, Release{name, cmp.Or(chart.PinnedVersion, chart.Version), chart.Step, chart.Error})
		if chart.Step == appgroup.StepFailed {
			progress.Failed++
		}
	}
	for _, app := range group.Applications {
		for _, subchart := range slices.Sorted(maps.Keys(app.Subcharts)) {
			add(app.Name+"/"+subchart, app.Subcharts[subchart])
		}
		add(app.Name, app.ChartStatus)
	}
	if _, err := fmt.Sscanf(group.Progress, "%d/%d", &progress.Done, &progress.Total); err == nil && progress.Total > 0 {
		r.Progress = &progress
	}
}

// MarkDown notes that the operator does not run. A status that cannot be checked then says nothing.
func (r *Row) MarkDown() {
	r.OperatorDown = true
	if r.Unchecked && r.State == status.StateReady {
		r.State = StateUnknown
	}
}

// Ended reports whether nothing more will happen to the object until someone acts.
func (r Row) Ended() bool {
	return r.State == status.StateReady || r.State == status.StateStalled || r.State == StateDeleted
}

// Failed reports whether it ended badly.
func (r Row) Failed() bool {
	return r.State == status.StateStalled || (r.State == StateDeleted && !r.Deleting)
}

// Deleted returns the row of the same object once it has gone.
func (r Row) Deleted() Row {
	r.Outcome = status.Outcome{State: StateDeleted, Reason: "Deleted", Message: "It no longer exists."}
	r.Suspended, r.Progress, r.Releases, r.Health = false, nil, nil, nil
	return r
}
