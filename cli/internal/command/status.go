package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/progress"
	"github.com/quintet-dev/quintet/cli/internal/view"
)

// statusRun is one run of the status command.
type statusRun struct {
	*session
	watch, all, healthy bool
	timeout             time.Duration
	// shown is what was written last.
	shown []byte
}

var errTimeout = errors.New("timed out")

func (s *session) status() *cobra.Command {
	run := &statusRun{session: s}
	cmd := &cobra.Command{
		Use: "status [KIND[/NAME]]", Short: "Show what is ready, what is rolling out and what is stuck",
		Long: "Show what is ready, what is rolling out, and what is stuck and why, in all namespaces unless -n is given.\n" +
			"With a name, --watch ends when that rollout does, and exits with 1 if it failed.\n" +
			"With --healthy too, it ends only once every target has been healthy for a soak, and exits with 1 as soon as one fails.",
		Example: "  quintet status --watch\n  quintet status applicationgroup/shop --watch --timeout 10m",
		Args:    takes(0, 2), ValidArgsFunction: s.completeReferences(kinds.Reported),
		RunE: func(cmd *cobra.Command, args []string) error {
			references, err := parseReferences(args, kinds.Reported())
			switch {
			case err != nil:
				return err
			case len(references) > 1:
				return usage(cmd)
			case run.healthy && (!run.watch || len(references) == 0 || references[0].name == ""):
				return errors.New("--healthy needs --watch and KIND/NAME")
			}
			return s.connected(func(ctx context.Context, c *cluster.Cluster, _ []string) error { return run.start(ctx, c, references) })(cmd, nil)
		},
	}
	cmd.Flags().BoolVarP(&run.watch, "watch", "w", false, "Keep showing changes")
	cmd.Flags().BoolVar(&run.healthy, "healthy", false, "With --watch and a name: wait for the targets to stay healthy")
	cmd.Flags().BoolVar(&run.all, "all", false, "List every object, also those that are ready")
	cmd.Flags().DurationVar(&run.timeout, "timeout", 0, "How long to watch; 0 is no limit")
	cmd.Flags().BoolP("all-namespaces", "A", false, "Accepted out of habit, as it is the default")
	_ = cmd.Flags().MarkHidden("all-namespaces")
	return s.withOutput(cmd)
}

func (r *statusRun) start(ctx context.Context, c *cluster.Cluster, references []reference) error {
	chosen := slices.DeleteFunc(slices.Clone(kinds.All()), func(kind *kinds.Kind) bool { return !c.Serves(kind) })
	// Staging by label needs no CRD, so its sources may be all that shows the operator.
	hasSources := func(kind *kinds.Kind) bool {
		rows, _ := progress.List(ctx, c.Client, kind, "")
		return len(rows) > 0
	}
	if c.Serves(appEnvKind()) || (len(references) == 0 && slices.ContainsFunc(kinds.Data, hasSources)) {
		chosen = slices.Concat(kinds.Data, chosen)
	}
	for _, only := range references {
		if only.name != "" {
			return r.one(ctx, c, only)
		} else if err := c.Require(only.kind); err != nil {
			return err
		}
		chosen, r.all = []*kinds.Kind{only.kind}, true
	}
	return r.many(ctx, c, chosen)
}

func (r *statusRun) many(ctx context.Context, c *cluster.Cluster, chosen []*kinds.Kind) error {
	namespace := ""
	if c.NamespaceGiven {
		namespace = c.Namespace
	}
	operatorNamespaces := map[string]string{}
	err := r.repeat(ctx, 2*time.Second, func(ctx context.Context) (done bool, err error) {
		result := progress.Overview{Operators: []string{}, Objects: []progress.Row{}}
		var refused []string
		for _, kind := range chosen {
			rows, err := progress.List(ctx, c.Client, kind, namespace)
			if apierrors.IsForbidden(err) && len(refused) < len(chosen)-1 {
				refused = append(refused, kind.Plural)
				continue
			} else if err != nil {
				return false, err
			}
			result.Objects, result.Operators = append(result.Objects, rows...), slices.Compact(append(result.Operators, kind.Operator))
		}
		for _, name := range result.Operators {
			if operatorNamespaces[name] == "" {
				operator, _ := c.Operator(ctx, name, "") // the usual namespace will do
				operatorNamespaces[name] = operator.Namespace
			}
			if c.Down(ctx, name, operatorNamespaces[name]) {
				result.MarkDown(name)
			}
		}
		if len(refused) > 0 && r.shown == nil {
			r.errOut.Line(view.Yellow, "warning: left out, as you may not list them: %s", strings.Join(refused, ", "))
		}
		return !r.watch, r.showNews(result, r.watch, func(screen view.Screen) { result.Print(screen, r.all) })
	})
	if errors.Is(err, errTimeout) {
		return nil
	}
	return err
}

func (r *statusRun) one(ctx context.Context, c *cluster.Cluster, only reference) error {
	s, err := readSubject(ctx, c, only, "")
	if err != nil {
		return err
	}
	soak, interval := newSoak(s), 500*time.Millisecond
	if r.healthy {
		interval = 2 * time.Second
	}
	var row progress.Row
	err = r.repeat(ctx, interval, func(ctx context.Context) (done bool, err error) {
		if err := s.read(ctx); client.IgnoreNotFound(err) != nil {
			return false, err
		} else if err != nil {
			s.row = s.row.Deleted()
		}
		row = s.row
		if c.Down(ctx, s.kind.Operator, s.operator.Namespace) {
			row.MarkDown()
		}
		done = !r.watch || row.Ended()
		if r.healthy && row.State != progress.StateDeleted {
			// Pods that may not be read will not become readable.
			if done, err = soak.look(ctx, s, &row); err != nil {
				return apierrors.IsForbidden(err), err
			}
		}
		if done {
			r.addDetails(ctx, s, &row)
		} else if !c.KeepsStatus(s.kind) && !s.kind.HoldsData() {
			return true, fmt.Errorf("the installed CRD of %s has no status, so there is nothing to watch; see its Events", s.kind.Kind)
		}
		return done, r.showNews(row, false, func(screen view.Screen) { row.Print(screen, done) })
	})
	if err != nil && r.watch {
		return fmt.Errorf("watch %s: %w", s.title(), err)
	}
	return foundIf(r.watch && (row.Failed() || (r.healthy && row.Unhealthy())), err)
}

// repeat calls look until it is done, or the timeout has passed. It polls, because a status rests on pods, Leases and
// Secrets that no one watch covers. After a first result it outlasts errors, such as those of a restarting API server.
func (r *statusRun) repeat(ctx context.Context, interval time.Duration, look func(context.Context) (done bool, err error)) error {
	began := time.Now()
	if done, err := look(ctx); done || err != nil {
		return err
	}
	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w after %s", errTimeout, r.timeout)
		case <-time.After(max(interval, min(4*time.Since(began), time.Minute))): // a large cluster is read less often
		}
		began = time.Now()
		done, err := look(ctx)
		if done {
			return err
		} else if err != nil && !failing && ctx.Err() == nil {
			r.errOut.Line(view.Yellow, "warning: the status above may be out of date: %s", explain(err))
		}
		if failing = err != nil; failing {
			began = time.Now()
		}
	}
}

// showNews shows a result unless it would look like the last one. A whole screen replaces the last one on a terminal.
func (r *statusRun) showNews(result any, wholeScreen bool, text func(view.Screen)) error {
	const clearScreen = "\x1b[H\x1b[2J"
	var frame bytes.Buffer
	offScreen := *r.session
	offScreen.out.Writer = &frame
	if err := offScreen.show(result, text); err != nil || bytes.Equal(frame.Bytes(), r.shown) {
		return err
	}
	wholeScreen = wholeScreen && r.format == "text"
	switch {
	case wholeScreen && r.out.Terminal:
		fmt.Fprint(r.out, clearScreen)
	case wholeScreen && r.shown != nil:
		fmt.Fprintln(r.out)
	case r.format == "yaml" && r.shown != nil:
		fmt.Fprintln(r.out, "---")
	}
	r.shown = frame.Bytes()
	_, err := r.out.Write(r.shown)
	return err
}
