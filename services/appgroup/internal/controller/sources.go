package controller

import (
	"bytes"
	"context"
	"fmt"
	"maps"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// ensureSource puts a HelmRepository in place. In a run it also asks Flux, once, to read the index again, since the
// pinned version may be newer than Flux's copy.
func (p *pass) ensureSource(ctx context.Context, runID string, source plan.Source) error {
	if p.sources[source] {
		return nil
	}
	located := source
	if source.Staged {
		var err error
		if located, err = p.stagingSource(ctx); err != nil {
			return err
		}
	}
	wanted, stored := p.site.HelmRepository(located), &sourcev1.HelmRepository{}
	if runID != "" {
		wanted.Annotations[fluxmeta.ReconcileRequestAnnotation] = runID
	}
	key := client.ObjectKeyFromObject(wanted)
	err := p.live.Get(ctx, key, stored)
	switch {
	case apierrors.IsNotFound(err):
		err = p.client.Create(ctx, wanted)
	case err != nil:
	case plan.Owner(stored) != plan.LabelValue(p.Group.Name):
		return plan.Refuse("HelmRepository %s exists and does not belong to this group", key)
	case !suspend.Requested(stored):
		if patch := plan.RepositoryPatch(stored, wanted); len(patch) > 0 {
			err = p.patch(ctx, stored, patch)
		}
	}
	if err != nil {
		return fmt.Errorf("write HelmRepository %s: %w", key, err)
	}
	p.sources[source] = true
	return nil
}

// stagingSource says where Flux finds the group's staged charts, and gives it the credentials.
func (p *pass) stagingSource(ctx context.Context) (plan.Source, error) {
	repository, err := p.store.Repository(ctx, p.Group.Name)
	source := plan.Source{Staged: true, URL: repository.URL}
	if err != nil || repository.Credentials.Username == "" {
		return source, err
	}
	key := p.site.SourceKey(source)
	source.SecretNamespace, source.SecretName, source.BasicAuth = key.Namespace, key.Name, true

	data := map[string][]byte{"username": []byte(repository.Credentials.Username), "password": []byte(repository.Credentials.Password)}
	secret := &corev1.Secret{}
	err = p.live.Get(ctx, key, secret)
	switch {
	case apierrors.IsNotFound(err):
		err = p.client.Create(ctx, &corev1.Secret{ObjectMeta: p.site.Meta(key), Data: data})
	case err != nil:
	case plan.Owner(secret) != plan.LabelValue(p.Group.Name):
		return source, plan.Refuse("Secret %s exists and does not belong to this group", key)
	case !maps.EqualFunc(secret.Data, data, bytes.Equal):
		secret.Data = data
		err = p.client.Update(ctx, secret)
	}
	if err != nil {
		return source, fmt.Errorf("write the staging credentials to Secret %s: %w", key, err)
	}
	return source, nil
}

// chartFailure returns why Flux has given up on a release's chart, or "". The HelmRelease itself never says so.
func (p *pass) chartFailure(ctx context.Context, runID string, release *plan.Release, stored *helmv2.HelmRelease) (string, error) {
	source := p.site.SourceKey(release.Chart.Source)
	chart, repository := &sourcev1.HelmChart{}, &sourcev1.HelmRepository{}
	if err := p.live.Get(ctx, source, repository); apierrors.IsNotFound(err) {
		return "", p.ensureSource(ctx, runID, release.Chart.Source)
	} else if err != nil {
		return "", err
	}
	if err := p.live.Get(ctx, client.ObjectKey{Namespace: source.Namespace, Name: stored.GetHelmChartName()}, chart); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	return plan.ChartFailure(release, chart, repository, runID), nil
}

// sweepSources removes the HelmRepositories and staged charts that no plan and no release needs.
func (p *pass) sweepSources(ctx context.Context, releases []*helmv2.HelmRelease) error {
	needed, versions := map[client.ObjectKey]bool{}, []string(nil)
	for _, chart := range p.Record.Charts() {
		needed[p.site.SourceKey(chart.Source)], versions = true, append(versions, chart.Version)
	}
	for _, release := range releases {
		if chart := release.Spec.Chart; chart != nil {
			needed[client.ObjectKey{Namespace: chart.GetNamespace(release.Namespace), Name: chart.Spec.SourceRef.Name}] = true
			versions = append(versions, chart.Spec.Version)
		}
	}
	if err := p.store.Retain(ctx, p.Group.Name, versions); err != nil {
		return err
	}

	var repositories sourcev1.HelmRepositoryList
	if err := p.live.List(ctx, &repositories, client.MatchingLabels(plan.Labels(p.Group.Name))); err != nil {
		return fmt.Errorf("list HelmRepositories: %w", err)
	}
	var unused []client.Object
	if key, secret := p.site.SourceKey(plan.Source{Staged: true}), (&corev1.Secret{}); !needed[key] {
		if err := p.live.Get(ctx, key, secret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("read Secret %s: %w", key, err)
		} else if plan.Owner(secret) == plan.LabelValue(p.Group.Name) {
			unused = append(unused, secret)
		}
	}
	for i := range repositories.Items {
		repository := &repositories.Items[i]
		held := suspend.Requested(repository) && p.Group.DeletionTimestamp == nil
		if !needed[client.ObjectKeyFromObject(repository)] && repository.DeletionTimestamp == nil && !held {
			unused = append(unused, repository)
		}
	}
	for _, obj := range unused {
		if err := p.client.Delete(ctx, obj, client.Preconditions{UID: new(obj.GetUID())}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete the unused source %s: %w", client.ObjectKeyFromObject(obj), err)
		}
	}
	return nil
}
