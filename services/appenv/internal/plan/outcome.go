package plan

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// Reasons that several places give.
const (
	ReasonInvalidValue     = "InvalidValue"
	ReasonMissingReference = "MissingReference"
	ReasonApplyFailed      = "ApplyFailed"
)

// Suspended is the outcome of a change that waits for the named object to be resumed.
func Suspended(what string) status.Outcome {
	return status.Reconciling("Suspended", "Changes wait until the annotation %s is removed from %s", suspend.Annotation, what)
}

func waitingForSlots(sources []*Source) status.Outcome {
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = source.String()
	}
	return status.Reconciling("WaitingForRollout", "Keeping the present values until the rollout of %s gets here", rollout.Names(names))
}

func (r *Resolved) problems() status.Outcome {
	if r.fault != nil {
		return *r.fault
	}
	reason := ReasonMissingReference
	var problems []string
	for _, v := range r.Variables {
		if v.Problem == "" {
			continue
		}
		problems = append(problems, v.EnvName+" "+v.Problem)
		if !v.Missing() || !v.Required {
			reason = ReasonInvalidValue
		}
	}
	return status.Stalled(reason, "%s; the app keeps its last good values until this is corrected", strings.Join(problems, "; "))
}

// atRest describes an app for which nothing is left to write.
func (r *Resolved) atRest() status.Outcome {
	var receivers []string
	fault := r.unavailable()
	for _, t := range r.Targets {
		receivers = append(receivers, t.Name)
		for _, found := range []*status.Outcome{t.Unusable, t.Trouble} {
			if found != nil && fault == nil {
				fault = new(*found)
			} else if found != nil {
				fault.Message += "; " + found.Message
			}
		}
	}
	switch {
	case fault != nil:
		return *fault
	case r.Record.Mark.Failed:
		return status.Stalled(ReasonApplyFailed, "The app failed after the change to %s: fix or revert it", strings.ReplaceAll(r.Record.Mark.For, ",", ", "))
	default:
		return status.Ready("Delivered", "Delivered to %s", rollout.Names(receivers))
	}
}

// Obstacle says why the app's values cannot change until someone acts, or is nil.
func (r *Resolved) Obstacle() *status.Outcome {
	switch {
	case suspend.Requested(r.Env):
		return new(Suspended("this AppEnv"))
	case r.Blocked != nil:
		return r.Blocked
	case r.Invalid():
		return new(r.problems())
	}
	return nil
}

// Layers says where each variable comes from.
func (r *Resolved) Layers() []v1alpha1.VariableStatus {
	var layers []v1alpha1.VariableStatus
	for _, v := range r.Variables {
		entry := v1alpha1.VariableStatus{EnvName: status.Escape(v.EnvName), Layer: v1alpha1.LayerApp, Problem: status.Escape(v.Problem)}
		if v.Source != nil {
			entry.Layer, entry.Source = v.Source.Layer(), strings.TrimPrefix(v.Source.String(), v.Source.Key.Kind+"/")
		} else if v.Missing() {
			entry.Layer = v1alpha1.LayerMissing
		}
		if v.Overrides != nil {
			entry.Overrides = v.Overrides.Key.Name
		}
		layers = append(layers, entry)
	}
	return layers
}

// Status returns the AppEnv's status with the outcome recorded in it.
func (r *Resolved) Status(outcome status.Outcome) v1alpha1.AppEnvStatus {
	next := v1alpha1.AppEnvStatus{
		ObservedGeneration: r.Env.Generation, Conditions: slices.Clone(r.Env.Status.Conditions),
		// The keys of a Secret are not for all who may read the AppEnv.
		Variables: r.Layers()[:len(r.Env.Envs)],
	}
	var missing, withheld []string
	for _, v := range r.Variables {
		if r.withholds(&v) {
			withheld = append(withheld, v.ValueFrom.EnvName)
		} else if v.Missing() && !v.Required {
			missing = append(missing, v.EnvName)
		}
	}
	if len(missing) > 0 {
		outcome.Message += ". No source for " + rollout.Names(missing)
	}
	if len(withheld) > 0 {
		outcome.Message += fmt.Sprintf(". The app keeps what it has of the password %s, and gets no new one until its SystemEnv has "+
			"an annotation such as %s=%s=%s", rollout.Names(withheld), v1alpha1.ShareWithAnnotation, corev1.LabelMetadataName, r.Env.Namespace)
	}
	if !r.OwnerTrusted && len(References(r.Env)) > 0 {
		outcome.Message += fmt.Sprintf(". Only SystemEnvs apply, because this namespace lacks the label %s=%s",
			v1alpha1.OwnerLabel, r.Env.AppOwner)
	}
	outcome.Apply(&next.Conditions, r.Env.Generation)
	// The condition is there only while it is False, so that an ordinary restart costs no write.
	failure := metav1.Condition{
		Type: health.Condition, Status: metav1.ConditionFalse, ObservedGeneration: r.Env.Generation,
		Reason: health.ReasonFailing, Message: r.Failure,
	}
	for _, t := range r.Targets {
		if failure.Message == "" && t.Health == health.Failed {
			failure.Message = t.Name + " reports a failure"
		}
	}
	if failure.Message == "" {
		meta.RemoveStatusCondition(&next.Conditions, health.Condition)
	} else {
		meta.SetStatusCondition(&next.Conditions, failure)
	}
	return next
}

// ReportedFailure returns why the AppEnv's status says that the app fails, or is empty.
func ReportedFailure(env *v1alpha1.AppEnv) string {
	if condition := meta.FindStatusCondition(env.Status.Conditions, health.Condition); condition != nil {
		return condition.Message
	}
	return ""
}
