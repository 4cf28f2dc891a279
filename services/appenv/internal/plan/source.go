package plan

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appenv/internal/pin"
	"github.com/quintet-dev/quintet/services/appenv/internal/rules"
)

// The kinds of source.
const (
	SystemEnv = "SystemEnv"
	UserEnv   = "UserEnv"
	Secret    = "Secret"
	ConfigMap = "ConfigMap"
)

// Key identifies a source.
type Key struct {
	Kind string
	types.NamespacedName
}

// HoldsData is true for a Secret or ConfigMap.
func (k Key) HoldsData() bool { return k.Kind == Secret || k.Kind == ConfigMap }

// String is unique among the sources of one app. It is a stored format.
func (k Key) String() string {
	if k.HoldsData() {
		return k.Kind + "/" + k.Namespace + "/" + k.Name
	}
	return k.Kind + "/" + k.Name
}

// Source is a SystemEnv or UserEnv, which has one variable, or a Secret or ConfigMap, which has data.
type Source struct {
	Key Key
	*v1alpha1.Variable
	Data    history.Data
	Created time.Time
	Policy  rollout.Policy
	// Object is what the source was read from.
	Object client.Object
	// Initial, if set, is what the source hands to an app that has no earlier value to keep.
	Initial *Source

	// held means that the app keeps what it has from the source.
	held bool
}

// handedTo returns the source as a variable finds it.
func (s *Source) handedTo(first bool) *Source {
	if first && s.Initial != nil {
		return s.Initial
	}
	return s
}

// NewSource describes the object that holds variable.
func NewSource(obj client.Object, variable *v1alpha1.Variable) Source {
	key := Key{SystemEnv, client.ObjectKeyFromObject(obj)}
	if key.Namespace != "" {
		key.Kind = UserEnv
	}
	return Source{Key: key, Variable: variable, Created: obj.GetCreationTimestamp().Time, Object: obj, Policy: rollout.PolicyOf(obj)}
}

// NewDataSource describes a Secret or ConfigMap.
func NewDataSource(kind string, obj client.Object, data history.Data) Source {
	source := NewSource(obj, &v1alpha1.Variable{})
	source.Key.Kind = kind
	source.Hand(data)
	return source
}

// Revision returns what the source hands to its apps. The keys are a stored format.
func (s *Source) Revision() history.Data {
	if s.Key.HoldsData() && pin.Labelled(s.Object) {
		return pin.Content(s.Object)
	} else if s.Key.HoldsData() {
		return s.Data
	}
	return history.Data{"value": []byte(s.Value), "default": []byte(s.Default), "type": []byte(s.Type)}
}

// Version changes whenever the source is edited.
func (s *Source) Version() string {
	if s.Key.HoldsData() {
		return s.Object.GetResourceVersion()
	}
	return fmt.Sprint(s.Object.GetUID(), s.Object.GetGeneration())
}

// Restore gives a variable the value of a revision.
func Restore(v *v1alpha1.Variable, revision history.Data) {
	v.Value, v.Default, v.Type = string(revision["value"]), string(revision["default"]), string(revision["type"])
}

// Hand makes the source hand out a revision. An earlier one met the rules of its time, so today's do not apply.
func (s *Source) Hand(revision history.Data) {
	if s.Key.HoldsData() {
		s.Data = pin.Values(revision)
	} else if string(revision["value"]) != s.Value || string(revision["default"]) != s.Default || string(revision["type"]) != s.Type {
		s.Variable = &v1alpha1.Variable{EnvName: s.EnvName, MultiSelect: s.MultiSelect, Splitter: s.Splitter}
		Restore(s.Variable, revision)
	}
}

// Layer is the one that the source's values are in.
func (s *Source) Layer() v1alpha1.Layer { return v1alpha1.Layer(strings.TrimSuffix(s.Key.Kind, "Env")) }

func (s *Source) String() string { return s.Key.String() }

// Winner returns the source of that name and layer which apps use, or nil. Among duplicates it prefers the
// conventional object name and then the oldest, so that adding one never changes a value.
func Winner(sources []Source, envName string, layer v1alpha1.Layer) *Source {
	var winner *Source
	for i := range sources {
		if s := &sources[i]; s.EnvName == envName && s.Layer() == layer && (winner == nil || s.beats(winner)) {
			winner = s
		}
	}
	return winner
}

func (s *Source) beats(other *Source) bool {
	conventional := strings.ReplaceAll(strings.ToLower(s.EnvName), "_", "-")
	switch {
	case s.Key.Name == conventional || other.Key.Name == conventional:
		return s.Key.Name == conventional
	case !s.Created.Equal(other.Created):
		return s.Created.Before(other.Created)
	default:
		return s.Key.Name < other.Key.Name
	}
}

// Fault says why no app receives the source's value, or is nil. Peers are the sources of the same name and scope.
func (s *Source) Fault(peers []Source) *status.Outcome {
	if s.Key.HoldsData() {
		return nil
	}
	if s.Layer() == v1alpha1.LayerUser && !strings.HasPrefix(s.Key.Namespace, v1alpha1.UserNamespacePrefix) {
		return new(status.Stalled("WrongNamespace",
			"No app reads a UserEnv in this namespace: move it to %s<user>", v1alpha1.UserNamespacePrefix))
	}
	if winner := Winner(peers, s.EnvName, s.Layer()); winner != nil && winner.Key != s.Key {
		return new(status.Stalled("DuplicateName",
			"%s also declares %s and is used instead: delete one of the two", winner, s.EnvName))
	}
	if err := rules.Check(s.Variable, s.Effective()); err != nil {
		return new(status.Stalled(ReasonInvalidValue, "%s %v; apps keep their last good values until it is corrected", s.EnvName, err))
	}
	return nil
}
