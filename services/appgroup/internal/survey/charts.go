package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// parallelPulls is for each group.
const parallelPulls = 8

// rendering is shared by all groups, as a large chart takes tens of megabytes. No download happens under it.
var rendering = semaphore.NewWeighted(2)

// pinAll resolves every application's chart, and returns the first error in the order of the spec.
func (s Surveyor) pinAll(ctx context.Context, apps []v1alpha1.Application, known plan.Inventory) ([]plan.Pinned, []split.Part, error) {
	session := chartrepo.NewSession(chartrepo.Limits{})
	pinned, parts, errs := make([]plan.Pinned, len(apps)), make([][]split.Part, len(apps)), make([]error, len(apps))
	var workers errgroup.Group
	workers.SetLimit(parallelPulls)
	for i, app := range apps {
		workers.Go(func() error {
			pinned[i], parts[i], errs[i] = s.pin(ctx, session, app, known)
			return nil
		})
	}
	_ = workers.Wait()
	return pinned, slices.Concat(parts...), cmp.Or(errs...)
}

func (s Surveyor) pin(ctx context.Context, session *chartrepo.Session, app v1alpha1.Application, known plan.Inventory) (plan.Pinned, []split.Part, error) {
	chart, archive, err := s.pull(ctx, session, app.Spec)
	if errors.Is(err, chartrepo.ErrInvalid) {
		err = plan.Refuse("%v", err)
	}
	if err != nil {
		return plan.Pinned{}, nil, &plan.PullError{App: app.Name, Err: err}
	}
	if len(app.Spec.Subcharts) == 0 {
		return plan.Pinned{Parts: []plan.Part{{Chart: chart}}}, nil, nil
	}

	result, err := s.split(ctx, app, archive, known)
	if refusal, refused := errors.AsType[*split.Refusal](err); refused {
		return plan.Pinned{}, nil, plan.Refuse("application %q cannot be split: %v", app.Name, refusal)
	} else if err != nil {
		return plan.Pinned{}, nil, err
	}
	pinned := plan.Pinned{Warnings: result.Warnings}
	for _, part := range result.Parts {
		pinned.Parts = append(pinned.Parts, plan.Part{
			Subchart: part.Subchart, NeedsFromParent: part.NeedsFromParent, Objects: part.Objects,
			Chart: plan.Chart{Name: part.Name, Version: part.Version, SourceVersion: part.SourceVersion, Source: plan.Source{Staged: true}},
		})
	}
	return pinned, result.Parts, nil
}

// pull resolves a chart, and downloads it only if it is to be split.
func (s Surveyor) pull(ctx context.Context, session *chartrepo.Session, spec *v1alpha1.ApplicationSpec) (plan.Chart, []byte, error) {
	source := plan.Source{URL: spec.Chart.URL}
	if ref := spec.Chart.AuthSecretRef; ref != nil {
		source.SecretNamespace, source.SecretName = cmp.Or(ref.Namespace, corev1.NamespaceDefault), ref.Name
	}
	repository, err := s.repository(ctx, source)
	if err != nil {
		return plan.Chart{}, nil, err
	}
	resolved, err := session.Resolve(ctx, repository, spec.Chart.Name, spec.Chart.Version)
	if err != nil {
		return plan.Chart{}, nil, err
	}
	credentials := repository.Credentials
	source.BasicAuth = credentials.Username != "" || credentials.Password != ""
	source.TLS = len(credentials.Cert) > 0 || len(credentials.CA) > 0
	source.PlainHTTP = repository.IsOCI() && repository.PlainHTTP()
	chart := plan.Chart{Name: spec.Chart.Name, Version: resolved.Version, SourceVersion: resolved.Version, Source: source}

	var archive []byte
	switch {
	case len(spec.Subcharts) == 0:
	case s.Download != nil:
		archive, err = s.Download(ctx, session, repository, resolved)
	default:
		archive, err = session.Download(ctx, repository, resolved)
	}
	return chart, archive, err
}

func (s Surveyor) repository(ctx context.Context, source plan.Source) (chartrepo.Repository, error) {
	repository := chartrepo.Repository{URL: source.URL}
	if source.SecretName == "" {
		return repository, nil
	}
	key, secret := client.ObjectKey{Namespace: source.SecretNamespace, Name: source.SecretName}, &corev1.Secret{}
	if err := s.Reader.Get(ctx, key, secret); err != nil {
		return repository, fmt.Errorf("read the credentials for %s from Secret %s: %w", source.URL, key, err)
	}
	repository.Credentials = chartrepo.CredentialsFromSecret(secret.Data)
	return repository, nil
}

func (s Surveyor) split(ctx context.Context, app v1alpha1.Application, archive []byte, known plan.Inventory) (*split.Result, error) {
	input := split.Input{Archive: archive, Namespace: app.Spec.Release.TargetNamespace}
	_, input.ReleaseName = plan.Names(app, known)
	if values := app.Spec.Release.Values; values != nil {
		input.Values = values.Raw
	}
	for _, subchart := range app.Spec.Subcharts {
		input.Listed = append(input.Listed, subchart.Name)
	}
	if s.Cluster != nil {
		var err error
		if input.Cluster, err = s.Cluster(); err != nil {
			return nil, err
		}
	}
	if err := rendering.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer rendering.Release(1)
	return split.Split(ctx, input)
}
