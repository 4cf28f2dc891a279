package controller

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// ensureNamespace creates a namespace if there is none. One that is terminating is not usable.
// The operator never deletes a namespace, since it cannot know what others have put there.
func (r *reconciler) ensureNamespace(ctx context.Context, group *v1alpha1.ApplicationGroup, name string) (usable bool, err error) {
	namespace := &corev1.Namespace{}
	err = r.live.Get(ctx, client.ObjectKey{Name: name}, namespace)
	if apierrors.IsNotFound(err) {
		namespace.Name, namespace.Labels = name, map[string]string{"name": name, v1alpha1.CreatedByLabel: string(group.UID)}
		err = client.IgnoreAlreadyExists(r.client.Create(ctx, namespace))
	}
	if err != nil {
		return false, fmt.Errorf("create namespace %s: %w", name, err)
	}
	return namespace.DeletionTimestamp == nil, nil
}

// ensureUsable is ensureNamespace, once in a pass.
func (p *pass) ensureUsable(ctx context.Context, name string) (usable bool, err error) {
	if !p.usableNamespaces[name] {
		p.usableNamespaces[name], err = p.ensureNamespace(ctx, p.Group, name)
		p.inTrouble = p.inTrouble || !p.usableNamespaces[name]
	}
	return p.usableNamespaces[name], err
}

// isVacant reports whether a namespace held no release at all when this pass first asked. That spares two reads for
// each release of a first install.
func (p *pass) isVacant(ctx context.Context, name string) bool {
	if _, asked := p.vacant[name]; !asked {
		occupied, err := p.surveyor.Occupied(ctx, name)
		p.vacant[name] = !occupied && err == nil
	}
	return p.vacant[name]
}

func namespaceMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
}

// namespaceExists reads the cache.
func (r *reconciler) namespaceExists(ctx context.Context, name string) bool {
	return !apierrors.IsNotFound(r.client.Get(ctx, client.ObjectKey{Name: name}, namespaceMetadata()))
}

// Where the API server enforces permissions on owner references, removing one takes the right to delete its object.
// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create;patch;delete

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
		err := p.edit(ctx, namespace, func() {
			metav1.SetMetaDataLabel(&namespace.ObjectMeta, v1alpha1.CreatedByLabel, string(p.Group.UID))
			namespace.OwnerReferences = slices.DeleteFunc(namespace.OwnerReferences, func(ref metav1.OwnerReference) bool {
				return ref.UID == p.Group.UID
			})
		})
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("write namespace %s: %w", namespace.Name, err)
		}
	}
	return nil
}
