package plan

import (
	"context"
	"encoding/base64"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/rollout"
	envpreview "github.com/quintet-dev/quintet/services/appenv/preview"
)

// foldStringData does what the API server does with a Secret's stringData.
func foldStringData(secret *unstructured.Unstructured) {
	texts, _, _ := unstructured.NestedStringMap(secret.Object, "stringData")
	for key, text := range texts {
		_ = unstructured.SetNestedField(secret.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key) // data is a map or absent
	}
	delete(secret.Object, "stringData")
}

func (p Planner) findDirectUsers(ctx context.Context, obj *Object) (err error) {
	if obj.Action != Changed {
		return nil
	}
	obj.DirectUsers, err = envpreview.DirectUsers(ctx, p.Client, obj.typed)
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

func describeDirectUsers(obj *Object, s *section) {
	if len(obj.DirectUsers) == 0 {
		return
	}
	s.notes = append(s.notes, view.Yellow.In("read directly by "+rollout.Names(obj.DirectUsers)+
		": nothing is staged or restarted there"))
}
