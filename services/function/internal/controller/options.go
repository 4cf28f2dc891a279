package controller

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/fanout"
	"github.com/quintet-dev/quintet/services/function/internal/observe"
	"github.com/quintet-dev/quintet/services/function/internal/plan"
)

// options are the operator's own flags.
type options struct {
	settings     plan.Settings
	pulsarSecret string
	fleet        fanout.Flags
	// rotated is the content of pulsarSecret when it was last seen.
	rotated atomic.Pointer[plan.Pulsar]
}

func (o *options) bind(flags *flag.FlagSet) {
	o.fleet.Bind(flags)
	// These are Func flags because --help would print a default taken from the environment.
	withVariable := func(target *string, name, variable, usage string) {
		*target = os.Getenv(variable)
		flags.Func(name, usage+" Defaults to $"+variable+".", func(value string) error {
			*target = value
			return nil
		})
	}
	pulsar := &o.settings.Pulsar
	withVariable(&pulsar.ServiceURL, "pulsar-service-url", "PULSAR_SERVICE_URL", "URL of the Pulsar broker.")
	withVariable(&pulsar.AuthPlugin, "pulsar-auth-plugin", "PULSAR_AUTH_PLUGIN", "Authentication plugin of the shared credentials.")
	withVariable(&pulsar.AuthParams, "pulsar-auth-params", "PULSAR_AUTH_PARAMS", "Parameters of that plugin.")
	flags.StringVar(&o.pulsarSecret, "pulsar-auth-secret", "",
		"Labelled Secret in the operator's namespace whose authPlugin and authParams replace the two flags, and are followed as they change.")
	// The list is part of each Package's recorded revision, in which the lack of one is stored as *.
	o.settings.AuthNamespaces, o.settings.AuthUnlisted = plan.Namespaces{"*"}, true
	flags.Func("pulsar-auth-namespaces", "Namespaces whose Functions get the shared credentials"+namespacesUsage+
		" Without it, no Function is given them, and each keeps those that it has.", func(value string) error {
		o.settings.AuthUnlisted = false
		return parseNamespaces(&o.settings.AuthNamespaces, value)
	})
	o.settings.SharedPackageNamespaces = plan.Namespaces{"*"}
	flags.Func("shared-package-namespaces", "Namespaces whose Packages other namespaces may use"+namespacesUsage+" Defaults to *.",
		func(value string) error { return parseNamespaces(&o.settings.SharedPackageNamespaces, value) })
	for _, name := range []string{"webhook-cert-path", "webhook-cert-name", "webhook-cert-key"} {
		flags.String(name, "", "Ignored: there are no webhooks.")
	}
}

const namespacesUsage = ": names or patterns such as team-*, separated by commas; empty means none."

func parseNamespaces(target *plan.Namespaces, value string) error {
	*target = strings.Fields(strings.ReplaceAll(value, ",", " "))
	for _, pattern := range *target {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	return nil
}

// settings returns the flags, with the shared credentials as they are now. If
// their Secret goes, its last content stays, so that no pod restarts for that.
func (s *shared) settings(ctx context.Context) (plan.Settings, error) {
	settings := s.options.settings
	if s.options.pulsarSecret == "" {
		return settings, nil
	}
	secret, err := observe.Find[corev1.Secret](ctx, s.client, client.ObjectKey{Namespace: s.namespace, Name: s.options.pulsarSecret})
	if secret != nil {
		s.options.rotated.Store(new(plan.PulsarIn(secret)))
	}
	if rotated := s.options.rotated.Load(); rotated != nil {
		settings.Pulsar.AuthParams = rotated.AuthParams
		if rotated.AuthPlugin != "" {
			settings.Pulsar.AuthPlugin = rotated.AuthPlugin
		}
	}
	return settings, err
}
