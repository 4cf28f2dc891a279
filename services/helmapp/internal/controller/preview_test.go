package controller

import (
	"bytes"
	"net/http"
	"net/http/httputil"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/helmapp/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/helmapp/internal/charttest"
	"github.com/quintet-dev/quintet/services/helmapp/internal/plan"
	"github.com/quintet-dev/quintet/services/helmapp/preview"
	"github.com/quintet-dev/quintet/services/helmapp/publish"
)

// requireListsAgree compares the listing from printer columns with that from whole objects, and looks for a version of
// the chart web. It returns how much those two read.
func (w *world) requireListsAgree() (bytesRead int) {
	config := rest.CopyConfig(env.Config)
	config.DisableCompression = true
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return testenv.RoundTripper(func(req *http.Request) (*http.Response, error) {
			reply, err := next.RoundTrip(req)
			require.NoError(w, err)
			whole, err := httputil.DumpResponse(reply, true)
			bytesRead += len(whole)
			return reply, err
		})
	})
	counted, err := client.New(config, client.Options{Scheme: env.Client.Scheme(), Mapper: env.Client.RESTMapper()})
	require.NoError(w, err)
	got, err := preview.List(w.Context(), discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient(), counted)
	require.NoError(w, err)
	var whole v1alpha1.HelmApplicationVersionList
	require.NoError(w, env.Client.List(w.Context(), &whole))
	slices.SortFunc(whole.Items, plan.ListOrder)
	require.Len(w, got, len(whole.Items))
	for i := range got {
		require.Equal(w, preview.Describe(&whole.Items[i]), got[i])
	}

	store, err := publish.Open(w.Context(), counted, publish.Options{})
	require.NoError(w, err)
	_, err = store.Review(w.Context(), publish.Review{Action: v1alpha1.ActionCancel, Selector: publish.Selector{Chart: "web", Version: "7.0.0"}})
	require.ErrorContains(w, err, "the store has no web 7.0.0; it has ")
	return bytesRead
}

func TestPreviewsAgreeWithWhatThenHappens(t *testing.T) {
	w := newWorld(t)
	app := w.app("web")
	versions := []*plan.Version{
		w.release(w.version("web", "1.0.0")),
		w.version("web", "1.0.0", withName("twice")),
		w.version("web", "2.0.0", withData(charttest.Chart("db", "2.0.0"))),
		w.release(w.version("web", "0.9.0", func(v *plan.Version) { v.Spec.ChartMetadata = v1alpha1.ChartMetadata{} })),
	}
	var expected []preview.Version
	for _, v := range versions {
		result, err := preview.ForVersion(t.Context(), env.Client, v)
		require.NoError(t, err)
		expected = append(expected, result)
	}
	w.start()
	for i, reason := range []string{"Served", "VersionTaken", "MetadataMismatch", "Served"} {
		w.waitReason(versions[i], reason)
	}
	listed, err := preview.List(t.Context(), discovery.NewDiscoveryClientForConfigOrDie(env.Config).RESTClient(), env.Client)
	require.NoError(t, err)
	require.ElementsMatch(t, expected, listed)
	assert.Equal(t, []string{"2.0.0", "0.9.0"}, []string{listed[0].Version, listed[3].Version})

	w.requireListsAgree()

	app.Annotations = map[string]string{v1alpha1.CleanupAnnotation: v1alpha1.CleanupOngoing}
	result, err := preview.ForApp(t.Context(), env.Client, app)
	require.NoError(t, err)
	assert.Equal(t, []any{false, []string{"twice", "web-2.0.0"}}, []any{result.Deleted, result.DeletedVersions})
	w.removeWorkspace(app)
	env.WaitGone(t, versions[1])
	env.WaitGone(t, versions[2])
	w.waitApp("web", result.State, result.LatestVersion)
}

func TestTheLargestInlinePackageIsServedAndIsNotReadByOtherCommands(t *testing.T) {
	w := newWorld(t).start()
	w.app("web")
	w.app("large")
	w.waitReason(w.version("web", "1.0.0"), "Valid")
	large := charttest.Chart("large", "1.0.0", "noise", charttest.Noise(v1alpha1.MaxInlineBytes-3072))
	require.InDelta(t, v1alpha1.MaxInlineBytes-1024, len(large), 1024)
	v := w.version("large", "1.0.0", withData(large), signedBy(charttest.NewKey("builder")), func(v *plan.Version) {
		v.Spec.Provenance = append(v.Spec.Provenance,
			bytes.Repeat([]byte("\n"), v1alpha1.MaxProvenanceBytes-len(v.Spec.Provenance))...)
	})
	w.waitReason(w.release(v), "Served")
	w.waitIndex("large-1.0.0.tgz")
	assert.True(t, bytes.Equal(large, w.download("large-1.0.0.tgz").body))
	assert.Less(t, w.requireListsAgree(), 64<<10)
}

func TestAPassNeedsTheDigestOnceThePackageWasReplaced(t *testing.T) {
	w := newWorld(t).start()
	store, err := publish.Open(t.Context(), env.Client, publish.Options{Patience: testenv.Timeout})
	require.NoError(t, err)
	push := func(version, notes string) string {
		pkg, err := preview.Inspect(charttest.Chart("web", version, "notes", notes))
		require.NoError(t, err)
		_, err = store.Push(t.Context(), publish.PushOptions{Replace: true}, pkg)
		require.NoError(t, err)
		return pkg.Digest
	}
	review := func(version, digest string, actions ...v1alpha1.Action) (err error) {
		for _, action := range actions {
			require.NoError(t, err)
			selector := publish.Selector{Chart: "web", Version: version, Digest: digest}
			_, err = store.Review(t.Context(), publish.Review{Action: action, Selector: selector})
		}
		return err
	}
	const submit, cancel, pass = v1alpha1.ActionSubmit, v1alpha1.ActionCancel, v1alpha1.ActionPass
	push("1.0.0", "read")
	require.NoError(t, review("1.0.0", "", submit, cancel, submit, pass), "the same bytes, submitted twice")

	read := push("2.0.0", "read")
	require.NoError(t, review("2.0.0", "", submit, cancel))
	unread := push("2.0.0", "unread")
	require.ErrorContains(t, review("2.0.0", "", submit, pass), "may have been replaced")
	require.ErrorContains(t, review("2.0.0", "sha256:", pass), "may have been replaced")
	require.ErrorContains(t, review("2.0.0", read, pass), "has the digest")
	require.NoError(t, review("2.0.0", unread, pass))

	t.Log("bytes that the operator has yet to see do not pass under the old digest")
	read = push("3.0.0", "read")
	w.op.Stop()
	v := &plan.Version{ObjectMeta: metav1.ObjectMeta{Name: "web-3.0.0"}}
	w.edit(v, func() { v.Spec.Data = charttest.Chart("web", "3.0.0", "notes", "unread") })
	require.ErrorContains(t, review("3.0.0", "", submit, pass), "may have been replaced")
	require.ErrorContains(t, review("3.0.0", read, pass), "has the digest")
}
