package controller

import (
	"context"
	"fmt"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// ensureNamespace creates a namespace if there is none. One that is terminating is not usable.
func (r *reconciler) ensureNamespace(ctx context.Context, group *v1alpha1.ApplicationGroup, name string) (usable bool, err error) {
	namespace := &corev1.Namespace{}
	if err = r.live.Get(ctx, client.ObjectKey{Name: name}, namespace); apierrors.IsNotFound(err) {
		namespace.Name, namespace.Labels = name, map[string]string{"name": name, v1alpha1.CreatedByLabel: string(group.UID)}
		err = client.IgnoreAlreadyExists(r.client.Create(ctx, namespace))
	}
	if err != nil {
		return false, fmt.Errorf("create namespace %s: %w", name, err)
	}
	return namespace.DeletionTimestamp == nil, nil
}

// adoptNamespaces turns Orkestra's owner references into our label. With them, the garbage collector would delete
// a namespace whoever still uses it.
func (p *pass) adoptNamespaces(ctx context.Context) error {
	var owned metav1.PartialObjectMetadataList
	owned.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NamespaceList"))
	if err := p.client.List(ctx, &owned, client.MatchingFields{byOwnerReference: string(p.Group.UID)}); err != nil {
		return fmt.Errorf("list cached namespaces: %w", err)
	}
	for _, item := range owned.Items {
		namespace := &corev1.Namespace{ObjectMeta: item.ObjectMeta}
		err := p.editNamespace(ctx, namespace, func() {
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, v1alpha1.CreatedByLabel, string(p.Group.UID))
			namespace.OwnerReferences = slices.DeleteFunc(namespace.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == p.Group.UID })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) editNamespace(ctx context.Context, namespace *corev1.Namespace, edit func()) error {
	before := namespace.DeepCopy()
	edit()
	if err := p.client.Patch(ctx, namespace, guard.Patch(before)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("write namespace %s: %w", namespace.Name, err)
	}
	return nil
}

// removeNamespaces deletes the namespaces that the group made and nobody else uses, and lets go of the others.
func (p *pass) removeNamespaces(ctx context.Context) error {
	var made corev1.NamespaceList
	if err := p.live.List(ctx, &made, client.MatchingLabels{v1alpha1.CreatedByLabel: string(p.Group.UID)}); err != nil {
		return fmt.Errorf("list namespaces: %w", err)
	}
	if len(made.Items) == 0 {
		return nil
	}
	var groups v1alpha1.ApplicationGroupList
	if err := p.live.List(ctx, &groups); err != nil {
		return fmt.Errorf("list groups: %w", err)
	}
	wanted := plan.WantedNamespaces(p.Group, p.Record, groups.Items)
	for i := range made.Items {
		namespace := &made.Items[i]
		if namespace.DeletionTimestamp != nil {
			continue
		}
		occupied, err := p.hasReleases(ctx, namespace.Name)
		if err != nil {
			return err
		}
		if occupied || wanted[namespace.Name] || suspend.Requested(namespace) {
			err = p.editNamespace(ctx, namespace, func() { delete(namespace.Labels, v1alpha1.CreatedByLabel) })
		} else {
			err = client.IgnoreNotFound(p.client.Delete(ctx, namespace, client.Preconditions{UID: &namespace.UID}))
		}
		if err != nil {
			return fmt.Errorf("release namespace %s: %w", namespace.Name, err)
		}
	}
	return nil
}

// hasReleases reports whether anyone has a HelmRelease or a Helm release in a namespace.
func (p *pass) hasReleases(ctx context.Context, namespace string) (bool, error) {
	var releases helmv2.HelmReleaseList
	if err := p.live.List(ctx, &releases, client.InNamespace(namespace), client.Limit(1)); err != nil {
		return false, fmt.Errorf("list HelmReleases in namespace %s: %w", namespace, err)
	}
	if len(releases.Items) > 0 {
		return true, nil
	}
	return p.surveyor.HasHelmRelease(ctx, namespace, "")
}
