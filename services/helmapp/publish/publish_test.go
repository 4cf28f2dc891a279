package publish

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
)

func version(app, number, digest string, state v1alpha1.State) plan.Version {
	return plan.Version{
		ObjectMeta: metav1.ObjectMeta{Name: app + "-" + number, Labels: map[string]string{v1alpha1.AppLabel: app}},
		Spec: v1alpha1.HelmApplicationVersionSpec{
			ChartMetadata: v1alpha1.ChartMetadata{Name: "web", Version: number}, Digest: digest,
		},
		Status: v1alpha1.HelmApplicationVersionStatus{State: state},
	}
}

var stored = []plan.Version{
	version("fork", "3", "ff", v1alpha1.StateSubmitted),
	version("site", "1", "aa", v1alpha1.StateActive),
	version("site", "2", "bb", v1alpha1.StateActive),
	version("site", "3", "cc", v1alpha1.StateSubmitted),
}

func TestChoose(t *testing.T) {
	for want, review := range map[string]Review{
		"site-1":                       {Action: v1alpha1.ActionSuspend, Selector: Selector{Chart: "web", Version: "1"}},
		"site-1 site-2":                {Action: v1alpha1.ActionSuspend, Selector: Selector{Chart: "web"}},
		"fork-3":                       {Action: v1alpha1.ActionPass, Selector: Selector{Chart: "web", Version: "3", App: "fork"}},
		"site-3":                       {Action: v1alpha1.ActionPass, Selector: Selector{Chart: "web", Version: "3", Digest: "sha256:C"}},
		"error: more than once":        {Action: v1alpha1.ActionPass, Selector: Selector{Chart: "web", Version: "3"}},
		`error: has the digest "aa"`:   {Action: v1alpha1.ActionSuspend, Selector: Selector{Chart: "web", Version: "1", Digest: "b"}},
		"error: its state is active":   {Action: v1alpha1.ActionPass, Selector: Selector{Chart: "web", Version: "1"}},
		"error: no web 4; it has 3, 1": {Action: v1alpha1.ActionPass, Selector: Selector{Chart: "web", Version: "4"}},
	} {
		chosen, err := review.choose(stored)
		if cause, fails := strings.CutPrefix(want, "error: "); fails {
			require.ErrorContains(t, err, cause)
			continue
		}
		var names []string
		for _, v := range chosen {
			names = append(names, v.Name)
		}
		assert.Equal(t, want, strings.Join(names, " "), err)
	}
}

func TestAChartWithoutVersionsIsNamed(t *testing.T) {
	_, err := Selector{Chart: "api", Version: "1"}.named(nil)
	assert.ErrorContains(t, err, "has no chart api")
}

func TestAPackageGoesWhereItsChartIsPublished(t *testing.T) {
	pkg := func(name, number, digest string) preview.Package {
		return preview.Package{Metadata: v1alpha1.ChartMetadata{Name: name, Version: number}, Digest: digest}
	}
	app, existing := place(stored, pkg("web", "4", "dd"), "")
	assert.Equal(t, "site", app)
	assert.Nil(t, existing)
	app, _ = place(stored, pkg("api", "1", "dd"), "")
	assert.Equal(t, "api", app)
	for digest, want := range map[string]string{"ff": "fork-3", "cc": "site-3"} {
		_, existing = place(stored, pkg("web", "3", digest), "")
		assert.Equal(t, want, existing.Name)
	}
}

func TestObjectNamesAreValidAndDistinct(t *testing.T) {
	assert.Equal(t, "web-1.0.0-rc.1", objectName("web-1.0.0-rc.1", 63))
	seen := map[string]bool{}
	for _, text := range []string{"web-1.0.0-a", "web-1.0.0+a", "Web-1.0.0-a", "my_web-1", "att-1.0.0", "Att",
		strings.Repeat("a", 70), strings.Repeat("a", 71)} {
		name := objectName(text, 63)
		assert.Empty(t, append(validation.IsDNS1123Subdomain(name), validation.IsValidLabelValue(name)...), name)
		assert.NotEmpty(t, plan.BucketKeys(&plan.Version{ObjectMeta: metav1.ObjectMeta{Name: name}}), name)
		assert.False(t, seen[name], name)
		seen[name] = true
	}
}

func TestADiffIsAgainstTheNearestRelease(t *testing.T) {
	released := func(number string, state v1alpha1.State) plan.Version {
		v := version("site", number, "", state)
		v.Annotations = map[string]string{v1alpha1.PublishedAtAnnotation: "2030-01-01T00:00:00Z"}
		return v
	}
	stored := []plan.Version{
		released("1.0.0", v1alpha1.StateActive), released("2.0.0", v1alpha1.StateActive),
		released("2.1.0", v1alpha1.StateSuspended),
		version("fork", "2.2.0", "", v1alpha1.StateActive), version("site", "2.3.0", "", v1alpha1.StatePassed),
	}
	for number, want := range map[string]string{"3.0.0": "2.0.0", "1.0.1": "1.0.0", "0.1.0": "1.0.0", "2.0.0": "1.0.0"} {
		v := version("site", number, "", v1alpha1.StateSubmitted)
		assert.Equal(t, want, lastReleased(&v, stored).Spec.Version, number)
	}
	assert.Equal(t, "2.1.0", lastReleased(&stored[4], stored[2:]).Spec.Version)
	assert.Nil(t, lastReleased(&stored[4], stored[3:]))
}
