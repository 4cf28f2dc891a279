package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// parallelPulls is for each group.
const parallelPulls = 8

// pinner resolves the charts of one spec.
type pinner struct {
	Surveyor
	session   *chartrepo.Session
	placement v1alpha1.SourcePlacement
	known     plan.Inventory
}

// pinAll resolves every application's chart, and returns the first error in the order of the spec.
func (p pinner) pinAll(ctx context.Context, apps []v1alpha1.Application) ([]plan.Pinned, map[string][]split.Part, error) {
	pinned, parts := make([]plan.Pinned, len(apps)), make([][]split.Part, len(apps))
	errs := inParallel(len(apps), func(i int) (err error) {
		pinned[i], parts[i], err = p.pin(ctx, apps[i])
		return err
	})
	byNamespace := map[string][]split.Part{}
	for i, app := range apps {
		if namespace := plan.SourceOf(app.Spec, p.placement).Namespace; len(parts[i]) > 0 {
			byNamespace[namespace] = append(byNamespace[namespace], parts[i]...)
		}
	}
	return pinned, byNamespace, cmp.Or(errs...)
}

// inParallel returns the error of each pull, or nil.
func inParallel(count int, pull func(i int) error) []error {
	errs := make([]error, count)
	// It is never cancelled, since a pull that was skipped would seem to have succeeded.
	workqueue.ParallelizeUntil(context.Background(), parallelPulls, count, func(i int) {
		errs[i] = guard.Recovered(func() error { return pull(i) })()
	})
	return errs
}

func (p pinner) pin(ctx context.Context, app v1alpha1.Application) (plan.Pinned, []split.Part, error) {
	wanted := plan.Chart{Name: app.Spec.Chart.Name, Version: app.Spec.Chart.Version, Source: plan.SourceOf(app.Spec, p.placement)}
	if wanted.Source.Ref.Name != "" && p.AskFlux == nil {
		return plan.GuessPin(app, wanted, p.known), nil, nil
	}
	chart, archive, err := p.pull(ctx, p.session, wanted, len(app.Spec.Subcharts) > 0)
	if errors.Is(err, chartrepo.ErrInvalid) {
		err = plan.Refuse("%v", err)
	}
	if err != nil {
		return plan.Pinned{}, nil, &plan.PullError{App: app.Name, Err: err}
	}
	if len(app.Spec.Subcharts) == 0 {
		return plan.Pinned{Parts: []plan.Part{{Chart: chart}}}, nil, nil
	}

	result, err := p.split(ctx, app, archive)
	if refusal, refused := errors.AsType[*split.Refusal](err); refused {
		return plan.Pinned{}, nil, plan.Refuse("application %q cannot be split: %v", app.Name, refusal)
	} else if err != nil {
		return plan.Pinned{}, nil, fmt.Errorf("application %q: %w", app.Name, err)
	}
	pinned, staged := plan.Pinned{Warnings: result.Warnings}, plan.Source{Staged: true, Namespace: wanted.Source.Namespace}
	for _, part := range result.Parts {
		pinned.Parts = append(pinned.Parts, plan.Part{
			Subchart: part.Subchart, NeedsFromParent: part.NeedsFromParent, NeedsCRDsOf: part.NeedsCRDsOf, Objects: part.Objects,
			Chart: plan.Chart{Name: part.Name, Version: part.Version, SourceVersion: part.SourceVersion, Source: staged},
		})
	}
	return pinned, result.Parts, nil
}

// pull pins a chart's version or range, and downloads the chart if asked to.
func (s Surveyor) pull(
	ctx context.Context, session *chartrepo.Session, wanted plan.Chart, download bool,
) (plan.Chart, []byte, error) {
	source := wanted.Source
	if source.Ref.Name != "" {
		chart, err := s.AskFlux(ctx, wanted)
		return chart, nil, err
	}
	repository, err := s.repository(ctx, source)
	if err != nil {
		return plan.Chart{}, nil, err
	}
	resolved, err := session.Resolve(ctx, repository, wanted.Name, wanted.Version)
	if err != nil {
		return plan.Chart{}, nil, err
	}
	credentials := repository.Credentials
	source.BasicAuth = credentials.HasPassword() || (repository.IsOCI() && len(credentials[".dockerconfigjson"]) > 0)
	source.TLS, source.PlainHTTP = credentials.HasTLS(), repository.PlainHTTP()
	if address, err := url.Parse(source.URL); err == nil && source.BasicAuth && resolved.Host != "" {
		// Flux sends the password only to a host that is spelled exactly as in the repository's URL.
		address.Host = resolved.Host
		source.URL = address.String()
	}
	chart := plan.Chart{Name: wanted.Name, Version: resolved.Version, SourceVersion: resolved.Version, Source: source}
	if !download {
		return chart, nil, nil
	}
	archive, err := session.Download(ctx, repository, resolved)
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
	repository.Credentials = secret.Data
	return repository, nil
}

func (p pinner) split(ctx context.Context, app v1alpha1.Application, archive []byte) (*split.Result, error) {
	release := app.Spec.Release
	input := split.Input{Archive: archive, Namespace: release.TargetNamespace}
	_, input.ReleaseName = plan.Names(app, p.known)
	if install := release.Install; install != nil {
		input.SkipCRDs = install.CRDs == string(helmv2.Skip)
	}
	for _, subchart := range app.Spec.Subcharts {
		input.Listed = append(input.Listed, subchart.Name)
	}
	var err error
	if input.Values, input.SecretValues, err = p.values(ctx, release); err != nil {
		return nil, err
	}
	if p.Cluster != nil {
		if input.Cluster, err = p.Cluster(); err != nil {
			return nil, err
		}
	}
	return split.InWorker(ctx, input, split.TimeLimits{})
}
