package preview

import (
	"encoding/json"
	"errors"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/utils/ptr"

	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// ReleaseChange is a HelmRelease before and after a rollout. For a definition that has no release yet, Before is nil
// and After only names the chart.
type ReleaseChange struct {
	Before, After *helmv2.HelmRelease
}

// addReleases adds those of the candidates that move or are updated. They get the chart as the definition names it,
// since the operator's pinned copy of a source does not exist yet.
func (d *Definition) addReleases(catalog *plan.Catalog, candidates []helmv2.HelmRelease, withValues map[string]bool) (err error) {
	moves := map[string]bool{}
	for _, move := range d.Moves {
		moves[move.Release] = true
	}
	for i := range candidates {
		release := &candidates[i]
		name := plan.NameOf(release)
		if _, updated := slices.BinarySearch(d.Updates, name); updated || moves[name] {
			sync := plan.Sync{MayMove: moves[name], HasPlatformValues: withValues[release.Namespace]}
			err = errors.Join(err, d.addRelease(release, catalog.Claims(release)[0].Patch(release, sync)))
		}
	}
	return err
}

func (d *Definition) addRelease(release *helmv2.HelmRelease, patch plan.Patch) error {
	if patch["spec"] == nil {
		return nil
	}
	before, beforeErr := json.Marshal(ptr.Deref(release, helmv2.HelmRelease{}))
	change, changeErr := json.Marshal(patch)
	text, err := jsonpatch.MergePatch(before, change)
	after := &helmv2.HelmRelease{}
	d.Releases = append(d.Releases, ReleaseChange{release, after})
	return errors.Join(beforeErr, changeErr, err, json.Unmarshal(text, after))
}
