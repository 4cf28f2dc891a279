package controller

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// usageNewsDelay is long because only a count in the source's status waits for it.
const usageNewsDelay = 500 * time.Millisecond

// memory is what the reconciler keeps about one app between passes. Losing it costs only time.
type memory struct {
	window plan.Window
	// version is the newest resourceVersion of the AppEnv that was read or written.
	version string
	// sources and delivery are what the sources were last told.
	sources  []types.NamespacedName
	delivery string
	// inFanOut and postponed belong to the backlog.
	inFanOut, postponed bool
	// warnings have been given already.
	warnings []string
}

func (m *memory) hasSeenNewerThan(env *v1alpha1.AppEnv) bool {
	if m.version == "" {
		return false
	}
	order, err := resourceversion.CompareResourceVersion(env.ResourceVersion, m.version)
	return err == nil && order < 0
}

func (r *appReconciler) recall(key types.NamespacedName) *memory {
	found, ok := r.memories.Load(key)
	if !ok {
		found = &memory{}
		r.memories.Store(key, found)
	}
	return found.(*memory)
}

func (r *appReconciler) forget(key types.NamespacedName) {
	for _, source := range r.recall(key).sources {
		r.sources.AddAfter(source, usageNewsDelay+r.slots.pacer.Pause(source))
	}
	r.backlog.resume(r.recall(key))
	r.memories.Delete(key)
	r.reporter.Forget(key)
}

// tellSources wakes the sources that the app has started or stopped using, and the staged ones at any change.
// The app must come from the cache, which is where the sources will look.
func (r *appReconciler) tellSources(memory *memory, app *plan.Resolved) {
	var used []types.NamespacedName
	for _, source := range app.Used() {
		used = append(used, source.Key)
	}
	if !slices.Equal(used, memory.sources) {
		for _, source := range slices.Concat(used, memory.sources) {
			r.sources.AddAfter(source, usageNewsDelay+r.slots.pacer.Pause(source))
		}
	}
	// Another source's edit can decide whether the app is able to move at all.
	delivery := app.Version
	for _, source := range app.Used() {
		delivery += "," + source.Revision
	}
	for _, source := range app.Used() {
		if source.Policy.Staged() && delivery != memory.delivery {
			r.sources.AddAfter(source.Key, r.slots.pacer.Pause(source.Key))
		}
	}
	memory.sources, memory.delivery = used, delivery
}

// warn reports, once, what does not stall the app but may surprise its owner.
func (r *appReconciler) warn(ctx context.Context, memory *memory, app *plan.Resolved) {
	var warnings, missing []string
	isNew := func(warning string) bool {
		warnings = append(warnings, warning)
		return !slices.Contains(memory.warnings, warning)
	}
	for _, v := range app.Variables {
		if v.Overrides != nil && isNew("overrides "+v.EnvName) {
			ctrl.LoggerFrom(ctx).Info("A UserEnv hides a SystemEnv of the same name", "envName", v.ValueFrom.EnvName)
		}
		if v.Missing() && !v.Required && isNew("missing "+v.EnvName) && !recordedMissing(app.Env, &v) {
			missing = append(missing, v.EnvName+" refers to "+v.ValueFrom.EnvName)
		}
	}
	if len(missing) > 0 {
		r.reporter.Event(app.Env, corev1.EventTypeWarning, plan.ReasonMissingReference, "No source found: "+strings.Join(missing, ", "))
	}
	memory.warnings = warnings
}

func recordedMissing(env *v1alpha1.AppEnv, v *plan.Variable) bool {
	return v.ValueFrom.Status == v1alpha1.ReferenceNotFound ||
		slices.Contains(env.Status.Variables, v1alpha1.VariableStatus{EnvName: v.EnvName, Layer: v1alpha1.LayerMissing})
}
