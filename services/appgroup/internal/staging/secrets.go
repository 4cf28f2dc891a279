package staging

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// +kubebuilder:rbac:groups="",namespace=quintet-system,resources=secrets,verbs=get;list;create;delete

// The stored form of a part. Later releases have to read it, so a change needs a new secretType.
const (
	secretType corev1.SecretType = "quintet.dev/staged-chart.v1"

	// groupLabel holds the scope's ID. If that is not the group's own, narrowedLabel holds the group's.
	narrowedLabel     = "quintet.dev/staged-by"
	groupLabel        = "quintet.dev/staged-for"
	groupAnnotation   = "quintet.dev/staged-group"
	nameAnnotation    = "quintet.dev/chart-name"
	versionAnnotation = "quintet.dev/chart-version"
	digestAnnotation  = "quintet.dev/chart-digest"
	chunksAnnotation  = "quintet.dev/chart-chunks"
	chunkKey          = "chunk"

	// chunkBytes keeps a Secret below its limit of 1 MiB.
	chunkBytes = 900 << 10
)

// secrets keeps each part in the immutable Secrets <prefix>-0 to <prefix>-n.
// Chunk 0 is written last and deleted first, so it stands for the whole part.
// Groups share nothing, so one can drop a part without asking the others.
type secrets struct {
	reader    client.Reader
	writer    client.Writer
	namespace string
}

// storedChart is a part whose chunks are all there.
type storedChart struct{ name, version, digest string }

// groupID fits in a label and a URL whatever the group is called.
func groupID(group string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(group)))[:20]
}

// chunkName includes the archive's digest, so chunks from two builds that compress differently never mix.
func chunkName(id, digest string, chunk int) string {
	return fmt.Sprintf("appgroup-chart-%s-%.32s-%d", id, strings.TrimPrefix(digest, "sha256:"), chunk)
}

func isFirstChunk(secret metav1.PartialObjectMetadata) bool {
	return strings.HasSuffix(secret.Name, "-0")
}

// list returns the Secrets with a label, without their data. Sorted by name, each part starts with its chunk 0.
func (s *secrets) list(ctx context.Context, label, id string) ([]metav1.PartialObjectMetadata, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
	if err := s.reader.List(ctx, list, client.InNamespace(s.namespace), client.MatchingLabels{label: id}); err != nil {
		return nil, err
	}
	slices.SortFunc(list.Items, func(a, b metav1.PartialObjectMetadata) int { return strings.Compare(a.Name, b.Name) })
	return list.Items, nil
}

func (s *secrets) charts(ctx context.Context, id string) ([]storedChart, error) {
	found, err := s.list(ctx, groupLabel, id)
	var charts []storedChart
	for _, secret := range found {
		if a := secret.Annotations; isFirstChunk(secret) {
			charts = append(charts, storedChart{a[nameAnnotation], a[versionAnnotation], a[digestAnnotation]})
		}
	}
	return charts, err
}

func (s *secrets) Stage(ctx context.Context, scope Scope, parts []split.Part) error {
	id := scope.id()
	labels := map[string]string{groupLabel: id}
	if scope.Namespace != "" {
		labels[narrowedLabel] = groupID(scope.Group)
	}
	stored, err := s.charts(ctx, id)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if slices.ContainsFunc(stored, func(c storedChart) bool { return c.name == part.Name && c.version == part.Version }) {
			continue
		}
		digest := chartrepo.Digest(part.Archive)
		chunks := slices.Collect(slices.Chunk(part.Archive, chunkBytes))
		for i, chunk := range slices.Backward(chunks) {
			err := s.writer.Create(ctx, &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{
					Namespace: s.namespace,
					Name:      chunkName(id, digest, i),
					Labels:    maps.Clone(labels),
					Annotations: map[string]string{
						groupAnnotation:   scope.Group,
						nameAnnotation:    part.Name,
						versionAnnotation: part.Version,
						digestAnnotation:  digest,
						chunksAnnotation:  strconv.Itoa(len(chunks)),
					},
				},
				Type:      secretType,
				Immutable: new(true),
				Data:      map[string][]byte{chunkKey: chunk},
			})
			if client.IgnoreAlreadyExists(err) != nil {
				return err
			}
		}
	}
	return nil
}

func (s *secrets) Retain(ctx context.Context, group string, versions []string) error {
	shared, sharedErr := s.list(ctx, groupLabel, groupID(group))
	narrowed, narrowedErr := s.list(ctx, narrowedLabel, groupID(group))
	if err := errors.Join(sharedErr, narrowedErr); err != nil {
		return err
	}
	for _, secret := range slices.Concat(shared, narrowed) {
		if slices.Contains(versions, secret.Annotations[versionAnnotation]) {
			continue
		}
		stale := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: secret.Name}}
		err := s.writer.Delete(ctx, stale)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// archive joins a part's chunks.
func (s *secrets) archive(ctx context.Context, id, digest string) ([]byte, error) {
	var archive []byte
	for i, chunks := 0, 1; i < chunks; i++ {
		secret := &corev1.Secret{}
		if err := s.reader.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: chunkName(id, digest, i)}, secret); err != nil {
			return nil, err
		}
		// A malformed count ends the loop, and the digest then tells.
		chunks, _ = strconv.Atoi(secret.Annotations[chunksAnnotation])
		archive = append(archive, secret.Data[chunkKey]...)
	}
	if chartrepo.Digest(archive) != digest {
		return nil, fmt.Errorf("the chart in Secret %s does not match its digest", chunkName(id, digest, 0))
	}
	return archive, nil
}
