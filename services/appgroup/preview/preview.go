// Package preview tells what the operator would do with an ApplicationGroup, using the operator's own code.
// It writes nothing, and what its results encode holds no values.
package preview

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/finding"
	"github.com/quintet-dev/quintet/pkg/served"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/helmchart"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
	"github.com/quintet-dev/quintet/services/appgroup/internal/survey"
)

// Refusal is the error of Plan for a group that the operator would stall.
type Refusal = plan.Refusal

// Check returns the mistakes that show without a cluster or a chart.
func Check(group *v1alpha1.ApplicationGroup) []finding.Finding { return plan.Validate(group) }

// Action is what would happen to a release.
type Action string

// The actions. Keep is for a release that the spec drops and that is marked to be kept.
const (
	Install Action = "install"
	Upgrade Action = "upgrade"
	Leave   Action = "leave"
	Prune   Action = "prune"
	Keep    Action = "keep"
)

// Step is one release's part in a rollout.
type Step struct {
	// Wave counts from 1. A step waits only for steps of lower waves.
	Wave        int    `json:"wave"`
	Action      Action `json:"action"`
	Application string `json:"application"`
	Subchart    string `json:"subchart,omitempty"`
	// Release is the HelmRelease, as namespace/name, and After has those that an install of it waits for.
	Release string   `json:"release"`
	After   []string `json:"after,omitempty"`
	// From and To are chart versions.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Fields names the fields of the HelmRelease's spec that an upgrade changes.
	Fields []string `json:"fields,omitempty"`
	// Jobs names the executors that would run, which they do even if the release is left as it is.
	Jobs []string `json:"jobs,omitempty"`
}

// Result is what applying a group would do.
type Result struct {
	Group string `json:"group"`
	// Changes is false if no release would be written and no Job would run.
	Changes  bool     `json:"changes"`
	Steps    []Step   `json:"steps"`
	Warnings []string `json:"warnings,omitempty"`
	// Releases are for rendering, and are never encoded.
	Releases []ReleaseChange `json:"-"`
}

// Cluster is where a preview looks.
type Cluster struct {
	// Reader has no cache, and knows core Kubernetes, ApplicationGroups and HelmReleases. It must be allowed to
	// read the operator's Secrets and the charts' credentials, and to list Secrets in the target namespaces.
	Reader client.Reader
	// Namespace is the operator's.
	Namespace string
	// Discovery tells the templates of a split chart what the cluster serves. Without it they see Helm's defaults.
	Discovery discovery.DiscoveryInterface
}

// Plan returns what applying the group would do. It reads the charts' repositories, as the operator does.
func Plan(ctx context.Context, cluster Cluster, given *v1alpha1.ApplicationGroup) (*Result, error) {
	surveyor := survey.Surveyor{Reader: cluster.Reader, Namespace: cluster.Namespace, PruneRelease: releasePruner(ctx, cluster.Reader)}
	if cluster.Discovery != nil {
		surveyor.Cluster = func() (helmchart.Cluster, error) { return helmchart.Discover(cluster.Discovery) }
	}
	stored := &v1alpha1.ApplicationGroup{}
	if err := cluster.Reader.Get(ctx, client.ObjectKey{Name: given.Name}, stored); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("read the group: %w", err)
	}
	if stored.DeletionTimestamp != nil {
		return nil, plan.Refuse("group %q is being deleted", given.Name)
	}
	group := applied(stored, given)
	record, _, err := surveyor.Record(ctx, group)
	if err != nil {
		return nil, err
	}

	previous := record.Forward
	var parts []split.Part
	if record.Generation == group.Generation {
		record.HandleRetry(group)
	} else {
		proposal, err := surveyor.Propose(ctx, group, record)
		if err != nil {
			return nil, err
		}
		record.Begin(group, proposal.Plan, proposal.Known)
		parts = slices.Concat(slices.Collect(maps.Values(proposal.Parts))...)
	}
	labelled, err := surveyor.Labelled(ctx, group.Name)
	if err != nil {
		return nil, err
	}

	result := &Result{Group: group.Name, Warnings: slices.Clone(record.Plan.Warnings)}
	result.addSteps(surveyor.Site(group.Name), record, labelled, parts)
	if record.Forward == previous {
		// The same spec starts no rollout, whatever became of the last one.
		result.Releases = nil
		for i, step := range result.Steps {
			step.Action, step.To, step.Fields, step.Jobs = Leave, step.From, nil, nil
			result.Steps[i] = step
		}
	} else if warning := record.Plan.RollbackWarning(); warning != "" {
		result.Warnings = append(result.Warnings, warning)
	}
	result.Changes = slices.ContainsFunc(result.Steps, func(step Step) bool {
		return len(step.Jobs) > 0 || (step.Action != Leave && step.Action != Keep)
	})
	if suspend.Requested(group) {
		result.Warnings = append(result.Warnings, "the group is suspended, so nothing happens until it is resumed")
	}
	return result, nil
}

// releasePruner drops the fields that the cluster's Flux lacks. It is nil if the caller may not read the CRD.
func releasePruner(ctx context.Context, reader client.Reader) func(map[string]any) {
	stored, crd := &unstructured.Unstructured{}, &apiextensionsv1.CustomResourceDefinition{}
	stored.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	if reader.Get(ctx, client.ObjectKey{Name: "helmreleases." + helmv2.GroupVersion.Group}, stored) != nil ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, crd) != nil {
		return nil
	}
	if api, usable, _ := served.FromCRD(crd, helmv2.GroupVersion.Version); usable {
		return api.Prune
	}
	return nil
}

// applied returns the group as the API server would store it. given has the defaults of its schema.
func applied(stored, given *v1alpha1.ApplicationGroup) *v1alpha1.ApplicationGroup {
	group := stored.DeepCopy()
	group.Name, group.Spec, group.Annotations = given.Name, *given.Spec.DeepCopy(), map[string]string{}
	maps.Copy(group.Annotations, stored.Annotations)
	maps.Copy(group.Annotations, given.Annotations)
	if stored.UID == "" || !reflect.DeepEqual(asJSON(group.Spec), asJSON(stored.Spec)) {
		group.Generation++
	}
	return group
}

func asJSON(spec v1alpha1.ApplicationGroupSpec) (tree any) {
	text, _ := json.Marshal(spec)
	_ = json.Unmarshal(text, &tree)
	return tree
}
