package staged

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// oneRelease is how long before a source's change a workload may be edited by the same apply.
const oneRelease = 10 * time.Second

// move is a copy that a workload lacks.
type move struct {
	source pin.Ref
	copy   string
}

// Reconcile gives one workload, named Kind/name, the revisions that it is its turn to take.
func (s *Stager) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	w, found := s.workload(ctx, req.String())
	if !found || s.Client.Current(w) != nil {
		// It is gone, or the event for our own last write is on its way.
		return ctrl.Result{}, nil
	}
	reads := pin.Reads(&w.Template.Spec)
	list, copies, err := s.shelf(ctx, w.GetNamespace(), reads...)
	if err != nil {
		return ctrl.Result{}, err
	}
	reads = slices.DeleteFunc(reads, func(ref pin.Ref) bool { return w.Obstacle != "" || list.Entries[ref].Next == "" })
	// No source would ever take back the mark of one that the workload has ceased to be a target of.
	mark := markOf(w).Keep(func(id string) bool {
		return slices.ContainsFunc(reads, func(ref pin.Ref) bool { return idOf(w, ref) == id })
	})

	var turns, waiting []*fanout.Turn
	moves, pins := map[*fanout.Turn]move{}, w.Pins()
	for _, ref := range reads {
		source, entry := s.source(ctx, w.GetNamespace(), ref), list.Entries[ref]
		if source == nil {
			continue
		}
		kind, _ := ref.Split()
		present := rollout.Revision{Data: pin.Content(source)}
		turn, err := s.Fleet.TurnOf(ctx, fanout.Source{Kind: kind, Object: source, Revision: present}, w.Target())
		if err != nil {
			return ctrl.Result{}, err
		}
		turns = append(turns, turn)
		mark, _ = turn.UpdateMark(mark, health.Of(w.Object))
		wanted := entry.Find(ref, copies, turn.Revision.Data)
		current, err := s.holds(ctx, w, ref, entry, wanted, !turn.Revision.Data.Equal(present.Data))
		switch {
		case err != nil:
			return ctrl.Result{}, err
		case slices.ContainsFunc(entry.Copies, func(c pin.Copy) bool { return copies[ref.Sibling(c.Name)] == nil }):
			// The copy's event is on its way. A move for another source before then would cost a second restart.
			return ctrl.Result{}, nil
		case current || wanted == "" || suspend.Requested(w):
		case s.releasedWith(w, turn):
			pins[ref] = wanted
			if turn.Policy.Staged() {
				mark = mark.Join(rollout.Mark{MovedAt: s.Clock.Now(), For: idOf(w, ref)})
			}
		default:
			waiting, moves[turn] = append(waiting, turn), move{ref, wanted}
		}
	}
	mark, granted := fanout.Move(mark, waiting...)
	for _, turn := range granted {
		pins[moves[turn].source] = moves[turn].copy
	}
	err = s.write(ctx, w, mark, pins, reads)
	for _, turn := range turns {
		turn.Done(err)
	}
	return ctrl.Result{}, err
}

// idOf names a source in a workload's mark.
func idOf(w pin.Workload, source pin.Ref) string {
	kind, name := source.Split()
	return plan.Key{Kind: kind, NamespacedName: types.NamespacedName{Namespace: w.GetNamespace(), Name: name}}.String()
}

// releasedWith reports whether someone changed the workload's pod spec together with the revision, or while that was
// spreading. Such a workload does not wait, since a release often brings a new key with the code that needs it.
func (s *Stager) releasedWith(w pin.Workload, turn *fanout.Turn) bool {
	edited, known := s.edits.Load(w.Target())
	halted := turn.Initial.Number != turn.Revision.Number
	return known && turn.Revision.Number > 0 && !halted && !turn.Policy.Suspended && turn.Policy.Err == nil &&
		edited.(time.Time).After(turn.Revision.Since.Add(-oneRelease))
}

// write makes one patch, if the mark or the pins differ. The cache has dropped other people's labels and annotations,
// so a patch made by comparing two objects could remove them all.
func (s *Stager) write(ctx context.Context, w pin.Workload, mark rollout.Mark, pins pin.Pins, reads []pin.Ref) error {
	moved := !maps.Equal(pins, w.Pins())
	if !moved && maps.Equal(mark.Annotations(), markOf(w).Annotations()) {
		return nil
	}
	type object = map[string]any
	orNull := func(values map[string]string) object {
		fields := object{}
		for key, value := range values {
			fields[key] = value
			if value == "" {
				fields[key] = nil
			}
		}
		return fields
	}
	patch := object{"metadata": object{
		"resourceVersion": w.GetResourceVersion(), "annotations": orNull(mark.Annotations()),
		"labels": orNull(map[string]string{rollout.MovedAtAnnotation: markLabel(mark)}),
	}}
	if moved {
		maps.DeleteFunc(pins, func(source pin.Ref, _ string) bool { return !slices.Contains(reads, source) })
		patch["spec"] = object{"template": object{"metadata": object{"annotations": object{pin.Annotation: pins.String()}}}}
	}
	text, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	obj := workload.Kinds[w.Kind]()
	obj.SetNamespace(w.GetNamespace())
	obj.SetName(w.GetName())
	if err = s.Client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, text)); err == nil && moved {
		s.edits.Delete(w.Target())
		s.Restarts.WithLabelValues(w.Kind).Inc()
		ctrl.LoggerFrom(ctx).Info("Asked for a restart", "target", w.Target(), "copies", pins.String())
	}
	return err
}

// Superseded reports whether it was a move that left a StatefulSet's pod behind.
func Superseded(pod health.StuckPod) bool {
	return pod.Template.Annotations[pin.Annotation] != pod.Annotations[pin.Annotation]
}
