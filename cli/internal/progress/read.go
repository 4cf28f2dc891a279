package progress

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/paging"
	"github.com/quintet-dev/quintet/pkg/rollout"
	appenv "github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// pageSize is small because a version in the store can hold a megabyte.
const pageSize = 100

// sourceLabels each make a source of a Secret or ConfigMap.
var sourceLabels = []string{rollout.StagedLabel, appenv.SourceLabel}

// Get reads an object. A Secret or ConfigMap is given the status that is in the copy of its history, and a caller
// who may not read it gets only its name and that status.
func Get(ctx context.Context, reader client.Reader, kind *kinds.Kind, obj *unstructured.Unstructured) error {
	err := reader.Get(ctx, client.ObjectKeyFromObject(obj), obj)
	if !kind.HoldsData() {
		return err
	}
	if apierrors.IsForbidden(err) {
		reported, _ := reportedData(ctx, reader, kind, obj.GetNamespace())
		if i := slices.IndexFunc(reported, func(other *unstructured.Unstructured) bool { return other.GetName() == obj.GetName() }); i >= 0 {
			obj.Object = reported[i].Object
			return nil
		}
	}
	if err != nil {
		return err
	} else if !slices.ContainsFunc(sourceLabels, func(label string) bool { return obj.GetLabels()[label] == "true" }) {
		return fmt.Errorf("%s is no source, as it lacks the label %s=true", kind.Title(obj.GetNamespace(), obj.GetName()), sourceLabels[0])
	}
	copied, err := history.Store{Reader: reader}.LoadCopy(ctx, history.Source{Namespace: obj.GetNamespace(), UID: obj.GetUID()})
	if err == nil && copied.Status != nil {
		obj.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(copied.Status)
	}
	return err
}

// List returns a row for each object of a kind, in one namespace or, if that is empty, in all.
func List(ctx context.Context, reader client.Reader, kind *kinds.Kind, namespace string) (rows []Row, err error) {
	if kind.HoldsData() {
		return listData(ctx, reader, kind, namespace)
	} else if !kind.Namespaced {
		namespace = ""
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err = paging.Each(ctx, reader, list, func(obj *unstructured.Unstructured) error {
		rows = append(rows, RowOf(kind, obj))
		return nil
	}, client.InNamespace(namespace), client.Limit(pageSize))
	return rows, err
}

// listData holds each reported status against the metadata of its Secret or ConfigMap, which may have changed since.
func listData(ctx context.Context, reader client.Reader, kind *kinds.Kind, namespace string) (rows []Row, err error) {
	reported, err := reportedData(ctx, reader, kind, namespace)
	if err != nil {
		return nil, err
	}
	byUID := map[string]*unstructured.Unstructured{}
	for _, obj := range reported {
		byUID[string(obj.GetUID())] = obj
	}
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind.Kind + "List"}}
	seen := map[string]bool{}
	for _, label := range sourceLabels {
		err = paging.Each(ctx, reader, list, func(source *metav1.PartialObjectMetadata) error {
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(source)
			if uid := string(source.UID); err == nil && !seen[uid] {
				seen[uid] = true
				if byUID[uid] != nil {
					fields["status"] = byUID[uid].Object["status"]
				}
				rows = append(rows, RowOf(kind, &unstructured.Unstructured{Object: fields}))
			}
			return err
		}, client.InNamespace(namespace), client.MatchingLabels{label: "true"})
	}
	if !apierrors.IsForbidden(err) {
		return rows, err
	}
	for _, obj := range reported {
		rows = append(rows, RowOf(kind, obj))
	}
	return rows, nil
}

// reportedData returns the Secrets or ConfigMaps as the copies of their histories have them, with no resourceVersion.
func reportedData(ctx context.Context, reader client.Reader, kind *kinds.Kind, namespace string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	copies, err := history.Store{Reader: reader, Operator: kind.Operator}.Copies(ctx, namespace)
	for _, copied := range copies {
		if source := copied.Source; copied.Status != nil && source.Kind == kind.Kind {
			status, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(copied.Status) // it came from JSON
			objects = append(objects, &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "v1", "kind": kind.Kind, "status": status,
				"metadata": map[string]any{"namespace": source.Namespace, "name": source.Name, "uid": string(source.UID)},
			}})
		}
	}
	return objects, err
}
