package v1alpha1

// Labels.
const (
	// AppLabel names the app that a version belongs to.
	AppLabel = "application.kubesphere.io/app-id"
	// RepoLabel is set to StoreRepo on store copies and on versions that have been active.
	RepoLabel = "application.kubesphere.io/repo-id"
	// CategoryLabel holds the object name of an app's category.
	CategoryLabel = "application.kubesphere.io/app-category-id"
	// WorkspaceLabel names the workspace of an app or a version.
	WorkspaceLabel = "kubesphere.io/workspace"
	// OriginWorkspaceLabel names the workspace that a store copy came from.
	OriginWorkspaceLabel = "kubesphere.io/workspace-origin"
)

// Annotations that users set.
const (
	// CreatorAnnotation names the user who created an app or a version.
	CreatorAnnotation = "kubesphere.io/creator"
	// CleanupAnnotation, set to CleanupOngoing on an app, says that its workspace is being removed.
	CleanupAnnotation = "application.kubesphere.io/app-cleanup"

	CleanupOngoing = "ongoing"
	CleanupDone    = "done"
)

// Annotations that the operator keeps. They are not status fields, since KubeSphere's CRDs would prune those.
const (
	// CheckedAnnotation is a fingerprint of the spec whose package passed the checks. Removing it asks for a new check.
	CheckedAnnotation = "store.quintet.dev/checked"
	// OriginalDigestAnnotation is the digest of the package that a version was created with, until that is replaced.
	OriginalDigestAnnotation = "store.quintet.dev/original-digest"
	// PublishedAtAnnotation is the time from which a version holds its chart name and version.
	PublishedAtAnnotation = "store.quintet.dev/published-at"
	// PublishedDigestAnnotation is the only digest that a published version is ever served with.
	PublishedDigestAnnotation = "store.quintet.dev/published-digest"
	// BucketFolderAnnotation is the workspace under which a version's package was last seen in the bucket.
	BucketFolderAnnotation = "store.quintet.dev/bucket-folder"
	// OwnerAnnotation is the UID of the app that a version was given an owner reference to.
	OwnerAnnotation = "store.quintet.dev/owner"
	// SignerAnnotation names the key in the operator's keyring that signed a version's provenance file.
	SignerAnnotation = "store.quintet.dev/signer"
	// ReleasesAnnotation lists the releases for which a store copy's spec has been refreshed.
	ReleasesAnnotation = "store.quintet.dev/releases"
)

// Finalizers.
const (
	AppFinalizer      = "helmapplication.application.kubesphere.io"
	VersionFinalizer  = "helmappversion.application.kubesphere.io"
	CategoryFinalizer = "helmcategories.application.kubesphere.io"
)

// Fixed names.
const (
	// StoreRepo is the value of RepoLabel that means "in the store".
	StoreRepo = "repo-helm"
	// CopySuffix is added to an app's name to name its store copy.
	CopySuffix = "-store"
	// DefaultCategory is the object name of the category that always exists.
	DefaultCategory = "ctg-uncategorized"
	// DefaultCategoryName is the display name of DefaultCategory.
	DefaultCategoryName = "uncategorized"
)

// Limits.
const (
	// MaxInlineBytes is the largest package that belongs in spec.data.
	MaxInlineBytes = 1 << 20
	// MaxProvenanceBytes is the largest provenance file. With the largest inline package it still fits in etcd.
	MaxProvenanceBytes = 64 << 10
	// MaxAuditRecords is how many audit records a version keeps.
	MaxAuditRecords = 10
)
