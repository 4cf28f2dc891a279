package plan

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/rules"
)

// Resolved is an app together with the values that it should have.
type Resolved struct {
	App
	// Variables has one entry for each entry of the AppEnv's list, and then one for each key taken by env-from.
	Variables []Variable
	// Values is what the store should hold.
	Values map[string]string

	// taken is what the record should say of env-from.
	taken map[string][]string
	// fault, if set, keeps the app on its last good values, though no one variable has a problem.
	fault *status.Outcome
}

// Variable is one resolved entry of an AppEnv's list.
type Variable struct {
	*v1alpha1.AppVariable
	// Source is the one that won. It is nil for a literal and for a missing reference.
	Source *Source
	// Overrides is the SystemEnv that Source hides.
	Overrides *Source
	// Wanted is the value that the app should get.
	Wanted string
	// Problem names the rule that Wanted breaks.
	Problem string
	// given is the source's value, before the entry's default.
	given string
	// first means that there is no earlier value to keep.
	first bool
	// hidden means that a later entry has the same name.
	hidden bool
}

// Missing reports whether the variable is a reference with no source.
func (v *Variable) Missing() bool { return v.ValueFrom != nil && v.Source == nil }

// held reports whether the variable keeps its value until its source's rollout gets to the app.
func (v *Variable) held() bool { return v.Source != nil && v.Source.held && !v.first }

// Resolve works out the app's values.
func Resolve(app App) *Resolved {
	envs := app.Env.Envs
	r := &Resolved{App: app, Variables: make([]Variable, len(envs)), Values: make(map[string]string, len(envs))}
	var checker rules.Checker
	for i := range slices.Backward(envs) {
		v := app.resolve(&envs[i])
		if _, v.hidden = r.Values[v.EnvName]; !v.hidden {
			r.Values[v.EnvName] = v.Wanted
			v.Problem = app.problem(&v, &checker)
		}
		r.Variables[i] = v
	}
	r.addEnvFrom()
	return r
}

// SourcesOf returns the sources that win for a reference, the used one first.
func (a *App) SourcesOf(envName string) (used, hidden *Source) {
	system := Winner(a.Sources, envName, v1alpha1.LayerSystem)
	if user := Winner(a.Sources, envName, v1alpha1.LayerUser); user != nil {
		return user, system
	}
	return system, nil
}

func (a *App) resolve(item *v1alpha1.AppVariable) Variable {
	v := Variable{AppVariable: item, Wanted: item.Effective()}
	if item.ValueFrom == nil {
		return v
	}
	v.Wanted, v.first = a.Method.recall(a, &v)
	if key, name, toKey := keyReference(a.Env, item.ValueFrom); !toKey {
		v.Source, v.Overrides = a.SourcesOf(item.ValueFrom.EnvName)
		if v.Source != nil {
			v.given = v.Source.handedTo(v.first).Effective()
		}
	} else if source := a.source(key); source != nil {
		if value, has := source.handedTo(v.first).Data[name]; has {
			v.Source, v.given = source, string(value)
		}
	}
	if v.Source != nil && !v.held() {
		v.Wanted = cmp.Or(v.given, item.Default)
	}
	return v
}

func (a *App) problem(v *Variable, checker *rules.Checker) string {
	switch {
	case !v.Missing() || !v.Required:
	case a.withholds(v) && v.Wanted == "":
		return "is required, but its SystemEnv is a password that is not shared"
	case !a.withholds(v):
		return fmt.Sprintf("is required, but no source is named %s", v.ValueFrom.EnvName)
	}
	if v.Source != nil {
		if err := checker.Check(v.Source.Variable, v.Source.Effective()); err != nil {
			return fmt.Sprintf("comes from %s, which %v", v.Source, err)
		}
	}
	return cmp.Or(a.unfit(v), a.Method.problem(v, checker))
}

// withholds reports whether the variable lacks only a password's share-with. It keeps its value, and gets no new one:
// a tenant can write what an app holds, so that proves no right to the password.
func (a *App) withholds(v *Variable) bool {
	return v.Missing() && slices.Contains(a.Withheld, v.ValueFrom.EnvName)
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Invalid reports whether a problem keeps the app on its last good values.
func (r *Resolved) Invalid() bool {
	return r.fault != nil || slices.ContainsFunc(r.Variables, func(v Variable) bool { return v.Problem != "" })
}

// Changed returns the names whose stored value differs from the wanted one, added and removed names included.
func (r *Resolved) Changed() []string { return differences(r.Stored, r.Values) }

func differences(before, after map[string]string) []string {
	var names []string
	for name, value := range after {
		if old, had := before[name]; !had || old != value {
			names = append(names, name)
		}
	}
	for name := range before {
		if _, kept := after[name]; !kept {
			names = append(names, name)
		}
	}
	return distinct(names)
}

// Digests tell whether values have changed, at a fixed size. They must stay in memory, since they are not keyed.
func Digests[V string | []byte](values map[string]V) map[string]string {
	digests := make(map[string]string, len(values))
	for name, value := range values {
		digest := sha256.Sum256([]byte(value))
		digests[name] = string(digest[:])
	}
	return digests
}

func (r *Resolved) restartOn() []string {
	var names []string
	for _, v := range r.Variables {
		if v.ApplyOnChange {
			names = append(names, v.EnvName)
		}
	}
	return distinct(names)
}

// Restarts returns the targets that delivering the wanted values would restart.
func (r *Resolved) Restarts() []*Target {
	return slices.DeleteFunc(r.affectedBy(r.Values), func(t *Target) bool { return t.Unusable != nil })
}

// affectedBy returns the targets, usable or not, that are owed a restart once the store holds values.
func (r *Resolved) affectedBy(values map[string]string) []*Target {
	changed, unknown := differences(r.Stored, values), r.Stored == nil && r.Earlier == nil
	if r.Stored == nil && r.Earlier != nil {
		changed = differences(r.Earlier, Digests(values))
	}
	if len(changed) == 0 {
		return nil
	}
	restartOn := r.restartOn()
	restarts := slices.ContainsFunc(changed, func(name string) bool {
		if _, kept := values[name]; kept {
			return slices.Contains(restartOn, name)
		}
		return slices.Contains(r.Record.RestartOn, name)
	})
	var targets []*Target
	for i := range r.Targets {
		if t := &r.Targets[i]; (restarts || t.AnyChange) && (!unknown || t.Running) {
			targets = append(targets, t)
		}
	}
	return targets
}
