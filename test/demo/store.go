package demo

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// chart is made from a folder in deploy/examples/charts. Its appVersion is the image's tag, and an image that is
// called broken fails.
type chart struct{ folder, name, version, appVersion string }

var catalogue = []chart{
	{"service", "database", "1.0.0", "1.0"},
	{"api", "api", "1.0.0", "1.0"},
	{"service", "web", "1.0.0", "1.0"},
	{"service", "redis", "1.0.0", "1.0"},
	{"service", "valkey", "1.0.0", "1.0"},
	{"service", "valkey", "2.0.0", "broken"},
}

var upgrades = []chart{
	{"service", "database", "2.0.0", "2.0"},
	{"service", "web", "2.0.0", "broken"},
}

func (s *stage) publish(ctx context.Context) (string, error) {
	if err := s.release(ctx, catalogue); err != nil {
		return "", err
	}
	return s.awaitListed(ctx, len(catalogue))
}

func (s *stage) publishUpgrades(ctx context.Context) (string, error) {
	if err := s.release(ctx, upgrades); err != nil {
		return "", err
	}
	web := &helmapp.HelmApplication{ObjectMeta: metav1.ObjectMeta{Name: "web" + helmapp.CopySuffix}}
	if err := s.await(ctx, web, func() error { return expect("latest version", web.Status.LatestVersion, "2.0.0 [broken]") }); err != nil {
		return "", err
	}
	return s.awaitListed(ctx, len(catalogue)+len(upgrades))
}

func (s *stage) release(ctx context.Context, charts []chart) error {
	for _, chart := range charts {
		archive, err := chartserver.Package(filepath.Join(s.Root, "deploy", "examples", "charts", chart.folder), chart.name, chart.version,
			chart.appVersion)
		if err != nil {
			return err
		}
		name := chart.name + "-" + chart.version + ".tgz"
		if err := s.save(name, archive); err != nil {
			return err
		}
		// The first goes through review in the open, and the others in the same way.
		run := s.quietly
		if chart == catalogue[0] {
			run = s.show
		}
		version := chart.name + " " + chart.version
		pass := fmt.Sprintf("pass %s --digest %.6x", version, sha256.Sum256(archive))
		for _, line := range []string{"push " + name, "submit " + version, pass, "release " + version} {
			if err := run(ctx, 0, "store "+line); err != nil {
				stored := &helmapp.HelmApplicationVersion{ObjectMeta: metav1.ObjectMeta{Name: chart.name + "-" + chart.version}}
				_ = s.Client.Get(context.WithoutCancel(ctx), client.ObjectKeyFromObject(stored),
					stored) // one that was never stored has no conditions
				return s.explain(stored, err)
			}
		}
	}
	return nil
}

func (s *stage) awaitListed(ctx context.Context, versions int) (string, error) {
	return fmt.Sprintf("helm search lists all %d versions at %s", versions, s.storeURL()), retry(ctx, func() error {
		if _, err := s.Helm(ctx, "repo", "add", "--force-update", "store", s.storeURL()); err != nil {
			return err
		}
		found, err := s.Helm(ctx, "search", "repo", "--versions", "store/")
		if err != nil {
			return err
		}
		return expect("versions that helm finds", strings.Count(found, "store/"), versions)
	})
}
