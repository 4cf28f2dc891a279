package controller

import (
	"context"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// definitions describes those of one kind to the fleet.
type definitions struct {
	*shared
	kind     string
	restarts bool
}

func sourceOf(d *plan.Definition) fanout.Source {
	return fanout.Source{Kind: d.Kind, Object: d.Object, Revision: rollout.Revision{Title: d.Chart.String(), Data: d.Revision}}
}

// resolve returns the definition with its pin. One that is only the default waits while the unpinned chart is halted or
// rolled back: the pin would make a new revision of that chart, and so try it again.
func (s *shared) resolve(ctx context.Context, d *plan.Definition) (*plan.Definition, *status.Outcome, error) {
	if d.Follows() && d.Object.GetAnnotations()[v1alpha1.PinAnnotation] == "" {
		if turn, err := s.fleet.TurnOf(ctx, sourceOf(d), ""); err != nil || turn.Stopped {
			return d, nil, err
		}
	}
	return s.cluster.Resolve(ctx, d)
}

func (r definitions) observe(ctx context.Context, obj client.Object) (fanout.Pass, error) {
	catalog, err := r.catalog(ctx)
	if err != nil {
		return fanout.Pass{}, err
	}
	d := catalog.Get(r.kind, obj.GetName())
	if d == nil || d.Object.GetResourceVersion() != obj.GetResourceVersion() {
		return fanout.Pass{}, guard.ErrStale
	}
	found := plan.Findings{Restarts: r.restarts}
	var pinned *plan.Definition
	if pinned, found.Unresolved, err = r.resolve(ctx, d); err != nil {
		return fanout.Pass{}, err
	}
	if refusal, refused := r.pinRefusals.Load(d.ID()); refused && found.Unresolved != nil {
		found.Unresolved = new(refusal.(status.Outcome))
	}
	fleetAt := func(ctx context.Context, revision rollout.Revision, only []string) (*plan.Definition, plan.Fleet, error) {
		wanted, err := pinned.At(revision.Data)
		if err != nil {
			return nil, plan.Fleet{}, err
		}
		candidates, err := r.candidates(ctx, d, only)
		if err != nil {
			return nil, plan.Fleet{}, err
		}
		withValues, err := r.cluster.PlatformValues(ctx)
		return wanted, catalog.Fleet(wanted, revision.Since, candidates, withValues), err
	}
	pass := fanout.Pass{
		Targets: func(ctx context.Context, revision rollout.Revision, only ...string) ([]rollout.Target, error) {
			_, fleet, err := fleetAt(ctx, revision, only)
			for i := range fleet.Targets {
				if t := &fleet.Targets[i]; t.Health == health.Healthy {
					t.Health = r.workloads.Trouble(ctx, r.release(ctx, fanout.KeyOf(t.Name)))
				}
			}
			return fleet.Targets, err
		},
		CanReturn: func(good history.Data) bool { return pinned.CanReturnTo(good) },
		Report: func(ctx context.Context, progress *fanout.Progress) (client.Object, error) {
			if progress.Wanted.Data != nil {
				wanted, fleet, err := fleetAt(ctx, progress.Wanted, nil)
				if err != nil {
					return nil, err
				}
				found.Fleet = fleet
				found.Fought, found.Writer = r.fights(wanted, fleet.Targets)
			}
			r.wake(slices.DeleteFunc(slices.Clone(found.Fleet.Unsynced), func(name string) bool { return slices.Contains(progress.Refused, name) }))
			found.Rollout, found.Refused = progress.Status, progress.Refused
			after := obj.DeepCopyObject().(v1alpha1.Definition)
			*after.GetStatus() = catalog.Status(d, found)
			if r.fleet.PolicyOf(obj).MaxInFlight > 0 && !r.namesDigest(ctx, d) {
				progress.Warnings = append(progress.Warnings, d.Unprotected()...)
			}
			progress.Apply(&after.GetStatus().Conditions, obj.GetGeneration())
			return after, nil
		},
	}
	if r.hasFlux && catalog.Governs(d) && pinned != nil {
		pass.Revision = sourceOf(pinned).Revision
	}
	return pass, nil
}

// candidates returns the releases that could be the definition's: all, or those among the named.
func (r definitions) candidates(ctx context.Context, d *plan.Definition, only []string) ([]helmv2.HelmRelease, error) {
	if len(only) == 0 {
		return r.cluster.Candidates(ctx, d)
	}
	releases := make([]helmv2.HelmRelease, len(only))
	for i, name := range only {
		releases[i] = *r.release(ctx, fanout.KeyOf(name))
	}
	return releases, nil
}

// release returns an empty one if the cache has none, and no definition claims that.
func (r definitions) release(ctx context.Context, key client.ObjectKey) *helmv2.HelmRelease {
	release := &helmv2.HelmRelease{}
	_ = r.cluster.Reader.Get(ctx, key, release, client.UnsafeDisableDeepCopy)
	return release
}

// namesDigest reports whether the definition's own OCIRepository cannot move.
func (r definitions) namesDigest(ctx context.Context, d *plan.Definition) bool {
	ref := d.Chart.Source
	source, _ := r.cluster.Source(ctx, ref.Kind, ref.Namespace, ref.Name) // if it cannot be read, the warning stands
	return source.Text("spec", "ref", "digest") != ""
}

func (r definitions) wake(releases []string) {
	keys := make([]client.ObjectKey, len(releases))
	for i, name := range releases {
		keys[i] = fanout.KeyOf(name)
	}
	r.fleet.Inbox.Add(keys...)
}

// fights returns the releases that another writer keeps changing back, and plans a pass for when that may be over.
func (r definitions) fights(d *plan.Definition, targets []rollout.Target) (fought []string, writer string) {
	now := r.clock.Now()
	for _, target := range targets {
		switch attempts := r.attemptsOn(target.Name); {
		case target.Suspended || attempts.Desired != d.Desired:
		case attempts.Fight(now):
			fought = append(fought, target.Name)
			r.fleet.PassAfter(d.Kind, client.ObjectKey{Name: d.Name}, attempts.End().Sub(now))
		case attempts.GaveUp(d.Desired) && !target.Current:
			fought = append(fought, target.Name)
		}
	}
	slices.Sort(fought)
	if len(fought) > 0 {
		writer = r.attemptsOn(fought[0]).Writer
	}
	return fought, writer
}

func (r definitions) watches(b *builder.Builder) {
	for _, kind := range r.cluster.Kinds {
		b.Watches(observe.NewDefinition(kind), r.fleet.Notifying(r.kind, r.affectedBy), builder.WithPredicates(operator.Edited))
	}
	if !r.hasFlux {
		return
	}
	for kind := range r.cluster.ServedSources {
		b.Watches(observe.NewSource(kind, "", "").Unstructured, r.fleet.Notifying(r.kind, r.besideSource))
	}
	r.workloads.Watch(b, func(ctx context.Context, release client.ObjectKey) []reconcile.Request {
		r.notifyClaimants(ctx, r.release(ctx, release))
		return nil
	})
	b.Watches(&helmv2.HelmRelease{}, handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, _ operator.Queue) { r.notifyClaimants(ctx, e.Object) },
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ operator.Queue) { r.notifyClaimants(ctx, e.Object) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, _ operator.Queue) {
			r.notifyClaimants(ctx, e.ObjectOld, e.ObjectNew)
		},
	})
}

// besideSource returns the definitions that an OCIRepository, its copy or a resolver may concern.
func (r definitions) besideSource(ctx context.Context, source client.Object) (requests []reconcile.Request) {
	catalog, err := r.catalog(ctx)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read the definitions")
		return nil
	}
	for _, d := range catalog.Definitions {
		ref := d.Chart.Source
		if d.Kind == r.kind && ref.Namespace == source.GetNamespace() &&
			(strings.HasPrefix(source.GetName(), ref.Name) || source.GetName() == d.ResolverName()) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Name: d.Name}})
		}
	}
	return requests
}

func (r definitions) affectedBy(ctx context.Context, obj client.Object) []reconcile.Request {
	catalog, err := r.catalog(ctx)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read the definitions")
		return nil
	}
	var requests []reconcile.Request
	for _, d := range catalog.Affected(plan.Decode(obj.(v1alpha1.Definition))) {
		if d.Kind == r.kind {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Name: d.Name}})
		}
	}
	return requests
}

func (r definitions) notifyClaimants(ctx context.Context, releases ...client.Object) {
	catalog, err := r.catalog(ctx)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read the definitions")
		return
	}
	for _, release := range releases {
		for _, claim := range catalog.Claims(release.(*helmv2.HelmRelease)) {
			if claim.Kind == r.kind {
				r.fleet.Notify(r.kind, client.ObjectKey{Name: claim.Name}, client.ObjectKeyFromObject(release).String())
			}
		}
	}
}
