package workload

import (
	"context"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/guard"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// SecretLabel is "true" on the operator's Secrets, which are the only ones that it caches.
const SecretLabel = "quintet.dev/appenv"

// valuesKey is the key that Flux reads when valuesFrom names none.
const valuesKey = "values.yaml"

func exists(obj client.Object) bool { return obj.GetResourceVersion() != "" }

func labelled(secret *corev1.Secret) bool { return secret.Labels[SecretLabel] == "true" }

// writeSecret creates the Secret, or patches it if it is still as it was read.
func (d *Delivery) writeSecret(ctx context.Context, c client.Client, secret *corev1.Secret, edit func()) error {
	before := secret.DeepCopy()
	metav1.SetMetaDataLabel(&secret.ObjectMeta, SecretLabel, "true")
	edit()
	if exists(secret) {
		return c.Patch(ctx, secret, guard.Patch(before))
	}
	secret.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "AppEnv", Name: d.env.Name, UID: d.env.UID, Controller: new(true),
	}}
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
