package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// What Orkestra wrote until mid-2021.
const (
	OldFinalizer                = "application-group-finalizer"
	OldLastSuccessfulAnnotation = "orkestra/last-successful-applicationgroup"
	oldParentChartAnnotation    = "orkestra/parent-chart"
	oldOwnerLabel               = "owner"
	oldHeritageLabel            = "heritage"
	oldChartLabel               = "chart"
)

// Labels select the objects of a group.
func Labels(group string) map[string]string {
	return map[string]string{v1alpha1.OwnerLabel: LabelValue(group), v1alpha1.HeritageLabel: v1alpha1.Heritage}
}

// OldLabels select the releases that an early Orkestra made for a group.
func OldLabels(group string) map[string]string {
	return map[string]string{oldOwnerLabel: LabelValue(group), oldHeritageLabel: v1alpha1.Heritage}
}

// Owner returns the owner label of an object that belongs to a group, and otherwise "".
func Owner(obj metav1.Object) string {
	switch labels := obj.GetLabels(); v1alpha1.Heritage {
	case labels[v1alpha1.HeritageLabel]:
		return labels[v1alpha1.OwnerLabel]
	case labels[oldHeritageLabel]:
		return labels[oldOwnerLabel]
	}
	return ""
}

// CheckOwner refuses a HelmRelease that is not the group's.
func CheckOwner(group string, release metav1.Object) error {
	key := release.GetNamespace() + "/" + release.GetName()
	switch owner := Owner(release); owner {
	case LabelValue(group):
		return nil
	case "":
		return Refuse("HelmRelease %s exists and belongs to no group; remove it, or label it %s=%s and %s=%s to hand it over",
			key, v1alpha1.OwnerLabel, LabelValue(group), v1alpha1.HeritageLabel, v1alpha1.Heritage)
	default:
		return Refuse("HelmRelease %s belongs to group %q; use another release.releaseName or namespace", key, owner)
	}
}

// OrkestraSuccess returns the last spec that Orkestra rolled out in full, or nil if it left none.
func OrkestraSuccess(group *v1alpha1.ApplicationGroup) (*v1alpha1.ApplicationGroupSpec, error) {
	for _, key := range []string{v1alpha1.LastSuccessfulAnnotation, OldLastSuccessfulAnnotation} {
		text, found := group.Annotations[key]
		if !found {
			continue
		}
		var spec v1alpha1.ApplicationGroupSpec
		err := errors.New("it is not the JSON of a spec")
		if json.Unmarshal([]byte(text), &spec) == nil {
			err = ValidateSpec(&spec).Err()
		}
		if err != nil {
			return nil, &Refusal{fmt.Sprintf("annotation %s cannot be read, so nothing was changed or removed: %v", key, err)}
		}
		return &spec, nil
	}
	return nil, nil
}

// Known returns the inventory plus those of the group's labelled HelmReleases that its spec, or Orkestra's last
// success, accounts for. Orkestra never removed a dropped application, so any other may well be in use.
// In the result, Deployed says whether the HelmRelease does exist.
func Known(group *v1alpha1.ApplicationGroup, record *Record, labelled map[string]*helmv2.HelmRelease) Inventory {
	apps := slices.Clone(group.Spec.Applications)
	if last, _ := OrkestraSuccess(group); last != nil {
		apps = append(apps, last.Applications...)
	}
	apps = slices.DeleteFunc(apps, func(app v1alpha1.Application) bool { return app.Spec == nil })

	found, owners := Inventory{}, map[string]v1alpha1.Application{}
	for key, release := range labelled {
		j := slices.IndexFunc(apps, func(app v1alpha1.Application) bool { return accountsFor(app, release) })
		if j >= 0 && CheckOwner(group.Name, release) == nil && record.Inventory[key] == nil {
			found[key], owners[key] = adopted(apps[j], release), apps[j]
		}
	}
	link(found, owners)
	good := byKey(record.Good.All())
	for key, entry := range record.Inventory {
		checked := *entry
		checked.Deployed, checked.good = labelled[key] != nil, good[key] != nil
		checked.dropped = !slices.ContainsFunc(apps, func(app v1alpha1.Application) bool { return app.Name == entry.App })
		found[key] = &checked
	}
	return found
}

func parentChart(release *helmv2.HelmRelease) string {
	return cmp.Or(release.Annotations[v1alpha1.ParentChartAnnotation], release.Annotations[oldParentChartAnnotation])
}

func accountsFor(app v1alpha1.Application, release *helmv2.HelmRelease) bool {
	if app.Spec.Release.TargetNamespace != release.Namespace {
		return false
	}
	name := cmp.Or(app.Spec.Release.ReleaseName, dnsName(app.Spec.Chart.Name))
	if name == cmp.Or(release.Annotations[v1alpha1.SplitAnnotation], release.Name) {
		return true
	}
	return app.Name == cmp.Or(release.Annotations[v1alpha1.ApplicationAnnotation], parentChart(release),
		release.Labels[oldChartLabel])
}

func adopted(app v1alpha1.Application, release *helmv2.HelmRelease) *Entry {
	entry := &Entry{Deployed: true, Release: Release{
		Namespace: release.Namespace, Name: release.Name, HelmName: release.GetReleaseName(), App: app.Name,
		Subchart: release.Annotations[v1alpha1.SubchartAnnotation], SplitFrom: release.Annotations[v1alpha1.SplitAnnotation],
		Keep: release.Annotations[v1alpha1.PruneAnnotation] == "false",
	}}
	if chart := release.Spec.Chart; chart != nil {
		entry.Chart = Chart{Name: chart.Spec.Chart, Version: chart.Spec.Version, Source: Source{Staged: entry.SplitFrom != ""}}
	}
	if parentChart(release) != "" && entry.SplitFrom == "" {
		entry.ForeignSplit, entry.Subchart = true, release.Name
		for _, subchart := range app.Spec.Subcharts {
			if subchartName(app.Name, subchart.Name) == release.Name || dnsName(subchart.Name) == entry.HelmName {
				entry.Subchart = subchart.Name
			}
		}
	}
	alone := v1alpha1.ApplicationGroupSpec{Applications: []v1alpha1.Application{{Name: app.Name, Spec: app.Spec}}}
	if len(ValidateSpec(&alone)) == 0 {
		entry.Options, entry.Workflow = app.Spec.Release, app.Spec.Workflow
		for _, executor := range entry.Workflow {
			entry.Launched = append(entry.Launched, executor.Name)
		}
	}
	return entry
}

// link gives adopted releases the edges of their applications, so that they can be removed in order.
func link(found Inventory, owners map[string]v1alpha1.Application) {
	byApp := map[string][]*Release{}
	for _, release := range found.Releases() {
		byApp[release.App] = append(byApp[release.App], release)
	}
	edges := graph{}
	for key, entry := range found {
		var parts []Part
		for _, sibling := range byApp[entry.App] {
			parts = append(parts, Part{Subchart: sibling.Subchart})
		}
		order, _ := partOrder(owners[key], parts) // a faulty order is no order
		before := order.ancestors(entry.Subchart)
		for _, sibling := range byApp[entry.App] {
			if before[sibling.Subchart] {
				edges[key] = append(edges[key], sibling.Key())
			}
		}
		for _, dependency := range owners[key].Dependencies {
			for _, release := range byApp[dependency] {
				edges[key] = append(edges[key], release.Key())
			}
		}
	}
	if edges.cycle() == nil {
		for key, entry := range found {
			entry.After = edges[key]
		}
	}
}
