package command

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/manifest"
	"github.com/quintet-dev/quintet/cli/internal/users"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/status"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
	"github.com/quintet-dev/quintet/services/helmapp/publish"
)

func versionKind() *kinds.Kind {
	return kinds.Of(helmapp.GroupVersion.WithKind("HelmApplicationVersion"))
}

func (s *session) store() *cobra.Command {
	return parent("store", "Publish charts through the store's review",
		s.push(), s.list(), s.showChart(), s.pull(), s.diffChart(), s.users(),
		s.review(helmapp.ActionSubmit, "Ask for a review of a draft or a rejected version"),
		s.review(helmapp.ActionCancel, "Take a submitted version back"),
		s.review(helmapp.ActionPass, "Approve a submitted version"),
		s.review(helmapp.ActionReject, "Send a submitted version back"),
		s.review(helmapp.ActionRelease, "Put a passed version in the repository"),
		s.review(helmapp.ActionSuspend, "Take a version, or all of a chart, out of the repository"),
		s.review(helmapp.ActionRecover, "Put a suspended version, or all of a chart, back"))
}

// opensStore makes a command's RunE of a function that needs the store.
func (s *session) opensStore(
	cmd *cobra.Command, options *publish.Options, run func(context.Context, *cluster.Cluster, publish.Store, []string) error,
) *cobra.Command {
	cmd.RunE = s.connected(func(ctx context.Context, c *cluster.Cluster, args []string) error {
		if err := c.Require(versionKind()); err != nil {
			return err
		}
		store, err := publish.Open(ctx, c.Client, *options)
		if err != nil {
			return err
		}
		return run(ctx, c, store, args)
	})
	return s.withOutput(cmd)
}

func bindBucket(cmd *cobra.Command, options *publish.Options, when string) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	options.Bucket.Bind(flags)
	flags.Lookup("s3-endpoint").Usage = "URL of the operator's S3 server, as you reach it. " + when
	cmd.Flags().AddGoFlagSet(flags)
}

func (s *session) bindSelector(cmd *cobra.Command, selector *publish.Selector) {
	cmd.ValidArgsFunction = s.completeCharts
	cmd.Flags().StringVar(&selector.App, "app", "", "The app, if several have this chart")
	cmd.Flags().StringVar(&selector.Digest, "digest", "", "Fail unless the package has this SHA-256, or one that begins so")
}

// written is a version after a write.
type written struct {
	publish.Result
	// Users is set for a version that has been suspended.
	Users *users.Result `json:"users,omitempty"`
}

// inStore makes a RunE of a function that writes to the store. It shows the versions that were written, also after an error.
func (s *session) inStore(
	cmd *cobra.Command, options *publish.Options, write func(context.Context, publish.Store, []string) ([]publish.Result, error),
) *cobra.Command {
	cmd.Flags().DurationVar(&options.Patience, "timeout", time.Minute, "How long to wait for the operator's verdict; 0 does not wait")
	return s.opensStore(cmd, options, func(ctx context.Context, c *cluster.Cluster, store publish.Store, args []string) error {
		results, err := write(ctx, store, args)
		if len(results) == 0 {
			return err
		}
		var everyone *users.Result
		if cmd.Name() == string(helmapp.ActionSuspend) {
			everyone = users.Find(ctx, c, "", args[0], strings.Join(args[1:], ""))
		}
		var shown []written
		var rows [][]any
		for _, result := range results {
			shown = append(shown, written{result, everyone.Of(result.Version.Version)})
			digest := view.Faint.In("sha256:" + shortDigest(result.Digest))
			rows = append(rows, []any{result.Chart, result.Version.Version, stateCell(result.State), result.Action, digest})
		}
		return errors.Join(err, s.show(shown, func(screen view.Screen) {
			screen.Table("", rows)
			if everyone != nil {
				everyone.Print(screen)
			}
		}))
	})
}

func (s *session) push() *cobra.Command {
	var store publish.Options
	var options publish.PushOptions
	var packages []preview.Package
	cmd := s.inStore(&cobra.Command{
		Use: "push CHART.tgz...", Short: "Check packaged charts and add them as drafts",
		Long: "Check packaged charts and add each as a draft, creating its app if needed. The same bytes can be pushed again.\n" +
			"A CHART.tgz.prov beside the archive is pushed with it.\n" +
			"A chart above 1 MiB goes straight to the bucket, with your AWS credentials.",
		Example: "  helm package ./web && quintet store push web-1.2.0.tgz",
		Args:    takes(1, -1), ValidArgsFunction: cobra.FixedCompletions([]string{"tgz"}, cobra.ShellCompDirectiveFilterFileExt),
	}, &store, func(ctx context.Context, store publish.Store, _ []string) ([]publish.Result, error) {
		return store.Push(ctx, options, packages...)
	})
	write := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		for _, file := range files {
			pkg, err := s.readPackage(file)
			if err != nil {
				return err
			}
			packages = append(packages, pkg)
		}
		return write(cmd, files)
	}
	cmd.Flags().StringVar(&options.App, "app", "",
		"The app to add it to (default: the one that has this chart, or else the chart's name)")
	cmd.Flags().StringVar(&options.Workspace, "workspace", "", "The workspace of an app that is created")
	cmd.Flags().BoolVar(&options.Replace, "replace", false, "Replace the package of a draft or a rejected version")
	bindBucket(cmd, &store, "Only a chart above 1 MiB needs it.")
	return cmd
}

const provenanceSuffix = ".prov"

// readPackage checks an archive, and the provenance file beside it if there is one.
func (s *session) readPackage(name string) (pkg preview.Package, err error) {
	raw, err := s.readFile(name)
	if err == nil {
		pkg, err = preview.Inspect(raw)
	}
	if err != nil {
		return pkg, fmt.Errorf("%s: %w", name, err)
	}
	prov, err := s.readFile(name + provenanceSuffix)
	if err == nil {
		err = pkg.SetProvenance(prov)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return pkg, fmt.Errorf("%s: %w", name+provenanceSuffix, err)
	}
	return pkg, nil
}

func (s *session) readFile(name string) ([]byte, error) {
	source := s.streams.In
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, errors.New("it is a folder; push the archive that helm package makes of it")
		}
		source = file
	}
	raw, err := io.ReadAll(io.LimitReader(source, manifest.MaxBytes+1))
	if len(raw) > manifest.MaxBytes {
		return nil, fmt.Errorf("it is past the limit of %d MiB", manifest.MaxBytes>>20)
	}
	return raw, err
}

func (s *session) review(action helmapp.Action, short string) *cobra.Command {
	review := publish.Review{Action: action}
	cmd := &cobra.Command{Use: string(action) + " CHART VERSION", Short: short, Args: takes(2, 2)}
	if action == helmapp.ActionSuspend || action == helmapp.ActionRecover {
		cmd.Use, cmd.Args = string(action)+" CHART [VERSION]", takes(1, 2)
	}
	cmd.Flags().StringVarP(&review.Message, "message", "m", "", "A comment for the audit record")
	s.bindSelector(cmd, &review.Selector)
	return s.inStore(cmd, &publish.Options{}, func(ctx context.Context, store publish.Store, args []string) ([]publish.Result, error) {
		review.Chart, review.Version = args[0], strings.Join(args[1:], "")
		return store.Review(ctx, review)
	})
}

func (s *session) list() *cobra.Command {
	var state string
	cmd := &cobra.Command{
		Use: "list [CHART]", Short: "List versions and how far each has come",
		Example: "  quintet store list --state submitted",
		Args:    takes(0, 1), ValidArgsFunction: s.completeCharts,
		RunE: s.connected(func(ctx context.Context, c *cluster.Cluster, args []string) error {
			if state != "" && !slices.Contains(states, state) {
				return fmt.Errorf("--state is %q; use %s", state, strings.Join(states, ", "))
			}
			if err := c.Require(versionKind()); err != nil {
				return err
			}
			versions, err := preview.List(ctx, c.Discovery.RESTClient(), c.Client)
			if err != nil {
				return err
			}
			versions = slices.DeleteFunc(versions, func(v preview.Version) bool {
				return (len(args) > 0 && v.Chart != args[0]) || (state != "" && string(v.State) != state)
			})
			return s.show(versions, func(screen view.Screen) { printVersions(screen, versions) })
		}),
	}
	cmd.Flags().StringVar(&state, "state", "", "List only the versions in one state: "+strings.Join(states, ", "))
	_ = cmd.RegisterFlagCompletionFunc("state", cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp))
	return s.withOutput(cmd)
}

var states = []string{"draft", "submitted", "passed", "rejected", "active", "suspended"}

func stateCell(state helmapp.State) view.Cell {
	return map[helmapp.State]view.Colour{
		helmapp.StateActive: view.Green, helmapp.StateSubmitted: view.Yellow,
		helmapp.StateRejected: view.Red, helmapp.StateSuspended: view.Red,
	}[state].In(string(state))
}

func shortDigest(digest string) string { return digest[:min(len(digest), 12)] }

func printVersions(screen view.Screen, versions []preview.Version) {
	rows := [][]any{view.Headings("CHART", "VERSION", "STATE", "BY", "APP", "DIGEST", "NOTE")}
	for _, v := range versions {
		note := view.Plain.In(v.Comment)
		if v.Outcome.State != "" && v.Outcome.State != status.StateReady {
			note = view.Red.In(v.Outcome.Message)
		}
		rows = append(rows, []any{v.Chart, v.Version, stateCell(v.State), v.By, v.App, shortDigest(v.Digest), note})
	}
	screen.Table("", rows)
}

func (s *session) completeCharts(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return s.fromCluster(cmd, func(ctx context.Context, c *cluster.Cluster) (words []string) {
		versions, _ := preview.List(ctx, c.Discovery.RESTClient(), c.Client)
		for _, v := range versions {
			if len(args) == 0 {
				words = append(words, v.Chart)
			} else if len(args) == 1 && v.Chart == args[0] {
				words = append(words, v.Version)
			}
		}
		return slices.Compact(words)
	})
}
