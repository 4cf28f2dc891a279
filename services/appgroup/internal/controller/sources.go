package controller

import (
	"context"
	"fmt"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/staging"
)

// ensureSource puts a source in place, once in a pass.
func (p *pass) ensureSource(ctx context.Context, runID string, source plan.Source) (err error) {
	switch {
	case p.sources[source] || source.Ref.Kind == sourcev1.HelmRepositoryKind:
	case source.Ref.Kind == sourcev1.OCIRepositoryKind:
		err = p.ensureOCIRepository(ctx, source)
	case source.Staged:
		err = p.ensureStagingRepository(ctx, runID, source)
	default:
		_, err = p.ensureHelmRepository(ctx, runID, source)
	}
	p.sources[source] = err == nil
	return err
}

// ensure creates wanted, or reads it into stored, and gives that wanted's annotations and whatever align does to it.
func (p *pass) ensure(ctx context.Context, kind string, wanted, stored client.Object, align func()) error {
	key := client.ObjectKeyFromObject(wanted)
	err := p.live.Get(ctx, key, stored)
	switch {
	case apierrors.IsNotFound(err):
		err = p.client.Create(ctx, wanted)
		stored.SetUID(wanted.GetUID())
	case err != nil:
	case plan.Owner(stored) != plan.LabelValue(p.Group.Name):
		return plan.Refuse("%s %s exists and does not belong to this group", kind, key)
	case !suspend.Requested(stored):
		err = p.edit(ctx, stored, func() {
			stored.SetAnnotations(labels.Merge(stored.GetAnnotations(), wanted.GetAnnotations()))
			align()
		})
	}
	if err != nil {
		return fmt.Errorf("write %s %s: %w", kind, key, err)
	}
	return nil
}

// ensureHelmRepository also asks Flux, once in a run, to read the index again, since the pinned version may be newer than
// Flux's copy. It returns the repository's UID.
func (p *pass) ensureHelmRepository(ctx context.Context, runID string, source plan.Source) (types.UID, error) {
	wanted, stored := p.site.HelmRepository(source), &sourcev1.HelmRepository{}
	if runID != "" {
		wanted.Annotations[fluxmeta.ReconcileRequestAnnotation] = runID
	}
	err := p.ensure(ctx, sourcev1.HelmRepositoryKind, wanted, stored, func() {
		have, want := &stored.Spec, wanted.Spec
		have.URL, have.Type, have.Insecure = want.URL, want.Type, want.Insecure
		have.SecretRef, have.CertSecretRef = want.SecretRef, want.CertSecretRef
	})
	return stored.UID, err
}

// ensureOCIRepository keeps the pinned copy in line with the user's, whose credentials may change.
func (p *pass) ensureOCIRepository(ctx context.Context, source plan.Source) error {
	key, original, stored := p.site.SourceKey(source), fluxSource(source.Ref.Kind), fluxSource(source.Ref.Kind)
	err := p.live.Get(ctx, client.ObjectKey{Namespace: source.Ref.Namespace, Name: source.Ref.Name}, original)
	if apierrors.IsNotFound(err) {
		// The copy works without its original.
		if err = p.live.Get(ctx, key, stored); apierrors.IsNotFound(err) {
			return plan.Refuse("%s does not exist", source)
		}
		return err
	} else if err != nil {
		return fmt.Errorf("read %s: %w", source, err)
	}
	wanted := p.site.OCIRepository(key, original, plan.OCIReference(plan.Chart{Source: source}))
	return p.ensure(ctx, source.Ref.Kind, wanted, stored, func() { stored.Object["spec"] = wanted.Object["spec"] })
}

// ensureStagingRepository tells Flux where the staged charts are, and gives it the password.
func (p *pass) ensureStagingRepository(ctx context.Context, runID string, source plan.Source) error {
	repository, err := p.store.Repository(ctx, staging.Scope{Group: p.Group.Name, Namespace: source.Namespace})
	if err != nil {
		return err
	}
	source.URL = repository.URL
	if repository.Credentials == nil {
		_, err = p.ensureHelmRepository(ctx, runID, source)
		return err
	}
	key, stored := p.site.SourceKey(source), &corev1.Secret{}
	secret := &corev1.Secret{ObjectMeta: p.site.Meta(key), Data: repository.Credentials}
	source.SecretNamespace, source.SecretName, source.BasicAuth = key.Namespace, key.Name, true
	if source.Namespace == "" {
		err = p.ensure(ctx, "Secret", secret, stored, func() { stored.Data = secret.Data })
		if err == nil {
			_, err = p.ensureHelmRepository(ctx, runID, source)
		}
		return err
	}

	// In a user's namespace the operator may only create Secrets. So a new password gets a new name, and the garbage
	// collector removes the Secret with its repository.
	secret.Name += "-" + chartrepo.Digest(secret.Data["password"])[len("sha256:"):][:8]
	source.SecretName = secret.Name
	uid, err := p.ensureHelmRepository(ctx, runID, source)
	if err != nil {
		return err
	}
	secret.Immutable = new(true)
	secret.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: sourcev1.GroupVersion.String(), Kind: sourcev1.HelmRepositoryKind, Name: key.Name, UID: uid,
	}}
	return p.ensure(ctx, "Secret", secret, stored, func() {})
}

// judgeSource says how a release is doing while Flux waits for its chart.
func (p *pass) judgeSource(
	ctx context.Context, runID string, release *plan.Release, stored *helmv2.HelmRelease,
) (plan.Observation, error) {
	source, key := release.Chart.Source, p.site.SourceKey(release.Chart.Source)
	if source.Ref.Kind == sourcev1.OCIRepositoryKind {
		pinned := &sourcev1.OCIRepository{}
		err := p.live.Get(ctx, key, pinned)
		return plan.JudgeSource(pinned.Status.Conditions, pinned.Generation), client.IgnoreNotFound(err)
	}
	chart, repository := &sourcev1.HelmChart{}, &sourcev1.HelmRepository{}
	if err := p.live.Get(ctx, key, repository); apierrors.IsNotFound(err) {
		return plan.Judge(stored), p.ensureSource(ctx, runID, source)
	} else if err != nil {
		return plan.Observation{}, err
	}
	if err := p.live.Get(ctx, p.site.HelmChartKey(release), chart); err != nil {
		return plan.Judge(stored), client.IgnoreNotFound(err)
	}
	return plan.JudgeChart(release, chart, repository), nil
}

// sweepSources removes the sources and staged charts that no plan and no release needs.
func (p *pass) sweepSources(ctx context.Context, releases map[string]*helmv2.HelmRelease) error {
	needed, versions := map[client.ObjectKey]bool{}, []string(nil)
	for _, chart := range p.Record.Charts() {
		needed[p.site.SourceKey(chart.Source)], versions = true, append(versions, chart.Version)
	}
	for _, release := range releases {
		if chart := release.Spec.Chart; chart != nil {
			needed[client.ObjectKey{Namespace: chart.GetNamespace(release.Namespace), Name: chart.Spec.SourceRef.Name}] = true
			versions = append(versions, chart.Spec.Version)
		} else if ref := release.Spec.ChartRef; ref != nil {
			needed[client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}] = true
		}
	}
	err := p.store.Retain(ctx, p.Group.Name, versions)
	if err != nil {
		return fmt.Errorf("release staged charts: %w", err)
	}

	unused, err := p.leftPrefetched(ctx)
	if err != nil {
		return err
	}
	if key, secret := p.site.SourceKey(plan.Source{Staged: true}), (&corev1.Secret{}); !needed[key] {
		if err := p.live.Get(ctx, key, secret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("read Secret %s: %w", key, err)
		} else if plan.Owner(secret) == plan.LabelValue(p.Group.Name) {
			unused = append(unused, secret)
		}
	}
	kinds := []string{sourcev1.HelmRepositoryKind}
	if p.apis.Has(ociRepositories) {
		kinds = append(kinds, sourcev1.OCIRepositoryKind)
	}
	for _, kind := range kinds {
		var sources metav1.PartialObjectMetadataList
		sources.SetGroupVersionKind(sourcev1.GroupVersion.WithKind(kind + "List"))
		if err := p.live.List(ctx, &sources, client.MatchingLabels(plan.Labels(p.Group.Name))); err != nil {
			return fmt.Errorf("list the group's sources: %w", err)
		}
		for _, source := range sources.Items {
			held := suspend.Requested(&source) && p.Group.DeletionTimestamp == nil
			if !needed[client.ObjectKeyFromObject(&source)] && source.DeletionTimestamp == nil && !held {
				source.SetGroupVersionKind(sourcev1.GroupVersion.WithKind(kind))
				unused = append(unused, &source)
			}
		}
	}
	for _, obj := range unused {
		err := p.client.Delete(ctx, obj, client.Preconditions{UID: new(obj.GetUID())})
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete the unused source %s: %w", client.ObjectKeyFromObject(obj), err)
		}
	}
	return nil
}
