package rollout

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
)

var epoch = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

func TestPolicyOf(t *testing.T) {
	assert.False(t, PolicyOf(&metav1.ObjectMeta{}).Staged())
	assert.Equal(t, Policy{MaxInFlight: 25, Percent: true, MaxFailures: 2, TargetTimeout: 90 * time.Second, Soak: DefaultSoak, Bake: 5 * time.Minute},
		PolicyOf(&metav1.ObjectMeta{Annotations: map[string]string{
			MaxInFlightAnnotation: " 25% ", MaxFailuresAnnotation: "2", TargetTimeoutAnnotation: "90s",
		}}))

	for key, values := range map[string][]string{
		MaxInFlightAnnotation:   {"", "0", "-1", "0%", "101%", "1.5", "five", "%", "99999999999999999999"},
		MaxFailuresAnnotation:   {"", "-1", "10%"},
		TargetTimeoutAnnotation: {"", "10", "0s", "-1m"},
		SoakAnnotation:          {"", "30", "-1s"},
		BakeAnnotation:          {"", "30", "-1s", "999999h"},
		WindowAnnotation:        {"", "9-17", "* * * *", "* * 30 2 *", "CRON_TZ=Mars/Olympus * * * * *", "CRON_TZ=UTC", "TZ=UTC", "@every 1h", "* 25 * * *"},
		OnFailureAnnotation:     {"", "undo", "Rollback"},
		ApproveWavesAnnotation:  {"first", "1;2"},
		ChecksAnnotation:        {"Errors", "a/b", "a,b,c,d,e,f,g,h,i,j,k"},
		ApprovedAnnotation:      {"true", "4", "4/", "/1", "4/one"},
	} {
		for _, value := range values {
			policy := PolicyOf(&metav1.ObjectMeta{Annotations: map[string]string{key: value}})
			require.ErrorContains(t, policy.Err, key, "value %q", value)
			assert.Empty(t, Forecast(policy, []Target{{Name: "a"}}, epoch).Batches)
		}
	}
}

func TestListsAreReadAsPeopleWriteThem(t *testing.T) {
	policy := PolicyOf(&metav1.ObjectMeta{Annotations: map[string]string{ApproveWavesAnnotation: " 1, 2,\n",
		ChecksAnnotation: "errors latency"}})
	assert.Equal(t, []any{[]int{1, 2}, []string{"errors", "latency"}}, []any{policy.Gates(), policy.Checks()})
	revision, waves, valid := ApprovalOf(" 4/1, 2 looks fine")
	assert.Equal(t, []any{4, []int{1, 2}, true}, []any{revision, waves, valid})
}

func TestDefaults(t *testing.T) {
	defaults, flags := Defaults{}, flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	defaults.Bind(flags)
	require.NoError(t, flags.Parse([]string{"--default-max-in-flight=10%", "--default-on-failure=rollback"}))
	require.ErrorContains(t, flags.Parse([]string{"--default-soak=long"}), "use a duration")

	source := &metav1.ObjectMeta{Annotations: map[string]string{OnFailureAnnotation: "halt"}}
	want := Policy{MaxInFlight: 10, Percent: true, TargetTimeout: DefaultTargetTimeout, Soak: DefaultSoak, Bake: 5 * time.Minute}
	assert.Equal(t, want, defaults.PolicyOf(source))
	defaults.Apply(source)
	assert.Equal(t, want, PolicyOf(source))
	source.Annotations[MaxInFlightAnnotation] = Unlimited
	assert.False(t, defaults.PolicyOf(source).Staged())
}

func TestWhatTurnsStagingOn(t *testing.T) {
	type annotations = map[string]string
	staged := map[string]string{StagedLabel: "true"}
	for name, c := range map[string]struct {
		labels, own annotations
		defaults    Defaults
		cap         int
		grow, back  bool
	}{
		"approvals":                    {own: annotations{ApproveWavesAnnotation: "1"}, cap: 100},
		"rollback":                     {own: annotations{OnFailureAnnotation: "rollback"}, cap: 100, back: true},
		"checks":                       {own: annotations{ChecksAnnotation: "errors"}, cap: 100},
		"a window":                     {own: annotations{WindowAnnotation: "* 9 * * *"}, cap: 100},
		"the operator's rollback":      {defaults: Defaults{OnFailureAnnotation: "rollback"}, cap: 100, back: true},
		"not the operator's halt":      {defaults: Defaults{OnFailureAnnotation: "halt", SoakAnnotation: "1m"}},
		"the operator's cap holds":     {own: annotations{ApproveWavesAnnotation: "1"}, defaults: Defaults{MaxInFlightAnnotation: "3"}, cap: 3},
		"the operator's lack of one":   {own: annotations{ApproveWavesAnnotation: "1"}, defaults: Defaults{MaxInFlightAnnotation: Unlimited}, cap: 100},
		"unlimited opts out":           {own: annotations{MaxInFlightAnnotation: Unlimited, ApproveWavesAnnotation: "1"}},
		"the label":                    {labels: staged, cap: 25, grow: true, back: true},
		"the label beats the operator": {labels: staged, defaults: Defaults{MaxInFlightAnnotation: "3", OnFailureAnnotation: "halt"}, cap: 25, grow: true, back: true},
		"annotations beat the label":   {labels: staged, own: annotations{MaxInFlightAnnotation: "3", OnFailureAnnotation: "halt"}, cap: 3},
		"the label, and one of them":   {labels: staged, own: annotations{OnFailureAnnotation: "halt"}, cap: 25, grow: true},
		"the label, set to false":      {labels: annotations{StagedLabel: "false"}},
	} {
		source := &metav1.ObjectMeta{Labels: c.labels, Annotations: c.own}
		policy := c.defaults.PolicyOf(source)
		assert.Equal(t, []any{c.cap, c.grow, c.back}, []any{policy.MaxInFlight, policy.Grow, policy.RollBackOnFailure}, name)
		c.defaults.Apply(source)
		assert.Equal(t, policy, PolicyOf(source), "%s, in a preview", name)
	}
}

func TestAWindowFollowsItsZoneAcrossSummerTime(t *testing.T) {
	const office = "CRON_TZ=Europe/Berlin * 9-16 * * MON-FRI"
	for _, c := range []struct{ window, now, opens string }{
		{office, "2026-03-27T08:00:00Z", "2026-03-27T08:00:00Z"},
		{office, "2026-03-27T15:59:59Z", "2026-03-27T15:59:59Z"},
		{office, "2026-03-27T16:00:00Z", "2026-03-30T07:00:00Z"},
		{office, "2026-10-23T15:00:00Z", "2026-10-26T08:00:00Z"},
		{"CRON_TZ=Europe/Berlin * 2 * * *", "2026-03-28T23:00:00Z", "2026-03-30T00:00:00Z"}, // that night has no such hour
		{"CRON_TZ=Europe/Berlin * 2 * * *", "2026-10-25T01:30:00Z", "2026-10-25T01:30:00Z"}, // and this one has it twice
		{"* 9 * * *", "2026-07-01T10:30:00+02:00", "2026-07-01T09:00:00Z"},
		{"0 0 29 2 *", "2026-01-01T00:00:00Z", "2028-02-29T00:00:00Z"},
	} {
		now, err := time.Parse(time.RFC3339, c.now)
		require.NoError(t, err)
		assert.Equal(t, c.opens, opensAt(c.window, now).UTC().Format(time.RFC3339), "%s at %s", c.window, c.now)
	}
}

func TestAThousandTargetsNeedADozenSoaks(t *testing.T) {
	targets := make([]Target, 1000)
	for i := range targets {
		targets[i] = Target{Name: fmt.Sprint(i), Health: health.Healthy}
	}
	course := Forecast(PolicyOf(&metav1.ObjectMeta{Labels: map[string]string{StagedLabel: "true"}}), targets, epoch)
	assert.Equal(t, []int{1, 2, 4, 8, 16, 32, 64, 128, 250, 250, 245}, course.Batches)
	assert.Equal(t, 11*DefaultSoak, course.AtLeast)
}

// BenchmarkStep is the cost of one target's news, which must not grow with the fleet.
func BenchmarkStep(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r, in := New(""), Input{Record: &history.Record{}, Revision: Revision{Data: history.Data{}}, Policy: Policy{MaxInFlight: 10}, Now: epoch}
			in.Record, in.All = r.Step(in).Record, true
			for i := range size {
				in.Targets = append(in.Targets, Target{Name: fmt.Sprint(i), Health: health.Healthy})
			}
			in.Record = r.Step(in).Record
			in.Targets, in.All = in.Targets[size-1:], false
			for b.Loop() {
				in.Targets[0].Health ^= health.Healthy
				r.Step(in)
			}
		})
	}
}

func TestTargetMetadata(t *testing.T) {
	obj := &metav1.ObjectMeta{Labels: map[string]string{WaveLabel: "2"}}
	mark := Mark{MovedAt: epoch.Add(time.Millisecond), WasUnhealthy: true, Failed: true}
	mark.Apply(obj)
	assert.Equal(t, Target{Name: "a", Wave: 2, Mark: mark}, NewTarget("a", obj))

	Mark{}.Apply(obj)
	assert.Empty(t, obj.Annotations)

	obj.Labels[WaveLabel] = "canary"
	require.ErrorContains(t, NewTarget("a", obj).Err, `quintet.dev/wave on a is "canary"`)

	obj.Annotations[MovedAtAnnotation] = "yesterday"
	damaged := Target{Name: "a", Current: true, Mark: MarkOf(obj)}
	assert.Equal(t, Halted, Forecast(Policy{MaxInFlight: 1, TargetTimeout: time.Minute}, []Target{damaged}, epoch).Phase)
}

func TestAStoredMarkOpensWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/mark.v2.json")
	require.NoError(t, err)
	var stored, written metav1.ObjectMeta
	require.NoError(t, json.Unmarshal(text, &stored))
	mark := MarkOf(&stored)
	assert.Equal(t, Mark{MovedAt: time.Date(2026, 1, 5, 12, 0, 0, 5e8, time.UTC), WasUnready: true, Failed: true, For: "Secret/shop/db"}, mark)
	mark.Apply(&written)
	assert.Equal(t, stored, written)
}

func FuzzPolicyOf(f *testing.F) {
	f.Add("10%", "1", "5m")
	f.Add("0", "", "soon")
	f.Fuzz(func(t *testing.T, inFlight, failures, timeout string) {
		policy := PolicyOf(&metav1.ObjectMeta{Annotations: map[string]string{
			MaxInFlightAnnotation: inFlight, MaxFailuresAnnotation: failures, TargetTimeoutAnnotation: timeout,
		}})
		assert.Equal(t, strings.TrimSpace(inFlight) != Unlimited || policy.Err != nil, policy.Staged())
		assert.Positive(t, policy.Cap(1))
	})
}
