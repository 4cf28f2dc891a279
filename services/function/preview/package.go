package preview

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/observe"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// PackageChange is the effect of a change to a Package.
type PackageChange struct {
	// Package is its namespace/name.
	Package string `json:"package"`
	// MaxInFlight is how many Functions move at a time.
	MaxInFlight int `json:"maxInFlight"`
	// Course is how its rollout would go.
	Course rollout.Course `json:"-"`
	// Problem is why the rollout would not start.
	Problem *Finding `json:"problem,omitempty"`
	// Functions are its users, in the order in which a staged rollout moves them.
	Functions []FunctionChange `json:"functions"`
}

// Package previews applying proposed, whose namespace must be set, to the end of its rollout.
func Package(ctx context.Context, reader client.Reader, proposed *v1alpha1.Package) (PackageChange, error) {
	key := client.ObjectKeyFromObject(proposed)
	var functions []v1alpha1.Function
	claimants := map[string][]plan.Input{}
	err := observe.EachFunction(ctx, reader, func(fn *v1alpha1.Function) {
		if fn.PackageKey() == key {
			functions = append(functions, *fn)
		}
		for _, claim := range plan.Claims(fn) {
			claimants[claim] = append(claimants[claim], peer(fn))
		}
	})
	if err != nil {
		return PackageChange{}, err
	}
	inputs, effects := map[string]plan.Input{}, map[string]FunctionChange{}
	var targets []rollout.Target
	for i := range functions {
		in := plan.Input{Function: &functions[i], Package: proposed}
		if !assumed.Uses(in.Function) {
			continue
		}
		if in.Deployment, err = observe.Deployment(ctx, reader, in.Function); err != nil {
			return PackageChange{}, err
		}
		for _, claim := range plan.RivalClaims(in.Function) {
			in.Peers = append(in.Peers, claimants[claim]...)
		}
		effect, err := change(in, in.Function)
		if err != nil {
			return PackageChange{}, err
		}
		target := plan.Target(in)
		target.Stalled = effect.Problem != nil && plan.OwnFault(effect.Problem.Reason)
		inputs[target.Name], effects[target.Name], targets = in, effect, append(targets, target)
	}

	policy := rollout.PolicyOf(proposed)
	result := PackageChange{Package: key.String(), MaxInFlight: policy.Cap(len(targets))}
	course := rollout.Forecast(policy, targets, time.Now())
	result.Course = course
	if problem := plan.CheckImage(proposed); problem != nil {
		result.Problem = &Finding{problem.Reason, problem.Message}
	} else if course.Held() {
		result.Problem = &Finding{course.Outcome.Reason, course.Outcome.Message}
	}

	for _, target := range rollout.Order(targets) {
		in, effect := inputs[target.Name], effects[target.Name]
		in.Hold = result.Problem != nil
		if in.Hold {
			if effect, err = change(in, in.Function); err != nil {
				return PackageChange{}, err
			}
		}
		effect.Wave = target.Wave
		result.Functions = append(result.Functions, effect)
	}
	return result, nil
}
