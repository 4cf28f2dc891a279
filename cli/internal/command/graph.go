package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/graph"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/lint"
	"github.com/quintet-dev/quintet/cli/internal/view"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/preview"
)

func groupKind() *kinds.Kind { return kinds.Of(appgroup.GroupVersion.WithKind("ApplicationGroup")) }

func (s *session) graph() *cobra.Command {
	var input files
	cmd := &cobra.Command{
		Use: "graph (NAME | -f FILE|DIR|- [NAME])", Short: "Draw the order of an ApplicationGroup",
		Long:    "Draw the order of an ApplicationGroup that is in the cluster or, with -f and no cluster, in a file.",
		Example: "  quintet graph shop\n  quintet graph -f shop.yaml -o dot | dot -Tsvg > shop.svg",
		Args:    takes(0, 1), ValidArgsFunction: s.completeNames(groupKind),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var name string
			if len(args) > 0 {
				if name, err = groupName(args[0]); err != nil {
					return err
				}
			}
			var group *appgroup.ApplicationGroup
			switch {
			case len(input.paths) > 0:
				group, err = s.groupInFiles(input, name)
			case name != "":
				group, err = s.groupInCluster(cmd.Context(), name)
			default:
				err = usage(cmd)
			}
			if err != nil {
				return err
			}
			drawing := graph.Graph{Group: group.Name}
			if drawing.Nodes, err = preview.Graph(group); err != nil {
				return err
			}
			return s.show(drawing, map[string]func(view.Screen){"text": drawing.Text, "mermaid": drawing.Mermaid, "dot": drawing.DOT}[s.format])
		},
	}
	input.bind(cmd)
	return s.withOutput(cmd, "mermaid", "dot")
}

// groupName reads "NAME" or "applicationgroup/NAME".
func groupName(arg string) (string, error) {
	kind, name, found := strings.Cut(arg, "/")
	if !found {
		return arg, nil
	}
	_, err := kinds.Named(kind, []*kinds.Kind{groupKind()})
	return name, err
}

func (s *session) groupInCluster(ctx context.Context, name string) (*appgroup.ApplicationGroup, error) {
	c, err := cluster.Connect(ctx, s.kube)
	if err == nil {
		err = c.Require(groupKind())
	}
	if err != nil {
		return nil, err
	}
	group := &appgroup.ApplicationGroup{}
	return group, cluster.Missing(groupKind(), c.Blank(groupKind(), name), c.Client.Get(ctx, client.ObjectKey{Name: name}, group))
}

func (s *session) groupInFiles(input files, name string) (*appgroup.ApplicationGroup, error) {
	in, _, err := s.readValid(input, nil)
	if err != nil {
		return nil, err
	}
	var names []string
	var group client.Object
	for _, obj := range in.Objects {
		if obj.Kind == groupKind() && (name == "" || name == obj.GetName()) {
			obj.Kind.Schema().Default(obj.Object)
			if group, err = lint.Typed(obj.Kind, obj.Object); err != nil {
				return nil, err
			}
			names = append(names, obj.GetName())
		}
	}
	switch len(names) {
	case 0:
		return nil, errors.New("the input holds no ApplicationGroup " + name)
	case 1:
		return group.(*appgroup.ApplicationGroup), nil
	}
	return nil, fmt.Errorf("the input holds the groups %v; name one", names)
}
