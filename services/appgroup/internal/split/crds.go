package split

import (
	"context"
	"slices"

	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
)

// findCRDProviders fills in NeedsCRDsOf. Helm installs all of a chart's crds/ folders before it renders anything, so a
// part must wait for those that its objects are made of, or that change what it renders.
func (r *renderer) findCRDProviders(ctx context.Context, parts []Part, rendered []rendering) {
	for i, part := range parts {
		var providers []int
		for j := range parts {
			if j != i && len(rendered[j].newAPIs) > 0 {
				providers = append(providers, j)
			}
		}
		for _, candidate := range slices.Clone(providers) {
			others := slices.DeleteFunc(slices.Clone(providers), func(j int) bool { return j == candidate })
			apis := slices.Clone(rendered[i].newAPIs)
			for _, j := range others {
				apis = append(apis, rendered[j].newAPIs...)
			}
			if r.worksWith(ctx, part, rendered[i], apis) {
				providers = others
			} else {
				parts[i].NeedsCRDsOf = append(parts[i].NeedsCRDsOf, parts[candidate].Subchart)
			}
		}
	}
}

// worksWith reports whether a part gives the wanted objects, and can create them, if only apis of the new ones exist.
func (r *renderer) worksWith(ctx context.Context, part Part, want rendering, apis []string) bool {
	if slices.ContainsFunc(want.objects, func(o helmchart.Object) bool {
		return slices.Contains(r.newAPIs, o.API()) && !slices.Contains(apis, o.API())
	}) {
		return false
	}
	narrowed := *r
	narrowed.newAPIs = apis
	got, err := narrowed.part(ctx, part)
	return err == nil && len(differences(want.objects, got.objects)) == 0
}
