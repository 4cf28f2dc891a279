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
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/progress"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/suspend"
)

// fieldManager must not start with kubectl, or Flux would remove what the commands write.
const fieldManager = "quintet"

func suspendable() []*kinds.Kind { return slices.Concat(kinds.Reported(), kinds.Targets) }

func (s *session) suspend() *cobra.Command {
	return s.suspension("suspend", "Make the operators leave objects alone", "suspended", "true")
}

func (s *session) resume() *cobra.Command {
	return s.suspension("resume", "Let the operators act on suspended objects again", "resumed", nil)
}

func (s *session) suspension(verb, short, done string, value any) *cobra.Command {
	return s.onObjects(&cobra.Command{
		Use: verb + " KIND/NAME...", Short: short,
		Long:    short + ", by the annotation " + suspend.Annotation + ". A HelmRelease or a workload can be named too.",
		Example: fmt.Sprintf("  quintet %[1]s systemenv/smtp-host\n  quintet %[1]s -n tenant-a helmrelease/cache", verb),
	}, suspendable, func(ctx context.Context, c *cluster.Cluster, references []reference) error {
		return s.annotate(ctx, c, references, suspend.Annotation, value, done)
	})
}

func (s *session) retry() *cobra.Command {
	cmd := s.onObjects(&cobra.Command{
		Use: "retry KIND/NAME...", Short: "Try a change that halted or was rolled back, or a group's failed rollout or removal, again",
		Long: "Try a change that halted or was rolled back, or a group's failed rollout or removal, again, by the annotation " +
			rollout.RetryAnnotation + ".\nA bare name is a group's.",
		Example: "  quintet retry systemenv/smtp-host\n  quintet retry shop && quintet status applicationgroup/shop --watch",
	}, recordedKinds, s.askToRetry)
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for i, arg := range args {
			if !strings.Contains(arg, "/") {
				args[i] = "applicationgroup/" + arg
			}
		}
		return run(cmd, args)
	}
	return cmd
}

// askToRetry returns once the sources no longer report their failure, so that a watch which follows is about the retry.
func (s *session) askToRetry(ctx context.Context, c *cluster.Cluster, references []reference) error {
	var failed []*subject
	for _, r := range references {
		source := &subject{Cluster: c, reference: r}
		// Whatever keeps it from being read will keep it from being written too, and is reported then.
		if err := source.read(ctx); err != nil || r.kind == groupKind() || source.row.State == progress.StateUnknown {
			continue
		} else if source.row.Reason != rollout.ReasonRolledBack && source.row.Reason != rollout.ReasonHalted {
			return fmt.Errorf("%s was not rolled back or halted, so there is nothing to retry: %s", source.title(), source.row.Message)
		}
		failed = append(failed, source)
	}
	err := s.annotate(ctx, c, references, rollout.RetryAnnotation, time.Now().UTC().Format(time.RFC3339Nano), "asked to retry")
	if err != nil {
		return err
	}
	for _, source := range failed {
		before := source.row.Message
		// The annotation stays for an operator that is slower than this.
		_ = awaitOperator(ctx, func(ctx context.Context) (bool, error) {
			err := source.read(ctx)
			return source.row.Message != before, err
		})
	}
	return nil
}

// awaitOperator gives a running operator ample time to act on an annotation.
func awaitOperator(ctx context.Context, acted wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 10*time.Second, true, acted)
}

// annotated is the result of a command that annotates one object. A nil value was removed.
type annotated struct {
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	Annotation string `json:"annotation"`
	Value      any    `json:"value"`
}

func setAnnotation(ctx context.Context, c *cluster.Cluster, r reference, key string, value any) (annotated, error) {
	if err := c.Require(r.kind); err != nil {
		return annotated{}, err
	}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]any{key: value}}}) // it is text or nil
	obj := c.Blank(r.kind, r.name)
	err := c.Client.Patch(ctx, obj, client.RawPatch(types.MergePatchType, patch), client.FieldOwner(fieldManager))
	return annotated{r.kind.Kind, obj.GetNamespace(), r.name, key, value}, cluster.Missing(r.kind, obj, err)
}

// annotate changes one object after another, and shows those that it changed even if a later one fails.
func (s *session) annotate(ctx context.Context, c *cluster.Cluster, references []reference, key string, value any, done string) (err error) {
	var changed []annotated
	for _, r := range references {
		var result annotated
		if result, err = setAnnotation(ctx, c, r, key, value); err != nil {
			break
		}
		changed = append(changed, result)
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
