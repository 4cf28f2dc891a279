package controller

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
	"github.com/quintet-dev/quintet/services/cozystack-config/api/v1alpha1"
)

var env = &testenv.Env{
	Schemes: []func(*runtime.Scheme) error{v1alpha1.AddToScheme, helmv2.AddToScheme},
	CRDs:    []fs.FS{v1alpha1.CRDs, testenv.FluxCRDs},
}

func TestMain(m *testing.M) { env.Main(m) }

// world is one test's namespace. Definitions are cluster-wide and all enter the hash, so tests run one at a time.
type world struct {
	t         *testing.T
	namespace string
}

func newWorld(t *testing.T) *world {
	w := &world{t, env.Namespace(t)}
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		assert.NoError(t, env.Client.DeleteAllOf(ctx, &v1alpha1.ApplicationDefinition{}))
		assert.NoError(t, env.Client.DeleteAllOf(ctx, &v1alpha1.CozystackResourceDefinition{}))
		assert.NoError(t, env.Client.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(operator.DefaultNamespace))) // their records
		assert.NoError(t, env.Client.DeleteAllOf(ctx, &helmv2.HelmRelease{}, client.InNamespace(w.namespace)))
	})
	return w
}

func (w *world) run(args ...string) *testenv.Process {
	return env.Run(w.t, Definition(), append([]string{"--restart-namespace=" + w.namespace, "--debounce=50ms", "--default-soak=0s"}, args...)...)
}

func (w *world) create(obj client.Object, text string, args ...any) {
	w.t.Helper()
	require.NoError(w.t, yaml.UnmarshalStrict(fmt.Appendf(nil, text, args...), obj))
	require.NoError(w.t, env.Client.Create(w.t.Context(), obj))
}

func (w *world) patch(obj client.Object, text string, args ...any) {
	w.t.Helper()
	body, err := yaml.YAMLToJSON(fmt.Appendf(nil, text, args...))
	require.NoError(w.t, err)
	require.NoError(w.t, env.Client.Patch(w.t.Context(), obj, client.RawPatch(types.MergePatchType, body)))
}

func (w *world) annotate(obj client.Object, annotations string) {
	w.t.Helper()
	w.patch(obj, "metadata: {annotations: {%s}}", annotations)
}

// definition creates an ApplicationDefinition on the source v1, which does not exist and so is not pinned.
func (w *world) definition(name, kind string) *v1alpha1.ApplicationDefinition {
	d := &v1alpha1.ApplicationDefinition{}
	w.create(d, `
metadata: {name: %s, annotations: {quintet.dev/pin: "false"}}
spec:
  application: {kind: %s}
  release: {chartRef: {kind: OCIRepository, name: v1, namespace: flux}}`, name, kind)
	return d
}

func (w *world) moveTo(d *v1alpha1.ApplicationDefinition, source string) {
	w.t.Helper()
	w.patch(d, "spec: {release: {chartRef: {name: %s}}}", source)
}

// releases creates releases of the kind Redis, on the source v1, that Flux calls Ready.
func (w *world) releases(count int) []*helmv2.HelmRelease {
	releases := make([]*helmv2.HelmRelease, count)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range releases {
		release := &helmv2.HelmRelease{
			ObjectMeta: metav1.ObjectMeta{Namespace: w.namespace, Name: fmt.Sprintf("redis-%03d", i), Labels: map[string]string{
				v1alpha1.KindLabel: "Redis", v1alpha1.GroupLabel: v1alpha1.ApplicationGroup,
			}},
			Spec: helmv2.HelmReleaseSpec{ChartRef: &helmv2.CrossNamespaceSourceReference{Kind: "OCIRepository", Name: "v1", Namespace: "flux"}},
		}
		releases[i] = release
		group.Go(func() error {
			if err := env.Client.Create(w.t.Context(), release); err != nil {
				return err
			}
			return w.verdict(release, true)
		})
	}
	require.NoError(w.t, group.Wait())
	return releases
}

// verdict reports, as Flux would, on the generation that release has.
func (w *world) verdict(release *helmv2.HelmRelease, ready bool) error {
	state, reason := "True", "UpgradeSucceeded"
	if !ready {
		state, reason = "False", "UpgradeFailed"
	}
	return env.Client.Status().Patch(w.t.Context(), release, client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
		`{"status":{"observedGeneration":%[1]d,"lastAttemptedGeneration":%[1]d,"conditions":[{"type":"Ready","status":%q,"reason":%q,
		"message":"","observedGeneration":%[1]d,"lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`, release.Generation, state, reason)))
}

func (w *world) awaitSource(release *helmv2.HelmRelease, source string) {
	w.t.Helper()
	w.await(release, func(c *assert.CollectT) {
		require.NotNil(c, release.Spec.ChartRef)
		assert.Equal(c, source, release.Spec.ChartRef.Name)
	})
}

// settle waits for a release to move, and gives Flux's verdict.
func (w *world) settle(release *helmv2.HelmRelease, source string, ready bool) {
	w.t.Helper()
	w.awaitSource(release, source)
	require.NoError(w.t, w.verdict(release, ready))
}

func (w *world) await(obj client.Object, check func(*assert.CollectT)) {
	w.t.Helper()
	env.WaitFor(w.t, obj, check)
}

// awaitReason waits for the status of the definition's present generation, and returns its message.
func (w *world) awaitReason(d v1alpha1.Definition, reason string) string {
	w.t.Helper()
	w.await(d, func(c *assert.CollectT) {
		assert.Equal(c, d.GetGeneration(), d.GetStatus().ObservedGeneration)
		assert.Equal(c, reason, status.Of(d.GetStatus().Conditions).Reason)
	})
	return status.Of(d.GetStatus().Conditions).Message
}

func (w *world) awaitEvent(obj client.Object, reason, text string) {
	w.t.Helper()
	testenv.Eventually(w.t, func(c *assert.CollectT) {
		var notes []string
		for _, event := range env.Events(c, obj) {
			if event.Reason == reason {
				notes = append(notes, event.Note)
			}
		}
		assert.Contains(c, strings.Join(notes, "\n"), text)
	})
}

// sources returns the source of each release, in order of name, once the operator has no more to do.
func (w *world) sources(op *testenv.Process) []string {
	w.t.Helper()
	op.RequireQuiet(w.t)
	var list helmv2.HelmReleaseList
	require.NoError(w.t, env.Client.List(w.t.Context(), &list, client.InNamespace(w.namespace)))
	var sources []string
	for _, release := range list.Items {
		sources = append(sources, release.Spec.ChartRef.Name)
	}
	return sources
}

// awaitMetric waits for a line of the metrics page.
func (w *world) awaitMetric(name, sample string) {
	w.t.Helper()
	page := promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{})
	testenv.Eventually(w.t, func(c *assert.CollectT) {
		lines := strings.Split(assert.HTTPBody(page.ServeHTTP, http.MethodGet, "/metrics", nil), "\n")
		assert.Contains(c, slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(line, name) }), name+sample)
	})
}

func writesTo(op *testenv.Process, resource string) int {
	return len(slices.DeleteFunc(op.Writes(), func(write string) bool { return !strings.Contains(write, "/"+resource+"/") }))
}
