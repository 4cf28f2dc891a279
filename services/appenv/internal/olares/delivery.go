// Package olares delivers values the way Olares expects: in the AppEnv's own list, followed by a request to
// the app's ApplicationManager.
package olares

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

const (
	opApplyEnv       = "applyEnv"
	stateApplying    = "applyingEnv"
	stateApplyFailed = "applyEnvFailed"
)

// Event tells Olares' other services that an app is applying its values.
type Event struct {
	EventID    string    `json:"eventID"`
	CreateTime time.Time `json:"createTime"`
	Name       string    `json:"name"`
	User       string    `json:"user"`
	RawAppName string    `json:"rawAppName"`
	Type       string    `json:"type"`
	OpType     string    `json:"opType"`
	State      string    `json:"state"`
	OpID       string    `json:"opID"`
	Title      string    `json:"title,omitempty"`
}

// Options say what there is of Olares in the cluster.
type Options struct {
	// Served means that the ApplicationManager CRD is installed.
	Served bool
	// Announce, if set, is told of each apply request. It must not block.
	Announce func(Event)
}

// Delivery is one AppEnv and its manager.
type Delivery struct {
	Options
	env *v1alpha1.AppEnv
	// manager is nil if there is none.
	manager *ApplicationManager
}

// Observe reads env's manager. Apply keeps env up to date with its writes.
func Observe(ctx context.Context, reader client.Reader, env *v1alpha1.AppEnv, options Options) (*Delivery, error) {
	d, name := &Delivery{Options: options, env: env}, ManagerName(env)
	if !d.Served || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return d, nil
	}
	manager := &ApplicationManager{}
	switch err := reader.Get(ctx, client.ObjectKey{Name: name}, manager); {
	case err == nil:
		d.manager = manager
	case meta.IsNoMatchError(err):
		d.Served = false
	case !apierrors.IsNotFound(err):
		return nil, fmt.Errorf("read ApplicationManager %s: %w", name, err)
	}
	return d, nil
}

// State describes the list and the manager.
func (d *Delivery) State() plan.Delivery {
	target := d.target()
	state := plan.Delivery{
		Method: plan.InList, Stored: plan.EffectiveValues(d.env), Record: plan.RecordOf(d.env), Targets: []plan.Target{target},
		Version: d.env.ResourceVersion,
	}
	// Olares edits values and raises needApply too, and would leave a token of ours as it was. The generation
	// changes with every such write, whoever makes it.
	state.Record.Revision = fmt.Sprintf("%s/%d", d.env.UID, d.env.Generation)
	state.Record.Owed = nil
	if d.env.NeedApply {
		state.Record.Owed = []string{target.Name}
	}
	if d.manager != nil {
		state.Version += "," + d.manager.ResourceVersion
	}
	return state
}

func (d *Delivery) target() plan.Target {
	target := plan.Target{Name: "ApplicationManager/" + ManagerName(d.env)}
	switch m := d.manager; {
	case !d.Served:
		target.Unusable = new(status.Ready("NoReceiver",
			"Values are resolved, but nothing receives them: name a workload in the annotation %s", v1alpha1.DeliverToAnnotation))
	case m == nil:
		target.Unusable = new(status.Ready("NoReceiver",
			"Values are resolved, but nothing receives them: there is no %s, and no annotation %s", target.Name, v1alpha1.DeliverToAnnotation))
		if d.env.NeedApply {
			target.Unusable.State = status.StateReconciling
		}
	case m.Spec.AppNamespace != d.env.Namespace:
		target.Unusable = new(status.Stalled("ForeignManager",
			"%s is not asked to apply, because its spec.appNamespace is not this namespace: check appName and appOwner", target.Name))
	default:
		target.Revision, target.BurstRefilledAt = m.Annotations[plan.RevisionAnnotation], plan.BurstRefilledAt(m)
		target.Health, target.Suspended = healthOf(m.Status.State), suspend.Requested(m)
		if !acceptsApply(m.Status.State) {
			target.Busy = new(status.Reconciling("WaitingForApp", "%s is in state %q; it gets the change once it runs", target.Name,
				m.Status.State))
		}
		if m.Status.State == stateApplyFailed {
			target.Trouble = new(status.Stalled(plan.ReasonApplyFailed,
				"Olares could not apply the values: see the status of %s, then correct them or set needApply", target.Name))
		}
	}
	return target
}

// Apply makes the step's write.
func (d *Delivery) Apply(ctx context.Context, c client.Client, step plan.Step) error {
	if step.Action == plan.Restart {
		return d.requestApply(ctx, c, step)
	}
	// A JSON patch, since a merge patch would replace the list and lose the fields of its entries that we do not know.
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	var patch []operation
	set := func(path string, value any) { patch = append(patch, operation{"add", path, value}) }
	set("/metadata/resourceVersion", d.env.ResourceVersion)
	for _, update := range step.Updates {
		entry, path := &d.env.Envs[update.Index], "/envs/"+strconv.Itoa(update.Index)
		if update.Value != entry.Value {
			set(path+"/value", update.Value)
		}
		if update.Type != entry.Type {
			set(path+"/type", update.Type)
		}
		set(path+"/valueFrom/status", update.Status)
	}
	if owed := len(step.Record.Owed) > 0; owed != d.env.NeedApply {
		set("/needApply", owed)
	}
	if stored := plan.RecordOf(d.env); stored.Mark != step.Record.Mark {
		// Marks change only after an uncached read, so these are all of the object's annotations.
		marked := &metav1.ObjectMeta{Annotations: maps.Clone(d.env.Annotations)}
		plan.Record{Mark: step.Record.Mark}.Apply(marked)
		set("/metadata/annotations", marked.Annotations)
	}
	return send(ctx, c, d.env, types.JSONPatchType, patch)
}

// requestApply is one write, guarded by the version whose state was checked, so it cannot overwrite another operation.
func (d *Delivery) requestApply(ctx context.Context, c client.Client, step plan.Step) error {
	type fields = map[string]any
	m, now := d.manager, step.Now
	id, stamp := nextOperationID(now), metav1.NewTime(now)
	err := send(ctx, c, m, types.MergePatchType, fields{
		"metadata": fields{"resourceVersion": m.ResourceVersion, "annotations": fields{
			plan.RevisionAnnotation:      step.Record.Revision,
			plan.BurstRefilledAnnotation: step.BurstRefilledAt.UTC(),
		}},
		"spec": fields{"opType": opApplyEnv},
		"status": fields{
			"opType": opApplyEnv, "state": stateApplying, "message": "waiting for applying env",
			"opId": id, "opGeneration": m.Status.OpGeneration + 1, "statusTime": stamp, "updateTime": stamp,
			"progress": nil, "completed": nil, "opTime": nil, "lastState": nil,
		},
	})
	if err == nil && d.Announce != nil {
		d.Announce(Event{
			EventID: fmt.Sprintf("%s-%s-%d", m.Spec.AppOwner, m.Spec.AppName, now.UnixMilli()), CreateTime: now,
			Name: m.Spec.AppName, User: m.Spec.AppOwner, RawAppName: cmp.Or(m.Spec.RawAppName, m.Spec.AppName),
			Type: "app", OpType: opApplyEnv, State: stateApplying, OpID: id, Title: m.Spec.Config.Title,
		})
	}
	return err
}

func send(ctx context.Context, c client.Client, obj client.Object, kind types.PatchType, patch any) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	return c.Patch(ctx, obj, client.RawPatch(kind, body))
}

var lastOperationID atomic.Int64

// nextOperationID counts microseconds, which stay exact in a consumer that reads them as a JavaScript number.
func nextOperationID(now time.Time) string {
	for {
		last := lastOperationID.Load()
		if next := max(last+1, now.UnixMicro()); lastOperationID.CompareAndSwap(last, next) {
			return strconv.FormatInt(next, 10)
		}
	}
}
