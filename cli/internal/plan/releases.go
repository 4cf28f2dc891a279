package plan

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quintet-dev/quintet/cli/internal/diff"
	"github.com/quintet-dev/quintet/cli/internal/fleet"
)

// examineReleases looks at the charts of all the HelmReleases that the previews found to change.
func (p Planner) examineReleases(ctx context.Context, result *Result) error {
	var changes []fleet.Change
	for _, obj := range result.Objects {
		if obj.Group != nil {
			changes = append(changes, obj.Group.Releases...)
		}
	}
	if result.Definitions != nil {
		for _, definition := range result.Definitions.Definitions {
			for _, release := range definition.Releases {
				changes = append(changes, fleet.Change{Before: release.Before, After: release.After})
			}
		}
	}
	var err error
	result.Releases, err = fleet.Examine(ctx, p.Cluster, changes, p.Options)
	return err
}

// changedFields names the fields of one of our own objects that an apply changes. Their values can be passwords, and
// are left out, except for a Package, which holds only an image and descriptions.
func (p Planner) changedFields(stored, next *unstructured.Unstructured) []diff.Change {
	changes := diff.Fields(diff.NewObject(stored.Object), diff.NewObject(next.Object))
	for i := range changes {
		if change := &changes[i]; change.Kind != "Package" {
			change.From, change.To = "", ""
		} else if p.Published != nil && change.From != "" {
			change.From = diff.Withheld
		}
	}
	return changes
}
