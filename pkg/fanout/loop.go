package fanout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
)

// loop reconciles one kind of source.
type loop struct {
	*Fleet
	kind     schema.GroupVersionKind
	empty    client.Object
	observe  func(context.Context, client.Object) (Pass, error)
	reporter *status.Reporter
	// live and caches are set for a kind that has no status, whose progress goes into the copy of its history.
	live   client.Reader
	caches []cache.Cache
}

// run is one pass over one source.
type run struct {
	*loop
	Pass
	*sourceState
}

func (l *loop) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	r := run{loop: l, sourceState: l.stateOf(sourceKey{l.kind.Kind, req.NamespacedName})}
	err := r.read(ctx)
	if apierrors.IsNotFound(err) {
		return r.forget(ctx)
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if r.Pass, err = l.observe(ctx, r.object); err != nil {
		return ctrl.Result{}, err
	}
	if r.Revision.Data == nil {
		r.standStill()
		return ctrl.Result{}, r.writeStatus(ctx, &Progress{})
	}

	stored, err := l.recordOf(ctx, r.sourceState, r.object)
	var out rollout.Output
	if err == nil {
		out, err = r.step(ctx, stored)
	}
	if guard.Refused(err) || errors.Is(err, history.ErrUnreadable) {
		// No watch shows the remedy, so this is retried with the backoff of a conflict.
		return ctrl.Result{}, errors.Join(guard.ErrStale, r.reportRecordFailure(ctx, err))
	} else if err != nil {
		return ctrl.Result{}, err
	}
	next, err := r.report(ctx, stored, out)
	if next.IsZero() {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: max(next.Sub(l.mgr.Clock.Now()), gatherFor)}, err
}

// read sets r.object.
func (r run) read(ctx context.Context) error {
	obj := r.empty.DeepCopyObject().(client.Object)
	if r.live == nil {
		if err := r.mgr.Client.Get(ctx, r.key.NamespacedName, obj); err != nil {
			return err
		}
		r.object = obj
		return r.mgr.Client.Current(obj)
	}
	cached := slices.ContainsFunc(r.caches, func(c cache.Cache) bool {
		return c.Get(ctx, r.key.NamespacedName, obj, client.UnsafeDisableDeepCopy) == nil
	})
	version := obj.GetResourceVersion()
	if cached && version == r.cachedVersion {
		return nil
	}
	obj = r.empty.DeepCopyObject().(client.Object)
	err := r.live.Get(ctx, r.key.NamespacedName, obj)
	if err == nil {
		r.object, r.cachedVersion = obj, version
	}
	return err
}

// step feeds the news to the rollout, and carries out what it says.
func (r run) step(ctx context.Context, stored *history.Record) (out rollout.Output, err error) {
	news := r.collectNews(r.sourceState)
	if news.copyGone {
		r.published = nil
	}
	in := rollout.Input{
		Record: stored, Revision: r.Revision, Requests: rollout.RequestsOf(r.object, r.options.Fields...), Policy: r.PolicyOf(r.object),
		CanReturn: r.CanReturn, Evidence: news.evidence, All: news.all && r.wanted.Data != nil,
	}
	if r.wanted.Data != nil && (in.All || len(news.changed) > 0) {
		err = r.describe(ctx, &in, news.changed)
	}
	for err == nil {
		if out, err = r.stepOnce(ctx, stored, &in); err != nil || !out.Describe {
			break
		}
		if in.Record.Latest() == nil || in.Record.Latest().Number != out.Record.Latest().Number {
			err = r.trim(ctx, out)
		}
		if err == nil && (out.CatchUp || (in.Policy.MaxInFlight > 0 && !r.caughtUp.Load())) {
			if err = r.options.CatchUp(ctx); err != nil {
				err = fmt.Errorf("wait for the cache to show earlier moves: %w", err)
			}
			r.caughtUp.Store(err == nil)
		}
		in.Record, in.All = out.Record, true
		if err == nil {
			err = r.describe(ctx, &in, nil)
		}
	}
	if err != nil {
		r.shared.Lock()
		r.news.all, r.news.evidence = true, append(r.news.evidence, in.Evidence...)
		r.shared.Unlock()
	}
	return out, err
}

func (r run) stepOnce(ctx context.Context, stored *history.Record, in *rollout.Input) (out rollout.Output, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	in.Now = r.mgr.Clock.Now()
	out = r.rollout.Step(*in)
	in.Evidence, r.wanted = nil, out.Wanted
	if !out.Describe && (r.inherited || !out.Record.Equal(stored)) {
		if out.Record == stored {
			out.Record = stored.Clone()
		}
		// An unstaged change has no approval or rollback that a crash could lose, so it needs no record.
		if err = r.save(ctx, r.sourceState, out.Record); err != nil && in.Policy.Staged() {
			r.rollout.Hold()
		}
	}
	if r.rollout.Warm() {
		out.Wake, r.unsure = append(out.Wake, r.unsure...), nil
	}
	r.Inbox.AddFirst(r.keysToWake(out.Granted)...)
	r.Inbox.Add(r.keysToWake(out.Wake)...)
	for _, probe := range out.Probes {
		go r.probe(ctx, probe)
	}
	return out, err
}

// describe puts all targets into the input, or the named ones.
func (r run) describe(ctx context.Context, in *rollout.Input, names map[string]bool) (err error) {
	var only []string
	if !in.All {
		only = slices.Sorted(maps.Keys(names))
	}
	if in.Targets, err = r.Targets(ctx, r.wanted, only...); err != nil {
		return err
	}
	r.shared.Lock()
	defer r.shared.Unlock()
	kept := map[string]problem{}
	for i := range in.Targets {
		t := &in.Targets[i]
		if p, has := r.problems[t.Name]; has {
			kept[t.Name], t.Stalled = p, t.Stalled || (p.refusal == "" && !t.Current)
		}
		delete(names, t.Name)
	}
	in.Gone = slices.Collect(maps.Keys(names))
	if in.All {
		in.Gone, r.problems = nil, kept
	}
	for _, name := range in.Gone {
		delete(r.problems, name)
	}
	return nil
}

// trim drops old revisions from a record that has a new one, but for those that a target still holds.
func (r run) trim(ctx context.Context, out rollout.Output) error {
	var held []int
	behind := out.Behind
	for _, entry := range slices.Backward(out.Record.Revisions) {
		data := out.Record.Data[entry.Number]
		if len(behind) == 0 || data == nil || out.Record.Latest().Number <= history.Keep {
			continue
		}
		targets, err := r.Targets(ctx, rollout.Revision{Title: entry.Title, Data: data, Number: entry.Number}, behind...)
		if err != nil {
			return err
		}
		behind = nil
		for _, t := range targets {
			if t.Current {
				held = append(held, entry.Number)
			} else {
				behind = append(behind, t.Name)
			}
		}
	}
	out.Record.Trim(slices.Compact(held)...)
	return nil
}

// keysToWake leaves out a target that was refused for the same revision, which tries again by its own backoff.
func (r run) keysToWake(targets []string) (keys []types.NamespacedName) {
	r.shared.Lock()
	defer r.shared.Unlock()
	for _, name := range targets {
		if p := r.problems[name]; p.refusal == "" || p.revision != r.wanted.Number {
			keys = append(keys, KeyOf(name))
		}
	}
	return keys
}

// probe runs beside the loop, and hands what it finds to the next step.
func (r run) probe(ctx context.Context, p rollout.Probe) {
	e := r.prober.answer(ctx, p)
	if p.Good.Data != nil && (e.Failing || e.State == health.Failed) {
		onGood, err := r.Targets(ctx, p.Good, e.Target)
		e.OnGood = err == nil && len(onGood) == 1 && onGood[0].Current
	}
	r.shared.Lock()
	r.news.evidence = append(r.news.evidence, e)
	r.shared.Unlock()
	r.PassAfter(r.key.kind, r.key.NamespacedName, gatherFor)
}

// standStill is the pass over a source that has nothing valid to hand out.
func (r run) standStill() {
	r.mu.Lock()
	r.rollout.Hold()
	r.wanted = rollout.Revision{}
	r.mu.Unlock()
	r.setReported(nil)
}

func (r run) forget(ctx context.Context) (ctrl.Result, error) {
	r.reporter.Forget(r.key.NamespacedName)
	// An object that is only no longer a source keeps its copy.
	if r.object != nil && r.live != nil {
		if err := r.store.DropStatus(ctx, r.key.withUID(r.object.GetUID())); err != nil && !guard.Refused(err) {
			return ctrl.Result{}, err
		}
	}
	r.shared.Lock()
	delete(r.sources, r.key)
	r.shared.Unlock()
	if r.object != nil {
		// Its successor, or another source, may inherit targets whose moves the cache has yet to show.
		r.caughtUp.Store(false)
	}
	left, err := r.retire(ctx, r.key)
	return ctrl.Result{RequeueAfter: left}, err
}
