package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/prometheus/client_golang/prometheus"
	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/notify"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/served"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/staging"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

const (
	// unreadableRecheck is how soon a repaired record is noticed, as Secrets are not watched.
	unreadableRecheck = 30 * time.Second
	// runningRecheck is how often running steps look at what is not watched: HelmCharts, pods and waitFor's objects.
	runningRecheck = 3 * time.Second
)

type reconciler struct {
	options
	// client reads from the cache, and live from the API server.
	client   client.Client
	live     client.Reader
	apis     served.APIs
	surveyor survey.Surveyor
	// creating keeps two groups from taking one HelmChart name at the same moment.
	creating  sync.Mutex
	store     staging.Store
	tasks     *tasks
	reporter  *status.Reporter
	runs      *prometheus.CounterVec
	failing   *prometheus.GaugeVec
	clock     clock.PassiveClock
	history   history.Store
	notifier  *notify.Sender
	workloads *health.Workloads
	// recorded holds a recordedRevision by the group's name, and reports a podReport by the HelmRelease's UID.
	recorded sync.Map
	reports  *lru.Cache
}

// pass is one reconciliation of one group.
type pass struct {
	*reconciler
	plan.View
	site    plan.Site
	records *recordStore
	// sources and usableNamespaces have what this pass has already put in place.
	sources          map[plan.Source]bool
	usableNamespaces map[string]bool
	// vacant and prefetched have what this pass has already read.
	vacant     map[string]bool
	prefetched map[client.ObjectKey]*sourcev1.HelmChart
	// inTrouble is set if a release's pods or a terminating namespace should be read, or the history written, again soon.
	inTrouble bool
}

func (r *reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	group := &v1alpha1.ApplicationGroup{}
	err := r.live.Get(ctx, req.NamespacedName, group)
	released := err == nil && group.DeletionTimestamp != nil && !slices.ContainsFunc(group.Finalizers, isOurFinalizer)
	if apierrors.IsNotFound(err) || released {
		r.tasks.dropAll(req.Name)
		r.reporter.Forget(req.NamespacedName)
		r.recorded.Delete(req.Name)
		r.failing.DeleteLabelValues(req.Name)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, fmt.Errorf("read the group: %w", err)
	}
	if group.DeletionTimestamp == nil && !suspend.Requested(group) {
		err := r.edit(ctx, group, func() { controllerutil.AddFinalizer(group, v1alpha1.Finalizer) })
		if err != nil {
			return ctrl.Result{}, r.reportRefusal(ctx, group, err)
		}
	}

	p, err := r.open(ctx, group)
	if errors.Is(err, survey.ErrUnreadable) {
		return ctrl.Result{RequeueAfter: unreadableRecheck}, r.stall(ctx, group, status.Stalled(v1alpha1.ReasonRecordUnreadable,
			"Nothing is changed or removed, because %v. Restore the Secret, or delete it to start again from the group's labelled releases.",
			err))
	} else if err != nil {
		return ctrl.Result{}, err
	}
	defer r.tasks.awaitNew(group.Name)
	started := r.clock.Now()
	workErr := p.work(ctx)
	if workErr == nil && p.Record.Undo.Is(plan.Teardown) && p.Record.Undo.Phase == plan.Succeeded {
		workErr = p.finishDeletion(ctx)
		if workErr == nil {
			return ctrl.Result{}, nil
		}
		if !apierrors.IsConflict(workErr) {
			p.Blocker = workErr
		}
	}
	// The status must not run ahead of the record.
	err = p.records.save(ctx)
	if err != nil {
		return ctrl.Result{}, r.reportRefusal(ctx, group, err)
	}
	errs := []error{workErr, p.checkHealth(ctx)}
	errs = append(errs, p.cleanUp(ctx))
	// Whoever sees a rollout end may undo it at once, so the history is written first.
	historyErr := p.updateHistory(ctx)
	errs = append(errs, p.report(ctx))
	if historyErr != nil {
		ctrl.LoggerFrom(ctx).Error(historyErr, "The history is not up to date")
		p.inTrouble = true
	}
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: p.nextLook(started)}, nil
}

// nextLook returns how long the group can go without a pass, if nothing that is watched changes.
func (p *pass) nextLook(started time.Time) time.Duration {
	wait, run := plan.Interval(p.Group), p.Record.Current()
	if p.inTrouble {
		wait = min(wait, troubleRecheck)
	}
	if run.Active() && (p.Group.DeletionTimestamp != nil || !suspend.Requested(p.Group)) {
		wait = min(wait, runningRecheck)
	}
	if deadline := run.NextDeadline(started); !deadline.IsZero() {
		wait = min(wait, max(deadline.Sub(p.clock.Now()), time.Millisecond))
	}
	return wait
}

func (r *reconciler) open(ctx context.Context, group *v1alpha1.ApplicationGroup) (*pass, error) {
	site := r.surveyor.Site(group.Name)
	records, err := r.openRecord(ctx, site, group)
	if err != nil {
		return nil, err
	}
	var cached helmv2.HelmReleaseList
	owned := client.MatchingFields{byOwner: plan.LabelValue(group.Name)}
	if err := r.client.List(ctx, &cached, owned, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("list cached HelmReleases: %w", err)
	}
	view := plan.View{
		Group: group, Record: records.record, Releases: map[string]*helmv2.HelmRelease{}, Unhealthy: map[string]string{},
		Failing: map[string]string{}, Unready: map[string]bool{},
	}
	for i := range cached.Items {
		view.Releases[client.ObjectKeyFromObject(&cached.Items[i]).String()] = &cached.Items[i]
	}
	return &pass{
		reconciler: r, View: view, site: site, records: records,
		sources: map[plan.Source]bool{}, usableNamespaces: map[string]bool{}, vacant: map[string]bool{},
	}, nil
}

// work decides which run applies, and moves it on.
func (p *pass) work(ctx context.Context) error {
	group, record := p.Group, p.Record
	if group.DeletionTimestamp == nil && suspend.Requested(group) {
		p.tasks.dropAll(group.Name)
		return p.inspect(ctx, false)
	}
	if err := p.adoptNamespaces(ctx); err != nil {
		return err
	}
	switch {
	case group.DeletionTimestamp != nil:
		err := p.beginTeardown(ctx)
		if err != nil {
			return err
		}
	case record.Generation != group.Generation:
		p.beginRollout(ctx)
		// Until the new spec has a plan, the old rollout stands still. If the new spec is blocked, a rollback goes on.
		if record.Generation != group.Generation && (p.Blocker == nil || !record.Undo.Active()) {
			return nil
		}
	default:
		p.tasks.drop(taskKey{group.Name, plan.Forward})
		record.HandleRetry(group)
	}
	record.Protect(group)
	err := p.converge(ctx)
	if err != nil {
		return err
	}
	return p.inspect(ctx, true)
}

// beginRollout starts the run for a new spec, once its plan is there.
func (p *pass) beginRollout(ctx context.Context) {
	group := p.Group
	input := fmt.Sprint(group.UID, group.Generation)
	for _, key := range []string{
		v1alpha1.RetryAnnotation, v1alpha1.RemediationAnnotation, v1alpha1.RollbackOrderAnnotation, rollout.SoakAnnotation,
	} {
		input += " " + group.Annotations[key]
	}
	result := p.prepare(plan.Forward, input, survey.Surveyor.Propose)
	p.Blocker = result.err
	if result.proposal != nil {
		p.Record.Begin(group, result.proposal.Plan, result.proposal.Known)
		p.tasks.dropAll(group.Name)
		ctrl.LoggerFrom(ctx).Info("A rollout starts", "generation", group.Generation, "run", p.Record.Forward.ID)
		if warning := result.proposal.Plan.RollbackWarning(); warning != "" {
			p.reporter.Event(group, corev1.EventTypeWarning, v1alpha1.EventRollbackAtRisk, warning)
		}
	}
}

// proposer is one of the Surveyor's two ways to a plan.
type proposer func(survey.Surveyor, context.Context, *v1alpha1.ApplicationGroup, *plan.Record) (*survey.Proposal, error)

// prepare gets a plan in the background.
func (p *pass) prepare(kind plan.RunKind, input string, propose proposer) taskResult {
	r, group := p.reconciler, p.Group.DeepCopy()
	work := func(ctx context.Context) (*survey.Proposal, error) { return r.makePlan(ctx, group, propose) }
	return r.tasks.poll(taskKey{group.Name, kind}, input, plan.Interval(group), work)
}

// makePlan gets a plan, stages its charts and creates its namespaces.
func (r *reconciler) makePlan(ctx context.Context, group *v1alpha1.ApplicationGroup, propose proposer) (*survey.Proposal, error) {
	surveyor := r.surveyor
	surveyor.AskFlux = (&fluxResolver{reconciler: r, group: group}).resolve
	record, _, err := surveyor.Record(ctx, group)
	if err != nil {
		return nil, err
	}
	proposal, err := propose(surveyor, ctx, group, record)
	if err != nil {
		return nil, err
	}
	for namespace, parts := range proposal.Parts {
		for _, part := range parts {
			surveyor.Archives.Keep(ctx, part.Archive)
		}
		err = r.store.Stage(ctx, staging.Scope{Group: group.Name, Namespace: namespace}, parts)
		if err != nil {
			return nil, &plan.PullError{Err: fmt.Errorf("stage split charts: %w", err)}
		}
	}
	for _, namespace := range plan.Namespaces(proposal.Plan.Releases) {
		_, err = r.ensureNamespace(ctx, group, namespace)
		if err != nil {
			return nil, err
		}
	}
	return proposal, nil
}

func (p *pass) report(ctx context.Context) error {
	after := p.Group.DeepCopy()
	after.Status = p.Status()
	if count := len(p.Failing); count > 0 {
		p.failing.WithLabelValues(p.Group.Name).Set(float64(count))
	} else {
		p.failing.DeleteLabelValues(p.Group.Name)
	}
	return p.reporter.Report(ctx, p.Group, after)
}

// reportRefusal puts a refused write into the status, and returns the error so that the pass is tried again.
func (r *reconciler) reportRefusal(ctx context.Context, group *v1alpha1.ApplicationGroup, err error) error {
	if !guard.Refused(err) {
		return err
	}
	reportErr := r.stall(ctx, group, guard.Stalled(guard.ReasonRefused, err))
	return errors.Join(err, reportErr)
}

// stall reports an outcome that leaves the rest of the status unknown.
func (r *reconciler) stall(ctx context.Context, group *v1alpha1.ApplicationGroup, outcome status.Outcome) error {
	after := group.DeepCopy()
	after.Status.ObservedGeneration = group.Generation
	outcome.Apply(&after.Status.Conditions, group.Generation)
	return r.reporter.Report(ctx, group, after)
}

// edit writes what change does to obj, if anything, provided that obj is still as it was read. It sends a JSON patch:
// a merge patch cannot set a value to null, which to Helm means "drop the chart's default".
func (r *reconciler) edit(ctx context.Context, obj client.Object, change func()) error {
	before := obj.DeepCopyObject().(client.Object)
	change()
	if equality.Semantic.DeepEqual(before, obj) {
		return nil
	}
	from, _ := json.Marshal(before) // both came from JSON
	to, _ := json.Marshal(obj)
	operations, err := jsonpatch.CreatePatch(from, to)
	if err != nil {
		return err
	}
	version := before.GetResourceVersion()
	patch, _ := json.Marshal(append(operations, jsonpatch.NewOperation("replace", "/metadata/resourceVersion", version)))
	err = r.client.Patch(ctx, obj, client.RawPatch(types.JSONPatchType, patch))
	if !apierrors.IsInvalid(err) {
		return err
	}
	// The API server applies a patch before it compares versions, so one that has lost a race can fail as invalid.
	readErr := r.live.Get(ctx, client.ObjectKeyFromObject(obj), before)
	if readErr != nil || before.GetResourceVersion() != version {
		return guard.ErrStale
	}
	return err
}

func isOurFinalizer(name string) bool { return name == v1alpha1.Finalizer || name == plan.OldFinalizer }
