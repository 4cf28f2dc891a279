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

// Target returns a release's place in the rollout of a revision that began at since.
func (d *Definition) Target(release *helmv2.HelmRelease, since time.Time) rollout.Target {
	target := rollout.NewTarget(NameOf(release), release)
	target.Current, target.Health = d.Chart.UsedBy(release), health.Of(release)
	target.New = !target.Current && IsNew(release, since)
	// Until Flux starts on this generation, every pod is the previous chart's.
	if max(release.Status.LastAttemptedGeneration, release.Status.ObservedGeneration) >= release.Generation {
		target.Workloads = []health.Ref{{Kind: helmv2.HelmReleaseKind, Namespace: release.Namespace, Name: release.Name}}
	}
	if !target.Current && d.SameContent(release) {
		target.Health = health.Idle // its move proves nothing, and until then it is not protected
	}
	return target
}

// Fleet picks d's releases from candidates. withValues holds the namespaces that have the platform's Secret.
func (c *Catalog) Fleet(d *Definition, since time.Time, candidates []helmv2.HelmRelease, withValues map[string]bool) Fleet {
	fleet := Fleet{Targets: make([]rollout.Target, 0, len(candidates))}
	for i := range candidates {
		release := &candidates[i]
		claims := c.Claims(release)
		switch {
		case !slices.ContainsFunc(claims, func(claim Claim) bool { return claim.Kind == d.Kind && claim.Name == d.Name }):
		case len(claims) > 1:
			fleet.leaveAlone(release, d, claims)
		default:
			target := d.Target(release, since)
			if !target.Suspended && c.HoldsMove(d, release) {
				target.Stalled, fleet.Held = true, append(fleet.Held, target.Name)
			}
			fleet.Targets = append(fleet.Targets, target)
			if (Claim{d, claims[0].Evidence}).Patch(release, Sync{HasPlatformValues: withValues[release.Namespace]}) != nil {
				fleet.Unsynced = append(fleet.Unsynced, NameOf(release))
			}
		}
	}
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

// IsNew reports whether the release was made after a revision began to spread, and has nothing installed to keep.
func IsNew(release *helmv2.HelmRelease, since time.Time) bool {
	return !since.IsZero() && release.CreationTimestamp.After(since) && len(release.Status.History) == 0 &&
		rollout.MarkOf(release).IsZero() && health.Of(release) != health.Healthy
}
