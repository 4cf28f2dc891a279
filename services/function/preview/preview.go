// Package preview says what the operator would do with a Function or a Package,
// by running the operator's own planning code. It writes nothing.
//
// It reads neither Secrets nor the operator's flags. Problems with those are
// known only as far as the status of a stored Function reports them.
package preview

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/observe"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// Action is what happens to a Function's Deployment.
type Action string

// The actions.
const (
	// None leaves it as it is, because it is right.
	None Action = "None"
	// Create makes it.
	Create Action = "Create"
	// Update changes it, such as its replicas, and restarts no pod.
	Update Action = "Update"
	// Restart changes its pod template.
	Restart Action = "Restart"
	// Blocked leaves it as it is, because the Function is stalled or suspended.
	Blocked Action = "Blocked"
)

// Finding is a problem or a warning.
type Finding struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// FunctionChange is the effect of a change on one Function.
type FunctionChange struct {
	// Function is its namespace/name.
	Function string `json:"function"`
	Action   Action `json:"action"`
	// Image is the Package image that it runs afterwards.
	Image string `json:"image,omitempty"`
	// Wave orders it in a Package's rollout.
	Wave int `json:"wave,omitempty"`
	// Problem is why it is Blocked.
	Problem  *Finding  `json:"problem,omitempty"`
	Warnings []Finding `json:"warnings,omitempty"`
}

// assumed stands in for the operator's flags.
var assumed = plan.Settings{
	Pulsar:                  plan.Pulsar{ServiceURL: "shared"},
	AuthNamespaces:          plan.Namespaces{"*"},
	SharedPackageNamespaces: plan.Namespaces{"*"},
}

// unseenProblems are the reasons that depend on what a preview does not read.
var unseenProblems = []string{
	v1alpha1.ReasonServiceURLMissing, v1alpha1.ReasonCredentialsUnusable, v1alpha1.ReasonPackageNotShared,
	v1alpha1.ReasonSecretConflict, v1alpha1.ReasonSecretRefused, v1alpha1.ReasonCredentialsWithheld,
}

// Function previews applying proposed, whose namespace must be set. As with
// kubectl apply, a proposal without replicas keeps the stored number.
func Function(ctx context.Context, reader client.Reader, proposed *v1alpha1.Function) (FunctionChange, error) {
	var stored *v1alpha1.Function
	var peers []plan.Input
	err := observe.EachFunction(ctx, reader, func(fn *v1alpha1.Function) {
		if client.ObjectKeyFromObject(fn) == client.ObjectKeyFromObject(proposed) {
			stored = fn
		} else if fn.Subscription() == proposed.Subscription() {
			peers = append(peers, peer(fn))
		}
	})
	if err != nil {
		return FunctionChange{}, err
	}
	proposed = proposed.DeepCopy()
	if stored != nil {
		proposed.UID = stored.UID
		if proposed.Spec.Replicas == nil {
			proposed.Spec.Replicas = stored.Spec.Replicas
		}
	}
	in, err := observe.Workload(ctx, reader, proposed)
	if err != nil {
		return FunctionChange{}, err
	}
	in.Peers, in.Hold = peers, in.Package != nil && rollout.PolicyOf(in.Package).Staged()
	return change(in, stored)
}

// peer goes by the status, since a preview reads no config Secret.
func peer(fn *v1alpha1.Function) plan.Input {
	return plan.Input{Function: fn.DeepCopy(), Started: fn.Status.Replicas > 0}
}

// change plans one Function. stored is that Function as the cluster has it, or nil.
func change(in plan.Input, stored *v1alpha1.Function) (FunctionChange, error) {
	in = withStandIns(in)
	if stored != nil && in.Deployment != nil && in.Deployment.Spec.Template.Annotations[v1alpha1.ConfigDigestAnnotation] != "" {
		// The real digest is keyed. Give the Deployment the one that the stand-ins yield.
		in.Deployment = in.Deployment.DeepCopy()
		plan.SwapDigest(in.Deployment, plan.Digest(withStandIns(plan.Input{Function: stored})))
	}
	steps := plan.Function(in)
	if steps.Blocked == nil {
		steps.Blocked = unseenProblem(stored, in.Function)
	}

	result := FunctionChange{
		Function: client.ObjectKeyFromObject(in.Function).String(), Action: None, Image: steps.Image,
		Warnings: findings(plan.Warnings(in)),
	}
	switch {
	case steps.Blocked != nil:
		result.Action, result.Problem = Blocked, &Finding{steps.Blocked.Reason, steps.Blocked.Message}
		result.Image = plan.HeldImage(in.Function, in.Deployment)
	case steps.Create != nil:
		result.Action = Create
	case steps.Patch != nil:
		restarts, err := plan.Restarts(in.Deployment, steps.Patch)
		result.Action = Update
		if restarts {
			result.Action = Restart
		}
		return result, err
	}
	return result, nil
}

func withStandIns(in plan.Input) plan.Input {
	in.Settings, in.FreshKey = assumed, []byte("preview")
	if ref := in.Function.Spec.PulsarSecretRef; ref != nil {
		in.Credentials = &corev1.Secret{Data: map[string][]byte{v1alpha1.AuthParamsKey: []byte(ref.Name)}}
	}
	return in
}

func unseenProblem(stored, proposed *v1alpha1.Function) *status.Outcome {
	if stored == nil || stored.PackageKey() != proposed.PackageKey() ||
		!equality.Semantic.DeepEqual(stored.Spec.PulsarSecretRef, proposed.Spec.PulsarSecretRef) {
		return nil
	}
	if outcome := status.Of(stored.Status.Conditions); slices.Contains(unseenProblems, outcome.Reason) {
		return &outcome
	}
	return nil
}

func findings(warnings []plan.Warning) []Finding {
	var all []Finding
	for _, warning := range warnings {
		all = append(all, Finding{warning.Reason, warning.Message})
	}
	return all
}
