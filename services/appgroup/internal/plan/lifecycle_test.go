package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
)

// world plays the controller and the cluster: steps end in any order, and the record is reread after each.
type world struct {
	*testing.T
	random    *rand.Rand
	group     *v1alpha1.ApplicationGroup
	record    *Record
	installed map[string]*Release
	failing   float64
}

const parallelism = 3

func (w *world) newSpec() {
	var names []string
	w.group.Spec.Applications = nil
	for _, i := range w.random.Perm(6)[:1+w.random.IntN(6)] {
		before := slices.DeleteFunc(slices.Clone(names), func(string) bool { return w.random.IntN(2) == 0 })
		next := app(fmt.Sprint("app", i), fmt.Sprintf("chart: {version: %d.0.0}", w.group.Generation), before...)
		next.Prune = new(i != 0)
		w.group.Spec.Applications, names = append(w.group.Spec.Applications, next), append(names, next.Name)
	}
	w.group.Generation++
	w.group.Spec.RollbackOrder = []v1alpha1.RollbackOrder{v1alpha1.DependenciesFirst, v1alpha1.DependantsFirst}[w.random.IntN(2)]
	plan, err := build(w.group, w.record.Inventory)
	require.NoError(w, err)
	w.record.Begin(w.group, plan, nil)
}

// tick ends one step or phase, and reports whether there was any.
func (w *world) tick() bool {
	text, err := json.Marshal(w.record)
	require.NoError(w, err)
	w.record, err = ParseRecord(text, w.group.UID)
	require.NoError(w, err)
	run := w.record.Current()
	if !run.Active() {
		return false
	}
	if run.Phase == Checking {
		w.record.Checked(w.group, w.record.Good, nil)
		return true
	}
	steps := w.record.Steps()
	for _, step := range steps.Start(parallelism, time.Time{}) {
		w.started(run, step)
	}
	running := steps.Running()
	require.LessOrEqual(w, len(running), parallelism)
	if len(running) == 0 {
		require.True(w, steps.Complete() || run.count(Failed) > 0, "deadlock")
		w.record.Advance(w.group, steps, true)
		return true
	}
	step, seen := running[w.random.IntN(len(running))], Observation{Phase: Succeeded}
	if step.Action == Delete {
		delete(w.installed, step.Release.Key())
	} else if (run.Kind == Forward || run.Phase == Reverting) && w.random.Float64() < w.failing {
		seen.Phase = Failed
	}
	steps.Observe(step, seen, time.Time{}, 0)
	return true
}

func (w *world) started(run *Run, step *Step) {
	key := step.Release.Key()
	if run.Phase == Reverting {
		w.reverted(run, step)
		return
	}
	require.Zero(w, run.count(Failed), "%s started after a failure", key)
	if step.Action == Install {
		target := byKey(w.record.Target(run).Releases)
		for _, before := range step.Release.After {
			require.Equal(w, Succeeded, phaseOf(run, Install, target[before]).Phase, "%s started before %s", key, before)
		}
		w.installed[key] = step.Release
		return
	}
	require.NotEqual(w, "app0", step.Release.App, "a kept release is removed")
	require.NotContains(w, byKey(w.record.Good.All()), key, "part of the last success is removed")
	for _, other := range w.record.ToRemove(run) {
		require.NotContains(w, other.After, key, "%s is removed before %s", key, other.Key())
	}
}

// reverted checks that nothing of the failed rollout still runs on top of a release that is taken back.
func (w *world) reverted(run *Run, step *Step) {
	key, good, edges := step.Release.Key(), byKey(w.record.Good.Releases), graph{}
	for _, release := range w.record.Plan.Releases {
		edges[release.Key()] = release.After
	}
	for _, other := range w.record.Plan.Releases {
		if !edges.ancestors(other.Key())[key] || phaseOf(w.record.Forward, Install, other).Phase == "" {
			continue
		}
		if old := good[other.Key()]; old != nil {
			require.Contains(w, []Phase{Succeeded, Failed}, phaseOf(run, Install, old).Phase, "%s went back before %s", key, other.Key())
		}
		require.NotContains(w, byKey(w.record.ToRemove(run)), other.Key(), "%s went back before it was removed", key)
	}
	if step.Action == Install {
		w.installed[key] = step.Release
	} else {
		require.NotContains(w, good, key)
		require.NotEqual(w, "app0", step.Release.App, "a kept release is removed")
	}
}

func TestAnyHistoryKeepsOrderAndLeaksNothing(t *testing.T) {
	for seed := range uint64(200) {
		w := &world{
			T: t, random: rand.New(rand.NewPCG(seed, 0)), group: groupOf(), record: NewRecord("uid"),
			installed: map[string]*Release{}, failing: 0.15,
		}
		for range 5 {
			w.newSpec()
			for ticks := w.random.IntN(30); ticks > 0 && w.tick(); {
				ticks--
			}
			require.Subset(t, slices.Collect(maps.Keys(w.record.Inventory)), slices.Collect(maps.Keys(w.installed)), "seed %d", seed)
			if run := w.record.Current(); run.Phase == Succeeded {
				for _, release := range w.record.Target(run).All() {
					require.Equal(t, release.Chart, w.installed[release.Key()].Chart, "seed %d", seed)
				}
				require.Empty(t, w.record.ToRemove(run), "seed %d", seed)
			}
		}
		w.record.TearDown(w.group, nil)
		for w.tick() {
			continue
		}
		delete(w.installed, "ns/app0")
		require.Empty(t, w.installed, "seed %d", seed)
	}
}

func begun(t *testing.T, apps ...v1alpha1.Application) *Record {
	group, record := groupOf(apps...), NewRecord("uid")
	plan, err := build(group, nil)
	require.NoError(t, err)
	record.Begin(group, plan, nil)
	return record
}

func TestRemovalUndoesStepsInReverseEvenIfTheWorkflowDroppedTheHelmRelease(t *testing.T) {
	const job = "type: custom, params: {}, image: {name: i, image: i}"
	record := begun(t, app("web", "workflow: [{name: one, "+job+"}, {name: two, dependencies: [one], "+job+"}]"))
	finish := func() (order []string) {
		for steps := record.Steps(); !steps.Complete(); {
			step := steps.Start(1, time.Time{})[0]
			steps.Observe(step, Observation{Phase: Succeeded}, time.Time{}, 0)
			order = append(order, step.Title())
		}
		return order
	}
	assert.Equal(t, []string{"web (executor one)", "web (executor two)"}, finish())
	record.Inventory["ns/web"].Deployed = true
	record.TearDown(groupOf(), nil)
	assert.Equal(t, []string{"web (executor two)", "web (executor one)", "web"}, finish())
	assert.Empty(t, record.Inventory)
}

func TestParseRecord(t *testing.T) {
	for text, message := range map[string]string{
		``:                                      "not the JSON",
		`{"format":3,"inventory":[]}`:           "format 3",
		`{}`:                                    "missing",
		`{"format":1,"inventory":{"a/b":null}}`: "missing",
		`{"format":1,"inventory":{},"forward":{}}`: "missing",
	} {
		_, err := ParseRecord([]byte(text), "uid")
		assert.ErrorContains(t, err, message, text)
	}

	record := begun(t, app("web", ""))
	record.Steps().Start(1, time.Time{})
	text, err := json.Marshal(record)
	require.NoError(t, err)
	inherited, err := ParseRecord(text, "restored")
	require.NoError(t, err)
	assert.Nil(t, inherited.Current(), "a predecessor's run is void")
	assert.False(t, inherited.Inventory["ns/web"].Fresh, "its releases may be in use")
}

// The sample never changes: every later version must open it whole.
func TestTheStoredSampleOfFormat2Opens(t *testing.T) {
	stored, err := os.ReadFile("testdata/record-v2.json")
	require.NoError(t, err)
	record, err := ParseRecord(stored, "uid")
	require.NoError(t, err)
	written, err := json.Marshal(record)
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(written))
	running := record.Steps().Running()
	require.Len(t, running, 1)
	assert.Equal(t, "deployer", site.HelmRelease(running[0].Release).Spec.ServiceAccountName)
}
