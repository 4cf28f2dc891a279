package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/plan"
	"github.com/quintet-dev/quintet/cli/internal/view"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/preview"
)

func appEnvKind() *kinds.Kind { return kinds.Of(appenv.GroupVersion.WithKind("AppEnv")) }

func (s *session) env() *cobra.Command {
	var operatorNamespace string
	explain := &cobra.Command{
		Use: "explain APP", Short: "Show the layer that each of an app's variables comes from",
		Long:    "Show the layer that each of an app's variables comes from, and no values. APP is an AppEnv's name, or its appName.",
		Example: "  quintet env explain -n mail mailer",
		Args:    takes(1, 1), ValidArgsFunction: s.completeNames(appEnvKind),
		RunE: s.connected(func(ctx context.Context, c *cluster.Cluster, args []string) error {
			app, err := findApp(ctx, c, args[0])
			if err != nil {
				return err
			}
			operator, err := c.Operator(ctx, "appenv", operatorNamespace)
			if err != nil {
				return err
			}
			explanation, err := preview.Explain(ctx, c.Client, plan.EnvOptions(operator), app)
			if err != nil {
				return err
			}
			if operator.Doubt != "" {
				s.errOut.Line(view.Yellow, "warning: %s", operator.Doubt)
			}
			return s.show(explanation, func(screen view.Screen) { printExplanation(screen, app, explanation) })
		}),
	}
	bindOperatorNamespace(explain, &operatorNamespace)
	return parent("env", "Look into an app's variables", s.withOutput(explain))
}

func findApp(ctx context.Context, c *cluster.Cluster, name string) (*appenv.AppEnv, error) {
	if err := c.Require(appEnvKind()); err != nil {
		return nil, err
	}
	app := &appenv.AppEnv{}
	err := c.Client.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, app)
	if !apierrors.IsNotFound(err) {
		return app, err
	}
	var apps appenv.AppEnvList
	if err := c.Client.List(ctx, &apps, client.InNamespace(c.Namespace)); err != nil {
		return nil, err
	}
	switch named := slices.DeleteFunc(apps.Items, func(app appenv.AppEnv) bool { return app.AppName != name }); len(named) {
	case 0:
		return nil, cluster.Missing(appEnvKind(), c.Blank(appEnvKind(), name), err)
	case 1:
		return &named[0], nil
	default:
		return nil, fmt.Errorf("%d AppEnvs have the appName %s; name one of them, such as %s", len(named), name, named[0].Name)
	}
}

func printExplanation(screen view.Screen, app *appenv.AppEnv, explanation preview.Explanation) {
	rows := [][]any{view.Headings("VARIABLE", "LAYER", "SOURCE", "NOTE")}
	for _, variable := range explanation.Variables {
		source := map[appenv.Layer]string{
			appenv.LayerApp:       "AppEnv " + app.Name,
			appenv.LayerUser:      "UserEnv " + app.UserNamespace() + "/" + variable.Source,
			appenv.LayerSystem:    "SystemEnv " + variable.Source,
			appenv.LayerSecret:    "Secret " + variable.Source,
			appenv.LayerConfigMap: "ConfigMap " + variable.Source,
		}[variable.Layer]
		var notes []string
		if variable.Overrides != "" {
			notes = append(notes, "hides SystemEnv "+variable.Overrides)
		}
		if variable.Problem != "" {
			notes = append(notes, variable.Problem)
		}
		if slices.Contains(explanation.Pending, variable.EnvName) {
			notes = append(notes, "not delivered yet")
		}
		rows = append(rows, []any{variable.EnvName, variable.Layer, source, strings.Join(notes, "; ")})
	}
	screen.Table("", rows)
	if !explanation.OwnerTrusted {
		screen.Line(view.Faint, "No UserEnv applies, as the namespace %s is not labelled %s=%s.", app.Namespace, appenv.OwnerLabel, app.AppOwner)
	}
}
