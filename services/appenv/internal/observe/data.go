package observe

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/plan"
)

// DataKinds makes an empty object of each built-in kind that can be a source.
var DataKinds = map[string]func() client.Object{
	plan.Secret:    func() client.Object { return &corev1.Secret{} },
	plan.ConfigMap: func() client.Object { return &corev1.ConfigMap{} },
}

// Labelled reports whether a Secret or ConfigMap is a source.
func Labelled(obj client.Object) bool { return obj.GetLabels()[v1alpha1.SourceLabel] == "true" }

// OnlySources is a reader whose Get does not find a Secret or ConfigMap that is no source.
type OnlySources struct {
	client.Reader
	// OrStaged also finds one that is staged only for its workloads. That label must not open it to AppEnvs.
	OrStaged bool
}

// Get implements client.Reader.
func (r OnlySources) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	err := r.Reader.Get(ctx, key, obj, options...)
	if err == nil && !Labelled(obj) && (!r.OrStaged || !pin.Labelled(obj)) {
		return apierrors.NewNotFound(schema.GroupResource{Resource: "sources"}, key.Name)
	}
	return err
}

// dataSources returns those of the Secrets and ConfigMaps that exist, are sources, and may be used by env.
func (o Observer) dataSources(ctx context.Context, env *v1alpha1.AppEnv, keys ...plan.Key) ([]plan.Source, error) {
	var sources []plan.Source
	for _, key := range keys {
		obj := DataKinds[key.Kind]()
		if err := (OnlySources{Reader: o.Data}).Get(ctx, key.NamespacedName, obj); apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("read %s: %w", key, err)
		}
		source, _ := SourceOf(obj)
		sources = append(sources, *source)
	}
	return o.sharedWith(ctx, env.Namespace, sources)
}

func (o Observer) sharedWith(ctx context.Context, namespace string, sources []plan.Source) ([]plan.Source, error) {
	shared := make([]plan.Source, 0, len(sources))
	for _, source := range sources {
		if audience, _ := source.Audience(); audience != nil && source.Key.Namespace != namespace {
			labels, err := o.labelsOf(ctx, namespace)
			if err != nil {
				return nil, err
			}
			// A namespace that the cache lacks has no labels, and would match a selector such as !untrusted.
			if labels == nil || !audience.Matches(labels) {
				continue
			}
		}
		shared = append(shared, source)
	}
	return shared, nil
}
