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
	// Problem is why the rollout would not start.
	Problem *Finding `json:"problem,omitempty"`
	// Functions are its users, in the order in which a staged rollout moves them.
	Functions []FunctionChange `json:"functions"`
}

// Package previews applying proposed, whose namespace must be set, to the end of its rollout.
func Package(ctx context.Context, reader client.Reader, proposed *v1alpha1.Package) (PackageChange, error) {
	key := client.ObjectKeyFromObject(proposed)
	var functions []v1alpha1.Function
	claimants := map[string][]v1alpha1.Function{}
	err := observe.EachFunction(ctx, reader, func(fn *v1alpha1.Function) {
		if fn.PackageKey() == key {
			functions = append(functions, *fn)
		}
		for _, claim := range plan.Claims(fn) {
			claimants[claim] = append(claimants[claim], *fn)
		}
	})
	if err != nil {
		return PackageChange{}, err
	}
	users, err := observe.Users(ctx, reader, assumed, functions)
	if err != nil {
		return PackageChange{}, err
	}

	policy, targets := rollout.PolicyOf(proposed), plan.Targets(proposed, users)
	result := PackageChange{Package: key.String(), MaxInFlight: policy.Cap(len(targets))}
	slot := &rollout.Mark{}
	if decision := rollout.Decide(policy, targets, time.Now()); proposed.Image() == "" ||
		decision.Phase == rollout.Invalid || decision.Phase == rollout.Suspended || decision.Phase == rollout.Halted {
		outcome := plan.PackageOutcome(proposed, users, decision)
		result.Problem, slot = &Finding{outcome.Reason, outcome.Message}, nil
	}

	byName := make(map[string]plan.User, len(users))
	for _, user := range users {
		byName[user.Name()] = user
	}
	for _, target := range rollout.Order(targets) {
		user := byName[target.Name]
		in := plan.Input{Function: user.Function, Package: proposed, Deployment: user.Deployment, Slot: slot}
		for _, claim := range plan.RivalClaims(user.Function) {
			in.Peers = append(in.Peers, claimants[claim]...)
		}
		effect, err := change(in, user.Function)
		if err != nil {
			return PackageChange{}, err
		}
		effect.Wave = target.Wave
		result.Functions = append(result.Functions, effect)
	}
	return result, nil
}
