package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/quintet-dev/quintet/pkg/status"
	"github.com/quintet-dev/quintet/services/function/api/v1alpha1"
)

// Settings are the administrator's choices for all Functions.
type Settings struct {
	Pulsar Pulsar
	// AuthNamespaces are those whose Functions get the shared credentials.
	AuthNamespaces Namespaces
	// AuthUnlisted means that the administrator gave no such list. Whatever AuthNamespaces says, no Function is then
	// given the shared credentials, and each keeps those that it has.
	AuthUnlisted bool
	// SharedPackageNamespaces are those whose Packages other namespaces may use.
	SharedPackageNamespaces Namespaces
}

// Namespaces is a list of names and shell patterns.
type Namespaces []string

// Contains reports whether any entry matches.
func (n Namespaces) Contains(namespace string) bool {
	return slices.ContainsFunc(n, func(pattern string) bool {
		matched, _ := path.Match(pattern, namespace)
		return matched
	})
}

// MayUsePackage reports whether the Function is allowed the Package that it names.
func (s Settings) MayUsePackage(fn *v1alpha1.Function) bool {
	home := fn.PackageKey().Namespace
	return home == fn.Namespace || s.SharedPackageNamespaces.Contains(home)
}

// Pulsar is how a Function reaches its broker.
type Pulsar struct {
	ServiceURL, AuthPlugin, AuthParams string
}

func (p Pulsar) hasCredentials() bool { return p.AuthPlugin != "" || p.AuthParams != "" }

func (p Pulsar) fields() map[string]any {
	return map[string]any{"serviceUrl": p.ServiceURL, "authPlugin": p.AuthPlugin, "authParams": p.AuthParams}
}

// PulsarIn reads a Secret of credentials. It drops the line break that a value made from a file ends in.
func PulsarIn(secret *corev1.Secret) Pulsar {
	read := func(key string) string { return strings.TrimSpace(string(secret.Data[key])) }
	return Pulsar{read(v1alpha1.ServiceURLKey), read(v1alpha1.AuthPluginKey), read(v1alpha1.AuthParamsKey)}
}

// pulsarFor chooses the Function's connection, or says why it has none.
func pulsarFor(in Input) (Pulsar, *status.Outcome) {
	pulsar := in.Settings.Pulsar
	if ref := in.Function.Spec.PulsarSecretRef; ref != nil {
		if in.Credentials == nil {
			return Pulsar{}, stall(v1alpha1.ReasonCredentialsUnusable,
				"Secret %s does not exist or lacks the label %s=%s: create or label it",
				ref.Name, v1alpha1.SecretLabel, v1alpha1.SecretLabelCredentials)
		}
		own := PulsarIn(in.Credentials)
		if own == (Pulsar{}) || !utf8.ValidString(own.ServiceURL+own.AuthPlugin+own.AuthParams) {
			return Pulsar{}, stall(v1alpha1.ReasonCredentialsUnusable, "Secret %s needs UTF-8 text under the keys %s, %s or %s",
				ref.Name, v1alpha1.AuthPluginKey, v1alpha1.AuthParamsKey, v1alpha1.ServiceURLKey)
		}
		// The shared parameters are never inherited: they could be sent to a broker of the user's choice.
		own.ServiceURL = cmp.Or(own.ServiceURL, pulsar.ServiceURL)
		if own.AuthParams != "" {
			own.AuthPlugin = cmp.Or(own.AuthPlugin, pulsar.AuthPlugin)
		}
		pulsar = own
	} else if credentialsWithheld(in) {
		if in.Settings.AuthUnlisted && owned(in.Function, in.Deployment) != nil && runningDigest(in) == "" {
			return Pulsar{}, stall(v1alpha1.ReasonCredentialsWithheld, "Deployment %s is left as FunctionStream's operator made it, "+
				"since it would lose the shared Pulsar credentials: %s", in.Deployment.Name, credentialsRemedy)
		}
		kept := keptCredentials(in)
		pulsar.AuthPlugin, pulsar.AuthParams = kept.AuthPlugin, kept.AuthParams
	}
	if pulsar.ServiceURL == "" {
		return Pulsar{}, stall(v1alpha1.ReasonServiceURLMissing,
			"No Pulsar broker is configured: give the operator --pulsar-service-url (chart value pulsar.serviceUrl), "+
				"or name a Secret with the key %s in spec.pulsarSecretRef", v1alpha1.ServiceURLKey)
	}
	return pulsar, nil
}

const credentialsRemedy = "name a Secret in spec.pulsarSecretRef, or have the namespace added to --pulsar-auth-namespaces " +
	"(chart value pulsar.authNamespaces)"

func credentialsWithheld(in Input) bool {
	return in.Function.Spec.PulsarSecretRef == nil && in.Settings.Pulsar.hasCredentials() &&
		(in.Settings.AuthUnlisted || !in.Settings.AuthNamespaces.Contains(in.Function.Namespace))
}

// keptCredentials returns those that stay with a Function from which the shared ones are withheld. They are its file's
// own, never the present ones: a tenant can write that file, so it proves no right to them.
func keptCredentials(in Input) Pulsar {
	if !in.Settings.AuthUnlisted {
		return Pulsar{}
	}
	file, _ := storedConfig(in)
	return file.Pulsar
}
