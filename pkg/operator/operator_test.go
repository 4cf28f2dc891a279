package operator_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/pkg/operator"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/pkg/testenv"
)

var env = &testenv.Env{}

func TestMain(m *testing.M) { env.Main(m) }

// The status schemas that a CRD of somebody else's may have.
const (
	noStatus      = ``
	partialStatus = `{type: object, required: [total], properties: {total: {type: integer}}}`
	fullStatus    = `{type: object, x-kubernetes-preserve-unknown-fields: true}`
)

// widgets is a kind of its own for one test, and an operator that stalls a widget while it has the label broken.
type widgets struct{ resource schema.GroupVersionResource }

func newWidgets(t *testing.T) widgets {
	return widgets{schema.GroupVersionResource{Group: env.Namespace(t) + ".example.com", Version: "v1", Resource: "widgets"}}
}

func (w widgets) crd(t *testing.T, statusSchema string) *apiextensionsv1.CustomResourceDefinition {
	version := `schema: {openAPIV3Schema: {type: object}}`
	if statusSchema != noStatus {
		version = `subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {status: ` + statusSchema + `}}}`
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	require.NoError(t, yaml.Unmarshal(fmt.Appendf(nil, `
metadata: {name: widgets.%[1]s}
spec: {group: %[1]s, scope: Cluster, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, %s}]}
`, w.resource.Group, version), crd))
	return crd
}

func (w widgets) object() *unstructured.Unstructured {
	widget := &unstructured.Unstructured{}
	widget.SetGroupVersionKind(w.resource.GroupVersion().WithKind("Widget"))
	widget.SetName("one")
	return widget
}

func (w widgets) definition() operator.Definition {
	return operator.Definition{
		Name:     "widgets",
		Requires: []schema.GroupVersionResource{w.resource},
		Schemes:  []func(*runtime.Scheme) error{w.addToScheme},
		Setup: func(_ context.Context, mgr *operator.Manager) error {
			if !mgr.APIs.Has(w.resource) {
				return nil
			}
			reporter := mgr.Reporter(w.resource)
			return mgr.Complete(ctrl.NewControllerManagedBy(mgr).For(&Widget{}), reconcile.Func(
				func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
					before := &Widget{}
					if err := mgr.GetClient().Get(ctx, req.NamespacedName, before); err != nil {
						reporter.Forget(req.NamespacedName)
						return reconcile.Result{}, client.IgnoreNotFound(err)
					}
					return reconcile.Result{}, reporter.Report(ctx, before, judged(before))
				}))
		},
	}
}

func (w widgets) addToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(w.resource.GroupVersion(), &Widget{}, &WidgetList{})
	metav1.AddToGroupVersion(scheme, w.resource.GroupVersion())
	return nil
}

type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Status            widgetStatus `json:"status,omitzero"`
}

func (w *Widget) DeepCopyObject() runtime.Object {
	return &Widget{w.TypeMeta, *w.DeepCopy(), widgetStatus{w.Status.Total, slices.Clone(w.Status.Conditions)}}
}

type WidgetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Widget `json:"items"`
}

func (l *WidgetList) DeepCopyObject() runtime.Object {
	return &WidgetList{l.TypeMeta, l.ListMeta, slices.Clone(l.Items)}
}

type widgetStatus struct {
	Total      int                `json:"total"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

func statusOf(widget *unstructured.Unstructured) (s widgetStatus) {
	fields, _, _ := unstructured.NestedMap(widget.Object, "status")
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &s)
	return s
}

func judged(widget *Widget) *Widget {
	after, outcome := widget.DeepCopyObject().(*Widget), status.Ready("Fine", "nothing is wrong")
	if widget.Labels["broken"] != "" {
		outcome = status.Stalled("Broken", "remove the label")
	}
	after.Status.Total = 1
	outcome.Apply(&after.Status.Conditions, widget.Generation)
	return after
}

func requireReady(t *testing.T, widget *unstructured.Unstructured) {
	env.WaitFor(t, widget, func(c *assert.CollectT) {
		assert.Equal(c, status.StateReady, status.Of(statusOf(widget).Conditions).State)
	})
}

func TestARequiredCRDIsWaitedFor(t *testing.T) {
	w := newWidgets(t)
	op := env.Launch(t, w.definition(), env.Config)
	waiting := func(c *assert.CollectT) {
		assert.Contains(c, op.Logs(), "widgets."+w.resource.Group)
		assert.Equal(c, http.StatusOK, op.Probe("/healthz"))
		assert.Equal(c, http.StatusServiceUnavailable, op.Probe("/readyz"))
	}
	for range 2 {
		testenv.Eventually(t, waiting)
		env.InstallCRDs(t, w.crd(t, fullStatus))
		op.WaitReady(t)
		widget := w.object()
		require.NoError(t, env.Client.Create(t.Context(), widget))
		requireReady(t, widget)
		env.RemoveCRDs(t, w.crd(t, fullStatus))
	}
}

func TestAnOptionalCRDIsUsedOnceItArrivesAndAgainWhenItChanges(t *testing.T) {
	w := newWidgets(t)
	def := w.definition()
	def.Requires, def.Optional = nil, def.Requires
	env.Launch(t, def, env.Config).WaitReady(t)

	crd := w.crd(t, partialStatus)
	env.InstallCRDs(t, crd)
	widget := w.object()
	require.NoError(t, env.Client.Create(t.Context(), widget))
	env.WaitFor(t, widget, func(c *assert.CollectT) { assert.Equal(c, map[string]any{"total": int64(1)}, widget.Object["status"]) })

	upgraded := w.crd(t, fullStatus)
	require.NoError(t, env.Client.Patch(t.Context(), upgraded, client.MergeFrom(crd)))
	requireReady(t, widget)
}

func TestTransitionsAreAnnouncedOnceAndRestCostsNothingOnAnyCRD(t *testing.T) {
	for name, tc := range map[string]struct {
		schema string
		events []string
	}{
		"conditions are stored": {fullStatus, []string{"Normal Fine", "Warning Broken", "Normal Fine"}},
		"conditions are pruned": {partialStatus, []string{"Warning Broken", "Normal Fine"}},
		"there is no status":    {noStatus, []string{"Warning Broken", "Normal Fine"}},
	} {
		t.Run(name, func(t *testing.T) {
			w, metrics := newWidgets(t), testenv.FreeAddress(t)
			env.InstallCRDs(t, w.crd(t, tc.schema))
			op := env.Launch(t, w.definition(), env.Config, "--metrics-bind-address="+metrics, "--metrics-secure=false")
			requireMetric := func(line string) {
				testenv.Eventually(t, func(c *assert.CollectT) {
					reply, err := http.Get("http://" + metrics + "/metrics")
					require.NoError(c, err)
					defer reply.Body.Close()
					text, _ := io.ReadAll(reply.Body)
					assert.Contains(c, string(text), line)
				})
			}
			widget := w.object()
			label := func(value string) {
				require.NoError(t, env.Client.Patch(t.Context(), widget,
					client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"broken":`+value+`}}}`))))
			}
			require.NoError(t, env.Client.Create(t.Context(), widget))
			requireMetric(`quintet_objects{kind="Widget",state="Ready"} 1`)
			label(`"yes"`)
			requireMetric(`quintet_object_stalled{kind="Widget",name="one",object_namespace="",reason="Broken"} 1`)
			label(`null`)
			requireMetric(`quintet_objects{kind="Widget",state="Ready"} 1`)
			testenv.Eventually(t, func(c *assert.CollectT) {
				var events []string
				for _, event := range env.Events(c, widget) {
					events = append(events, event.Type+" "+event.Reason)
				}
				assert.ElementsMatch(c, tc.events, events)
			})
			op.RequireQuiet(t)
			op.Stop()

			op = env.Launch(t, w.definition(), env.Config, "--metrics-bind-address="+metrics, "--metrics-secure=false")
			requireMetric(`quintet_objects{kind="Widget",state="Ready"} 1`)
			op.RequireQuiet(t)
			assert.Empty(t, op.Writes())
		})
	}
}
