// Package survey reads what a decision about a group rests on: its record, the releases in the cluster and the
// charts in their repositories. It writes nothing, and serves both the operator and previews.
package survey

import (
	"context"
	"fmt"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// Surveyor reads on behalf of any group.
type Surveyor struct {
	// Reader has no cache.
	Reader client.Reader
	// Namespace is the operator's.
	Namespace string
	// DisableRemediation is the operator's flag.
	DisableRemediation bool
	// Cluster, if set, tells what the templates of a split chart see of the cluster.
	Cluster func() (helmchart.Cluster, error)
	// Archives, if set, keeps the charts that are downloaded for splitting.
	Archives chartrepo.Directory
	// AskFlux, if set, has source-controller pin a chart that has a sourceRef. That takes writes, so a preview guesses.
	AskFlux func(context.Context, plan.Chart) (plan.Chart, error)
	// NamespaceExists, if set, saves reads in namespaces that do not.
	NamespaceExists func(ctx context.Context, name string) bool
	// PruneRelease is that of a plan.Site.
	PruneRelease func(object map[string]any)
}

// Site returns where a group's objects are made.
func (s Surveyor) Site(group string) plan.Site {
	return plan.Site{Group: group, Namespace: s.Namespace, PruneRelease: s.PruneRelease}
}

// Proposal is a plan that may be run.
type Proposal struct {
	Plan *plan.Plan
	// Known is the inventory, and what the group would adopt.
	Known plan.Inventory
	// Parts must be staged first. They are keyed by the Namespace of their source.
	Parts map[string][]split.Part
}

// Propose validates a group and pins its charts. The error is a *plan.Refusal if trying again cannot help.
func (s Surveyor) Propose(ctx context.Context, group *v1alpha1.ApplicationGroup, record *plan.Record) (*Proposal, error) {
	if err := plan.Validate(group).Err(); err != nil {
		return nil, err
	}
	session := s.newSession(group.Spec.Applications, record.Good.All())
	proposal, err := s.propose(ctx, session, group, record, &group.Spec)
	if err != nil {
		return nil, err
	}
	proposal.Plan.Generation = group.Generation
	if plan.Remediates(group, s.DisableRemediation) {
		proposal.Plan.RollbackRisks = s.rollbackRisks(ctx, session, record.Replaced(proposal.Plan))
	}
	return proposal, nil
}

func (s Surveyor) newSession(apps []v1alpha1.Application, releases []*plan.Release) *chartrepo.Session {
	var charts []string
	for _, app := range apps {
		charts = append(charts, app.Spec.Chart.Name)
	}
	for _, release := range releases {
		charts = append(charts, release.Chart.Name)
	}
	return chartrepo.NewSession(s.Archives, charts...)
}

func (s Surveyor) propose(
	ctx context.Context, session *chartrepo.Session,
	group *v1alpha1.ApplicationGroup, record *plan.Record, spec *v1alpha1.ApplicationGroupSpec,
) (*Proposal, error) {
	labelled, err := s.Labelled(ctx, group.Name)
	if err != nil {
		return nil, err
	}
	proposal := &Proposal{Known: plan.Known(group, record, labelled)}
	pinned, parts, err := pinner{s, session, spec.SourcePlacement, proposal.Known}.pinAll(ctx, spec.Applications)
	if err != nil {
		return nil, err
	}
	if proposal.Plan, err = plan.Build(0, spec, pinned, proposal.Known); err != nil {
		return nil, err
	}
	proposal.Parts = parts
	if err := s.Site(group.Name).CheckChartChanges(proposal.Plan.Releases, proposal.Known); err != nil {
		return nil, err
	}
	if err := s.checkClaims(ctx, group.Name, proposal); err != nil {
		return nil, err
	}
	if err := s.checkChartNames(ctx, group.Name, proposal); err != nil {
		return nil, err
	}
	return proposal, checkSize(record, proposal.Plan)
}

// Labelled returns, by key, the HelmReleases that carry a group's labels, ours or Orkestra's.
func (s Surveyor) Labelled(ctx context.Context, group string) (map[string]*helmv2.HelmRelease, error) {
	all := map[string]*helmv2.HelmRelease{}
	for _, selector := range []client.MatchingLabels{plan.Labels(group), plan.OldLabels(group)} {
		var list helmv2.HelmReleaseList
		if err := s.Reader.List(ctx, &list, selector); err != nil {
			return nil, fmt.Errorf("list the group's HelmReleases: %w", err)
		}
		for i, release := range list.Items {
			all[release.Namespace+"/"+release.Name] = &list.Items[i]
		}
	}
	return all, nil
}

// checkClaims refuses a plan with a release that is someone else's.
func (s Surveyor) checkClaims(ctx context.Context, group string, proposal *Proposal) error {
	unclaimed := slices.DeleteFunc(slices.Clone(proposal.Plan.Releases), func(release *plan.Release) bool {
		entry := proposal.Known[release.Key()]
		return !release.Deploys() || (entry != nil && entry.Deployed)
	})
	occupied := map[string]bool{}
	for _, namespace := range plan.Namespaces(unclaimed) {
		var err error
		if occupied[namespace], err = s.Occupied(ctx, namespace); err != nil {
			return err
		}
	}
	for _, release := range unclaimed {
		if !occupied[release.Namespace] {
			continue
		}
		existing := &helmv2.HelmRelease{}
		err := s.Reader.Get(ctx, release.ObjectKey(), existing)
		switch {
		case client.IgnoreNotFound(err) != nil:
			return fmt.Errorf("read HelmRelease %s: %w", release.Key(), err)
		case err == nil:
			err = plan.CheckOwner(group, existing)
		case proposal.Known[release.Key()] == nil:
			err = s.CheckNotInstalled(ctx, release)
		default:
			err = nil
		}
		if err != nil {
			return fmt.Errorf("application %q: %w", release.App, err)
		}
	}
	return nil
}

func (s Surveyor) checkChartNames(ctx context.Context, group string, proposal *Proposal) error {
	site := s.Site(group)
	if err := site.CheckChartNames(proposal.Plan.Releases); err != nil {
		return err
	}
	for _, release := range proposal.Plan.Releases {
		// Two of the group's own that clash today do not in this plan, so it is the cure.
		cured := func(other *helmv2.HelmRelease) bool {
			return proposal.Known[release.Key()] != nil && plan.CheckOwner(group, other) == nil
		}
		if err := s.CheckNamesakes(ctx, site, release, cured); err != nil {
			return err
		}
	}
	return nil
}

// CheckNamesakes refuses a release that would share its HelmChart with another HelmRelease. exempt may be nil.
func (s Surveyor) CheckNamesakes(ctx context.Context, site plan.Site, release *plan.Release, exempt func(*helmv2.HelmRelease) bool) error {
	for _, key := range site.Namesakes(release) {
		if key.Name == "" || (s.NamespaceExists != nil && !s.NamespaceExists(ctx, key.Namespace)) {
			continue
		}
		other := &helmv2.HelmRelease{} // one that does not exist has no chart
		if err := s.Reader.Get(ctx, key, other); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("read HelmRelease %s: %w", key, err)
		}
		if err := site.CheckNamesake(release, other); err != nil && (exempt == nil || !exempt(other)) {
			return err
		}
	}
	return nil
}
