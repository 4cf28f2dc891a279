package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

// Reasons on a definition's conditions and Events, besides those of its rollout.
const (
	ReasonKindConflict      = "KindConflict"
	ReasonInvalidDefinition = "InvalidDefinition"
	ReasonFluxNotInstalled  = "FluxNotInstalled"
	ReasonUpdateFailed      = "ReleaseUpdateFailed"
	ReasonAmbiguousReleases = "AmbiguousReleases"
	ReasonRestartHeld       = "RestartHeld"
	ReasonReinstallHeld     = "ReinstallHeld"
)

const maxFailedReleases = 50

// Findings are what one pass over a definition saw.
type Findings struct {
	Fleet Fleet
	// Rollout is empty if the definition governs nothing, or Flux is not installed.
	Rollout rollout.Status
	// Refused are the releases whose writes the API server refuses, and Fought those that another writer changes back.
	Refused, Fought []string
	// Writer is the field manager that changes the first of those back, if it is known.
	Writer string
	// Unresolved says why a pinned definition has no chart to hand out.
	Unresolved *status.Outcome
	// Restarts means that there is a restart target.
	Restarts bool
}

// Governs reports whether the definition may have releases written for it.
func (c *Catalog) Governs(d *Definition) bool { return d.Err == nil && c.Winner(d) == d }

// Status returns the definition's next status.
func (c *Catalog) Status(d *Definition, found Findings) v1alpha1.DefinitionStatus {
	next := v1alpha1.DefinitionStatus{
		ObservedGeneration: d.Object.GetGeneration(),
		Conditions:         slices.Clone(d.Object.GetStatus().Conditions),
		ConflictsWith:      slices.Compact(slices.Sorted(slices.Values(append(c.sameKind(d), found.Fleet.Rivals...)))),
	}
	if d.Err == nil {
		next.Chart = d.Chart.String()
	}
	if progress := found.Rollout; progress.Phase != "" {
		next.Rollout = progress.Counts.DeepCopy()
		for _, name := range slices.Concat(progress.Failed, found.Refused, found.Fought, progress.Unhealthy) {
			if len(next.FailedReleases) < maxFailedReleases && !slices.Contains(next.FailedReleases, name) {
				next.FailedReleases = append(next.FailedReleases, name)
			}
		}
	}
	c.Outcome(d, found).Apply(&next.Conditions, next.ObservedGeneration)
	return next
}

// Outcome has the state and reason of the worst finding, and the messages of all.
func (c *Catalog) Outcome(d *Definition, found Findings) status.Outcome {
	outcomes := append([]status.Outcome{c.progress(d, found)}, c.obstacles(d, found)...)
	if i := slices.IndexFunc(outcomes, func(o status.Outcome) bool { return o.State == status.StateStalled }); i > 0 {
		outcomes[0], outcomes[i] = outcomes[i], outcomes[0]
	}
	var messages []string
	for _, outcome := range outcomes {
		messages = append(messages, outcome.Message)
	}
	if losers := c.sameKind(d); len(losers) > 0 && c.Winner(d) == d {
		messages = append(messages, fmt.Sprintf("Also claiming the kind %s, without effect: %s", d.Application.Kind, rollout.Names(losers)))
	}
	for _, warning := range d.Warnings() {
		messages = append(messages, "The "+warning.Message)
	}
	return status.Outcome{State: outcomes[0].State, Reason: outcomes[0].Reason, Message: strings.Join(messages, ". ")}
}

func (c *Catalog) progress(d *Definition, found Findings) status.Outcome {
	switch winner := c.Winner(d); {
	case winner != d:
		return status.Stalled(ReasonKindConflict,
			"%s holds the kind %s and its releases: delete one of the two, or change spec.application.kind",
			winner.ID(), d.Application.Kind)
	case d.Err != nil:
		return status.Stalled(ReasonInvalidDefinition, "No release is changed: %v", d.Err)
	case found.Unresolved != nil:
		return *found.Unresolved
	case found.Rollout.Outcome.State == "":
		return status.Reconciling(ReasonFluxNotInstalled, "Waiting for Flux: helmreleases.helm.toolkit.fluxcd.io/v2 is not served")
	case found.Rollout.Outcome.State == status.StateReady && len(found.Fleet.Unsynced) > 0:
		return status.Reconciling(rollout.ReasonRolling, "Updating the settings of releases")
	default:
		return found.Rollout.Outcome
	}
}

func (c *Catalog) obstacles(d *Definition, found Findings) []status.Outcome {
	var stalls []status.Outcome
	if len(found.Fought) > 0 {
		writer := "another writer"
		if found.Writer != "" {
			writer = fmt.Sprintf("the field manager %.128q", found.Writer)
		}
		stalls = append(stalls, status.Stalled(ReasonUpdateFailed, "Not kept on the definition: %s. For %s: %s keeps changing it back; "+
			"stop that writer, and then suspend and resume the release", rollout.Names(found.Fought), found.Fought[0], writer))
	}
	if fleet := found.Fleet; len(fleet.Ambiguous) > 0 {
		stalls = append(stalls, status.Stalled(ReasonAmbiguousReleases,
			"Left alone, being also claimed by %s: %s; give each the labels %s and %s",
			rollout.Names(slices.Sorted(slices.Values(fleet.Rivals))), rollout.Names(fleet.Ambiguous), v1alpha1.KindLabel, v1alpha1.GroupLabel))
	}
	if len(found.Fleet.Held) > 0 {
		stalls = append(stalls, status.Stalled(ReasonReinstallHeld, "Left on their chart: %s. If the chart's name changes, this Flux "+
			"uninstalls a release and deletes its volumes: upgrade to a Flux that has upgrade.chartNameChangeStrategy, or accept that with %s=true",
			rollout.Names(found.Fleet.Held), v1alpha1.AllowReinstallAnnotation))
	}
	if found.Restarts && d.Kind == c.loadedKind() {
		if err := d.CheckStartup(); err != nil {
			stalls = append(stalls, status.Stalled(ReasonRestartHeld, "%s", holdMessage(d, err)))
		}
	}
	return stalls
}

func (c *Catalog) sameKind(d *Definition) []string {
	var ids []string
	for _, other := range c.byAppKind[d.Application.Kind] {
		if other != d {
			ids = append(ids, other.ID())
		}
	}
	return ids
}
