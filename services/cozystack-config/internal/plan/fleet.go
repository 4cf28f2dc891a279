package plan

import (
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// Fleet is the state of one definition's releases, each named namespace/name.
type Fleet struct {
	Targets []rollout.Target
	// Unsynced need a write that waits for no rollout.
	Unsynced []string
	// Ambiguous are left alone, because Rivals claim them too.
	Ambiguous []string
	Rivals    []string
	// Held keep their chart, because Flux might reinstall them.
	Held []string
}

// NameOf is how a release is named in a rollout and to users.
func NameOf(release *helmv2.HelmRelease) string { return release.Namespace + "/" + release.Name }

// Target returns a release's place in the definition's rollout.
func (d *Definition) Target(release *helmv2.HelmRelease) rollout.Target {
	target := rollout.NewTarget(NameOf(release), release)
	target.Current, target.Health = d.Chart.UsedBy(release), health.Of(release)
	if !target.Current && d.SameContent(release) {
		target.Health = health.Idle // its move proves nothing, and until then it is not protected
	}
	return target
}

// Fleet picks d's releases from candidates. withValues holds the namespaces that have the platform's Secret.
func (c *Catalog) Fleet(d *Definition, candidates []helmv2.HelmRelease, withValues map[string]bool) Fleet {
	fleet := Fleet{Targets: make([]rollout.Target, 0, len(candidates))}
	var created []time.Time
	for i := range candidates {
		release := &candidates[i]
		claims := c.Claims(release)
		switch {
		case !slices.ContainsFunc(claims, func(claim Claim) bool { return claim.Kind == d.Kind && claim.Name == d.Name }):
		case len(claims) > 1:
			fleet.leaveAlone(release, d, claims)
		default:
			target := d.Target(release)
			if !target.Suspended && c.HoldsMove(d, release) {
				target.Suspended, fleet.Held = true, append(fleet.Held, target.Name)
			}
			fleet.Targets = append(fleet.Targets, target)
			created = append(created, createdIfUninstalled(release))
			if (Claim{d, claims[0].Evidence}).Patch(release, Sync{HasPlatformValues: withValues[release.Namespace]}) != nil {
				fleet.Unsynced = append(fleet.Unsynced, NameOf(release))
			}
		}
	}
	fleet.admitNewcomers(created)
	slices.Sort(fleet.Ambiguous)
	slices.Sort(fleet.Held)
	return fleet
}

func (f *Fleet) leaveAlone(release *helmv2.HelmRelease, d *Definition, claims []Claim) {
	f.Ambiguous = append(f.Ambiguous, NameOf(release))
	for _, claim := range claims {
		if claim.ID() != d.ID() && !slices.Contains(f.Rivals, claim.ID()) {
			f.Rivals = append(f.Rivals, claim.ID())
		}
	}
}

func createdIfUninstalled(release *helmv2.HelmRelease) time.Time {
	if len(release.Status.History) > 0 {
		return time.Time{}
	}
	return release.CreationTimestamp.Time
}

// admitNewcomers spares the wait to releases that were created during the rollout and have nothing installed to keep.
func (f *Fleet) admitNewcomers(created []time.Time) {
	var began time.Time
	for _, t := range f.Targets {
		if t.Current && !t.Mark.IsZero() && (began.IsZero() || t.Mark.MovedAt.Before(began)) {
			began = t.Mark.MovedAt
		}
	}
	for i := range f.Targets {
		t := &f.Targets[i]
		t.New = !began.IsZero() && created[i].After(began) && t.Mark.IsZero() && t.Health != rollout.Healthy
	}
}
