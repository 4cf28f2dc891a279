package preview

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/overlay"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/observe"
	"github.com/quintet-dev/quintet/services/appenv/internal/olares"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// catalog lists each scope's sources once, and lays the proposed ones over them.
type catalog struct {
	client.Reader
	scopes map[string][]plan.Source
	// touched holds the proposed sources and those that they replace, whose envName may differ.
	touched []plan.Source
}

func (c *catalog) observer(options Options) observe.Observer {
	data := overlay.Reader{Reader: c.Reader}
	for _, source := range c.touched {
		data.Objects = append(data.Objects, source.Object)
	}
	return observe.Observer{
		Reader: c.Reader, SystemEnvs: c.lookup, UserEnvs: c.lookup, Data: data,
		TrustOwner: options.TrustAppOwner, Olares: olares.Options{Served: true}, FluxServed: true,
	}
}

func (c *catalog) lookup(ctx context.Context, namespace string, _ []string) ([]plan.Source, error) {
	if sources, listed := c.scopes[namespace]; listed {
		return sources, nil
	}
	sources, err := observe.ListSources(ctx, c.Reader, namespace)
	if err != nil {
		return nil, err
	}
	if c.scopes == nil {
		c.scopes = map[string][]plan.Source{}
	}
	c.scopes[namespace] = sources
	return sources, nil
}

func (c *catalog) propose(ctx context.Context, source *plan.Source) error {
	if source.Key.HoldsData() {
		c.touched = append(c.touched, *source)
		return nil
	}
	scope, err := c.lookup(ctx, source.Key.Namespace, nil)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(scope, func(s plan.Source) bool { return s.Key == source.Key }); i >= 0 {
		c.touched = append(c.touched, scope[i])
		scope = slices.Delete(scope, i, i+1)
	}
	c.scopes[source.Key.Namespace], c.touched = append(scope, *source), append(c.touched, *source)
	return nil
}

// addReached adds to the proposed AppEnvs the stored ones that refer to a touched source.
func (c *catalog) addReached(ctx context.Context, proposed []*v1alpha1.AppEnv) ([]*v1alpha1.AppEnv, error) {
	if len(c.touched) == 0 {
		return proposed, nil
	}
	var stored v1alpha1.AppEnvList
	// Whoever uses only the staged label may have no AppEnvs, or no right to list them.
	needed := slices.ContainsFunc(c.touched, func(s plan.Source) bool { return forApps(&s) })
	if err := c.List(ctx, &stored); err != nil && needed && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("list AppEnvs: %w", err)
	}
	all := proposed
	for i := range stored.Items {
		env := &stored.Items[i]
		replaces := func(other *v1alpha1.AppEnv) bool { return other.Namespace == env.Namespace && other.Name == env.Name }
		if slices.ContainsFunc(c.touched, func(s plan.Source) bool { return refersTo(env, &s) }) && !slices.ContainsFunc(proposed, replaces) {
			all = append(all, env)
		}
	}
	return all, nil
}

// forApps reports whether AppEnvs can take values from a source.
func forApps(s *plan.Source) bool { return !s.Key.HoldsData() || observe.Labelled(s.Object) }

func refersTo(env *v1alpha1.AppEnv, s *plan.Source) bool {
	if s.Key.HoldsData() {
		return slices.Contains(plan.DataReferences(env), s.Key)
	}
	return slices.Contains(plan.References(env), s.EnvName) && (s.Key.Namespace == "" || s.Key.Namespace == env.UserNamespace())
}
