// Package operator turns a Definition into a process, with the flags, logging, probes, metrics,
// leader election and cache settings that all operators share.
package operator

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/notify"
	"github.com/quintet-dev/quintet/pkg/served"
)

// DefaultNamespace is the operator's own namespace when POD_NAMESPACE is not set.
const DefaultNamespace = "quintet-system"

// version is set by the linker.
var version = "dev"

// Definition describes one operator.
//
// The operator needs list and watch on the CRDs that Requires and Optional name (RBAC can limit that
// with resourceNames), and create and patch on events.k8s.io Events.
type Definition struct {
	// Name is the name of the binary, the field manager and the source of Events.
	Name string
	// Schemes add the operator's types to Kubernetes' core, apps, batch and coordination groups.
	Schemes []func(*runtime.Scheme) error
	// Requires lists the custom resources that must be served before the operator starts working.
	Requires []schema.GroupVersionResource
	// Optional lists those that it uses when they are served.
	Optional []schema.GroupVersionResource
	// Confidential means that any object that the operator writes may hold a secret value, as a Secret does.
	Confidential bool
	// Notifies adds the flag --notify-url-file, for [Manager.Notifier].
	Notifies bool
	// GCPercent, if set, lets the heap grow less between collections than Go would. It is for an operator whose heap is
	// mostly its cache, which GOMEMLIMIT alone would let double. GOGC beats it.
	GCPercent int
	// Flags, if set, adds the operator's own flags.
	Flags func(*flag.FlagSet)
	// Aliases maps other names of flags, such as upstream's, to ours.
	Aliases map[string]string
	// Validate, if set, checks the flags once, before the cluster is contacted.
	Validate func() error
	// Configure, if set, adjusts the manager's options, above all what is cached.
	Configure func(Env, *ctrl.Options) error
	// Setup adds controllers and servers to the manager. When a listed CRD arrives, leaves or changes, the
	// manager is stopped and Configure and Setup run again for a new one. So Setup must not register anything
	// global, and what it starts must end with ctx.
	Setup func(ctx context.Context, mgr *Manager) error
}

// Env is what an operator knows of its surroundings.
type Env struct {
	// Namespace is the operator's own.
	Namespace string
	// APIs holds every resource in Requires, and those in Optional that are served.
	APIs served.APIs
}

// Main runs the operator as the whole process, and exits on failure.
func Main(def Definition) {
	opts, err := ParseFlags(def, os.Args[1:], os.Stderr)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return
	case err != nil:
		fmt.Fprintf(os.Stderr, "%s: %v\n", def.Name, err)
		os.Exit(2)
	case opts.showVersion:
		fmt.Println(def.Name, version)
		return
	}
	opts.Namespace = cmp.Or(os.Getenv("POD_NAMESPACE"), opts.Namespace)
	if def.GCPercent > 0 && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(def.GCPercent)
	}
	ctrl.SetLogger(opts.Logger)
	klog.SetLogger(opts.Logger)

	config, err := ctrl.GetConfig()
	if err == nil {
		err = Run(ctrl.SetupSignalHandler(), def, config, opts)
	}
	if err != nil {
		opts.Logger.Error(err, "The operator stopped")
		os.Exit(1)
	}
}

// Run runs the operator until ctx ends.
func Run(ctx context.Context, def Definition, config *rest.Config, opts Options) error {
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, opts.Logger))
	defer cancel()
	opts.Logger.Info("Starting", "operator", def.Name, "version", version, "namespace", opts.Namespace)

	probes, err := serveProbes(opts.ProbeAddress)
	if err != nil {
		return err
	}
	defer probes.close()
	// It outlives each manager, so that a change of a CRD loses no message.
	opts.notifier = notify.Start(ctx, opts.notifyURLFile)

	watcher, err := served.Watch(ctx, config, slices.Concat(def.Requires, def.Optional))
	for err == nil && ctx.Err() == nil {
		err = runUntilCRDsChange(ctx, def, config, opts, watcher, probes)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func runUntilCRDsChange(
	ctx context.Context, def Definition, config *rest.Config, opts Options, watcher *served.Watcher, probes *probes,
) error {
	apis, err := watcher.Current()
	if err != nil {
		return err
	}
	if missing := notServed(apis, def.Requires); len(missing) > 0 {
		opts.Logger.Info("Waiting for required CRDs to be installed", "missing", missing)
		probes.notReady(fmt.Errorf("waiting for CRDs %v", missing))
		watcher.WaitForChange(ctx, apis)
		return nil
	}
	if missing := notServed(apis, def.Optional); len(missing) > 0 {
		opts.Logger.Info("Running without optional CRDs; they are used as soon as they are installed", "missing", missing)
	}

	ctx, stop := context.WithCancel(ctx)
	watching := make(chan struct{})
	go func() {
		defer close(watching)
		watcher.WaitForChange(ctx, apis)
		stop()
	}()
	err = runManager(ctx, def, config, opts, Env{Namespace: opts.Namespace, APIs: apis}, probes)
	interrupted := ctx.Err() != nil
	stop()
	<-watching
	// Controllers that have not stopped must never overlap with their successors.
	if interrupted && !errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

func notServed(apis served.APIs, resources []schema.GroupVersionResource) []string {
	var missing []string
	for _, resource := range resources {
		if !apis.Has(resource) {
			missing = append(missing, resource.GroupResource().String()+"/"+resource.Version)
		}
	}
	return missing
}
