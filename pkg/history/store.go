package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/paging"
)

const (
	// A Secret's type cannot change, so it stays the same for every version of the record.
	recordType = "quintet.dev/rollout-record.v1"
	// recordKey holds a [stored]. In version 1, recordKeyV1 holds the entries, and each other key is a revision's
	// number, a dot, and a key of its data.
	recordKey, recordKeyV1 = "record.v2", "record"
	// dataType is that of a Secret with the data of one revision, which may need all the room that a Secret has.
	dataType = "quintet.dev/revision-data.v1"
	// maxInlineBytes is the most data, of all revisions together, that goes into the record's own Secret.
	maxInlineBytes = 256 << 10
	// sourceAnnotation is Kind/namespace/name, so that the records can be listed without their values.
	sourceAnnotation = "quintet.dev/history-source"
)

// OperatorLabel names the operator that keeps a record or a copy.
const OperatorLabel = "quintet.dev/history-of"

// ErrUnreadable is a record that is damaged, or that a later release wrote. It is never overwritten.
var ErrUnreadable = errors.New("the record of revisions cannot be read; to start a new one, delete it")

// Store reads and writes the records of one operator. To only read, it needs no Writer and no Operator.
type Store struct {
	// Reader must be no cache.
	Reader client.Reader
	Writer client.Writer
	// Namespace is the operator's.
	Namespace, Operator string
}

func (s Source) path() string { return s.Kind + "/" + s.Namespace + "/" + s.Name }

// RecordKey locates a source's record. It leaves out the UID, so that the record of a source that is gone is found.
func (s Store) RecordKey(source Source) client.ObjectKey {
	return client.ObjectKey{Namespace: s.Namespace, Name: fmt.Sprintf("quintet-record-%.16x", sha256.Sum256([]byte(source.path())))}
}

// CopyKey locates a source's history: beside the source, or with the operator if the source has no namespace.
func (s Store) CopyKey(source Source) client.ObjectKey {
	return client.ObjectKey{Namespace: cmp.Or(source.Namespace, s.Namespace), Name: "quintet-history-" + string(source.UID)}
}

func (s Store) dataKey(source Source, number int) client.ObjectKey {
	key := s.RecordKey(source)
	key.Name += fmt.Sprint("-", number)
	return key
}

// stored is version 2 of the record.
type stored struct {
	*Record
	Inline map[int]Data `json:"data,omitempty"`
	// Apart lists the revisions whose data is in Secrets of its own.
	Apart []int `json:"dataApart,omitempty"`
}

// Load returns the source's record. It is empty if there is none, or only that of an earlier object of the same name.
func (s Store) Load(ctx context.Context, source Source) (*Record, error) {
	record, err := s.LoadByName(ctx, source)
	if err == nil && record.Source != source {
		record = record.Reset(source)
	}
	return record, err
}

// Reset returns an empty record that replaces r when it is saved.
func (r *Record) Reset(source Source) *Record {
	return &Record{History: History{Source: source}, resourceVersion: r.resourceVersion, apart: r.apart}
}

// LoadByName returns the record of whichever object last had the source's kind and name. It is empty if there is none.
func (s Store) LoadByName(ctx context.Context, source Source) (*Record, error) {
	var secret corev1.Secret
	if err := s.Reader.Get(ctx, s.RecordKey(source), &secret); apierrors.IsNotFound(err) {
		return &Record{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the record: %w", err)
	}
	record, apart, err := decode(&secret)
	if err != nil {
		return nil, fmt.Errorf("%w: Secret %s", ErrUnreadable, s.RecordKey(source))
	}
	for _, number := range apart {
		var data corev1.Secret
		if err := s.Reader.Get(ctx, s.dataKey(source, number), &data); apierrors.IsNotFound(err) {
			continue // it was being dropped
		} else if err != nil {
			return nil, fmt.Errorf("read the data of revision %d: %w", number, err)
		}
		record.Data[number] = Data{}
		maps.Copy(record.Data[number], data.Data)
		record.apart[number] = record.Data[number]
	}
	return record, nil
}

func decode(secret *corev1.Secret) (_ *Record, apart []int, _ error) {
	record := &Record{Data: map[int]Data{}, apart: map[int]Data{}, resourceVersion: secret.ResourceVersion}
	if secret.Type != recordType {
		return nil, nil, ErrUnreadable
	}
	if text, isV2 := secret.Data[recordKey]; isV2 {
		whole := stored{Record: record, Inline: record.Data}
		err := json.Unmarshal(text, &whole)
		return record, whole.Apart, err
	}
	for key, value := range secret.Data {
		prefix, name, _ := strings.Cut(key, ".")
		if number, err := strconv.Atoi(prefix); err == nil {
			if record.Data[number] == nil {
				record.Data[number] = Data{}
			}
			record.Data[number][name] = value
		}
	}
	return record, nil, json.Unmarshal(secret.Data[recordKeyV1], record)
}

// Save writes a record unless it has changed since it was loaded. After an error, load it again.
func (s Store) Save(ctx context.Context, record *Record) error {
	whole, apart, room := stored{Record: record, Inline: map[int]Data{}}, map[int]Data{}, maxInlineBytes
	for _, number := range slices.Sorted(maps.Keys(record.Data)) {
		data := record.Data[number]
		if size := data.size(); record.apart[number] == nil && size <= room {
			whole.Inline[number], room = data, room-size
		} else {
			whole.Apart, apart[number] = append(whole.Apart, number), data
		}
	}
	// The data goes first, so that the record never names a revision to return to that is not there.
	if err := s.saveApart(ctx, record.Source, record.apart, apart); err != nil {
		return err
	}
	text, err := json.Marshal(whole)
	if err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: s.meta(s.RecordKey(record.Source)), Type: recordType, Data: Data{recordKey: text}}
	secret.ResourceVersion, secret.Annotations = record.resourceVersion, map[string]string{sourceAnnotation: record.Source.path()}
	if record.resourceVersion == "" {
		err = s.Writer.Create(ctx, secret)
	} else {
		err = s.Writer.Update(ctx, secret)
	}
	record.resourceVersion, record.apart = secret.ResourceVersion, apart
	return err
}

// size allows for the quotes and commas of JSON.
func (d Data) size() (size int) {
	for key, value := range d {
		size += len(key) + len(value) + 8
	}
	return size
}

func (s Store) saveApart(ctx context.Context, source Source, before, after map[int]Data) error {
	for number, data := range after {
		if before[number] != nil && before[number].Equal(data) {
			continue
		}
		secret := &corev1.Secret{ObjectMeta: s.meta(s.dataKey(source, number)), Type: dataType, Data: data}
		err := s.Writer.Create(ctx, secret.DeepCopy())
		if apierrors.IsAlreadyExists(err) {
			err = s.Writer.Update(ctx, secret.DeepCopy())
		}
		if err != nil {
			return err
		}
	}
	for number := range before {
		if after[number] == nil {
			if err := s.Writer.Delete(ctx, &corev1.Secret{ObjectMeta: s.meta(s.dataKey(source, number))}); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

func (s Store) meta(key client.ObjectKey) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{OperatorLabel: s.Operator}}
}

// Delete removes the record of a source that is gone. The garbage collector removes the copy.
func (s Store) Delete(ctx context.Context, source Source) error {
	var secret corev1.Secret
	// Reading first spares a write for each name that never had a record.
	if err := s.Reader.Get(ctx, s.RecordKey(source), &secret); err != nil || secret.Labels[OperatorLabel] != s.Operator {
		return client.IgnoreNotFound(err)
	}
	_, numbers, _ := decode(&secret) // a damaged record goes too
	apart := map[int]Data{}
	for _, number := range numbers {
		apart[number] = nil
	}
	if err := s.saveApart(ctx, source, apart, nil); err != nil {
		return err
	}
	return client.IgnoreNotFound(s.Writer.Delete(ctx, &secret, client.Preconditions{UID: &secret.UID}))
}

// Sources returns, without their UIDs, those that have a record.
func (s Store) Sources(ctx context.Context) ([]Source, error) {
	var sources []Source
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	err := paging.Each(ctx, s.Reader, list, func(secret client.Object) error {
		if parts := strings.Split(secret.GetAnnotations()[sourceAnnotation], "/"); len(parts) == 3 {
			sources = append(sources, Source{Kind: parts[0], Namespace: parts[1], Name: parts[2]})
		}
		return nil
	}, client.InNamespace(s.Namespace), client.MatchingLabels{OperatorLabel: s.Operator})
	return sources, err
}
