package staged

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/workload"
)

// IsTarget tells a workload's name in a rollout, namespace/Kind/name, from an AppEnv's.
func IsTarget(name string) bool { return strings.Count(name, "/") > 1 }

// Extend adds the workloads that read a labelled source to the pass over it.
func (s *Stager) Extend(pass fanout.Pass, source client.Object) fanout.Pass {
	apps := pass
	if !pin.Labelled(source) {
		return pass
	}
	pass.Report = func(ctx context.Context, progress *fanout.Progress) (client.Object, error) {
		after, err := apps.Report(ctx, progress)
		return after, errors.Join(err, s.report(ctx, source, progress))
	}
	if pin.Refusal(source) != "" {
		return pass
	}
	pass.Targets = func(ctx context.Context, revision rollout.Revision, only ...string) (targets []rollout.Target, err error) {
		if others := slices.DeleteFunc(slices.Clone(only), IsTarget); len(only) == 0 || len(others) > 0 {
			if targets, err = apps.Targets(ctx, revision, others...); err != nil {
				return nil, err
			}
		}
		workloads, err := s.targets(ctx, source, revision.Data, !revision.Data.Equal(apps.Revision.Data), only)
		return append(targets, workloads...), err
	}
	pass.CanReturn = func(history.Data) bool {
		ctx := context.Background() // only caches are read
		// Each step asks, so the readers are counted only where AppEnvs may be the only targets.
		if pinned := s.pinsPods(ctx); pinned || !observe.Labelled(source) {
			return pinned
		}
		readers, err := s.readers(ctx, source.GetNamespace(), pin.RefOf(source))
		return err == nil && len(readers) == 0
	}
	return pass
}

// targets describes all workloads that a source can move, or those among the named. earlier means that the source
// itself no longer holds the revision.
func (s *Stager) targets(ctx context.Context, source client.Object, revision history.Data, earlier bool, only []string) ([]rollout.Target, error) {
	ref := pin.RefOf(source)
	list, copies, err := s.shelf(ctx, source.GetNamespace(), ref)
	var readers []pin.Workload
	if err == nil && len(only) == 0 {
		readers, err = s.readers(ctx, source.GetNamespace(), ref)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range only {
		if w, found := s.workload(ctx, name); found && slices.Contains(pin.Reads(&w.Template.Spec), ref) {
			readers = append(readers, w)
		}
	}
	entry, listed := list.Entries[ref]
	wanted := entry.Find(ref, copies, revision)
	var targets []rollout.Target
	for _, w := range readers {
		if w.Obstacle != "" {
			continue
		}
		target := rollout.NewTarget(w.Target(), w)
		target.Mark, target.Health = markOf(w), health.Of(w.Object)
		if health.MayHavePods(w.Object) {
			target.Workloads = []health.Ref{{Kind: w.Kind, Namespace: w.GetNamespace(), Name: w.GetName()}}
		}
		// Until there is a copy, every pod reads the source itself.
		target.Current = true
		if listed {
			if target.Current, err = s.holds(ctx, w, ref, entry, wanted, earlier); err != nil {
				return nil, err
			}
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// workload finds a target, which shares memory with the cache.
func (s *Stager) workload(ctx context.Context, target string) (_ pin.Workload, found bool) {
	key := fanout.KeyOf(target)
	kind, name, named := strings.Cut(key.Name, "/")
	if !named || workload.Kinds[kind] == nil {
		return pin.Workload{}, false
	}
	obj := workload.Kinds[kind]()
	if s.Client.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: name}, obj, client.UnsafeDisableDeepCopy) != nil {
		return pin.Workload{}, false
	}
	return s.workloadOf(ctx, obj), true
}

// holds reports whether a workload's pods have the wanted copy.
func (s *Stager) holds(ctx context.Context, w pin.Workload, source pin.Ref, entry pin.Entry, wanted string, earlier bool) (bool, error) {
	held, pinned := entry.Held(source, w)
	if wanted == "" || held != wanted {
		return false, nil
	}
	if state := health.Of(w.Object); pinned || !earlier || (state != health.Unready && state != health.Failed) || !s.pinsPods(ctx) {
		return true, nil
	}
	// A pod from before the label gets the source's value in its files, and when a container restarts. Only the pods
	// tell whether that is what is wrong, or the workload is just scaling.
	whole, pods := workload.Kinds[w.Kind](), &corev1.PodList{}
	if err := s.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(w), whole); err != nil {
		return true, client.IgnoreNotFound(err)
	}
	selector, err := metav1.LabelSelectorAsSelector(pin.WorkloadOf(whole).Selector)
	if err == nil {
		err = s.GetAPIReader().List(ctx, pods, client.InNamespace(w.GetNamespace()), client.MatchingLabelsSelector{Selector: selector})
	}
	return !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pin.Harmed(&pod, source) }), err
}

// markOf ignores a mark without its label. A Deployment's annotations stay on its old ReplicaSets, from which
// kubectl rollout undo brings them back, and a move of long ago would count as timed out.
func markOf(w pin.Workload) rollout.Mark {
	if mark := rollout.MarkOf(w); w.GetLabels()[rollout.MovedAtAnnotation] == markLabel(mark) {
		return mark
	}
	return rollout.Mark{}
}

func markLabel(mark rollout.Mark) string {
	if mark.IsZero() {
		return ""
	}
	return strconv.FormatInt(mark.MovedAt.UnixMilli(), 10)
}

// report tells the keeper what the rollout needs, and adds to the status what the label does and does not cover.
func (s *Stager) report(ctx context.Context, source client.Object, progress *fanout.Progress) error {
	if refusal := pin.Refusal(source); refusal != "" {
		progress.Outcome = status.Stalled(pin.ReasonRefused, "%s", refusal)
		return nil
	} else if progress.Record == nil {
		return nil
	}
	ref, complete := pin.RefOf(source), progress.Phase == rollout.Complete
	known := s.wish(pin.WishOf(source, progress.Record, progress.Wanted.Data, complete), complete)
	list, copies, listErr := s.shelf(ctx, source.GetNamespace(), ref)
	readers, err := s.readers(ctx, source.GetNamespace(), ref)
	var targets, others []string
	for _, w := range readers {
		if w.Obstacle == "" {
			targets = append(targets, w.String())
		} else {
			others = append(others, fmt.Sprintf("%s (%s)", w, w.Obstacle))
		}
	}
	slices.Sort(targets)
	slices.Sort(others)
	switch first := list.Entries[ref].Copies; {
	case known.refusal != nil:
		progress.Outcome = guard.Stalled(guard.ReasonRefused, known.refusal)
	case progress.Outcome.State != status.StateReady:
	case len(first) == 0 || !copies.Holds(ref, first[0].Name, progress.Wanted.Data):
		// A Job that is started on Ready must get this revision.
		progress.Outcome = status.Reconciling(rollout.ReasonRolling, "Rollout in progress; %s", progress.Record.Latest())
	case len(targets) > 0:
		progress.Outcome.Message += "; read by " + rollout.Names(targets)
	}
	warn := func(when bool, format string, args ...any) {
		if when {
			progress.Warnings = append(progress.Warnings, finding.At(finding.Label(rollout.StagedLabel), format, args...))
		}
	}
	warn(progress.Counts.Total == 0, "no Deployment, StatefulSet or DaemonSet that can be staged reads it, so nothing tests a change")
	warn(len(others) > 0, "these cannot be staged, and read it directly: %s", rollout.Names(others))
	warn(len(known.direct) > 0, "these pods read it directly, and are unprotected until they are replaced: %s", rollout.Names(known.direct))
	warn(!s.pinsPods(ctx), "the MutatingAdmissionPolicy %s is not installed, so a change restarts workloads in stages and halts, "+
		"but a value cannot be held back or returned to", PolicyName)
	return errors.Join(listErr, err)
}
