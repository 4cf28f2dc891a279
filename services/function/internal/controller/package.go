package controller

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/function/internal/observe"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

const (
	packageKind = "Package"
	// blindRetry is the pause before another look at what no watch reports.
	blindRetry = 30 * time.Second
)

func sourceOf(pkg *v1alpha1.Package, settings plan.Settings) fanout.Source {
	revision := rollout.Revision{Title: pkg.Image(), Data: plan.RevisionOf(pkg, settings), Own: plan.ImageKey}
	return fanout.Source{Kind: packageKind, Object: pkg, Revision: revision}
}

// observePackage describes a Package to the fleet.
func (s *shared) observePackage(ctx context.Context, obj client.Object) (fanout.Pass, error) {
	pkg := obj.(*v1alpha1.Package)
	settings, err := s.settings(ctx)
	return fanout.Pass{
		Revision: sourceOf(pkg, settings).Revision,
		Targets: func(ctx context.Context, revision rollout.Revision, only ...string) ([]rollout.Target, error) {
			shared := plan.Input{Package: pkg, Settings: settings}.At(revision.Data)
			users, err := s.users(pkg, only...)
			targets := make([]rollout.Target, len(users))
			trusts := s.trustedBy(ctx, pkg)
			for i, fn := range users {
				targets[i] = plan.Target(s.index.complete(shared, fn))
				targets[i].Stranger = !trusts(fn.Namespace)
			}
			return targets, err
		},
		Report: func(ctx context.Context, progress *fanout.Progress) (client.Object, error) {
			return s.reportPackage(ctx, pkg, progress)
		},
	}, err
}

// trustedBy returns the test for the namespaces whose Functions can halt the Package's rollout.
func (s *shared) trustedBy(ctx context.Context, pkg *v1alpha1.Package) func(namespace string) bool {
	selector := plan.SharedWith(pkg)
	return func(name string) bool {
		if name == pkg.Namespace {
			return true
		}
		namespace, err := s.namespaceNamed(ctx, name)
		return err == nil && selector.Matches(labels.Set(namespace.Labels))
	}
}

func (s *shared) namespaceNamed(ctx context.Context, name string) (*metav1.PartialObjectMetadata, error) {
	namespace := &metav1.PartialObjectMetadata{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	return namespace, s.client.Get(ctx, client.ObjectKey{Name: name}, namespace)
}

func (s *shared) reportPackage(ctx context.Context, pkg *v1alpha1.Package, progress *fanout.Progress) (client.Object, error) {
	users, err := s.users(pkg)
	if err != nil {
		return nil, err
	}
	if pkg.DeletionTimestamp != nil {
		held, err := s.held(ctx, pkg, len(users) > 0)
		if err != nil {
			return nil, err
		} else if !held {
			return nil, s.editFinalizer(ctx, pkg, controllerutil.RemoveFinalizer)
		}
	} else if !suspend.Requested(pkg) {
		err = s.editFinalizer(ctx, pkg, controllerutil.AddFinalizer)
	}

	names, trusts := make([]string, len(users)), s.trustedBy(ctx, pkg)
	var strangers []string
	for i, fn := range users {
		names[i] = plan.NameOf(fn)
		if !trusts(fn.Namespace) {
			strangers = append(strangers, fn.Namespace)
		}
	}
	if progress.Staged {
		progress.Warnings = append(progress.Warnings, plan.StrangerWarnings(strangers)...)
	}
	after := *pkg
	after.Status = plan.PackageStatus(pkg, names, progress.Counts, progress.Outcome)
	progress.Apply(&after.Status.Conditions, pkg.Generation)
	if guard.Refused(err) {
		guard.Stalled(guard.ReasonRefused, err).Apply(&after.Status.Conditions, pkg.Generation)
	}
	return &after, err
}

func (s *shared) editFinalizer(ctx context.Context, pkg *v1alpha1.Package, edit func(client.Object, string) bool) error {
	next := pkg.DeepCopy()
	if !edit(next, v1alpha1.PackageFinalizer) {
		return nil
	}
	err := s.client.Patch(ctx, next, guard.Patch(pkg))
	pkg.ResourceVersion = next.ResourceVersion
	return err
}

// held reports whether a deleted Package must stay for the Functions that use it.
func (s *shared) held(ctx context.Context, pkg *v1alpha1.Package, used bool) (bool, error) {
	namespace, err := s.namespaceNamed(ctx, pkg.Namespace)
	if client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("read the namespace: %w", err)
	}
	if namespace.DeletionTimestamp != nil {
		return false, nil
	}
	if used {
		return true, nil
	}
	// Letting go cannot be undone, and the cache may lack a Function that was just made.
	err = observe.EachFunction(ctx, s.live, func(fn *v1alpha1.Function) {
		used = used || (fn.PackageKey() == client.ObjectKeyFromObject(pkg) && s.options.settings.Uses(fn))
	})
	if used {
		// That Function may also leave before the cache ever shows it.
		s.fleet.PassAfter(packageKind, client.ObjectKeyFromObject(pkg), blindRetry)
	}
	return used, err
}
