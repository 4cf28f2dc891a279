package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/quintet-dev/quintet/cli/internal/cluster"
	"github.com/quintet-dev/quintet/cli/internal/render"
	"github.com/quintet-dev/quintet/cli/internal/review"
	"github.com/quintet-dev/quintet/cli/internal/users"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/services/helmapp/publish"
)

// readsChart completes a command that reads the version that its arguments name.
func (s *session) readsChart(cmd *cobra.Command, run func(context.Context, publish.Store, publish.Selector) error) *cobra.Command {
	var options publish.Options
	var selector publish.Selector
	cmd.Args = takes(2, 2)
	s.bindSelector(cmd, &selector)
	bindBucket(cmd, &options, "It is needed if the operator keeps packages in a bucket.")
	return s.opensStore(cmd, &options, func(ctx context.Context, _ *cluster.Cluster, store publish.Store, args []string) error {
		selector.Chart, selector.Version = args[0], args[1]
		return run(ctx, store, selector)
	})
}

func (s *session) showChart() *cobra.Command {
	cmd := &cobra.Command{Use: "show CHART VERSION", Short: "Show a version's history, signer, default values and README"}
	return s.readsChart(cmd, func(ctx context.Context, store publish.Store, selector publish.Selector) error {
		chart, err := store.Read(ctx, selector)
		if err != nil {
			return err
		}
		return s.show(chart, func(screen view.Screen) { printChart(screen, chart) })
	})
}

func printChart(screen view.Screen, chart *publish.Chart) {
	signer := chart.Signer
	if signer == "" && len(chart.Provenance) > 0 {
		signer = "someone, but not checked against a key that the store trusts"
	}
	screen.Line(view.Bold, "%s %s", chart.Chart, chart.Version.Version)
	var rows [][]any
	for _, field := range [][2]string{
		{"Description", chart.Metadata.Description}, {"App version", chart.Metadata.AppVersion}, {"App", chart.App},
		{"Workspace", chart.Workspace}, {"State", string(chart.State)}, {"Status", chart.Outcome.Message},
		{"Digest", "sha256:" + chart.Digest}, {"Signed by", cmp.Or(signer, "nobody")},
	} {
		if field[1] != "" {
			rows = append(rows, []any{view.Faint.In(field[0]), field[1]})
		}
	}
	screen.Table("  ", rows)
	screen.Line(view.Bold, "History")
	rows = nil
	for _, record := range chart.Audit {
		rows = append(rows, []any{
			record.Time.UTC().Format(time.DateTime), stateCell(record.State), record.Operator, record.Message,
		})
	}
	screen.Table("  ", rows)
	for _, document := range [][2]string{{"values.yaml", chart.Values}, {"README", chart.Readme}} {
		var lines []view.Cell
		for line := range strings.Lines(document[1]) {
			lines = append(lines, view.Plain.In(strings.TrimRight(line, "\r\n")))
		}
		if len(lines) > 0 {
			screen.Line(view.Bold, "%s", document[0])
			screen.Verbatim("  ", lines)
		}
	}
}

func (s *session) pull() *cobra.Command {
	var destination string
	cmd := &cobra.Command{Use: "pull CHART VERSION", Short: "Save a version's package and provenance file, in whatever state it is"}
	cmd.Flags().StringVarP(&destination, "destination", "d", ".", "The folder to save them in")
	return s.readsChart(cmd, func(ctx context.Context, store publish.Store, selector publish.Selector) error {
		chart, err := store.Read(ctx, selector)
		if err != nil {
			return err
		}
		// The name comes from the package, whose checks allow no path in it.
		file := filepath.Join(destination, chart.Metadata.Name+"-"+chart.Metadata.Version+".tgz")
		saved := struct {
			Files  []string `json:"files"`
			Digest string   `json:"digest"`
		}{[]string{file}, chart.Digest}
		err = errors.Join(os.MkdirAll(destination, 0o777), os.WriteFile(file, chart.Bytes, 0o666))
		if err == nil && len(chart.Provenance) > 0 {
			saved.Files = append(saved.Files, file+provenanceSuffix)
			err = os.WriteFile(file+provenanceSuffix, chart.Provenance, 0o666)
		}
		if err != nil {
			return err
		}
		return s.show(saved, func(screen view.Screen) {
			screen.Line(view.Plain, "%s  sha256:%s", strings.Join(saved.Files, "  "), saved.Digest)
		})
	})
}

func (s *session) diffChart() *cobra.Command {
	var limits render.Limits
	var baseVersion, valuesFile string
	cmd := &cobra.Command{
		Use: "diff CHART VERSION", Short: "Show what a version changes from the last released one, risks first",
		Long: "Show what a version changes from the last released one: what is newly risky, the default values, the rendered\n" +
			"objects and the files. Both are rendered here, without access to the cluster. Exits with 1 if they differ.",
		Example: "  quintet store diff web 1.2.0\n  quintet store diff web 1.2.0 --against 1.0.0 --values production.yaml",
	}
	cmd.Flags().StringVar(&baseVersion, "against", "", "The version to compare with (default: the nearest released one)")
	cmd.Flags().StringVar(&valuesFile, "values", "", "A file of values to render both with")
	limits.Bind(cmd.Flags())
	return s.readsChart(cmd, func(ctx context.Context, store publish.Store, selector publish.Selector) error {
		values, err := readValues(valuesFile)
		if err != nil {
			return err
		}
		chart, base, err := store.ReadWithBase(ctx, selector, baseVersion)
		if err != nil {
			return err
		}
		pool := render.NewPool(limits, render.Setting{}, nil)
		defer pool.Close()
		report, err := review.Compare(ctx, pool, chart, base, values)
		if err != nil {
			return err
		}
		return foundIf(len(report.Files) > 0, s.show(report, report.Print))
	})
}

// readValues reads a file as helm does, and returns it as JSON.
func readValues(name string) ([]byte, error) {
	if name == "" {
		return nil, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	values, err := loader.LoadValues(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return json.Marshal(values)
}

func (s *session) users() *cobra.Command {
	var operatorNamespace string
	cmd := &cobra.Command{
		Use: "users CHART [VERSION]", Short: "List the HelmReleases that run a chart, and the groups that would roll back to it",
		Args: takes(1, 2), ValidArgsFunction: s.completeCharts,
		RunE: s.connected(func(ctx context.Context, c *cluster.Cluster, args []string) error {
			found := users.Find(ctx, c, operatorNamespace, args[0], strings.Join(args[1:], ""))
			return s.show(found, found.Print)
		}),
	}
	bindOperatorNamespace(cmd, &operatorNamespace)
	return s.withOutput(cmd)
}
