package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/suspend"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// reference is a kind, and the name of an object or none.
type reference struct {
	kind *kinds.Kind
	name string
}

// parseReferences reads "KIND", "KIND/NAME..." or "KIND NAME...".
func parseReferences(args []string, among []*kinds.Kind) ([]reference, error) {
	var references []reference
	if len(args) > 1 && !strings.Contains(args[0], "/") {
		kind, names := args[0], args[1:]
		args = nil
		for _, name := range names {
			args = append(args, kind+"/"+name)
		}
	}
	for _, arg := range args {
		kindName, name, named := strings.Cut(arg, "/")
		kind, err := kinds.Named(kindName, among)
		if err != nil {
			return nil, err
		}
		if named && (name == "" || strings.Contains(name, "/")) {
			return nil, fmt.Errorf("%q is not KIND/NAME; give a namespace with -n", arg)
		}
		references = append(references, reference{kind, name})
	}
	return references, nil
}

// groupName reads "NAME" or "applicationgroup/NAME".
func groupName(arg string) (string, error) {
	if !strings.Contains(arg, "/") {
		return arg, nil
	}
	references, err := parseReferences([]string{arg}, kinds.All())
	if err != nil {
		return "", err
	}
	if references[0].kind != groupKind() {
		return "", fmt.Errorf("this command takes an ApplicationGroup, and no %s", references[0].kind.Kind)
	}
	return references[0].name, nil
}

func suspendable() []*kinds.Kind { return slices.Concat(kinds.All(), kinds.Targets) }

func (s *session) suspend() *cobra.Command {
	return s.suspension("suspend", "Make the operators leave objects alone", "suspended", "true")
}

func (s *session) resume() *cobra.Command {
	return s.suspension("resume", "Let the operators act on suspended objects again", "resumed", nil)
}

func (s *session) suspension(verb, short, done string, value any) *cobra.Command {
	return s.withOutput(&cobra.Command{
		Use: verb + " KIND/NAME...", Short: short,
		Long:    short + ", by the annotation " + suspend.Annotation + ". A HelmRelease or a workload can be named too.",
		Example: fmt.Sprintf("  quintet %[1]s systemenv/smtp-host\n  quintet %[1]s -n tenant-a helmrelease/cache", verb),
		Args:    takes(1, -1), ValidArgsFunction: s.completeReferences(suspendable),
		RunE: func(cmd *cobra.Command, args []string) error {
			references, err := parseReferences(args, suspendable())
			if err != nil {
				return err
			}
			if slices.ContainsFunc(references, func(r reference) bool { return r.name == "" }) {
				return takes(1, 1)(cmd, nil)
			}
			return s.annotate(cmd.Context(), references, suspend.Annotation, value, done)
		},
	})
}

func (s *session) retry() *cobra.Command {
	return s.withOutput(&cobra.Command{
		Use: "retry GROUP...", Short: "Try an ApplicationGroup's failed rollout or removal again",
		Long: "Try an ApplicationGroup's failed rollout or removal again, by the annotation " + appgroup.RetryAnnotation + ".\n" +
			"Other rollouts need no retry: they go on when their targets recover or their source changes.",
		Example: "  quintet retry shop && quintet status applicationgroup/shop --watch",
		Args:    takes(1, -1), ValidArgsFunction: s.completeNames(groupKind),
		RunE: func(cmd *cobra.Command, args []string) error {
			var references []reference
			for _, arg := range args {
				name, err := groupName(arg)
				if err != nil {
					return err
				}
				references = append(references, reference{groupKind(), name})
			}
			return s.annotate(cmd.Context(), references, appgroup.RetryAnnotation, time.Now().UTC().Format(time.RFC3339Nano), "asked to retry")
		},
	})
}

// annotated is the result of suspend, resume and retry for one object. A nil value was removed.
type annotated struct {
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	Annotation string `json:"annotation"`
	Value      any    `json:"value"`
}

// annotate changes one object after another, and shows those that it changed even if a later one fails.
func (s *session) annotate(ctx context.Context, references []reference, key string, value any, done string) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]any{key: value}}})
	if err != nil {
		return err
	}
	c, err := cluster.Connect(ctx, s.kube)
	if err != nil {
		return err
	}
	var changed []annotated
	for _, r := range references {
		obj := c.Blank(r.kind, r.name)
		if err = c.Require(r.kind); err == nil {
			err = cluster.Missing(r.kind, obj, c.Client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, patch), client.FieldOwner("quintet")))
		}
		if err != nil {
			break
		}
		changed = append(changed, annotated{r.kind.Kind, obj.GetNamespace(), r.name, key, value})
	}
	if len(changed) == 0 {
		return err
	}
	return cmp.Or(s.show(changed, func(screen view.Screen) {
		for i, obj := range changed {
			screen.Line(view.Plain, "%s %s", references[i].kind.Title(obj.Namespace, obj.Name), done)
		}
	}), err)
}
