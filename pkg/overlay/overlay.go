// Package overlay lets the preview of one object find another that is in the same input.
package overlay

import (
	"context"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reader reads a cluster as if some objects had been applied to it. It leaves lists as they are.
type Reader struct {
	client.Reader
	Objects []client.Object
}

// Get finds one of the objects before a stored one.
func (o Reader) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	for _, obj := range o.Objects {
		if reflect.TypeOf(obj) == reflect.TypeOf(into) && client.ObjectKeyFromObject(obj) == key {
			reflect.ValueOf(into).Elem().Set(reflect.ValueOf(obj.DeepCopyObject()).Elem())
			return nil
		}
	}
	return o.Reader.Get(ctx, key, into, opts...)
}
