package flux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/release/common"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/guard"
)

type releases struct{ *standIn }

// pass is one reconciliation of one HelmRelease.
type pass struct {
	*standIn
	conditions
	release *helmv2.HelmRelease
	saved   helmv2.HelmReleaseStatus
}

func (r releases) Reconcile(ctx context.Context, release *helmv2.HelmRelease) (reconcile.Result, error) {
	p := &pass{r.standIn, conditions{&release.Status.Conditions, release.Generation}, release, *release.Status.DeepCopy()}
	switch {
	case !release.DeletionTimestamp.IsZero():
		return reconcile.Result{}, p.finalize(ctx)
	case !controllerutil.ContainsFinalizer(release, helmv2.HelmReleaseFinalizer):
		return again(1, p.editFinalizer(ctx, controllerutil.AddFinalizer))
	}
	var err error
	switch {
	case release.Spec.Suspend:
	case p.NoCrossNamespaceRefs && chartKey(release).Namespace != release.Namespace:
		// Flux only logs this: no condition tells of it.
		err = fmt.Errorf("cannot access HelmChart '%s': cross-namespace references are not allowed", chartKey(release))
	default:
		err = p.converge(ctx)
	}
	release.Status.LastHandledReconcileAt = requestedAt(release)
	return again(release.GetRequeueAfter(), err, p.save(ctx))
}

func (p *pass) converge(ctx context.Context) error {
	chart, err := p.chart(ctx)
	if chart == nil {
		return err
	}
	values, err := p.values(ctx)
	if err != nil {
		p.trying(metav1.ConditionFalse, "ValuesError", err.Error())
		return err
	}
	status := &p.release.Status
	inPlace := p.release.GetUpgrade().GetChartNameChangeStrategy() == helmv2.ChartNameChangeStrategyInPlaceUpdate
	if latest := status.History.Latest(); latest != nil && (latest.Name != p.release.GetReleaseName() ||
		latest.Namespace != p.release.GetReleaseNamespace() || latest.ChartName != chart.Name() && !inPlace) {
		err = p.uninstall()
		if err != nil {
			return err
		}
	}
	forced := helmv2.ShouldHandleForceRequest(p.release)
	if helmv2.ShouldHandleResetRequest(p.release) || status.LastAttemptedGeneration != p.generation ||
		status.LastAttemptedRevision != chart.Metadata.Version || status.LastAttemptedConfigDigest != digestOf(values) {
		status.ClearFailures()
	}
	status.LastAttemptedGeneration, status.LastAttemptedRevision = p.generation, chart.Metadata.Version
	status.LastAttemptedConfigDigest, status.StorageNamespace = digestOf(values), p.release.GetStorageNamespace()

	if err := p.recordHistory(); err != nil {
		p.trying(metav1.ConditionFalse, "StateError", "Could not determine release state: "+err.Error())
		return err
	}
	latest := status.History.Latest()
	current := latest != nil && latest.Status == common.StatusDeployed.String() && latest.ChartName == chart.Name() &&
		latest.ChartVersion == chart.Metadata.Version && latest.ConfigDigest == digestOf(values) &&
		(!p.testsCount() || meta.IsStatusConditionTrue(status.Conditions, helmv2.TestSuccessCondition))
	switch remediation := p.release.GetActiveRemediation(); {
	case current && !forced:
		p.succeed()
	case remediation != nil && remediation.RetriesExhausted(p.release) && !forced:
		p.giveUp()
	default:
		return p.attempt(ctx, chart, values)
	}
	return nil
}

// attempt installs or upgrades once, and remediates a failure.
func (p *pass) attempt(ctx context.Context, chart *chartv2.Chart, values map[string]any) error {
	status := &p.release.Status
	previous := status.History.Latest()
	run, failed := p.upgrade, helmv2.UpgradeFailedReason
	status.LastAttemptedReleaseAction = helmv2.ReleaseActionUpgrade
	if previous == nil || previous.Status == common.StatusUninstalled.String() {
		run, failed = p.install, helmv2.InstallFailedReason
		status.LastAttemptedReleaseAction = helmv2.ReleaseActionInstall
	}
	p.trying(metav1.ConditionUnknown, fluxmeta.ProgressingReason,
		fmt.Sprintf("Running '%s' action", status.LastAttemptedReleaseAction))
	p.remove(helmv2.RemediatedCondition, helmv2.TestSuccessCondition)
	err := p.save(ctx)
	if err != nil {
		return err
	}

	cause := run(ctx, chart, values)
	if err := p.recordHistory(); err != nil {
		return err
	}
	what, verdict := string(status.LastAttemptedReleaseAction), helmv2.ReleasedCondition
	if cause == nil && p.testsCount() {
		what, verdict, failed = "test", helmv2.TestSuccessCondition, helmv2.TestFailedReason
		p.remove(helmv2.ReleasedCondition)
		cause = p.test()
		if cause == nil {
			p.set(verdict, metav1.ConditionTrue, helmv2.TestSucceededReason, "Helm test succeeded")
		}
	}
	if cause == nil {
		p.succeed()
		return nil
	}
	message := fmt.Sprintf("Helm %s failed for release %s/%s with chart %s@%s: %v", what,
		p.release.GetReleaseNamespace(), p.release.GetReleaseName(), chart.Name(), chart.Metadata.Version, cause)
	status.Failures++
	p.set(verdict, metav1.ConditionFalse, failed, message)
	// Like Flux, leave Reconciling saying that the action is running.
	p.set(fluxmeta.ReadyCondition, metav1.ConditionFalse, failed, message)

	// An error before Helm stores a revision uses up no retry, so it never stalls.
	if latest := status.History.Latest(); latest == nil || previous != nil && latest.Version == previous.Version {
		return cause
	}
	remediation := p.release.GetActiveRemediation()
	remediation.IncrementFailureCount(p.release)
	exhausted := remediation.RetriesExhausted(p.release)
	if !exhausted || remediation.MustRemediateLastFailure() {
		err = p.remediate(remediation.GetStrategy())
		if err != nil {
			return err
		}
	}
	if !exhausted {
		return cause
	}
	p.giveUp()
	return nil
}

func (p *pass) testsCount() bool {
	return p.release.GetTest().Enable && !p.release.GetTest().IgnoreFailures
}

func (p *pass) remediate(strategy helmv2.RemediationStrategy) error {
	run, reason := p.rollback, helmv2.RollbackSucceededReason
	if strategy == helmv2.UninstallRemediationStrategy {
		run, reason = p.uninstall, helmv2.UninstallSucceededReason
	}
	if err := errors.Join(run(), p.recordHistory()); err != nil {
		return err
	}
	message := fmt.Sprintf("Helm %s succeeded", strategy)
	p.set(helmv2.RemediatedCondition, metav1.ConditionTrue, reason, message)
	p.trying(metav1.ConditionFalse, reason, message)
	return nil
}

func (p *pass) succeed() {
	latest, reason := p.release.Status.History.Latest(), helmv2.UpgradeSucceededReason
	if latest.Version == 1 {
		reason = helmv2.InstallSucceededReason
	}
	message := fmt.Sprintf("Helm %s succeeded for release %s with chart %s", p.release.Status.LastAttemptedReleaseAction,
		latest.FullReleaseName(), latest.VersionedChartName())
	p.set(helmv2.ReleasedCondition, metav1.ConditionTrue, reason, message)
	p.ready(reason, message)
	p.remove(helmv2.RemediatedCondition)
	p.release.Status.ObservedGeneration = p.generation
}

func (p *pass) giveUp() {
	status := &p.release.Status
	p.stall("RetriesExceeded", fmt.Sprintf("Failed to %s after %d attempt(s)", status.LastAttemptedReleaseAction,
		p.release.GetActiveRemediation().GetFailureCount(p.release)))
	status.ObservedGeneration = p.generation
}

// chartKey names the HelmChart that a release reads, or nothing if it reads another kind of source.
func chartKey(release *helmv2.HelmRelease) client.ObjectKey {
	if release.HasChartTemplate() {
		return client.ObjectKey{Namespace: release.Spec.Chart.GetNamespace(release.Namespace), Name: release.GetHelmChartName()}
	}
	if ref := release.Spec.ChartRef; ref != nil && ref.Kind == sourcev1.HelmChartKind {
		return client.ObjectKey{Namespace: cmp.Or(ref.Namespace, release.Namespace), Name: ref.Name}
	}
	return client.ObjectKey{}
}

// chart returns the release's chart, or nil while it has to be waited for.
func (p *pass) chart(ctx context.Context) (*chartv2.Chart, error) {
	key := chartKey(p.release)
	if key.Name == "" {
		p.trying(metav1.ConditionFalse, helmv2.ArtifactFailedReason, "the Flux stand-in cannot read a "+p.release.Spec.ChartRef.Kind)
		return nil, nil
	}
	source := &sourcev1.HelmChart{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	var err error
	if template := p.release.Spec.Chart; template == nil {
		err = p.client.Get(ctx, key, source)
	} else {
		if p.release.Status.HelmChart != key.String() {
			err = p.deleteChart(ctx)
			if err != nil {
				return nil, err
			}
		}
		p.release.Status.HelmChart = key.String()
		_, err = controllerutil.CreateOrPatch(ctx, p.client, source, func() error {
			metav1.SetMetaDataLabel(&source.ObjectMeta, helmv2.GroupVersion.Group+"/name", p.release.Name)
			metav1.SetMetaDataLabel(&source.ObjectMeta, helmv2.GroupVersion.Group+"/namespace", p.release.Namespace)
			source.Spec.Chart, source.Spec.Version = template.Spec.Chart, template.Spec.Version
			source.Spec.SourceRef = sourcev1.LocalHelmChartSourceReference{
				Kind: template.Spec.SourceRef.Kind, Name: template.Spec.SourceRef.Name,
			}
			source.Spec.Interval = template.GetInterval(p.release.Spec.Interval)
			return nil
		})
	}
	if err != nil {
		p.trying(metav1.ConditionFalse, helmv2.ArtifactFailedReason, err.Error())
		return nil, err
	}
	ready := meta.FindStatusCondition(source.Status.Conditions, fluxmeta.ReadyCondition)
	why := "latest generation of object has not been reconciled"
	if ready != nil && ready.ObservedGeneration == source.Generation {
		if ready.Status == metav1.ConditionTrue {
			return loader.LoadArchive(bytes.NewReader(p.load(source.Status.Artifact)))
		}
		why = ready.Message
	}
	p.trying(metav1.ConditionFalse, "SourceNotReady", fmt.Sprintf("HelmChart '%s' is not ready: %s", key, why))
	return nil, nil
}

func (p *pass) finalize(ctx context.Context) error {
	if !p.release.Spec.Suspend {
		err := p.uninstall()
		if err != nil {
			p.trying(metav1.ConditionFalse, helmv2.UninstallFailedReason, err.Error())
			return errors.Join(err, p.save(ctx))
		}
		err = p.deleteChart(ctx)
		if err != nil {
			return err
		}
	}
	return p.editFinalizer(ctx, controllerutil.RemoveFinalizer)
}

func (p *pass) deleteChart(ctx context.Context) error {
	namespace, name, made := strings.Cut(p.release.Status.HelmChart, "/")
	if !made {
		return nil
	}
	return client.IgnoreNotFound(p.client.Delete(ctx, &sourcev1.HelmChart{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
	}))
}

func (p *pass) editFinalizer(ctx context.Context, edit func(client.Object, string) bool) error {
	after := p.release.DeepCopy()
	edit(after, helmv2.HelmReleaseFinalizer)
	return client.IgnoreNotFound(p.client.Patch(ctx, after, guard.Patch(p.release)))
}

// save writes the status. The reply is discarded: a pass keeps working on the spec that it began with.
func (p *pass) save(ctx context.Context) error {
	before := p.release.DeepCopy()
	before.Status, p.saved = p.saved, *p.release.Status.DeepCopy()
	return client.IgnoreNotFound(p.client.Status().Patch(ctx, p.release.DeepCopy(), client.MergeFrom(before)))
}
