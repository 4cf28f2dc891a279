package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/quintet-dev/quintet/pkg/rollout"
	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/appenv/api/v1alpha1"
)

// Reasons of an app that takes values from Secrets and ConfigMaps.
const (
	ReasonSourceUnavailable = "SourceUnavailable"
	ReasonInvalidEnvFrom    = "InvalidEnvFrom"
)

// parseKey reads Kind/name or Kind/namespace/name. Kinds may be in any letter case, as with kubectl.
func parseKey(text, ownNamespace string) (key Key, ok bool) {
	written, name, _ := strings.Cut(text, "/")
	key.Namespace, key.Name = ownNamespace, name
	if namespace, name, elsewhere := strings.Cut(name, "/"); elsewhere {
		key.Namespace, key.Name = namespace, name
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return Key{}, false
		}
	}
	for _, kind := range []string{Secret, ConfigMap} {
		if strings.EqualFold(kind, written) {
			key.Kind = kind
		}
	}
	return key, key.Kind != "" && len(validation.IsDNS1123Subdomain(key.Name)) == 0
}

// keyReference reads a reference to one key, as in Secret/db#password.
func keyReference(env *v1alpha1.AppEnv, ref *v1alpha1.Reference) (source Key, key string, ok bool) {
	if ref == nil {
		return Key{}, "", false
	}
	object, key, ok := strings.Cut(ref.EnvName, "#")
	if ok {
		source, ok = parseKey(object, env.Namespace)
	}
	return source, key, ok
}

// EnvFrom reads the env-from annotation. Of a source that is named twice, the last place counts.
func EnvFrom(env *v1alpha1.AppEnv) ([]Key, error) {
	var keys []Key
	for _, entry := range strings.Fields(strings.ReplaceAll(env.Annotations[v1alpha1.EnvFromAnnotation], ",", " ")) {
		key, ok := parseKey(entry, env.Namespace)
		if !ok {
			return nil, fmt.Errorf("annotation %s has the entry %.80q: use Kind/name or Kind/namespace/name, for a Secret or ConfigMap",
				v1alpha1.EnvFromAnnotation, entry)
		}
		keys = append(slices.DeleteFunc(keys, func(k Key) bool { return k == key }), key)
	}
	return keys, nil
}

// DataReferences returns the distinct Secrets and ConfigMaps that env takes anything from.
func DataReferences(env *v1alpha1.AppEnv) []Key {
	keys, _ := EnvFrom(env)
	for i := range env.Envs {
		if key, _, ok := keyReference(env, env.Envs[i].ValueFrom); ok && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// CheckEnvFrom says why none of env's Secrets and ConfigMaps may be read, or is nil.
func CheckEnvFrom(env *v1alpha1.AppEnv) error {
	whole, err := EnvFrom(env)
	if _, toWorkloads := env.Annotations[v1alpha1.DeliverToAnnotation]; err != nil || toWorkloads {
		return err
	}
	if len(whole) > 0 || slices.ContainsFunc(DataReferences(env), func(k Key) bool { return k.Kind == Secret }) {
		return fmt.Errorf("%s, and any value from a Secret, need the annotation %s: without it values are written into envs, in plain text",
			v1alpha1.EnvFromAnnotation, v1alpha1.DeliverToAnnotation)
	}
	return nil
}

func (a *App) source(key Key) *Source {
	if i := slices.IndexFunc(a.Sources, func(s Source) bool { return s.Key == key }); i >= 0 {
		return &a.Sources[i]
	}
	return nil
}

// addEnvFrom adds a variable for each key of the env-from sources that no later source and no entry hides.
// A source that has gone, or is held, keeps the keys that it last gave.
func (r *Resolved) addEnvFrom() {
	if err := CheckEnvFrom(r.Env); err != nil {
		r.fault = new(status.Stalled(ReasonInvalidEnvFrom, "%v", err))
		return
	}
	keys, _ := EnvFrom(r.Env)
	for _, key := range slices.Backward(keys) {
		source := r.source(key)
		names, known := r.Record.Taken[key.String()]
		gives := source != nil && (!source.held || !known)
		if gives {
			names = slices.Sorted(maps.Keys(source.handedTo(!known).Data))
		} else if !known {
			r.fault = r.unavailable()
			continue
		}
		taken := []string{}
		for _, name := range names {
			if _, hidden := r.Values[name]; hidden {
				continue
			}
			v := Variable{AppVariable: &v1alpha1.AppVariable{ApplyOnChange: true}, Source: source, Wanted: r.Stored[name]}
			v.EnvName, v.first = name, !known || r.surfaces(name, key)
			if gives {
				v.Wanted = string(source.handedTo(!known).Data[name])
			}
			v.Problem = r.unfit(&v)
			r.Variables, r.Values[name], taken = append(r.Variables, v), v.Wanted, append(taken, name)
		}
		if r.taken == nil {
			r.taken = map[string][]string{}
		}
		r.taken[key.String()] = taken
	}
}

// surfaces reports whether a key comes from this source only because what hid it has gone, which is not its change.
func (r *Resolved) surfaces(name string, key Key) bool {
	if _, had := r.Stored[name]; !had || slices.Contains(r.Record.Taken[key.String()], name) {
		return false
	}
	return !slices.ContainsFunc(r.Sources, func(s Source) bool {
		_, has := s.Data[name]
		return has && slices.Contains(r.Record.Taken[s.String()], name)
	})
}

// dropsKey reports whether an env-from source no longer has a key that the app holds from it.
func (r *Resolved) dropsKey(s *Source) bool {
	_, stillTaken := r.taken[s.String()]
	return stillTaken && slices.ContainsFunc(r.Record.Taken[s.String()], func(name string) bool {
		_, has := s.Data[name]
		return !has
	})
}

// unavailable names the Secrets and ConfigMaps that the app cannot use, or is nil. It does not say which cause applies,
// since that would tell a tenant what exists in other namespaces.
func (r *Resolved) unavailable() *status.Outcome {
	var names []string
	for _, key := range DataReferences(r.Env) {
		if r.source(key) == nil {
			names = append(names, key.String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return new(status.Stalled(ReasonSourceUnavailable,
		"%s does not exist, lacks the label %s=true, or is not shared with this namespace by %s; the app keeps what it last got",
		rollout.Names(names), v1alpha1.SourceLabel, v1alpha1.ShareWithAnnotation))
}
