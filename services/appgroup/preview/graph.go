package preview

import (
	"slices"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// Node is an application, or a listed subchart of one.
type Node struct {
	// Wave counts from 1, and After has the IDs of the nodes that go first.
	Wave  int      `json:"wave"`
	ID    string   `json:"id"`
	After []string `json:"after,omitempty"`

	Application string `json:"application"`
	Subchart    string `json:"subchart,omitempty"`
	Chart       string `json:"chart"`
	// Version is as the spec has it, and empty for a subchart.
	Version string `json:"version,omitempty"`
	Keep    bool   `json:"keep,omitempty"`
}

// Graph returns a group's order, wave by wave, without a cluster or a chart. So it shows the subcharts that the
// spec names, enabled or not, and no others.
func Graph(group *v1alpha1.ApplicationGroup) ([]Node, error) {
	if err := plan.Validate(group).Err(); err != nil {
		return nil, err
	}
	var pinned []plan.Pinned
	for _, app := range group.Spec.Applications {
		chart := app.Spec.Chart
		parts := []plan.Part{{Chart: plan.Chart{Name: chart.Name, SourceVersion: chart.Version}}}
		var names []string
		for _, subchart := range app.Spec.Subcharts {
			names = append(names, subchart.Name)
			names = append(names, slices.DeleteFunc(slices.Clone(subchart.Dependencies), func(name string) bool {
				return name == chart.Name || name == app.Name
			})...)
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			parts = append(parts, plan.Part{Subchart: name, Chart: plan.Chart{Name: chart.Name}})
		}
		pinned = append(pinned, plan.Pinned{Parts: parts})
	}
	built, err := plan.Build(group.Generation, &group.Spec, pinned, nil)
	if err != nil {
		return nil, err
	}

	var nodes []Node
	waves := plan.Waves(built.Releases)
	for _, release := range plan.InOrder(built.Releases) {
		nodes = append(nodes, Node{
			Wave: waves[release.Key()], ID: release.Key(), After: release.After, Application: release.App, Subchart: release.Subchart,
			Chart: release.Chart.Name, Version: release.Chart.SourceVersion, Keep: release.Keep,
		})
	}
	return nodes, nil
}
