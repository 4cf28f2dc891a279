// Package plan decides what an app's values are and which write comes next. It does no I/O.
//
// An app's values live in a store: the AppEnv itself under Olares, a Secret otherwise. One change takes three
// kinds of write. The store gets the values together with a Record of the restarts that they call for. Each
// target is restarted by a write that copies the record's revision to it. The record is then closed. A target
// that carries the revision is never restarted for it again, so the sequence can be cut anywhere and resumed.
package plan

import (
	"slices"
	"time"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// App is what has been observed of one AppEnv and its surroundings.
type App struct {
	Env *v1alpha1.AppEnv
	// OwnerTrusted means that the AppEnv may use its owner's UserEnvs.
	OwnerTrusted bool
	// Sources are those that the AppEnv may use and refers to, duplicates included.
	Sources []Source
	// Withheld holds the envNames of the passwords that the AppEnv refers to and that are shared with nobody.
	Withheld []string
	// BatchUntil is when the owner's batch lease runs out.
	BatchUntil time.Time
	// Failure says why the app's pods fail, if a source's rollout has found that they do.
	Failure string
	// Earlier holds the [Digests] of what a deleted Secret of the store's name held, if its deletion was seen.
	Earlier map[string]string
	Delivery
}

// Delivery is the state of an app's store and targets.
type Delivery struct {
	// Method is InSecret or InList.
	Method Method
	// Stored holds the delivered values. It is nil before the first delivery to a Secret.
	Stored map[string]string
	Record Record
	// NeedsRepair means that an object which derives from the store is missing or differs.
	NeedsRepair bool
	Targets     []Target
	// Blocked, if set, says why nothing may be written.
	Blocked *status.Outcome
	// Version changes whenever the store or a target does.
	Version string
}

// Record is what is written to the store together with the values.
type Record struct {
	// Revision identifies the latest change that called for a restart. It says nothing of the values.
	Revision string
	// Owed names the targets to restart for that revision.
	Owed []string
	// RestartOn names the variables with applyOnChange, so that removing one counts as changing it.
	RestartOn []string
	// Mark is set from a staged move until the app has proved healthy.
	Mark rollout.Mark
	// Taken holds, by env-from source, the keys that came from it.
	Taken map[string][]string
}

// Target is something that is restarted to pick the values up.
type Target struct {
	// Name is Kind/name.
	Name string
	// Workload is what runs its pods, unless they cannot be seen.
	Workload *health.Ref
	// Unusable, if set, says why the target does not receive the values.
	Unusable *status.Outcome
	// Busy, if set, says why a restart has to wait.
	Busy *status.Outcome
	// Trouble, if set, is the target's own report that applying the values failed.
	Trouble *status.Outcome
	// AnyChange means that every variable calls for a restart, with or without applyOnChange.
	AnyChange bool
	Use
	// Running means that it was started before the AppEnv was made, and so with other values or none.
	Running   bool
	Suspended bool
	Health    health.State
	// Revision is the last one that the target was restarted for.
	Revision string
	// BurstRefilledAt is when the target may again restart a whole burst of times.
	BurstRefilledAt time.Time
}

// owes reports whether the target has yet to be restarted for the stored values.
func (a *App) owes(t *Target) bool {
	return slices.Contains(a.Record.Owed, t.Name) && t.Revision != a.Record.Revision &&
		(t.Unusable == nil || a.Method.owesUnusable())
}

func (a *App) stillOwed() []string {
	var owed []string
	for i := range a.Targets {
		if a.owes(&a.Targets[i]) {
			owed = append(owed, a.Targets[i].Name)
		}
	}
	return owed
}

// OwnsNamespace reports whether a namespace with the given owner label is the user's own.
func OwnsNamespace(user, namespace, ownerLabel string) bool {
	return user != "" && (ownerLabel == user ||
		namespace == v1alpha1.UserNamespacePrefix+user || namespace == v1alpha1.UserSystemNamespacePrefix+user)
}

// References returns the distinct names of the SystemEnvs and UserEnvs that env refers to.
func References(env *v1alpha1.AppEnv) []string {
	var names []string
	for i := range env.Envs {
		ref := env.Envs[i].ValueFrom
		if _, _, toKey := keyReference(env, ref); ref != nil && !toKey {
			names = append(names, ref.EnvName)
		}
	}
	return distinct(names)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
