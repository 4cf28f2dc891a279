package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

var (
	now  = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	pace = Pace{Settle: time.Second, SettleMax: 3 * time.Second, RestartInterval: time.Minute}
)

func source(namespace, name, envName, value string) Source {
	obj := &v1alpha1.UserEnv{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	return NewSource(obj, &v1alpha1.Variable{EnvName: envName, Value: value})
}

// changedApp has HOST=old in its Secret, and a source that says new.
func changedApp() App {
	return App{
		Env: &v1alpha1.AppEnv{Envs: []v1alpha1.AppVariable{{
			Variable: v1alpha1.Variable{EnvName: "HOST"}, ApplyOnChange: true, ValueFrom: &v1alpha1.Reference{EnvName: "SHARED"},
		}}},
		Sources: []Source{source("", "shared", "SHARED", "new")},
		Delivery: Delivery{
			Method: InSecret, Stored: map[string]string{"HOST": "old"}, Record: Record{Revision: "r1", RestartOn: []string{"HOST"}},
			Targets: []Target{{Name: "a", Health: health.Healthy}},
		},
	}
}

func underOlares(a *App) {
	a.Method, a.Env.Envs[0].Value, a.Env.Envs[0].ValueFrom.Status = InList, "old", v1alpha1.ReferenceSynced
}

func delivered(a *App) { a.Stored["HOST"] = "new" }

func staged(a *App) { a.Sources[0].Policy = rollout.Policy{MaxInFlight: 1} }

func marked(a *App) {
	staged(a)
	delivered(a)
	a.Record.Mark = rollout.Mark{MovedAt: now}
}

func TestResolve(t *testing.T) {
	for name, test := range map[string]struct {
		edit          func(*App)
		want, problem string
	}{
		"the source's default stands in": {edit: func(a *App) { a.Sources[0].Value, a.Sources[0].Default = "", "d" }, want: "d"},
		"then the entry's own":           {edit: func(a *App) { a.Sources[0].Value, a.Env.Envs[0].Default = "", "own" }, want: "own"},
		"an empty UserEnv wins":          {edit: func(a *App) { a.Sources = append(a.Sources, source("user", "x", "SHARED", "")) }},
		"names match in case":            {edit: func(a *App) { a.Sources[0].EnvName = "shared" }, want: "old"},
		"the last duplicate wins": {want: "last", edit: func(a *App) {
			a.Env.Envs = append(a.Env.Envs, v1alpha1.AppVariable{Variable: v1alpha1.Variable{EnvName: "HOST", Value: "last"}})
		}},
		"the entry's rules apply too":   {edit: func(a *App) { a.Env.Envs[0].Type = "int" }, want: "new", problem: "is not of type int"},
		"but not a type copied earlier": {edit: func(a *App) { underOlares(a); a.Env.Envs[0].Type = "int" }, want: "new"},
		"required and empty is fine":    {edit: func(a *App) { a.Sources[0].Value, a.Env.Envs[0].Required = "", true }},
		"required and missing is not": {
			edit: func(a *App) { a.Sources, a.Env.Envs[0].Required = nil, true },
			want: "old", problem: "is required, but no source is named SHARED",
		},
	} {
		t.Run(name, func(t *testing.T) {
			app := changedApp()
			test.edit(&app)
			resolved := Resolve(app)
			assert.Equal(t, map[string]string{"HOST": test.want}, resolved.Values)
			assert.Equal(t, test.problem, resolved.Variables[0].Problem)
		})
	}
}

func TestWinnerDoesNotDependOnOrder(t *testing.T) {
	ranked := []Source{source("", "my-host", "MY_HOST", ""), source("", "z", "MY_HOST", ""), source("", "a", "MY_HOST", ""),
		source("", "b", "MY_HOST", "")}
	ranked[0].Created, ranked[2].Created, ranked[3].Created = now, now, now
	for i, better := range ranked {
		for _, worse := range ranked[i+1:] {
			assert.Equal(t, &better, Winner([]Source{better, worse}, "MY_HOST", v1alpha1.LayerSystem))
			assert.Equal(t, &better, Winner([]Source{worse, better}, "MY_HOST", v1alpha1.LayerSystem))
		}
	}
}

func TestOwnsNamespace(t *testing.T) {
	assert.True(t, OwnsNamespace("al-ice", "user-space-al-ice", ""))
	assert.True(t, OwnsNamespace("alice", "user-system-alice", ""))
	assert.True(t, OwnsNamespace("alice", "wiki", "alice"))
	assert.False(t, OwnsNamespace("al", "user-space-al-ice", "al-ice"))
	assert.False(t, OwnsNamespace("alice", "wiki-alice", ""))
	assert.False(t, OwnsNamespace("", "wiki", ""))
}

func TestNext(t *testing.T) {
	unusable := new(status.Stalled("SecretNotUsed", ""))
	owed := func(a *App) { delivered(a); a.Record.Owed = []string{"a"} }
	for name, test := range map[string]struct {
		edit   func(*App, *Turn)
		action Action
		reason string
		owed   []string
		after  time.Duration
	}{
		"a change is stored with the restart that it calls for": {func(*App, *Turn) {}, Store, "", []string{"a"}, 0},
		"the first delivery is at once and owes nothing": {func(a *App, t *Turn) {
			a.Stored, a.BatchUntil, t.Unsettled = nil, now.Add(time.Hour), time.Second
			staged(a)
		}, Store, "", nil, 0},
		"without applyOnChange nothing is owed": {func(a *App, _ *Turn) { a.Env.Envs[0].ApplyOnChange = false }, Store, "", nil, 0},
		"except to a release": {func(a *App, _ *Turn) {
			a.Env.Envs[0].ApplyOnChange, a.Targets = false, append(a.Targets, Target{Name: "release", AnyChange: true})
		}, Store, "", []string{"release"}, 0},
		"a new revision carries over only the restarts still to be made": {func(a *App, _ *Turn) {
			a.Env.Envs[0].ApplyOnChange, a.Record.Owed = false, []string{"a", "done"}
			a.Targets = append(a.Targets, Target{Name: "done", Revision: "r1"}, Target{Name: "release", AnyChange: true})
		}, Store, "", []string{"a", "release"}, 0},
		"unsettled values wait": {
			func(_ *App, t *Turn) { t.Unsettled = time.Second }, Settle, "", nil, time.Second,
		},
		"a staged change needs a slot": {func(a *App, t *Turn) { staged(a); t.Held = []*Source{&a.Sources[0]} }, Rest, "WaitingForRollout", nil, 0},
		"and moves with one": {
			func(a *App, t *Turn) { staged(a); t.Slot = &rollout.Mark{MovedAt: now} }, Store, "", []string{"a"}, 0,
		},
		"a batch holds the Secret": {
			func(a *App, _ *Turn) { a.BatchUntil = now.Add(time.Second) }, Rest, "BatchEdit", nil, time.Second,
		},
		"but not the list": {
			func(a *App, _ *Turn) { underOlares(a); a.BatchUntil = now.Add(time.Second) }, Store, "", []string{"a"}, 0,
		},
		"the third restart passes": {
			func(a *App, _ *Turn) { a.Targets[0].BurstRefilledAt = now.Add(2 * time.Minute) }, Store, "", []string{"a"}, 0,
		},
		"the fourth waits": {
			func(a *App, _ *Turn) { a.Targets[0].BurstRefilledAt = now.Add(3 * time.Minute) }, Rest, "RateLimited", nil, time.Minute,
		},
		"an impossible limit is void": {
			func(a *App, _ *Turn) { a.Targets[0].BurstRefilledAt = now.AddDate(1, 0, 0) }, Store, "", []string{"a"}, 0,
		},
		"a name that is no Secret key": {
			func(a *App, _ *Turn) { a.Env.Envs[0].EnvName = "a b" }, Rest, "InvalidValue", nil, 0,
		},
		"an owed target restarts": {func(a *App, _ *Turn) { owed(a) }, Restart, "", []string{"a"}, 0},
		"even if a later value is bad": {
			func(a *App, _ *Turn) { owed(a); a.Sources[0].Type = "int" }, Restart, "", []string{"a"}, 0,
		},
		"a replay only closes": {
			func(a *App, _ *Turn) { owed(a); a.Targets[0].Revision = "r1" }, Note, "", nil, 0,
		},
		"a workload that does not use the Secret is owed nothing": {
			func(a *App, _ *Turn) { owed(a); a.Targets[0].Unusable = unusable }, Note, "", nil, 0,
		},
		"a target that lost the revision later is left alone": {func(a *App, _ *Turn) { delivered(a) }, Rest, "Delivered", nil, 0},
		"a mark is cleared when its source says so": {func(a *App, t *Turn) {
			marked(a)
			t.Mark = &rollout.Mark{}
		}, Note, "", nil, 0},
		"and kept until then": {func(a *App, _ *Turn) { marked(a) }, Rest, "Delivered", nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			app, turn := changedApp(), Turn{Pace: pace, Now: now, Token: "r2"}
			test.edit(&app, &turn)
			step := Resolve(app).Next(turn)
			assert.Equal(t, []any{test.action, test.reason, test.owed, test.after},
				[]any{step.Action, step.Outcome.Reason, step.Record.Owed, step.After})
		})
	}
}

func TestAHeldListStillGetsItsNewReferences(t *testing.T) {
	app := changedApp()
	underOlares(&app)
	staged(&app)
	app.Env.Envs = append(app.Env.Envs, v1alpha1.AppVariable{
		Variable: v1alpha1.Variable{EnvName: "ADDED"}, ValueFrom: &v1alpha1.Reference{EnvName: "SHARED", Status: v1alpha1.ReferencePending},
	})
	app.Stored = EffectiveValues(app.Env)
	step := Resolve(app).Next(Turn{Unsettled: time.Second})
	assert.Equal(t, []EntryUpdate{{Index: 1, Value: "new", Status: v1alpha1.ReferenceSynced}}, step.Updates)
	assert.Empty(t, step.Record.Owed)
}

func TestRolloutTarget(t *testing.T) {
	mark := rollout.Mark{MovedAt: now}
	for name, test := range map[string]struct {
		edit func(*App)
		want rollout.Target
	}{
		"waiting":                   {func(*App) {}, rollout.Target{Health: health.Healthy}},
		"no restart proves nothing": {func(a *App) { a.Env.Envs[0].ApplyOnChange = false }, rollout.Target{Health: health.Idle}},
		"an invalid app is skipped": {func(a *App) { a.Env.Envs[0].Type = "int" }, rollout.Target{Health: health.Healthy, Stalled: true}},
		"the worst target counts": {
			func(a *App) { a.Targets = append(a.Targets, Target{Health: health.Failed}) }, rollout.Target{Health: health.Failed},
		},
		"moved": {marked, rollout.Target{Current: true, Mark: mark, Health: health.Healthy}},
		"the timeout waits for the restart": {
			func(a *App) { marked(a); a.Record.Owed = []string{"a"} }, rollout.Target{Current: true, Mark: mark, RestartPending: true}},
		"unless the target holds that up": {
			func(a *App) { marked(a); a.Record.Owed, a.Targets[0].Busy = []string{"a"}, &status.Outcome{} }, rollout.Target{Current: true,
				Mark: mark}},
	} {
		t.Run(name, func(t *testing.T) {
			app := changedApp()
			test.edit(&app)
			test.want.Name = app.Name()
			assert.Equal(t, test.want, Resolve(app).RolloutTarget(&app.Sources[0]))
		})
	}
}

func TestAMarkIsTimedFromTheRestart(t *testing.T) {
	app := changedApp()
	marked(&app)
	app.Record.Owed, app.Targets[0].Revision = []string{"a"}, "r1"
	later := now.Add(time.Hour)
	assert.Equal(t, rollout.Mark{MovedAt: later}, Resolve(app).Next(Turn{Now: later}).Record.Mark)
}

func TestAHeldSourceKeepsItsValueWhileAnothersChangePasses(t *testing.T) {
	app := changedApp()
	staged(&app)
	other := source("", "other", "OTHER", "y")
	other.Policy = app.Sources[0].Policy
	app.Sources, app.Stored["B"], app.Record.Owed = append(app.Sources, other), "x", nil
	app.Env.Envs = append(app.Env.Envs, v1alpha1.AppVariable{Variable: v1alpha1.Variable{EnvName: "B"},
		ValueFrom: &v1alpha1.Reference{EnvName: "OTHER"}})
	step := Resolve(app).Next(Turn{Held: []*Source{&app.Sources[0]}, Slot: &rollout.Mark{MovedAt: now}})
	assert.Equal(t, map[string]string{"HOST": "old", "B": "y"}, step.Values)
}

func TestOnlyTheStartOfAnUnstagedChangeRestsOnCaches(t *testing.T) {
	for name, test := range map[string]struct {
		edit func(*App)
		want Freshness
	}{
		"a change to the Secret":        {func(*App) {}, FreshValues},
		"the first delivery":            {func(a *App) { a.Stored = nil }, FreshDelivery},
		"a staged change":               {staged, FreshDelivery},
		"a restart that is owed":        {func(a *App) { delivered(a); a.Record.Owed = []string{"a"} }, FreshDelivery},
		"a change while one is owed":    {func(a *App) { a.Record.Owed = []string{"a"} }, FreshDelivery},
		"a release":                     {func(a *App) { a.Targets[0].AnyChange = true }, FreshDelivery},
		"a target that cannot take it":  {func(a *App) { a.Targets[0].Unusable = new(status.Stalled("SecretNotUsed", "")) }, FreshDelivery},
		"Olares":                        {func(a *App) { underOlares(a); a.Sources[0].Key.Kind = SystemEnv }, Cached},
		"Olares, from a user's own":     {func(a *App) { underOlares(a); a.Sources[0] = source("user", "x", "SHARED", "new") }, FreshDelivery},
		"Olares, under a staged source": {func(a *App) { underOlares(a); staged(a) }, FreshDelivery},
	} {
		t.Run(name, func(t *testing.T) {
			app := changedApp()
			test.edit(&app)
			resolved := Resolve(app)
			assert.Equal(t, test.want, app.Method.Needs(resolved, resolved.Next(Turn{Now: now})))
		})
	}
}

func TestWindow(t *testing.T) {
	var window Window
	left := func(ms time.Duration, value string) time.Duration {
		app := changedApp()
		app.Sources[0].Value = value
		return window.Observe(Resolve(app), pace, now.Add(ms*time.Millisecond)) / time.Millisecond
	}
	assert.EqualValues(t, 1000, left(0, "a"))
	assert.EqualValues(t, 200, left(800, "a"), "looking again changes nothing")
	assert.EqualValues(t, 1000, left(900, "b"), "an edit starts the wait again")
	assert.EqualValues(t, 500, left(2500, "c"), "up to the maximum")
	assert.EqualValues(t, 0, left(3001, "d"))
	window.End()
	assert.EqualValues(t, 0, left(9000, "d"), "values that are held stay settled")
	assert.EqualValues(t, 1000, left(9000, "e"), "and their next edit gets a whole wait")
	assert.EqualValues(t, 0, left(9100, "old"), "a revert leaves nothing to wait for")
}

func TestRecordFormat(t *testing.T) {
	stored := &metav1.ObjectMeta{Annotations: map[string]string{
		"other": "kept", "quintet.dev/revision": "r1", "quintet.dev/restarts-owed": "Deployment/a,StatefulSet/b", "quintet.dev/restart-on": "A,B",
		"quintet.dev/moved-at": "2026-01-01T00:00:00Z", "quintet.dev/moved-for": "SystemEnv/a",
		"quintet.dev/taken-from": `{"Secret/shop/db":["A"]}`,
	}}
	record := Record{
		Revision: "r1", Owed: []string{"Deployment/a", "StatefulSet/b"}, RestartOn: []string{"A", "B"},
		Mark: rollout.Mark{MovedAt: now, For: "SystemEnv/a"}, Taken: map[string][]string{"Secret/shop/db": {"A"}},
	}
	assert.Equal(t, record, RecordOf(stored))
	written := &metav1.ObjectMeta{Annotations: map[string]string{"other": "kept"}}
	record.Apply(written)
	assert.Equal(t, stored, written)
	Record{}.Apply(written)
	assert.Equal(t, map[string]string{"other": "kept"}, written.Annotations)
}
