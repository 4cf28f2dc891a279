package status

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/served"
)

// maxNoteBytes is the API server's limit on the text of an Event.
const maxNoteBytes = 1024

// Reporter publishes the status of the objects of one kind.
type Reporter struct {
	// Quiet limits Events to stalling and recovering from it. Set it for the targets of a fan-out,
	// where an Event for each would double the writes.
	Quiet bool

	client   client.StatusClient
	recorder events.EventRecorder
	api      served.API
	// storesConditions is false for a CRD that prunes them.
	storesConditions bool

	mu       sync.Mutex
	outcomes map[types.NamespacedName]Outcome
}

// NewReporter returns a Reporter for the objects of api.
func NewReporter(c client.StatusClient, recorder events.EventRecorder, api served.API) *Reporter {
	return &Reporter{
		client: c, recorder: recorder, api: api, outcomes: map[types.NamespacedName]Outcome{},
		storesConditions: api.HasStatus && api.Stores("status", "conditions"),
	}
}

// Report publishes after's status, whose conditions come from Outcome.Apply. before is the object as it was
// read, or as our last write returned it; only the status may differ between the two. They must be typed, and
// have a field Status.
//
// It writes only if the part of the status that the served CRD can store has changed, so a CRD with fewer
// status fields, or none, causes no write loop. The write is guarded by before's resourceVersion, and after
// receives the new one. When the state or reason changes it then records an Event.
func (r *Reporter) Report(ctx context.Context, before, after client.Object) error {
	old, next := statusOf(before), statusOf(after)
	// The comparison spares most passes the conversion to JSON values.
	if r.api.HasStatus && !reflect.DeepEqual(old, next) {
		if err := r.write(ctx, before, after); err != nil {
			return err
		}
	}
	r.announce(after, outcomeOf(old), outcomeOf(next))
	return nil
}

// Announce is Report for an object that has no status: it records the Event, and counts the object in the metrics.
func (r *Reporter) Announce(obj client.Object, outcome Outcome) { r.announce(obj, Outcome{}, outcome) }

// Forget drops a deleted object from the metrics.
func (r *Reporter) Forget(key types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.outcomes, key)
}

// Event records an Event on obj that is not a change of its outcome.
func (r *Reporter) Event(obj runtime.Object, eventType, reason, message string) {
	r.recorder.Eventf(obj, nil, eventType, reason, "Reconcile", "%s", Note(message))
}

// storable returns obj's status as the JSON values that the served CRD would keep.
func (r *Reporter) storable(obj client.Object) (map[string]any, error) {
	// An object with nothing but the status spares the other fields the conversion, and leaves out what obj would.
	blank := reflect.New(reflect.TypeOf(obj).Elem())
	blank.Elem().FieldByName("Status").Set(reflect.ValueOf(statusOf(obj)).Elem())
	whole, err := runtime.DefaultUnstructuredConverter.ToUnstructured(blank.Interface())
	r.api.Prune(whole)
	status, _ := whole["status"].(map[string]any)
	return status, err
}

func (r *Reporter) write(ctx context.Context, before, after client.Object) error {
	old, oldErr := r.storable(before)
	next, nextErr := r.storable(after)
	if err := errors.Join(oldErr, nextErr); err != nil {
		return fmt.Errorf("read status: %w", err)
	}
	escapeConditions(next)
	if maps.EqualFunc(old, next, reflect.DeepEqual) {
		return nil
	}
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"resourceVersion": before.GetResourceVersion()},
		"status":   replacing(old, next),
	})
	if err != nil {
		return fmt.Errorf("encode status: %w", err)
	}
	// The reply goes to a copy, so that the caller keeps what the CRD pruned.
	reply := after.DeepCopyObject().(client.Object)
	if err := r.client.Status().Patch(ctx, reply, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return fmt.Errorf("write status: %w", err)
	}
	after.SetResourceVersion(reply.GetResourceVersion())
	return nil
}

// replacing returns a merge patch that turns old into next and spares fields that neither has.
// It repeats unchanged values, because a required field at its zero value looks unchanged even if it was never stored.
func replacing(old, next map[string]any) map[string]any {
	patch := make(map[string]any, len(next))
	for key := range old {
		patch[key] = nil
	}
	for key, value := range next {
		if nested, ok := value.(map[string]any); ok {
			previous, _ := old[key].(map[string]any)
			value = replacing(previous, nested)
		}
		patch[key] = value
	}
	return patch
}

func (r *Reporter) announce(obj client.Object, stored, outcome Outcome) {
	if outcome.State == "" {
		return
	}
	key := client.ObjectKeyFromObject(obj)
	r.mu.Lock()
	previous := r.outcomes[key]
	r.outcomes[key] = Outcome{State: outcome.State, Reason: outcome.Reason}
	r.mu.Unlock()

	if r.storesConditions {
		previous = stored
	} else if previous.State == "" && outcome.State != StateStalled {
		// With nothing stored, a restart looks like news. Only trouble is worth saying again.
		return
	}
	if previous.State == outcome.State && previous.Reason == outcome.Reason {
		return
	}
	switch {
	case outcome.State == StateStalled:
		r.Event(obj, corev1.EventTypeWarning, outcome.Reason, outcome.Message)
	case !r.Quiet || previous.State == StateStalled:
		r.Event(obj, corev1.EventTypeNormal, outcome.Reason, outcome.Message)
	}
}

// statusOf returns a pointer to a typed object's status.
func statusOf(obj client.Object) any {
	return reflect.ValueOf(obj).Elem().FieldByName("Status").Addr().Interface()
}

func outcomeOf(status any) Outcome {
	return Of(reflect.ValueOf(status).Elem().FieldByName("Conditions").Interface().([]metav1.Condition))
}

// Note returns a message as the text of an Event.
func Note(message string) string { return Truncate(Escape(message), maxNoteBytes) }

// escapeConditions covers every condition, whoever built it.
func escapeConditions(status map[string]any) {
	conditions, _ := status["conditions"].([]any)
	for _, item := range conditions {
		condition, _ := item.(map[string]any)
		if message, ok := condition["message"].(string); ok {
			condition["message"] = Truncate(Escape(message), maxMessageBytes)
		}
	}
}
