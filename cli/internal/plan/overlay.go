package plan

import (
	"context"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// overlay reads a cluster as if some objects had been applied to it, so that
// one object's preview can find another that is in the same input. It leaves lists as they are.
type overlay struct {
	client.Reader
	objects []client.Object
}

func (o overlay) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	for _, obj := range o.objects {
		if reflect.TypeOf(obj) == reflect.TypeOf(into) && client.ObjectKeyFromObject(obj) == key {
			reflect.ValueOf(into).Elem().Set(reflect.ValueOf(obj.DeepCopyObject()).Elem())
			return nil
		}
	}
	return o.Reader.Get(ctx, key, into, opts...)
}
