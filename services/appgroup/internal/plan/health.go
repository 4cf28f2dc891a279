package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/status"
)

// sourceNotReady is a reason that helm-controller gives and its API module does not export.
const sourceNotReady = "SourceNotReady"

const maxProblemBytes = 1024

func shorten(problem string) string { return status.Truncate(status.Escape(problem), maxProblemBytes) }

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// current returns a condition if it has the given status and speaks of this generation.
func current(conditions []metav1.Condition, generation int64, kind string, value metav1.ConditionStatus) *metav1.Condition {
	condition := meta.FindStatusCondition(conditions, kind)
	if condition == nil || condition.ObservedGeneration != generation || condition.Status != value {
		return nil
	}
	return condition
}

func condition(release *helmv2.HelmRelease, kind string, value metav1.ConditionStatus) *metav1.Condition {
	return current(release.Status.Conditions, release.Generation, kind, value)
}

// unlimitedRetries is how many retries a step allows when Flux would try for ever.
const unlimitedRetries = 5

// Judge says how Flux is doing with a HelmRelease that has the wanted spec. The step is held for as long as Flux
// reports no error: Helm's timeout is for each operation, and a release may wait long for one of Flux's workers.
func Judge(release *helmv2.HelmRelease) Observation {
	seen := Observation{Phase: Running, Launched: true, Problem: helmError(release)}
	requested, reset := release.Annotations[fluxmeta.ReconcileRequestAnnotation], release.Annotations[helmv2.ResetRequestAnnotation]
	handled := requested == release.Status.LastHandledReconcileAt
	resetting := reset != "" && reset == requested && reset != release.Status.LastHandledResetAt
	attempted := release.Status.LastAttemptedGeneration == release.Generation && !resetting
	var unlimited bool
	if remediation := release.GetActiveRemediation(); attempted && remediation != nil {
		seen.FailedAttempts, unlimited = remediation.GetFailureCount(release), remediation.GetRetries() < 0
	}
	stalled := condition(release, fluxmeta.StalledCondition, metav1.ConditionTrue)
	notReady := orZero(condition(release, fluxmeta.ReadyCondition, metav1.ConditionFalse))
	reconciling := orZero(condition(release, fluxmeta.ReconcilingCondition, metav1.ConditionTrue))

	switch {
	case health.GaveUp(release):
		seen.Phase, seen.Problem = Failed, cmp.Or(seen.Problem, messageOf(release, *stalled))
	case ready(release):
		return Observation{Phase: Succeeded, Launched: true}
	case unlimited && seen.FailedAttempts > unlimitedRetries:
		seen.Phase = Failed
	case release.Spec.Suspend:
		seen.Held, seen.Problem = true, "the HelmRelease has spec.suspend set"
	case runningHelm(reconciling.Message, notReady.Reason):
		seen.Held, seen.ExpectedFor = true, release.GetTimeout().Duration
		seen.Delay = "Flux's helm-controller is still running Helm, or is down"
	case notReady.Reason == helmv2.ArtifactFailedReason && artifactUnserved.MatchString(notReady.Message):
		seen.Held, seen.Problem = true, "Flux's source-controller does not serve the chart, and may be down: "+notReady.Message
	case (resetting && !handled) || notReady.Reason == helmv2.RollbackSucceededReason ||
		notReady.Reason == helmv2.UninstallSucceededReason:
		seen.Held, seen.Delay = true, helmControllerSilent
	case notReady.Reason == "":
		seen.Held, seen.Delay = !handled || reconciling.Reason != "", helmControllerSilent
		if !seen.Held && condition(release, fluxmeta.ReadyCondition, metav1.ConditionTrue) != nil {
			seen.Delay = "Flux reports another version of the chart as ready"
		} else if !seen.Held {
			// Flux answers a request, and says nothing, if it may not use the source.
			seen.Delay += ", or runs with --no-cross-namespace-refs, which needs spec.sourcePlacement: ReleaseNamespace"
		}
	}
	return seen
}

// runningHelm reports whether a Helm action is under way. Reconciling goes on naming one that has ended with an error,
// so Ready has to agree: it is Unknown during an action, and False during the remediation of a failed one.
func runningHelm(reconcilingMessage, notReadyReason string) bool {
	action, running := strings.CutPrefix(reconcilingMessage, "Running '")
	if strings.HasPrefix(action, "rollback") || strings.HasPrefix(action, "uninstall") {
		return running && notReadyReason != helmv2.RollbackFailedReason && notReadyReason != helmv2.UninstallFailedReason
	}
	return running && notReadyReason == ""
}

const (
	helmControllerSilent   = "waiting for Flux's helm-controller, which is busy or down"
	sourceControllerSilent = "waiting for Flux's source-controller, which is busy or down"
)

// artifactUnserved matches helm-controller's words for a chart that it cannot get from source-controller.
var artifactUnserved = regexp.MustCompile(`giving up after|failed to download chart|artifact not found`)

func ready(release *helmv2.HelmRelease) bool {
	// Someone's request for another look does not make a release less ready.
	unasked := *release
	unasked.Annotations = nil
	history := release.Status.History
	if release.DeletionTimestamp != nil || health.Of(&unasked) != health.Healthy || len(history) == 0 || history[0] == nil {
		return false
	}
	// The stagings of a split chart differ only in their build, and Orkestra's charts in a loose version such as v1.
	// The shared judge compares neither.
	return history[0].Status == "deployed" &&
		(release.Spec.Chart == nil || sameVersion(history[0].ChartVersion, release.Spec.Chart.Spec.Version))
}

// sameVersion allows for loose spelling, and for the digest that Flux appends to an OCI chart's version.
func sameVersion(deployed, wanted string) bool {
	if deployed == wanted {
		return true
	}
	have, haveErr := semver.NewVersion(deployed)
	want, wantErr := semver.NewVersion(wanted)
	if haveErr != nil || wantErr != nil || !have.Equal(want) {
		return false
	}
	return want.Metadata() == "" || want.Metadata() == have.Metadata()
}

func failing(release *helmv2.HelmRelease) bool {
	return condition(release, fluxmeta.StalledCondition, metav1.ConditionTrue) != nil ||
		condition(release, fluxmeta.ReadyCondition, metav1.ConditionFalse) != nil
}

// helmError takes Ready last, since after a remediation it speaks of that instead.
func helmError(release *helmv2.HelmRelease) string {
	for _, kind := range []string{helmv2.ReleasedCondition, helmv2.TestSuccessCondition, fluxmeta.ReadyCondition} {
		if failed := condition(release, kind, metav1.ConditionFalse); failed != nil {
			return messageOf(release, *failed)
		}
	}
	return ""
}

// AwaitsChart reports whether Flux is waiting for the HelmRelease's chart.
func AwaitsChart(release *helmv2.HelmRelease) bool {
	return orZero(condition(release, fluxmeta.ReadyCondition, metav1.ConditionFalse)).Reason == sourceNotReady
}

// JudgeCached judges a cached HelmRelease, which may be nil, and reports whether the verdict can stand without a read from
// the API server. It can if the copy shows the run's own write, and calls for neither a write nor a failure.
func (s Site) JudgeCached(cached *helmv2.HelmRelease, release *Release, good *Plan, runID string) (Observation, bool) {
	if cached == nil || runID == "" || !WrittenBy(cached, runID) || cached.DeletionTimestamp != nil {
		return Observation{}, false
	}
	seen := Judge(cached)
	next, _ := s.Update(cached, release, good, runID)
	return seen, next == nil && (seen.Phase == Succeeded || (seen.Phase == Running && seen.Held))
}

// JudgeChart says how a release is doing for which Flux awaits a HelmChart. The HelmRelease never says that the chart is
// hopeless, and goes on blaming one that has long been ready.
func JudgeChart(release *Release, chart *sourcev1.HelmChart, repository *sourcev1.HelmRepository) Observation {
	if chart.Spec.Version != release.Chart.Version || chart.Spec.SourceRef.Name != repository.Name {
		return Observation{Phase: Running, Launched: true, Held: true, Delay: helmControllerSilent}
	}
	seen := JudgeSource(chart.Status.Conditions, chart.Generation)
	if repository.Spec.Type == sourcev1.HelmRepositoryTypeOCI || seen.Held {
		return seen
	}
	// A HelmChart also fails on an index that is merely old, so only a verdict on the latest one counts.
	index, artifact := JudgeSource(repository.Status.Conditions, repository.Generation), orZero(repository.Status.Artifact)
	requested := repository.Annotations[fluxmeta.ReconcileRequestAnnotation]
	switch {
	case repository.Spec.Suspend:
		return seen
	case index.Problem != "":
		index.Phase = Running
		return index
	case artifact.Revision == "" || artifact.Revision != chart.Status.ObservedSourceArtifactRevision ||
		(requested != "" && requested != repository.Status.LastHandledReconcileAt):
		return JudgeSource(nil, 0)
	}
	return seen
}

// JudgeSource says how a release is doing for which Flux awaits the source that has the given conditions.
func JudgeSource(conditions []metav1.Condition, generation int64) Observation {
	seen := Observation{Phase: Running, Launched: true}
	if stalled := current(conditions, generation, fluxmeta.StalledCondition, metav1.ConditionTrue); stalled != nil {
		seen.Phase, seen.Problem = Failed, stalled.Message
	} else if notReady := current(conditions, generation, fluxmeta.ReadyCondition, metav1.ConditionFalse); notReady != nil {
		seen.Problem = notReady.Message
	} else if current(conditions, generation, fluxmeta.ReadyCondition, metav1.ConditionTrue) != nil {
		seen.Held, seen.Delay = true, helmControllerSilent
	} else {
		seen.Held, seen.Delay = true, sourceControllerSilent
	}
	return seen
}

// RemovalProblem says what keeps a HelmRelease from going, or "" if Flux is simply at work.
func RemovalProblem(release *helmv2.HelmRelease) string {
	others := slices.DeleteFunc(slices.Clone(release.Finalizers), func(name string) bool {
		return name == helmv2.HelmReleaseFinalizer
	})
	notReady := meta.FindStatusCondition(release.Status.Conditions, fluxmeta.ReadyCondition)
	if orZero(notReady).Reason == helmv2.UninstallFailedReason {
		return messageOf(release, *notReady)
	}
	if len(others) > 0 && len(others) == len(release.Finalizers) {
		return fmt.Sprintf("HelmRelease %s/%s is held by the finalizer %s", release.Namespace, release.Name, strings.Join(others, ", "))
	}
	return ""
}
