// Package staging makes the parts of split charts available to Flux.
//
// By default their bytes are kept in Secrets in the operator's namespace, and every replica serves them, as one Helm
// repository for each Scope. A part therefore never changes, and a rollback needs nothing from the chart's source.
package staging

import (
	"context"
	"path"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/quintet-dev/quintet/services/appgroup/internal/chartrepo"
	"github.com/quintet-dev/quintet/services/appgroup/internal/split"
)

// Store stages charts. It is safe for concurrent use, but Stage and Retain must not overlap for one group.
type Store interface {
	// Stage adds parts to a scope's repository. It writes only what is missing, so it can be repeated after a crash.
	// Flux sees the new versions only once it is asked to reconcile the HelmRepository.
	Stage(ctx context.Context, scope Scope, parts []split.Part) error
	// Retain drops a group's parts but for those whose Version is given: of every plan that may still run, and of every
	// release that still exists.
	Retain(ctx context.Context, group string, versions []string) error
	// Repository returns the URL and credentials, if any, with which Flux gets a scope's parts. They can change with the
	// flags, so a plan must not store them.
	Repository(ctx context.Context, scope Scope) (chartrepo.Repository, error)
}

// Scope is who may read a set of parts: a whole group, or only its releases in one namespace.
type Scope struct{ Group, Namespace string }

// id names the scope in a label and a URL. No group's name has a slash.
func (s Scope) id() string { return groupID(path.Join(s.Group, s.Namespace)) }

// Setup returns the store, and adds its server, if it has one, to the manager. It reads past the manager's cache.
func Setup(mgr manager.Manager, namespace string, options Options) (Store, error) {
	if options.RepoURL != "" {
		return newMuseum(options.RepoURL)
	}
	server, err := newServer(&secrets{reader: mgr.GetAPIReader(), writer: mgr.GetClient(), namespace: namespace}, options)
	if err != nil {
		return nil, err
	}
	return server, server.addTo(mgr)
}
