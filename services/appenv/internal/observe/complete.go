package observe

import (
	"context"
	"slices"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// Complete answers from cached, but fails with a conflict while live has a name that cached lacks. An app that is
// created together with its source would otherwise start without the value, and then be restarted to get it.
func Complete(cached, live Lookup) Lookup {
	return func(ctx context.Context, namespace string, envNames []string) ([]plan.Source, error) {
		sources, err := cached(ctx, namespace, envNames)
		missing := slices.DeleteFunc(slices.Clone(envNames), func(name string) bool {
			return slices.ContainsFunc(sources, func(s plan.Source) bool { return s.EnvName == name })
		})
		if err != nil || len(missing) == 0 {
			return sources, err
		}
		unseen, err := live(ctx, namespace, missing)
		if len(unseen) > 0 {
			return nil, guard.ErrStale
		}
		return sources, err
	}
}
