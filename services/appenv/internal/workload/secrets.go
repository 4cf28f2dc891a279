package workload

import (
	"context"
	"maps"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"go.yaml.in/yaml/v3"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// SecretLabel is "true" on the operator's Secrets, which are the only ones that it caches.
const SecretLabel = "quintet.dev/appenv"

const appEnvKind = "AppEnv"

// valuesKey is the key that Flux reads when valuesFrom names none.
const valuesKey = "values.yaml"

func exists(obj client.Object) bool { return obj.GetResourceVersion() != "" }

func labelled(secret *corev1.Secret) bool { return secret.Labels[SecretLabel] == "true" }

// owns reports whether the Secret is this AppEnv's, or was left for its workloads by an earlier one of the same name.
func (d *Delivery) owns(secret *corev1.Secret) bool {
	controller := metav1.GetControllerOfNoCopy(secret)
	if controller == nil {
		return labelled(secret)
	}
	return controller.UID == d.env.UID || (labelled(secret) && controller.Kind == appEnvKind && controller.Name == d.env.Name)
}

// owners returns the AppEnv and each target that reads the Secret. Kubernetes collects it only when all are gone, so
// pods can still start without the AppEnv and without the operator. A former target may still read it, and stays.
func (d *Delivery) owners(secret *corev1.Secret) []metav1.OwnerReference {
	owners := []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: appEnvKind, Name: d.env.Name, UID: d.env.UID, Controller: new(true),
	}}
	for _, owner := range secret.OwnerReferences {
		if owner.Kind != appEnvKind && !slices.Contains(d.refs, Ref{owner.Kind, owner.Name}) {
			owners = append(owners, owner)
		}
	}
	for _, ref := range d.refs {
		target, version := d.targets[ref.String()], appsv1.SchemeGroupVersion
		if ref.Kind == helmv2.HelmReleaseKind {
			version = helmv2.GroupVersion
		}
		if _, used := useOf(target, secret.Name); used && target.GetDeletionTimestamp() == nil {
			owners = append(owners, metav1.OwnerReference{APIVersion: version.String(), Kind: ref.Kind, Name: ref.Name, UID: target.GetUID()})
		}
	}
	return owners
}

func (d *Delivery) metadataOutdated(secret *corev1.Secret) bool {
	return !labelled(secret) || !slices.EqualFunc(secret.OwnerReferences, d.owners(secret),
		func(a, b metav1.OwnerReference) bool { return a.UID == b.UID })
}

// writeSecret creates the Secret, or patches it if it is still as it was read.
func (d *Delivery) writeSecret(ctx context.Context, c client.Client, secret *corev1.Secret, edit func()) error {
	before := secret.DeepCopy()
	metav1.SetMetaDataLabel(&secret.ObjectMeta, SecretLabel, "true")
	secret.OwnerReferences = d.owners(secret)
	edit()
	if exists(secret) {
		return c.Patch(ctx, secret, guard.Patch(before))
	}
	return c.Create(ctx, secret)
}

func toData(values map[string]string) map[string][]byte {
	data := make(map[string][]byte, len(values))
	for name, value := range values {
		// Never nil, which a merge patch would read as removing the key.
		data[name] = append([]byte{}, value...)
	}
	return data
}

func fromData(data map[string][]byte) map[string]string {
	values := make(map[string]string, len(data))
	for name, value := range data {
		values[name] = string(value)
	}
	return values
}

// helmValues quotes every name and value, so that no YAML version reads `on` or `010` as anything but a string.
func helmValues(values map[string]string) ([]byte, error) {
	quoted := func(text string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	variables := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		variables.Content = append(variables.Content, quoted(name), quoted(values[name]))
	}
	return yaml.Marshal(map[string]*yaml.Node{"olaresEnv": variables})
}
