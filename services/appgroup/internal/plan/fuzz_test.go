package plan

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

func fuzzedGroup() *v1alpha1.ApplicationGroup {
	return groupOf(app("db", `workflow: [{name: deploy}, {name: test, type: custom, image: {name: t, image: t}, params: {data: {}}}]`), app("web", "", "db"))
}

// stepOnce does what the controller does with a record in one pass, when each running step ends as told.
func stepOnce(group *v1alpha1.ApplicationGroup, record *Record, result Phase) {
	View{Group: group, Record: record}.Status()
	record.Charts()
	switch run := record.Current(); {
	case !run.Active():
		Waves(record.Target(run).All())
	case run.Phase == Checking:
		record.Reverted()
		record.Checked(group, &Plan{Releases: record.Good.All()}, nil)
	default:
		steps := record.Steps()
		for _, step := range steps.Running() {
			if step.Deploys() {
				site.HelmRelease(step.Release)
			} else {
				site.Job(step, run.ID, JobOptions{})
			}
			steps.Observe(step, Observation{Phase: result, Launched: true}, time.Time{}, 0)
		}
		if len(steps.Start(2, time.Time{})) == 0 {
			record.Advance(group, steps, true)
		}
	}
}

// A record that opens can be taken to its end, and is one that opens after every step.
func FuzzARecordThatOpensCanBeRun(f *testing.F) {
	group := fuzzedGroup()
	plan, err := build(group, nil)
	require.NoError(f, err)
	record := NewRecord(group.UID)
	for _, result := range []Phase{Succeeded, Failed} {
		for record.Begin(group, plan, nil); record.Current().Active(); stepOnce(group, record, result) {
			stored, err := json.Marshal(record)
			require.NoError(f, err)
			f.Add(stored, uint8(len(stored)))
		}
	}
	const bare = `{"format":1,"uid":"uid","generation":1,"inventory":{}`
	for _, rest := range []string{
		``,
		`,"plan":{},"forward":{"kind":"forward","phase":"Checking","steps":{}}`,
		`,"undo":{"kind":"forward","phase":"Applying","steps":{}}`,
		`,"undo":{"kind":"rollback","phase":"Reverting","steps":{}}`,
		`,"undo":{"kind":"teardown","phase":"Failed","steps":{}}`,
	} {
		f.Add([]byte(bare+rest+"}"), uint8(0))
		f.Add([]byte(bare+rest+"}"), uint8(1))
	}

	f.Fuzz(func(t *testing.T, stored []byte, choices uint8) {
		group := fuzzedGroup()
		record, err := ParseRecord(stored, group.UID)
		if err != nil {
			return
		}
		switch {
		case choices&2 != 0:
			group.DeletionTimestamp = &metav1.Time{}
			record.TearDown(group, nil)
		case choices&1 != 0 && record.Generation == group.Generation:
			group.Annotations = map[string]string{v1alpha1.RetryAnnotation: "again"}
			record.HandleRetry(group)
		}
		record.Protect(group)
		result := []Phase{Succeeded, Failed}[choices>>2&1]
		for passes := 0; passes == 0 || record.Current().Active(); passes++ {
			require.Less(t, passes, 20+len(stored), "the run never ends")
			stepOnce(group, record, result)
			written, err := json.Marshal(record)
			require.NoError(t, err)
			_, err = ParseRecord(written, group.UID)
			require.NoError(t, err)
		}
	})
}

// Orkestra's last success is either refused, or a spec that can be planned.
func FuzzOrkestraSuccess(f *testing.F) {
	spec, err := json.Marshal(fuzzedGroup().Spec)
	require.NoError(f, err)
	f.Add(string(spec))
	f.Add(`{"applications":[null,{"name":"a"}]}`)
	f.Fuzz(func(t *testing.T, annotation string) {
		group := fuzzedGroup()
		group.Annotations = map[string]string{v1alpha1.LastSuccessfulAnnotation: annotation}
		last, err := OrkestraSuccess(group)
		if err == nil {
			_, err = build(groupOf(last.Applications...), Known(group, NewRecord(group.UID), nil))
		}
		if err != nil {
			require.ErrorAs(t, err, new(*Refusal))
		}
	})
}
