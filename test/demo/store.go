package demo

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	helmapp "github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/test/sandbox/chartserver"
)

// catalogue is what the story publishes, each from a folder in deploy/examples/charts.
// The appVersion is the image's tag, and the sandbox fails an image that is called broken.
var catalogue = []struct{ folder, name, version, appVersion string }{
	{"service", "database", "1.0.0", "1.0"},
	{"service", "database", "2.0.0", "2.0"},
	{"api", "api", "1.0.0", "1.0"},
	{"service", "web", "1.0.0", "1.0"},
	{"service", "web", "2.0.0", "broken"},
	{"service", "redis", "1.0.0", "1.0"},
	{"service", "valkey", "1.0.0", "1.0"},
	{"service", "valkey", "2.0.0", "broken"},
}

func (s *stage) publish(ctx context.Context) (string, error) {
	for _, chart := range catalogue {
		archive, err := chartserver.Package(filepath.Join(s.Root, "deploy", "examples", "charts", chart.folder), chart.name, chart.version, chart.appVersion)
		if err != nil {
			return "", err
		}
		version, err := s.push(ctx, chart.name, chart.version, archive)
		if err != nil {
			return "", err
		}
		for _, action := range []helmapp.Action{helmapp.ActionSubmit, helmapp.ActionPass, helmapp.ActionRelease} {
			if err := s.review(ctx, version, action); err != nil {
				return "", err
			}
		}
	}
	web := &helmapp.HelmApplication{ObjectMeta: metav1.ObjectMeta{Name: "web" + helmapp.CopySuffix}}
	if err := s.await(ctx, web, func() error { return expect("latest version", web.Status.LatestVersion, "2.0.0 [broken]") }); err != nil {
		return "", err
	}
	return fmt.Sprintf("helm search lists all %d versions at %s", len(catalogue), s.storeURL()), retry(ctx, func() error {
		if _, err := s.Helm(ctx, "repo", "add", "--force-update", "store", s.storeURL()); err != nil {
			return err
		}
		found, err := s.Helm(ctx, "search", "repo", "--versions", "store/")
		if err != nil {
			return err
		}
		return expect("versions that helm finds", strings.Count(found, "store/"), len(catalogue))
	})
}

func (s *stage) push(ctx context.Context, name, number string, archive []byte) (*helmapp.HelmApplicationVersion, error) {
	manifests, err := s.example("demo/store.yaml", "web", name, "1.0.0", number)
	if err != nil {
		return nil, err
	}
	objects, err := testenv.DecodeObjects(manifests)
	if err != nil {
		return nil, err
	}
	version := &helmapp.HelmApplicationVersion{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(objects[1].Object, version); err != nil {
		return nil, err
	}
	version.Spec.Data = archive
	if err := client.IgnoreAlreadyExists(s.Client.Create(ctx, objects[0])); err != nil {
		return nil, err
	}
	if err := s.Client.Create(ctx, version); err != nil {
		return nil, err
	}
	return version, s.await(ctx, version, func() error { return expect("digest recorded", version.Spec.Digest != "", true) })
}

// review repeats an action whose write lost to one of the operator's.
func (s *stage) review(ctx context.Context, version *helmapp.HelmApplicationVersion, action helmapp.Action) error {
	return s.await(ctx, version, func() error {
		if err := version.Review(action, "admin", "", time.Now()); err != nil {
			return err
		}
		return s.Client.Status().Update(ctx, version)
	})
}
