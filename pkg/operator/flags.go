package operator

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/go-logr/logr"
	uberzap "go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/quintet-dev/quintet/pkg/notify"
)

// maxVerbosity stays below the levels at which client-go logs the bodies of requests, Secrets included.
const maxVerbosity = 6

// Options are the settings that all operators share.
type Options struct {
	Namespace    string
	ProbeAddress string
	PprofAddress string
	Metrics      metricsserver.Options
	EnableHTTP2  bool
	LeaderElect  bool
	Concurrent   int
	Logger       logr.Logger
	// Clock is real unless a test replaces it.
	Clock clock.PassiveClock
	// Intercept, if a test sets it, wraps each controller's reconciler.
	Intercept func(*builder.Builder, reconcile.Reconciler) reconcile.Reconciler

	showVersion   bool
	notifyURLFile string
	notifier      *notify.Sender
}

// ParseFlags reads the shared flags and def's own. Usage text and logs go to output.
func ParseFlags(def Definition, args []string, output io.Writer) (Options, error) {
	opts := Options{Namespace: DefaultNamespace, Clock: clock.RealClock{}}
	logging := zap.Options{DestWriter: output, StacktraceLevel: zapcore.PanicLevel}

	flags := flag.NewFlagSet(def.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	opts.bind(flags)
	logging.BindFlags(flags)
	config.RegisterFlags(flags)
	if def.Notifies {
		flags.StringVar(&opts.notifyURLFile, "notify-url-file", "",
			"File with the URL of a webhook, which is told when a rollout halts, is rolled back, awaits approval or completes.")
	}
	if def.Flags != nil {
		def.Flags(flags)
	}
	for alias, name := range def.Aliases {
		flags.Var(flags.Lookup(name).Value, alias, "Same as --"+name+".")
	}

	err := flags.Parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(output)
		flags.Usage()
		return opts, err
	case err != nil:
		return opts, fmt.Errorf("%w; see --help", err)
	case flags.NArg() > 0:
		// The argument is not echoed: it may be half of a mistyped credential.
		return opts, fmt.Errorf("argument %d is not a flag; write values as --name=value", len(args)-flags.NArg()+1)
	case opts.Concurrent < 1:
		return opts, errors.New("--concurrent must be at least 1")
	}
	if wanted := logging.Level; wanted != nil {
		logging.Level = uberzap.LevelEnablerFunc(func(l zapcore.Level) bool { return l >= -maxVerbosity && wanted.Enabled(l) })
	}
	opts.Logger = zap.New(zap.UseFlagOptions(&logging))
	if def.Validate != nil && !opts.showVersion {
		return opts, def.Validate()
	}
	return opts, nil
}

func (o *Options) bind(flags *flag.FlagSet) {
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", ":8081", "Address of /healthz and /readyz; 0 turns them off.")
	flags.StringVar(&o.PprofAddress, "pprof-bind-address", "0", "Address of /debug/pprof, which asks for no credentials; 0 turns it off.")
	flags.StringVar(&o.Metrics.BindAddress, "metrics-bind-address", "0", "Address of /metrics; 0 turns it off.")
	flags.BoolVar(&o.Metrics.SecureServing, "metrics-secure", true,
		"Serve metrics over HTTPS, to callers that Kubernetes authenticates and authorizes.")
	flags.StringVar(&o.Metrics.CertDir, "metrics-cert-path", "", "Folder with the metrics certificate; a self-signed one is used if empty.")
	flags.StringVar(&o.Metrics.CertName, "metrics-cert-name", "tls.crt", "File name of the metrics certificate.")
	flags.StringVar(&o.Metrics.KeyName, "metrics-cert-key", "tls.key", "File name of the metrics key.")
	flags.BoolVar(&o.EnableHTTP2, "enable-http2", false, "Offer HTTP/2 on the metrics listener.")
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "Reconcile only while holding a Lease, so that several replicas can run.")
	flags.IntVar(&o.Concurrent, "concurrent", 16, "Objects of one kind that are reconciled at the same time.")
	flags.BoolVar(&o.showVersion, "version", false, "Print the version and exit.")
}
