package plan

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/pkg/overlay"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	grouppreview "github.com/quintet-dev/quintet/services/appgroup/preview"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	storepreview "github.com/quintet-dev/quintet/services/helmapp/preview"
)

// previews each take all the objects of one operator.
var previews = []struct {
	name    string
	preview func(Planner, context.Context, []*Object, *Result) error
}{
	{"appenv", Planner.previewEnv},
	{"appgroup", Planner.previewGroups},
	{"cozystack-config", Planner.previewDefinitions},
	{"function", Planner.previewFunctions},
	{"helmapp", Planner.previewStore},
}

func (p Planner) installation(ctx context.Context, name string, result *Result) (cluster.Operator, error) {
	operator, err := p.Operator(ctx, name, p.OperatorNamespace)
	if operator.Doubt != "" && !slices.Contains(result.Warnings, operator.Doubt) {
		result.Warnings = append(result.Warnings, operator.Doubt)
	}
	return operator, err
}

// typedAs returns those objects that are a T.
func typedAs[T any](objects []*Object) (typed []T) {
	for _, obj := range objects {
		if match, ok := obj.typed.(T); ok {
			typed = append(typed, match)
		}
	}
	return typed
}

// find returns an object of the input, or else an empty one.
func find(objects []*Object, kind, namespace, name string) *Object {
	for _, obj := range objects {
		if obj.Kind == kind && obj.Namespace == namespace && obj.Name == name {
			return obj
		}
	}
	return &Object{}
}

// EnvOptions returns the flags of the appenv operator that its previews depend on.
func EnvOptions(operator cluster.Operator) envpreview.Options {
	trusted, _ := strconv.ParseBool(operator.Flags["trust-app-owner"]) // false if the flag is not given
	return envpreview.Options{TrustAppOwner: trusted}
}

func (p Planner) previewEnv(ctx context.Context, objects []*Object, result *Result) error {
	// A Secret that is no source can be planned where there is no operator.
	if !p.Serves(kinds.Of(appenv.GroupVersion.WithKind("AppEnv"))) &&
		!slices.ContainsFunc(objects, func(o *Object) bool { return envpreview.IsSource(o.typed) }) {
		result.Env = &envpreview.Result{}
		return nil
	}
	operator, err := p.installation(ctx, "appenv", result)
	if err != nil {
		return err
	}
	options := EnvOptions(operator)
	for _, obj := range objects {
		if obj.RolledBack != nil {
			options.RolledBack = append(options.RolledBack, obj.typed)
		}
	}
	reach, err := envpreview.Plan(ctx, p.Client, options, typedAs[client.Object](objects)...)
	for _, source := range reach.Sources {
		find(objects, source.Kind, source.Namespace, source.Name).forecast(source.Course)
	}
	result.Env = &reach
	return err
}

func (p Planner) previewGroups(ctx context.Context, objects []*Object, result *Result) error {
	operator, err := p.installation(ctx, "appgroup", result)
	if err != nil {
		return err
	}
	site := grouppreview.Cluster{Reader: p.Client, Namespace: operator.Namespace, Discovery: p.Discovery}
	for _, obj := range objects {
		if obj.Group, err = grouppreview.Plan(ctx, site, obj.typed.(*appgroup.ApplicationGroup)); err != nil {
			return fmt.Errorf("%s: %w", obj.title(), err)
		}
	}
	return nil
}

func (p Planner) previewDefinitions(ctx context.Context, objects []*Object, result *Result) error {
	operator, err := p.installation(ctx, "cozystack-config", result)
	if err != nil {
		return err
	}
	flags := operator.Flags
	target := cozypreview.RestartTarget{
		Kind: flags["restart-kind"], Namespace: flags["restart-namespace"], Name: flags["restart-name"],
	}
	reach, err := cozypreview.Plan(ctx, p.Client, target, typedAs[cozystack.Definition](objects)...)
	for i := range reach.Definitions {
		definition := &reach.Definitions[i]
		obj := find(objects, definition.Kind, "", definition.Name)
		// The annotation, or the chart's source, can name another version with no change to the spec.
		if obj.RolledBack != nil && obj.RolledBack.Title == definition.Chart {
			definition.Moves, definition.Updates, definition.Skipped = nil, nil, nil
		} else {
			obj.RolledBack = nil
		}
		obj.forecast(definition.Course)
	}
	result.Definitions = &reach
	return err
}

func (p Planner) previewFunctions(ctx context.Context, objects []*Object, _ *Result) error {
	reader := overlay.Reader{Reader: p.Client, Objects: typedAs[client.Object](objects)}
	listed := map[[2]string]*functionpreview.FunctionChange{} // by Package and Function
	for _, obj := range objects {
		if pkg, ok := obj.typed.(*function.Package); ok {
			change, err := functionpreview.Package(ctx, reader, pkg)
			if err != nil {
				return fmt.Errorf("%s: %w", obj.title(), err)
			}
			obj.Package = &change
			obj.forecast(change.Course)
			for i, user := range change.Functions {
				listed[[2]string{change.Package, user.Function}] = &change.Functions[i]
			}
		}
	}
	for _, obj := range objects {
		if fn, ok := obj.typed.(*function.Function); ok {
			change, err := functionpreview.Function(ctx, reader, fn)
			if err != nil {
				return fmt.Errorf("%s: %w", obj.title(), err)
			}
			entry := listed[[2]string{fn.PackageKey().String(), change.Function}]
			if entry == nil {
				obj.Function = &change
				continue
			}
			// By itself a Function waits for its turn in a staged rollout. Its Package's preview looks to the end.
			if entry.Action == functionpreview.Restart && change.Action != functionpreview.Blocked {
				change.Action, change.Image = entry.Action, entry.Image
			}
			change.Wave = entry.Wave
			*entry = change
		}
	}
	return nil
}

func (p Planner) previewStore(ctx context.Context, objects []*Object, _ *Result) (err error) {
	reader := overlay.Reader{Reader: p.Client, Objects: typedAs[client.Object](objects)}
	for _, obj := range objects {
		switch typed := obj.typed.(type) {
		case *helmapp.HelmApplication:
			obj.App = &storepreview.App{}
			*obj.App, err = storepreview.ForApp(ctx, reader, typed)
		case *helmapp.HelmApplicationVersion:
			obj.Version = &storepreview.Version{}
			*obj.Version, err = storepreview.ForVersion(ctx, reader, typed)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", obj.title(), err)
		}
	}
	return nil
}
