package faults

import (
	"maps"
	"slices"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// effectOf returns the side effect of a write, or "" if it has none: what replaces pods, makes Flux or Olares
// act, runs a Job, or adds to or takes from the store.
func (r *run) effectOf(key string, before, after *unstructured.Unstructured) string {
	kind, _, _ := strings.Cut(key, "/")
	changed := func(path ...string) bool { return field(before, path...) != field(after, path...) }
	if after == nil || changed("metadata", "deletionTimestamp") {
		// No Flux takes a fetched HelmChart over here, so the group removes each one again.
		helpers := []string{"Job", "Secret", "HelmRepository", "HelmChart"}
		if slices.Contains(helpers, kind) || field(before, "metadata", "deletionTimestamp") != "" {
			return ""
		}
		return r.mask("delete " + key)
	}
	var verb string
	switch {
	case kind == "Deployment" && changed("spec", "template"):
		verb = "restart"
	case kind == "HelmRelease" && (changed("spec") || changed("metadata", "annotations", fluxmeta.ReconcileRequestAnnotation)):
		verb = "release"
	case kind == "ApplicationManager" && changed("status", "opGeneration"):
		verb = "apply"
	case before == nil && (kind == "Job" || kind == "HelmApplication"):
		verb = "create"
	default:
		return ""
	}
	return r.mask(strings.TrimSuffix(verb+" "+key+": "+r.story.payload(r, after), ": "))
}

// endings play the controllers that finish what an operator starts. What is given something broken fails.
var endings = map[string]func(r *run, key string, broken bool){
	"Deployment":         endDeployment,
	"HelmRelease":        endRelease,
	"Job":                endJob,
	"ApplicationManager": endApply,
}

// playSurroundings takes one step for the rest of the cluster. The lock is held.
func (r *run) playSurroundings() {
	for key, obj := range r.objects {
		// A change of annotations raises a Deployment's generation too.
		if _, busy := r.inFlight[key]; !busy && obj.GetKind() == "Deployment" &&
			field(obj, "status", "observedGeneration") != field(obj, "metadata", "generation") {
			r.patch(key, "status: {observedGeneration: %d}", obj.GetGeneration())
		}
		if r.isGarbage(obj) && obj.GetDeletionTimestamp() == nil {
			r.log("collected: %s", key)
			r.remove(key)
		}
	}
	if keys := slices.Sorted(maps.Keys(r.inFlight)); len(keys) > 0 && r.silence() > patience {
		r.end(keys[r.roll(len(keys))])
		r.lastAttempt.Store(new(time.Now()))
	}
}

// isGarbage reports whether an object had owners, and all of them are gone.
func (r *run) isGarbage(obj *unstructured.Unstructured) bool {
	owners := obj.GetOwnerReferences()
	stays := func(owner metav1.OwnerReference) bool { return !r.gone[r.key(owner.Kind, owner.Name)] }
	return len(owners) > 0 && !slices.ContainsFunc(owners, stays)
}

func (r *run) end(key string) {
	effect := r.inFlight[key]
	r.log("ended: %s", effect)
	delete(r.inFlight, key)
	kind, _, _ := strings.Cut(key, "/")
	endings[kind](r, key, breaks(effect))
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }

func endDeployment(r *run, key string, broken bool) {
	available, progressing := 1, `status: "True", reason: NewReplicaSetAvailable`
	if broken {
		available, progressing = 0, `status: "False", reason: ProgressDeadlineExceeded`
	}
	r.patch(key, `status: {observedGeneration: %d, replicas: 1, updatedReplicas: 1, readyReplicas: %d, availableReplicas: %[2]d,
  conditions: [{type: Progressing, %s}]}`, r.objects[key].GetGeneration(), available, progressing)
}

func endRelease(r *run, key string, broken bool) {
	release := r.objects[key]
	if release.GetDeletionTimestamp() != nil {
		r.patch(key, "metadata: {finalizers: null}")
		return
	}
	if len(release.GetFinalizers()) == 0 {
		r.patch(key, "metadata: {finalizers: [%s]}", helmv2.HelmReleaseFinalizer)
	}
	annotations := release.GetAnnotations()
	const handled = `status: {observedGeneration: %[1]d, lastAttemptedGeneration: %[1]d, lastHandledReconcileAt: %[2]q, lastHandledResetAt: %[3]q, `
	const stamp = `observedGeneration: %[1]d, lastTransitionTime: %[4]q, message: %[5]q`
	verdict := `conditions: [{type: Ready, status: "True", reason: UpgradeSucceeded, ` + stamp + `}],
  history: [{name: release, namespace: $run, version: 1, status: deployed, chartName: chart, chartVersion: %[5]q,
    digest: none, configDigest: none, firstDeployed: %[4]q, lastDeployed: %[4]q}]}`
	if broken {
		verdict = `conditions: [{type: Ready, status: "False", reason: UpgradeFailed, ` + stamp + `},
  {type: Stalled, status: "True", reason: RetriesExceeded, ` + stamp + `}]}`
	}
	r.patch(key, handled+verdict, release.GetGeneration(), annotations[fluxmeta.ReconcileRequestAnnotation],
		annotations[helmv2.ResetRequestAnnotation], now(), field(release, "spec", "chart", "spec", "version"))
}

func endJob(r *run, key string, _ bool) {
	r.patch(key, `status: {startTime: %q, completionTime: %[1]q, succeeded: 1,
  conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}`, now())
}

func endApply(r *run, key string, broken bool) {
	state := "running"
	if broken {
		state = "applyEnvFailed"
	}
	// The braces send it to the object itself, as this kind has no status subresource.
	r.patch(key, "{status: {state: %s}}", state)
}
