package history

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/paging"
)

const (
	copyKey   = "history.v1.json"
	statusKey = "status.v1.json"
)

// LoadCopy returns the history that users read. It is empty if there is none, or if someone has damaged it.
func (s Store) LoadCopy(ctx context.Context, source Source) (History, error) {
	var stored corev1.ConfigMap
	if err := s.Reader.Get(ctx, s.CopyKey(source), &stored); client.IgnoreNotFound(err) != nil {
		return History{}, fmt.Errorf("read the history: %w", err)
	}
	if history, ok := parseCopy(&stored); ok {
		return history, nil
	}
	return History{Source: source}, nil
}

// Copies returns the operator's histories in a namespace, or in all if that is empty.
func (s Store) Copies(ctx context.Context, namespace string) (histories []History, err error) {
	err = paging.Each(ctx, s.Reader, &corev1.ConfigMapList{}, func(stored *corev1.ConfigMap) error {
		// A tenant's ConfigMap must not speak for a source in another namespace.
		if history, ok := parseCopy(stored); ok && s.CopyKey(history.Source) == client.ObjectKeyFromObject(stored) {
			histories = append(histories, history)
		}
		return nil
	}, client.InNamespace(namespace), client.MatchingLabels{OperatorLabel: s.Operator})
	return histories, err
}

func parseCopy(stored *corev1.ConfigMap) (history History, ok bool) {
	if json.Unmarshal([]byte(stored.Data[statusKey]), &history.Status) != nil {
		history.Status = nil
	}
	err := json.Unmarshal([]byte(stored.Data[copyKey]), &history)
	return history, err == nil
}

// DropStatus removes the status from a copy, if there is one.
func (s Store) DropStatus(ctx context.Context, source Source) error {
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"data":{%q:null}}`, statusKey))
	return client.IgnoreNotFound(s.Writer.Patch(ctx, &corev1.ConfigMap{ObjectMeta: s.meta(s.CopyKey(source))}, patch))
}

// SaveCopy writes the history that users read. apiVersion is that of the source, which owns it.
func (s Store) SaveCopy(ctx context.Context, history History, apiVersion string) error {
	text, err := json.MarshalIndent(history, "", "  ")
	if err != nil {
		return err
	}
	source := history.Source
	stored := &corev1.ConfigMap{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: s.meta(s.CopyKey(source)),
		Data: map[string]string{copyKey: string(text)},
	}
	if history.Status != nil {
		text, _ = json.MarshalIndent(history.Status, "", "  ") // it holds only text, times and numbers
		stored.Data[statusKey] = string(text)
	}
	stored.OwnerReferences = []metav1.OwnerReference{{APIVersion: apiVersion, Kind: source.Kind, Name: source.Name, UID: source.UID}}
	patch, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return s.Writer.Patch(ctx, stored, client.RawPatch(types.ApplyPatchType, patch), client.ForceOwnership)
}
