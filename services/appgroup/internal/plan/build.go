package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// Pinned is what an application's chart turned out to be.
type Pinned struct {
	// Parts has one entry, unless the chart is split.
	Parts    []Part
	Warnings []string
}

// Part is a chart that becomes a release.
type Part struct {
	// Subchart is empty for the whole chart, and for the parent of a split one.
	Subchart string
	Chart    Chart
	// NeedsFromParent lists the parent's objects that the subchart cannot start without.
	NeedsFromParent []string
	// NeedsCRDsOf names the parts whose CRDs must be installed first.
	NeedsCRDsOf []string
	// Objects lists what a part of a split chart renders.
	Objects []string
}

// Names returns the names of an application's main HelmRelease and Helm release. An application keeps the names that it
// has unless it asks for others, since new ones would uninstall the release with its volumes.
func Names(app v1alpha1.Application, known Inventory) (object, helm string) {
	release, chart := app.Spec.Release, dnsName(app.Spec.Chart.Name)
	object = cmp.Or(release.ReleaseName, chart)
	named := known[release.TargetNamespace+"/"+object]
	// An application can have several releases: a kept one, or one that a failed rollout has left.
	rank := func(entry *Entry) int {
		switch {
		case entry.App == app.Name && entry.good:
			return 5
		case entry.App == app.Name && entry == named:
			return 4
		case entry.App == app.Name:
			return 3
		case entry == named:
			return 2
		case entry.dropped && entry.Options.ReleaseName == "" && dnsName(entry.Chart.Name) == chart:
			return 1 // the application has been renamed
		}
		return 0
	}
	best := named
	for _, entry := range known {
		if release.ReleaseName != "" || entry.Subchart != "" || entry.Namespace != release.TargetNamespace || rank(entry) == 0 {
			continue
		}
		if best == nil || cmp.Or(rank(entry)-rank(best), strings.Compare(best.Name, entry.Name)) > 0 {
			best = entry
		}
	}
	if best != nil {
		return best.Name, best.HelmName
	}
	return object, helmName(object)
}

// Build makes the plan for a valid spec. pinned follows the order of its applications, and known has the releases
// that the group has or may adopt.
func Build(generation int64, spec *v1alpha1.ApplicationGroupSpec, pinned []Pinned, known Inventory) (*Plan, error) {
	plan := &Plan{Generation: generation}
	byApp, last := map[string][]*Release{}, map[string][]string{}
	for i, app := range spec.Applications {
		releases, err := buildApp(app, pinned[i].Parts, known)
		if err != nil {
			return nil, err
		}
		byApp[app.Name], last[app.Name] = releases, lastOf(releases)
		plan.Releases = append(plan.Releases, releases...)
		for _, warning := range slices.Concat(pinned[i].Warnings, orderWarnings(app, pinned[i].Parts)) {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("application %q: %s", app.Name, warning))
		}
	}
	if len(plan.Releases) > MaxReleases {
		return nil, Refuse("%s", tooMany(len(plan.Releases)))
	}
	for _, app := range spec.Applications {
		for _, release := range byApp[app.Name] {
			if len(release.After) == 0 {
				release.WaitFor = app.WaitFor
				for _, dependency := range app.Dependencies {
					release.After = append(release.After, last[dependency]...)
				}
			}
		}
	}
	all := plan.Releases
	err := cmp.Or(checkClashes(all), checkSplitting(all, known), checkMoves(all, known), checkArguments(all))
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// parentNode stands for the parent in the graph of an application's parts.
const parentNode = ""

func buildApp(app v1alpha1.Application, parts []Part, known Inventory) ([]*Release, error) {
	order, err := partOrder(app, parts)
	if err != nil {
		return nil, err
	}
	parent, parentHelm := Names(app, known)
	releases, keys := make([]*Release, len(parts)), map[string]string{}
	for i, part := range parts {
		release := &Release{
			Namespace: app.Spec.Release.TargetNamespace, Name: parent, HelmName: parentHelm,
			App: app.Name, Subchart: part.Subchart, Chart: part.Chart, Objects: part.Objects,
			Options: app.Spec.Release, Workflow: app.Spec.Workflow, Keep: keeps(app),
		}
		if len(app.Spec.Subcharts) > 0 {
			release.SplitFrom = parent
		}
		if part.Subchart != "" {
			release.Name, release.HelmName = subchartNames(release, known)
		}
		releases[i], keys[part.Subchart] = release, release.Key()
	}
	for _, release := range releases {
		// All ancestors, so that the order holds across a disabled subchart.
		for name := range order.ancestors(release.Subchart) {
			if key, enabled := keys[name]; enabled {
				release.After = append(release.After, key)
			}
		}
		slices.Sort(release.After)
	}
	return releases, nil
}

func subchartNames(release *Release, known Inventory) (object, helm string) {
	for _, entry := range known {
		if entry.Namespace == release.Namespace && entry.SplitFrom == release.SplitFrom && entry.Subchart == release.Subchart {
			return entry.Name, entry.HelmName
		}
	}
	object = subchartName(release.App, release.Subchart)
	return object, helmName(object)
}

// partOrder puts the parent after every subchart that does not itself wait for the parent.
func partOrder(app v1alpha1.Application, parts []Part) (graph, error) {
	order := graph{}
	for _, part := range parts {
		order[part.Subchart] = slices.Clone(part.NeedsCRDsOf)
		if len(part.NeedsFromParent) > 0 {
			order[part.Subchart] = append(order[part.Subchart], parentNode)
		}
	}
	for _, subchart := range app.Spec.Subcharts {
		order[subchart.Name] = append(order[subchart.Name], subchart.Dependencies...)
	}
	for _, subchart := range app.Spec.Subcharts {
		for i, name := range order[subchart.Name] {
			if _, sibling := order[name]; sibling {
				continue
			}
			if !namesParent(app, name) {
				return nil, Refuse("application %q: subchart %q depends on %q, which is not the parent, "+
					"an enabled subchart or a listed one",
					app.Name, subchart.Name, name)
			}
			order[subchart.Name][i] = parentNode
		}
	}
	for _, part := range parts {
		if part.Subchart != parentNode && !order.ancestors(part.Subchart)[parentNode] {
			order[parentNode] = append(order[parentNode], part.Subchart)
		}
	}
	if cycle := order.cycle(); cycle != nil {
		for i, name := range cycle {
			cycle[i] = cmp.Or(name, app.Spec.Chart.Name)
		}
		return nil, Refuse("application %q: its parts would wait for each other, counting the CRDs and objects that they need: %s",
			app.Name, strings.Join(cycle, " -> "))
	}
	return order, nil
}

func namesParent(app v1alpha1.Application, name string) bool {
	return name == app.Spec.Chart.Name || name == app.Name
}

func orderWarnings(app v1alpha1.Application, parts []Part) []string {
	var warnings []string
	for _, part := range parts {
		declared := slices.ContainsFunc(app.Spec.Subcharts, func(subchart v1alpha1.Subchart) bool {
			return subchart.Name == part.Subchart &&
				slices.ContainsFunc(subchart.Dependencies, func(name string) bool { return namesParent(app, name) })
		})
		if len(part.NeedsFromParent) > 0 && !declared {
			warnings = append(warnings, fmt.Sprintf("subchart %q goes after its parent, whose %s it needs",
				part.Subchart, strings.Join(part.NeedsFromParent, ", ")))
		}
	}
	return warnings
}

// lastOf returns the keys of the releases that none of the others waits for.
func lastOf(releases []*Release) []string {
	var keys []string
	for _, release := range releases {
		if !slices.ContainsFunc(releases, func(other *Release) bool { return slices.Contains(other.After, release.Key()) }) {
			keys = append(keys, release.Key())
		}
	}
	return keys
}

func checkClashes(releases []*Release) error {
	users := map[string]*Release{}
	for _, release := range releases {
		for _, key := range []string{release.Key(), release.Namespace + "/" + release.HelmName} {
			if other := users[key]; other != nil && other != release {
				return Refuse("%q and %q would both be the release %s; give one another release.releaseName or namespace",
					other.Title(), release.Title(), key)
			}
			users[key] = release
		}
	}
	return nil
}

// checkSplitting refuses to move objects between releases: Helm deletes them from the one that they leave.
func checkSplitting(releases []*Release, known Inventory) error {
	const harm = "Helm would delete the subcharts' resources while every release still reports Ready"
	wasSplit, foreign := map[string]bool{}, map[string]*Release{}
	for _, release := range known.Releases() {
		if entry := known[release.Key()]; entry.ForeignSplit {
			foreign[release.App] = release
		} else if entry.Deployed {
			wasSplit[release.Namespace+"/"+cmp.Or(release.SplitFrom, release.Name)] = release.SplitFrom != ""
		}
	}
	for _, release := range releases {
		was, live := wasSplit[release.Key()]
		switch {
		case foreign[release.App] != nil:
			return Refuse("application %q: Orkestra split it (see HelmRelease %s), and such releases cannot be adopted: %s; "+
				"uninstall them first",
				release.App, foreign[release.App].Key(), harm)
		case release.Subchart == "" && live && was != (release.SplitFrom != ""):
			return Refuse("application %q: splitting cannot be turned on or off while it is installed: %s; "+
				"restore subcharts as it was, or uninstall the application first",
				release.App, harm)
		}
	}
	return nil
}

// checkMoves refuses a chart version, or values, that would hand a live object to another part of its application.
func checkMoves(releases []*Release, known Inventory) error {
	type claim struct{ namespace, application, object string }
	owners := map[claim]*Release{}
	for _, entry := range known {
		for _, object := range entry.Objects {
			if entry.Deployed {
				owners[claim{entry.Namespace, entry.SplitFrom, object}] = &entry.Release
			}
		}
	}
	for _, release := range releases {
		for _, object := range release.Objects {
			owner := owners[claim{release.Namespace, release.SplitFrom, object}]
			if owner != nil && !slices.Contains(orZero(known[release.Key()]).Objects, object) {
				return Refuse("%s would move from %q to %q, and Helm would delete it or refuse to hand it over; "+
					"give it another name, or remove it in one rollout and add it in the next", object, owner.Title(), release.Title())
			}
		}
	}
	return nil
}
