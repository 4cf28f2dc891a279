package progress

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/quintet-dev/quintet/cli/internal/kinds"
	"github.com/quintet-dev/quintet/cli/internal/view"
	"github.com/quintet-dev/quintet/pkg/status"
)

func TestOnlyNewsOfTheLastChangeCounts(t *testing.T) {
	const (
		ready      = `conditions: [{type: Ready, status: "True", observedGeneration: 2}]`
		stalled    = `conditions: [{type: Ready, status: "False", observedGeneration: 2}, {type: Stalled, status: "True"}]`
		failed     = stalled + `, applications: [{name: a, step: Failed}]`
		definition = `spec: {application: {kind: A}, release: {chart: {name: a, sourceRef: {kind: HelmRepository, namespace: flux, name: r}}}}, `
	)
	for name, tc := range map[string]struct {
		kind, metadata, rest string
		want                 status.State
	}{
		"ready":                   {"sysenv", `generation: 2`, `status: {` + ready + `}`, status.StateReady},
		"an earlier generation":   {"sysenv", `generation: 3`, `status: {` + stalled + `}`, status.StateReconciling},
		"no status":               {"sysenv", `generation: 1`, ``, StateUnknown},
		"a status of other shape": {"sysenv", `generation: 1`, `status: {conditions: fine}`, StateUnknown},
		"being deleted":           {"sysenv", `deletionTimestamp: "2026-01-01T00:00:00Z"`, `status: {` + ready + `}`, status.StateReconciling},
		"a new retry": {
			"applicationgroup", `annotations: {quintet.dev/retry: a}`, `status: {` + failed + `}`, status.StateReconciling,
		},
		"a retry that failed too": {
			"applicationgroup", `annotations: {quintet.dev/retry: a}`, `status: {lastHandledRetry: a, ` + failed + `}`, status.StateStalled,
		},
		"a CRD that hides retries": {
			"applicationgroup", `annotations: {quintet.dev/retry: a}`, `status: {applications: [{name: a}], ` + stalled + `}`, status.StateStalled,
		},
		"a new chart version": {
			"cozystackresourcedefinition", `annotations: {quintet.dev/chart-version: 2.0.0}`, definition + `status: {chart: old, ` + ready + `}`, status.StateReconciling,
		},
	} {
		t.Run(name, func(t *testing.T) {
			kind, err := kinds.Named(tc.kind, kinds.All())
			require.NoError(t, err)
			text, err := yaml.YAMLToJSON(fmt.Appendf(nil, `{kind: %s, metadata: {%s}, %s}`, kind.Kind, tc.metadata, tc.rest))
			require.NoError(t, err)
			obj := &unstructured.Unstructured{}
			require.NoError(t, obj.UnmarshalJSON(text))
			assert.Equal(t, tc.want, RowOf(kind, obj).State)
		})
	}
}

func TestBar(t *testing.T) {
	for want, progress := range map[string]*Progress{
		"":                         nil,
		"[----------] 0/3":         {Total: 3},
		"[#####xxx--] 2/4":         {Done: 2, Failed: 1, Total: 4},
		"[#########-] 999/1000":    {Done: 999, Total: 1000},
		"[#########x] 998/1000":    {Done: 998, Failed: 1, Total: 1000},
		"[~---------] 0/1000":      {Moving: 1, Total: 1000},
		"[##########] 7/7":         {Done: 7, Total: 7},
		"2/3 on the good revision": {Done: 2, Total: 3, Rollback: true},
	} {
		assert.Equal(t, want, progress.Bar())
	}
}

func TestTheOverviewFitsAScreen(t *testing.T) {
	rows := []Row{{Operator: "appenv", Kind: "SystemEnv", Name: "host", Outcome: status.Ready("", "Fine")}}
	for i := range 50 {
		rows = append(rows, Row{Operator: "function", Kind: "Function", Namespace: "a", Name: fmt.Sprint("f", i),
			Outcome: status.Reconciling("", "Starting")})
	}
	rows = append(rows,
		Row{Operator: "function", Kind: "Package", Namespace: "a", Name: "p", Outcome: status.Reconciling("", "Rolling"),
			Progress: &Progress{Done: 10, Total: 50}},
		Row{Operator: "function", Kind: "Function", Namespace: "a", Name: "bad", Outcome: status.Stalled("", "Two\nlines \x1b[2J")})
	var out strings.Builder
	(&Overview{Operators: []string{"appenv", "function", "helmapp"}, Objects: rows}).Print(view.New(&out), false)
	assert.Equal(t, `appenv            1 ready
function          1 stuck, 51 rolling
  stuck    Function a/bad                      Two lines  [2J
  rolling  Package a/p     [##--------] 10/50  Rolling
  rolling  Function a/f0                       Starting
  rolling  Function a/f1                       Starting
  and 48 more; --all lists them
helmapp           no objects
`+legend+"\n", out.String())
}

func TestWhatIsUnhealthyComesBeforeWhatWaitsAndIsNotCountedAsReady(t *testing.T) {
	failing := &Health{Status: "False", Message: "2 of 2 targets failing"}
	var out strings.Builder
	overview := Overview{Operators: []string{"appenv"}, Objects: []Row{
		{Operator: "appenv", Kind: "SystemEnv", Name: "a", Outcome: status.Reconciling("", "Rolling"), Progress: &Progress{Moving: 1, Total: 2}},
		{Operator: "appenv", Kind: "SystemEnv", Name: "b", Outcome: status.Ready("", "Done"), Health: failing},
	}}
	overview.Print(view.New(&out), false)
	assert.Equal(t, `appenv            1 unhealthy, 1 rolling
  unhealthy  SystemEnv b                    Done
             2 of 2 targets failing
  rolling    SystemEnv a  [~~~~~-----] 0/2  Rolling
# proven   x failed   ~ moving or soaking   - waiting or skipped
`, out.String())
}

func TestARollbackHasNoBarAndItsCauseHasALine(t *testing.T) {
	obj := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(`
kind: Secret
metadata: {namespace: a, name: db, resourceVersion: "7"}
status:
  observedVersion: "7"
  rollout: {total: 3, moved: 3, healthy: 2}
  conditions:
    - {type: Ready, status: "False", reason: RolledBack, message: &m "Back to revision 1; failed: a/web: it crashes"}
    - {type: Stalled, status: "True", reason: RolledBack, message: *m}`), obj))
	var out strings.Builder
	RowOf(kinds.Data[0], obj).Print(view.New(&out), true)
	assert.Equal(t, `rolled back  Secret a/db  2/3 on the good revision  Back to revision 1
             failed: a/web: it crashes
`, out.String())
}
