package progress

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/health"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
	appgroup "github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	cozystack "github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
	cozypreview "github.com/quintet-dev/quintet/services/cozystack-config/preview"
	function "github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	functionpreview "github.com/quintet-dev/quintet/services/function/preview"
)

const parallelReads = 16

// Target is one that does not work, and what its pods show.
type Target struct {
	Name  string `json:"name"`
	Cause string `json:"cause"`
	// Failing is false if it may still be starting.
	Failing bool `json:"failing"`
}

// Pods is what the pods of an object's targets show.
type Pods struct {
	Troubled []Target
	// StableSince is the last time that any of them broke or became ready.
	StableSince time.Time
}

// Failing reports whether any target is past waiting for.
func (p Pods) Failing() bool {
	return slices.ContainsFunc(p.Troubled, func(t Target) bool { return t.Failing })
}

// ReadPods judges the pods of an object's targets as the operators do, but with the caller's rights.
func ReadPods(ctx context.Context, reader client.Reader, options envpreview.Options, obj client.Object, window health.Window) (Pods, error) {
	workloads, err := workloadsOf(ctx, reader, options, obj)
	if err != nil {
		return Pods{}, err
	}
	names := slices.Sorted(maps.Keys(workloads))
	reports := make([]health.Report, len(names))
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for i, name := range names {
		reads.Go(func() (err error) {
			reports[i], err = health.Inspect(ctx, reader, window, workloads[name]...)
			return err
		})
	}
	// What could be read is still worth showing.
	err = reads.Wait()

	var pods Pods
	for i, report := range reports {
		if report.State == health.Failed {
			report.Failing, report.Cause = true, cmp.Or(report.Cause, "its controller reports a failure")
		}
		if report.Cause != "" {
			pods.Troubled = append(pods.Troubled, Target{names[i], report.String(), report.Failing})
		}
		if report.StableSince.After(pods.StableSince) {
			pods.StableSince = report.StableSince
		}
	}
	return pods, err
}

func workloadsOf(ctx context.Context, reader client.Reader, options envpreview.Options, obj client.Object) (map[string][]health.Ref, error) {
	switch obj := obj.(type) {
	case *function.Package:
		workloads, err := functionpreview.Workloads(ctx, reader, obj)
		if apierrors.IsForbidden(err) {
			// A tenant sees the Functions of its own namespace.
			return functionpreview.Workloads(ctx, reader, obj, client.InNamespace(obj.Namespace))
		}
		return workloads, err
	case *function.Function:
		key := obj.PackageKey()
		pkg := &function.Package{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		return functionpreview.Workloads(ctx, reader, pkg, client.InNamespace(obj.Namespace), client.MatchingFields{"metadata.name": obj.Name})
	case cozystack.Definition:
		return cozypreview.Workloads(ctx, reader, obj)
	case *appgroup.ApplicationGroup:
		var releases helmv2.HelmReleaseList
		err := reader.List(ctx, &releases, client.HasLabels{appgroup.OwnerLabel})
		workloads := map[string][]health.Ref{}
		for _, release := range releases.Items {
			if release.Annotations[appgroup.GroupAnnotation] == obj.Name {
				workloads[release.Namespace+"/"+release.Name] = []health.Ref{{Kind: helmv2.HelmReleaseKind, Namespace: release.Namespace,
					Name: release.Name}}
			}
		}
		return workloads, err
	}
	return envpreview.Workloads(ctx, reader, options, obj)
}
