package plan

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/archive"
	"github.com/quintet-dev/quintet/services/helmapp/internal/bucket"
)

func goodFacts() VersionFacts {
	return VersionFacts{App: origin(), Now: noon, HasBucket: true, Package: &archive.Package{
		Digest: "d1", Metadata: v1alpha1.ChartMetadata{APIVersion: "v2", Name: "web", Version: "1.0.0", AppVersion: "7"},
	}}
}

func rival(state string, age time.Duration, claimed bool) Version {
	v := version(state + " 1.0.0")
	v.Name, v.CreationTimestamp = "rival", metav1.NewTime(noon.Add(-age))
	if claimed {
		v.Annotations[v1alpha1.PublishedAtAnnotation] = noon.Format(time.RFC3339)
	}
	return v
}

func TestForVersion(t *testing.T) {
	against := func(other Version) func(*Version, *VersionFacts) {
		return func(_ *Version, f *VersionFacts) { f.Rivals = []Version{other} }
	}
	failing := func(err error) func(*Version, *VersionFacts) {
		return func(_ *Version, f *VersionFacts) { f.Package, f.PackageErr = nil, err }
	}
	replaced := func(v *Version, _ *VersionFacts) { v.Spec.Digest = "d0" }
	broken, sameFile := rival("active", time.Hour, false), rival("active", 0, true)
	status.Stalled("InvalidPackage", "").Apply(&broken.Status.Conditions, 1)
	sameFile.Spec.Name, sameFile.Spec.Version = "web-1.0.0", "1"

	for name, test := range map[string]struct {
		state  string
		change func(*Version, *VersionFacts)
		reason string
		served bool
	}{
		"released":            {"active", nil, "Served", true},
		"passed":              {"passed", nil, "Valid", false},
		"suspended":           {"suspended", nil, "Valid", false},
		"app not there yet":   {"active", func(_ *Version, f *VersionFacts) { f.App = nil }, "AppNotFound", true},
		"no labels":           {"active", func(v *Version, _ *VersionFacts) { v.Labels = nil }, "NoApp", true},
		"name just filled in": {"active", func(v *Version, _ *VersionFacts) { v.Spec.Name = "" }, "Storing", false},
		"other name": {
			"active", func(v *Version, _ *VersionFacts) { v.Spec.Name = "db" }, "MetadataMismatch", false,
		},
		"same version, other text": {
			"active", func(v *Version, _ *VersionFacts) { v.Spec.Version = "v1.0.0" }, "MetadataMismatch", false,
		},
		"type that clients drop": {
			"active", func(v *Version, _ *VersionFacts) { v.Spec.Type = "plugin" }, "InvalidMetadata", false,
		},
		"no package":                  {"active", failing(bucket.ErrNotFound), "PackageMissing", false},
		"missing or denied":           {"active", failing(errors.Join(bucket.ErrUnavailable, bucket.ErrDenied)), "PackageMissing", false},
		"outage":                      {"active", failing(bucket.ErrUnavailable), "BucketUnavailable", false},
		"junk":                        {"active", failing(errors.New("junk")), "InvalidPackage", false},
		"replaced as a draft":         {"draft", replaced, "Valid", false},
		"replaced before the pass":    {"submitted", replaced, "Valid", false},
		"replaced after the pass":     {"passed", replaced, "DigestMismatch", false},
		"held by a newer object":      {"active", against(rival("active", -time.Hour, true)), "VersionTaken", false},
		"held by a suspended version": {"active", against(rival("suspended", 0, true)), "VersionTaken", false},
		"a draft is warned":           {"draft", against(rival("active", 0, true)), "VersionTaken", false},
		"an older release is waiting": {"active", against(rival("active", time.Hour, false)), "VersionTaken", false},
		"a newer release is waiting":  {"active", against(rival("active", -time.Hour, false)), "Served", true},
		"an older draft has no say":   {"active", against(rival("draft", time.Hour, false)), "Served", true},
		"a broken release has no say": {"active", against(broken), "Served", true},
		"replaced along with its digest": {"active", func(v *Version, _ *VersionFacts) {
			v.Spec.Digest, v.Annotations[v1alpha1.PublishedDigestAnnotation] = "d1", "d0"
		}, "DigestMismatch", false},
		"another chart with the same file name": {"active", func(v *Version, f *VersionFacts) {
			v.Spec.Version, f.Package.Metadata.Version, f.Rivals = "1.0.0-1", "1.0.0-1", []Version{sameFile}
		}, "VersionTaken", false},
	} {
		t.Run(name, func(t *testing.T) {
			v, facts := version(test.state+" 1.0.0"), goodFacts()
			v.CreationTimestamp = metav1.NewTime(noon)
			if test.change != nil {
				test.change(&v, &facts)
			}
			got := ForVersion(&v, facts)
			assert.Equal(t, test.reason, got.Outcome.Reason, got.Outcome.Message)
			assert.Equal(t, test.served, Servable(got.Next, true))
		})
	}
}

func TestMetadataIsFilledAndFollowsAReplacedPackage(t *testing.T) {
	v, facts := version("draft 1.0.0"), goodFacts()
	v.Spec.Home, facts.Package.Metadata.Home, facts.Package.Metadata.Description = "mine", "theirs", "a"+strings.Repeat("é", 300)
	next := ForVersion(&v, facts).Next
	assert.Equal(t, []string{"mine", "7", "a" + strings.Repeat("é", 255)},
		[]string{next.Spec.Home, next.Spec.AppVersion, next.Spec.Description})

	facts.Package.Digest, facts.Package.Metadata.AppVersion = "d2", "8"
	next = ForVersion(next, facts).Next
	assert.Equal(t, []string{"d2", "8"}, []string{next.Spec.Digest, next.Spec.AppVersion})
}

func TestAPackageMovesOnlyUnderTheFinalizer(t *testing.T) {
	v := version("draft 1.0.0")
	v.Spec.Data = []byte("package")
	first := ForVersion(&v, goodFacts())
	second := ForVersion(first.Next, goodFacts())
	assert.Equal(t, []bool{false, true}, []bool{first.Move, second.Move})
	MarkMoved(second.Next)
	assert.False(t, NeedsPackage(second.Next, true))
	assert.True(t, NeedsPackage(second.Next, false), "the bucket was taken away")
}

func TestBucketKeys(t *testing.T) {
	for _, test := range []struct {
		name, workspace, folder string
		want                    []string
	}{
		{"v", "team", "team", []string{"team/v"}},
		{"v", "", "", []string{"v"}},
		{"v", "team", "", []string{"team/v", "v"}},
		{"v", "team", "../other", []string{"team/v"}},
		{"att-icon", "", "", nil},
	} {
		assert.Equal(t, test.want, BucketKeys(&Version{ObjectMeta: metav1.ObjectMeta{
			Name: test.name, Labels: map[string]string{v1alpha1.WorkspaceLabel: test.workspace},
			Annotations: map[string]string{v1alpha1.BucketFolderAnnotation: test.folder},
		}}))
	}
}

// Stored versions carry this fingerprint, and leave the index if it no longer matches.
func TestTheFingerprintIsStable(t *testing.T) {
	v := version("active 1.0.0 7")
	v.Spec.Data, v.Spec.Digest, v.Spec.Created = []byte("package"), "d1", &metav1.Time{Time: noon}
	assert.Equal(t, "5a9c12a636a743cb468458161efa2456", fingerprint(&v))
	DropData(&v)
	assert.Equal(t, "5a9c12a636a743cb468458161efa2456", fingerprint(&v))
}

func TestOnlyAVersionThatIsFoundReleasedCountsAsImported(t *testing.T) {
	found, draft := version("active 1.0.0"), version("draft 1.0.0")
	imported := ForVersion(&found, goodFacts()).Next
	assert.True(t, Imported(&found, imported))
	assert.False(t, Imported(imported, imported))

	withdrawn := imported.DeepCopy()
	withdrawn.Status.State = v1alpha1.StateSuspended
	assert.False(t, Imported(&found, withdrawn), "after a broken watch, one update may bring more news")

	checked := ForVersion(&draft, goodFacts()).Next
	assert.False(t, Imported(&draft, checked))
	checked.Status.State = v1alpha1.StateActive
	assert.False(t, Imported(checked, ForVersion(checked, goodFacts()).Next), "someone may be waiting for a release")
}
