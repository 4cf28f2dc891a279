package controller

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// maxDeleted is how many deleted Secrets are remembered. For one that is not, a running app is restarted to be safe.
const maxDeleted = 1024

// memory is what the reconciler keeps about one app between passes. Losing it costs only time.
type memory struct {
	window plan.Window
	// sources and delivery are what the sources were last told.
	sources  []plan.Key
	delivery string
	// warnings have been given already.
	warnings []string
}

func (r *appReconciler) recall(key types.NamespacedName) *memory {
	found, _ := r.memories.LoadOrStore(key, &memory{})
	return found.(*memory)
}

func (r *appReconciler) forget(key types.NamespacedName) {
	for _, source := range r.recall(key).sources {
		r.fleet.Notify(source.Kind, source.NamespacedName, key.String())
	}
	r.memories.Delete(key)
	r.reporter.Forget(key)
}

// rememberDeleted notes what an app's pods were last given, so that an AppEnv that is made again restarts them only
// for other values. It is a predicate, since those run before the app is woken.
func (r *appReconciler) rememberDeleted(e event.DeleteEvent) bool {
	if secret, ok := e.Object.(*corev1.Secret); ok {
		r.deleted.Add(client.ObjectKeyFromObject(secret), plan.Digests(secret.Data))
	}
	return true
}

func (r *appReconciler) recallDeleted(app *plan.App) {
	key := client.ObjectKey{Namespace: app.Env.Namespace, Name: app.Env.EnvSecretName()}
	if digests, found := r.deleted.Get(key); found && app.Stored == nil {
		app.Earlier = digests.(map[string]string)
	}
}

// tellSources wakes the sources that the app uses or has stopped using, if anything has changed.
// The app must come from the cache, which is where the sources will look.
func (r *appReconciler) tellSources(memory *memory, app *plan.Resolved) {
	var used []plan.Key
	// Another source's edit can decide whether the app is able to move at all.
	delivery := app.Version
	for _, source := range app.Used() {
		used = append(used, source.Key)
		delivery += "," + source.Version()
	}
	if delivery == memory.delivery {
		return
	}
	for _, source := range slices.Concat(used, memory.sources) {
		r.fleet.Notify(source.Kind, source.NamespacedName, app.Name())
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
		slices.Contains(env.Status.Variables, v1alpha1.VariableStatus{EnvName: status.Escape(v.EnvName), Layer: v1alpha1.LayerMissing})
}
