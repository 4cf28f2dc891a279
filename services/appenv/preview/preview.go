// Package preview tells what the operator would do, by running its own observing and planning code.
// It writes nothing, and no result holds a value.
package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// AddToScheme registers the types that this package reads.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), olares.AddToScheme(scheme), helmv2.AddToScheme(scheme))
}

// Options mirror the operator's flags. The zero value is their defaults.
type Options struct {
	TrustAppOwner bool
	// RolledBack are the proposed sources whose content was rolled back, and reaches nobody.
	RolledBack []client.Object
}

func (o Options) rolledBack(source *plan.Source) bool {
	return slices.Contains(o.RolledBack, source.Object)
}

// Result is the reach of a change.
type Result struct {
	Sources []Source `json:"sources"`
	// Apps are those whose values would differ, or be held back, in the order of a staged rollout.
	Apps []App `json:"apps,omitempty"`
}

// Source is one proposed SystemEnv, UserEnv, Secret or ConfigMap.
type Source struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Staged means that its apps move by its rollout annotations, not all at once.
	Staged bool `json:"staged,omitempty"`
	// Course is how its rollout would go.
	Course rollout.Course `json:"-"`
	// Fault says why no app would get its value.
	Fault *status.Outcome `json:"fault,omitempty"`
}

// App is what happens to one AppEnv, or to a workload that reads a staged source, whose Name is Kind/name.
type App struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Wave      int    `json:"wave"`
	// Idle apps prove nothing by moving, as nothing of theirs restarts or runs. They go after every wave.
	Idle bool `json:"idle,omitempty"`
	// Changed names the variables that get another value.
	Changed []string `json:"changed"`
	// Restarts names the targets that restart, as Kind/name.
	Restarts []string `json:"restarts,omitempty"`
	// Deferred names the targets that restart later, since they are stopped, busy or suspended.
	Deferred []string `json:"deferred,omitempty"`
	// Held says why the app would keep its present values.
	Held *status.Outcome `json:"held,omitempty"`
}

// Changes reports whether any app would get other values.
func (r Result) Changes() bool {
	return slices.ContainsFunc(r.Apps, func(app App) bool { return app.Held == nil })
}

// Plan returns what would follow if the proposed sources and AppEnvs were stored together. Each is as the API
// server would store it. Comparing with what a workload has been given needs the right to read its Secret.
func Plan(ctx context.Context, reader client.Reader, options Options, proposed ...client.Object) (Result, error) {
	sources := &catalog{Reader: reader}
	var result Result
	var given []*plan.Source
	var envs []*v1alpha1.AppEnv
	for _, obj := range proposed {
		if env, ok := obj.(*v1alpha1.AppEnv); ok {
			envs = append(envs, env)
			continue
		}
		source, _ := observe.SourceOf(obj)
		if source == nil {
			return Result{}, fmt.Errorf("%T is not a SystemEnv, a UserEnv, a Secret, a ConfigMap or an AppEnv", obj)
		}
		if err := sources.propose(ctx, source); err != nil {
			return Result{}, err
		}
		given = append(given, source)
	}
	for _, source := range given {
		entry := Source{
			Kind: source.Key.Kind, Namespace: source.Key.Namespace, Name: source.Key.Name,
			Staged: source.Policy.Staged(), Fault: source.Fault(sources.scopes[source.Key.Namespace]),
		}
		if refusal := pin.Refusal(source.Object); refusal != "" {
			entry.Fault = new(status.Stalled(pin.ReasonRefused, "%s", refusal))
		}
		result.Sources = append(result.Sources, entry)
	}

	envs, err := sources.addReached(ctx, envs)
	if err != nil {
		return Result{}, err
	}
	apps, bySource := map[string]App{}, map[*plan.Source][]rollout.Target{}
	var targets []rollout.Target
	for _, env := range envs {
		app, err := resolve(ctx, sources, options, env)
		if err != nil {
			return Result{}, err
		}
		if held := slices.DeleteFunc(app.Changing(), func(s *plan.Source) bool { return !options.rolledBack(s) }); len(held) > 0 {
			app = app.Holding(held)
		}
		for _, source := range given {
			if refersTo(env, source) {
				bySource[source] = append(bySource[source], app.RolloutTarget(source))
			}
		}
		target := rollout.NewTarget(app.Name(), app.Env)
		if changing := app.Changing(); len(changing) > 0 {
			target = app.RolloutTarget(changing[0])
		}
		// An edit of the AppEnv itself can stall it, or add a target, with no value changing.
		effect := describe(app, target)
		if len(effect.Changed) > 0 || ((effect.Held != nil || len(effect.Restarts) > 0) && slices.Contains(proposed, client.Object(env))) {
			targets, apps[target.Name] = append(targets, target), effect
		}
	}
	for i, source := range given {
		if options.rolledBack(source) {
			continue
		}
		moved, err := planStaged(ctx, reader, source.Object, apps)
		if err != nil {
			return Result{}, err
		}
		targets = append(targets, moved...)
		result.Sources[i].Course = rollout.Forecast(source.Policy, append(bySource[source], moved...), time.Now())
	}
	for _, target := range rollout.Order(targets) {
		result.Apps = append(result.Apps, apps[target.Name])
	}
	return result, nil
}

func describe(app *plan.Resolved, target rollout.Target) App {
	result := App{
		Namespace: app.Env.Namespace, Name: app.Env.Name, Wave: target.Wave, Idle: target.Health == health.Idle,
		Changed: app.Changed(), Held: app.Obstacle(),
	}
	if result.Held != nil {
		return result
	}
	for _, target := range app.Restarts() {
		if target.Busy != nil || target.Suspended {
			result.Deferred = append(result.Deferred, target.Name)
		} else {
			result.Restarts = append(result.Restarts, target.Name)
		}
	}
	return result
}

// Explanation says where each of an app's values comes from.
type Explanation struct {
	// OwnerTrusted is false where only SystemEnvs apply.
	OwnerTrusted bool                      `json:"ownerTrusted"`
	Variables    []v1alpha1.VariableStatus `json:"variables"`
	// Pending names the variables whose delivered value is not yet the one that their layer gives.
	Pending []string `json:"pending,omitempty"`
}

// Explain resolves an AppEnv afresh, so it also works where the CRD has no status.
func Explain(ctx context.Context, reader client.Reader, options Options, env *v1alpha1.AppEnv) (Explanation, error) {
	app, err := resolve(ctx, &catalog{Reader: reader}, options, env)
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{OwnerTrusted: app.OwnerTrusted, Variables: app.Layers(), Pending: app.Changed()}, nil
}

func resolve(ctx context.Context, sources *catalog, options Options, env *v1alpha1.AppEnv) (*plan.Resolved, error) {
	snapshot, err := sources.observer(options).Observe(ctx, env)
	if err != nil {
		return nil, err
	}
	return plan.Resolve(snapshot.App), nil
}
