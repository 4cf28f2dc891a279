package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
)

const (
	maxDescriptionBytes = 512
	// attachmentPrefix starts the keys of KubeSphere's icons and screenshots, which share the bucket.
	attachmentPrefix = "att-"
)

// DropData replaces the package in v by its sum.
func DropData(v *Version) {
	v.Spec.CachedDataSum, v.Spec.Data = dataSum(v), nil
}

// Inline reports whether the package is in the object, whether or not it has been dropped from this copy.
func Inline(v *Version) bool { return len(v.Spec.Data) > 0 || v.Spec.CachedDataSum != "" }

// Oversized reports whether v, with its data, is so large that a write to it may be refused.
func Oversized(v *Version) bool { return len(v.Spec.Data) > v1alpha1.MaxInlineBytes }

func dataSum(v *Version) string {
	if len(v.Spec.Data) > 0 {
		return archive.Digest(v.Spec.Data)
	}
	return v.Spec.CachedDataSum
}

// BucketKeys returns where v's package belongs in a bucket, followed by where it was before a change of workspace.
func BucketKeys(v *Version) []string {
	if strings.HasPrefix(v.Name, attachmentPrefix) {
		return nil
	}
	keys := []string{v.BucketKey()}
	folder, known := v.Annotations[v1alpha1.BucketFolderAnnotation]
	if former := path.Join(folder, v.Name); known && former != keys[0] && len(validation.IsValidLabelValue(folder)) == 0 {
		keys = append(keys, former)
	}
	return keys
}

// Misplaced reports whether, given a bucket, the package has yet to be moved to its key.
func Misplaced(v *Version) bool {
	keys := BucketKeys(v)
	return len(keys) > 1 || (len(keys) == 1 && Inline(v))
}

// MarkMoved records in v that its checked package is now under its key in the bucket.
func MarkMoved(v *Version) {
	v.Spec.Data, v.Spec.CachedDataSum, v.Spec.DataKey = nil, "", v.Name
	metav1.SetMetaDataAnnotation(&v.ObjectMeta, v1alpha1.BucketFolderAnnotation, v.Workspace())
	v.Annotations[v1alpha1.CheckedAnnotation] = fingerprint(v)
}

// Checked reports whether the spec is the one whose package passed the checks, and that package is within reach.
func Checked(v *Version, hasBucket bool) bool {
	recorded := v.Annotations[v1alpha1.CheckedAnnotation]
	return (hasBucket || Inline(v)) && recorded != "" && recorded == fingerprint(v)
}

// PresentDigest is the digest of the package that v holds now. Until the operator has checked it, spec.digest may be stale.
func PresentDigest(v *Version) string {
	if Inline(v) && !Checked(v, true) {
		return dataSum(v)
	}
	return v.Spec.Digest
}

// MayBeReplaced reports whether v may hold another package than it was created with. It rests on an annotation that
// vouches for the package, and not on one that warns of it, since a publisher can remove an annotation from a draft.
func MayBeReplaced(v *Version) bool {
	original := v.Annotations[v1alpha1.OriginalDigestAnnotation]
	return v.Generation > 1 && (original == "" || original != PresentDigest(v))
}

// NeedsPackage reports whether a decision about v needs its package read. A bucket
// cannot be watched, so what is in one is looked at again for the review and before it is first served.
func NeedsPackage(v *Version, hasBucket bool) bool {
	milestone := v.Status.State == v1alpha1.StateSubmitted || WantsClaim(v)
	return !Checked(v, hasBucket) || (hasBucket && (Misplaced(v) || (milestone && !Inline(v))))
}

// Servable reports whether v belongs in the index, unless a rival outranks it.
func Servable(v *Version, hasBucket bool) bool { return LastSeenServable(v) && Checked(v, hasBucket) }

// LastSeenServable is Servable for a version without its whole spec. It trusts that the operator's last check still holds.
func LastSeenServable(v *Version) bool {
	_, claimed := PublishedAt(v)
	return claimed && v.Status.State == v1alpha1.StateActive && v.DeletionTimestamp == nil &&
		v.Spec.Digest == v.Annotations[v1alpha1.PublishedDigestAnnotation] && v.Annotations[v1alpha1.CheckedAnnotation] != ""
}

// fingerprint is stored, so a change to it takes every version out of the index until it has been checked again.
func fingerprint(v *Version) string {
	parts := []any{v.Spec.ChartMetadata, v.Spec.Created, v.Spec.Digest, dataSum(v)}
	if len(v.Spec.Provenance) > 0 {
		parts = append(parts, v.Spec.Provenance)
	}
	text, _ := json.Marshal(parts) // these always encode
	return archive.Digest(text)[:32]
}

// pinnedDigest returns the digest that the package must have, or "" if it may still change. Before the pass a new
// digest changes the revision, which the reviewer notices. After it, admission protects spec.data but not the bucket.
func pinnedDigest(v *Version) string {
	reviewed := v.Status.State == v1alpha1.StatePassed || v.Status.State.Published()
	if published := v.Annotations[v1alpha1.PublishedDigestAnnotation]; published != "" || !reviewed || Inline(v) {
		return published
	}
	return v.Spec.Digest
}

// accept records a good package in v. Otherwise it leaves v alone and says what is wrong.
func accept(v *Version, pkg *archive.Package) (problem status.Outcome) {
	if pinned := pinnedDigest(v); pinned != "" && pinned != pkg.Digest {
		return status.Stalled("DigestMismatch", "The package has the digest %s, but %s was reviewed. "+
			"Put the reviewed package back, or publish this one as a new version.", pkg.Digest, pinned)
	}
	given := v.Spec.ChartMetadata
	if v.Spec.Digest != "" && v.Spec.Digest != pkg.Digest {
		// The package was replaced, and the rest of the spec may describe its predecessor.
		given = v1alpha1.ChartMetadata{Name: given.Name, Version: given.Version}
	}
	metadata := filled(given, pkg.Metadata)
	if metadata.Name != pkg.Metadata.Name || metadata.Version != pkg.Metadata.Version {
		return status.Stalled("MetadataMismatch", "The spec says %.100q version %.100q, but the package is %q version %q. "+
			"Correct spec.name and spec.version, or leave them empty.",
			metadata.Name, metadata.Version, pkg.Metadata.Name, pkg.Metadata.Version)
	}
	if err := archive.Validate(metadata); err != nil {
		return status.Stalled("InvalidMetadata", "Helm would not accept the spec: %v. Correct the field, or leave it empty.", err)
	}
	if v.Generation == 1 && cmp.Or(v.Spec.Digest, pkg.Digest) == pkg.Digest {
		metav1.SetMetaDataAnnotation(&v.ObjectMeta, v1alpha1.OriginalDigestAnnotation, pkg.Digest)
	} else if v.Annotations[v1alpha1.OriginalDigestAnnotation] != pkg.Digest {
		delete(v.Annotations, v1alpha1.OriginalDigestAnnotation)
	}
	v.Spec.ChartMetadata, v.Spec.Digest = metadata, pkg.Digest
	metav1.SetMetaDataAnnotation(&v.ObjectMeta, v1alpha1.CheckedAnnotation, fingerprint(v))
	return status.Outcome{}
}

// filled returns spec with each empty field taken from the package.
func filled(spec, packaged v1alpha1.ChartMetadata) v1alpha1.ChartMetadata {
	packaged.Description = status.Truncate(packaged.Description, maxDescriptionBytes)
	to, from := reflect.ValueOf(&spec).Elem(), reflect.ValueOf(packaged)
	for i := range to.NumField() {
		if to.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
	return spec
}

// Unreadable turns the error from reading or moving v's package into an outcome.
// One that is not the bucket's means that the package is not a valid chart.
func Unreadable(v *Version, err error, hasBucket bool) status.Outcome {
	switch {
	// A version that has been checked stays in the index, or one mistake in a bucket policy would empty the store.
	case errors.Is(err, bucket.ErrDenied) && !Checked(v, true):
		return status.Stalled("PackageMissing", "The bucket denies access to %s. Upload the package there, or let the operator "+
			"read it. With s3:ListBucket the operator could tell which is needed.", v.BucketKey())
	case errors.Is(err, bucket.ErrUnavailable):
		return status.Reconciling(ReasonBucketUnavailable, "Retrying, as %v. Nothing is lost meanwhile.", err)
	case errors.Is(err, bucket.ErrNotFound) && hasBucket:
		return status.Stalled("PackageMissing",
			"The bucket has no object %s. Upload the package there, or put it in spec.data.", v.BucketKey())
	case errors.Is(err, bucket.ErrNotFound):
		return status.Stalled("PackageMissing",
			"There is no package. Put it in spec.data, or give the operator the bucket that holds it.")
	}
	return status.Stalled("InvalidPackage",
		"The package of %s is not a valid chart: %s. Replace it with the output of helm package.",
		cmp.Or(v.Spec.Name, v.Name), status.Truncate(err.Error(), maxDescriptionBytes))
}
