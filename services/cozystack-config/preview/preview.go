// Package preview tells what the operator would do with definitions, by running
// its own observing and planning code. It writes nothing.
package preview

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/observe"
	"github.com/quintet-dev/quintet/services/cozystack-config/internal/plan"
)

// RestartTarget mirrors the operator's --restart-* flags. The zero value is their defaults.
type RestartTarget = observe.RestartTarget

// Result is the reach of a change.
type Result struct {
	// Definitions are those given, and the others whose releases would change.
	Definitions []Definition `json:"definitions"`
	// Workloads are those of the restart target that exist.
	Workloads []Workload `json:"workloads,omitempty"`
}

// Definition is what happens to one definition's releases.
type Definition struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Chart string `json:"chart,omitempty"`
	// Outcome is what its conditions would say at first.
	Outcome status.Outcome `json:"outcome"`
	// MaxInFlight is the cap as a count, or zero if all releases move at once.
	MaxInFlight int `json:"maxInFlight,omitempty"`
	// Course is how its rollout would go.
	Course rollout.Course `json:"-"`
	// Moves change chart, in this order.
	Moves []Move `json:"moves,omitempty"`
	// Updates keep their chart and change in other ways.
	Updates []string `json:"updates,omitempty"`
	// Skipped are suspended, and keep another chart.
	Skipped []string `json:"skipped,omitempty"`
	// Warnings say where new content would reach the releases of a staged definition unstaged.
	Warnings []string `json:"warnings,omitempty"`
	// Releases are for rendering. They hold values, and are never encoded.
	Releases []ReleaseChange `json:"-"`
}

// Move is one release's change of chart.
type Move struct {
	// Release is namespace/name.
	Release string `json:"release"`
	From    string `json:"from"`
	Wave    int    `json:"wave"`
	// Idle releases are suspended in Flux, or only being pinned. They move after every wave.
	Idle bool `json:"idle,omitempty"`
	// AtOnce means that it is in the first batch.
	AtOnce bool `json:"atOnce"`
	// Note says whether Flux upgrades a release that is only being pinned or unpinned.
	Note string `json:"note,omitempty"`
}

// Workload says whether a workload restarts.
type Workload struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Restarts  bool   `json:"restarts"`
	// Held says why a restart that is needed would not happen.
	Held string `json:"held,omitempty"`
}

// Changes reports whether any release or workload would change.
func (r Result) Changes() bool {
	return slices.ContainsFunc(r.Definitions, Definition.changes) ||
		slices.ContainsFunc(r.Workloads, func(w Workload) bool { return w.Restarts })
}

func (d Definition) changes() bool { return len(d.Moves)+len(d.Updates) > 0 }

// ChartPending reports whether a stored definition's status is about another chart than it names now.
// An annotation sets the chart's version, so the generation does not tell.
func ChartPending(definition v1alpha1.Definition) bool {
	d, reported := plan.Decode(definition), definition.GetStatus().Chart
	return d.Err == nil && reported != "" && reported != d.Chart.String()
}

// Plan returns what would follow if the proposed definitions were stored. Each is as the API server would store it.
func Plan(ctx context.Context, reader client.Reader, target RestartTarget, proposed ...v1alpha1.Definition) (Result, error) {
	cluster := observe.Cluster{Reader: reader}
	catalog, given, err := catalogWith(ctx, cluster, proposed)
	if err != nil {
		return Result{}, err
	}
	defaults := observe.DefaultRestartTarget
	target = RestartTarget{
		Kind: cmp.Or(target.Kind, defaults.Kind), Namespace: cmp.Or(target.Namespace, defaults.Namespace),
		Name: cmp.Or(target.Name, defaults.Name),
	}
	if err := target.Validate(); err != nil {
		return Result{}, err
	}
	withValues, err := cluster.PlatformValues(ctx)
	if err != nil {
		return Result{}, err
	}

	var result Result
	var affected []*plan.Definition
	for _, d := range given {
		affected = append(affected, catalog.Affected(d)...)
	}
	for _, d := range catalog.Definitions {
		if !slices.Contains(affected, d) {
			continue
		}
		preview, found, err := planReleases(ctx, cluster, catalog, d, withValues)
		if err != nil {
			return Result{}, err
		}
		found.Restarts = len(target.Workloads()) > 0
		preview.Outcome = catalog.Outcome(d, found)
		if slices.Contains(given, d) || preview.changes() {
			result.Definitions = append(result.Definitions, preview)
		}
	}
	result.Workloads, err = planRestarts(ctx, cluster, catalog, target)
	return result, err
}

// catalogWith returns the stored definitions overlaid with proposed, and which of them those are.
func catalogWith(ctx context.Context, cluster observe.Cluster, proposed []v1alpha1.Definition) (*plan.Catalog, []*plan.Definition, error) {
	var objects []v1alpha1.Definition
	for _, kind := range []string{v1alpha1.ApplicationDefinitionKind, v1alpha1.CozystackResourceDefinitionKind} {
		cluster.Kinds = []string{kind}
		stored, err := cluster.Definitions(ctx)
		if err != nil && !meta.IsNoMatchError(err) {
			return nil, nil, err
		}
		objects = append(objects, stored...)
	}
	for _, obj := range proposed {
		objects = append(slices.DeleteFunc(objects, func(stored v1alpha1.Definition) bool {
			return reflect.TypeOf(stored) == reflect.TypeOf(obj) && stored.GetName() == obj.GetName()
		}), obj)
	}
	catalog := plan.NewCatalog(objects)
	given := slices.DeleteFunc(slices.Clone(catalog.Definitions), func(d *plan.Definition) bool { return !slices.Contains(proposed, d.Object) })
	return catalog, given, nil
}

func planReleases(
	ctx context.Context, cluster observe.Cluster, catalog *plan.Catalog, d *plan.Definition, withValues map[string]bool,
) (Definition, plan.Findings, error) {
	preview := Definition{Kind: d.Kind, Name: d.Name}
	if !catalog.Governs(d) {
		return preview, plan.Findings{}, nil
	}
	if d.Policy.MaxInFlight > 0 {
		for _, warning := range d.Unprotected() {
			preview.Warnings = append(preview.Warnings, warning.Message)
		}
	}
	candidates, err := cluster.Candidates(ctx, d)
	if err == nil && len(candidates) == 0 && d.Object.GetStatus().Chart != d.Chart.String() {
		err = preview.addRelease(nil, d.Chart.PatchFor(&helmv2.HelmRelease{}))
	}
	if err != nil && !meta.IsNoMatchError(err) {
		return preview, plan.Findings{}, err
	}
	d, unresolved, err := cluster.Resolve(ctx, d)
	if err != nil || unresolved != nil {
		return preview, plan.Findings{Unresolved: unresolved}, err
	}
	preview.Chart = d.Chart.String()
	fleet := catalog.Fleet(d, time.Time{}, candidates, withValues)
	course := rollout.Forecast(d.Policy, fleet.Targets, time.Now())
	if d.Policy.MaxInFlight > 0 {
		preview.MaxInFlight = d.Policy.Cap(len(fleet.Targets))
	}
	preview.Course, preview.Updates = course, slices.Sorted(slices.Values(fleet.Unsynced))

	from, notes, atOnce := map[string]string{}, map[string]string{}, map[string]bool{}
	for i := range candidates {
		release := &candidates[i]
		name := plan.NameOf(release)
		from[name] = plan.ChartOf(release).String()
		if d.SameContent(release) {
			notes[name] = "no upgrade"
		} else if plan.HasValuesFiles(release) {
			notes[name] = "upgraded even if the version is the same, because of its valuesFiles"
		}
	}
	for _, name := range course.First {
		atOnce[name] = true
	}
	for _, t := range rollout.Order(fleet.Targets) {
		if !t.Current && (t.Suspended || t.Stalled) {
			preview.Skipped = append(preview.Skipped, t.Name)
		} else if !t.Current && !course.Held() {
			preview.Moves = append(preview.Moves, Move{t.Name, from[t.Name], t.Wave, t.Health == health.Idle, atOnce[t.Name], notes[t.Name]})
			// A release that is known only by its chart is also annotated first, which is part of its move.
			preview.Updates = slices.DeleteFunc(preview.Updates, func(name string) bool { return name == t.Name })
		}
	}
	return preview, plan.Findings{Fleet: fleet, Rollout: course.Status}, preview.addReleases(catalog, candidates, withValues)
}

func planRestarts(ctx context.Context, cluster observe.Cluster, catalog *plan.Catalog, target RestartTarget) ([]Workload, error) {
	config, err := catalog.Config()
	if err != nil {
		return nil, err
	}
	workloads, err := cluster.Workloads(ctx, target)
	var previews []Workload
	for _, workload := range workloads {
		state, _ := config.Restart(workload, workload.Template.Annotations)
		previews = append(previews, Workload{
			Kind: workload.Kind, Namespace: target.Namespace, Name: target.Name, Restarts: state == plan.RestartDue,
			Held: map[plan.RestartState]string{plan.RestartHeld: config.Hold, plan.RestartSuspended: "The workload is suspended"}[state],
		})
	}
	return previews, err
}
