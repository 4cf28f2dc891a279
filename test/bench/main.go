// Bench measures operator binaries from the outside, each against a fresh API server.
// docs/performance.md describes the scenarios and holds the current figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

const (
	chainScenario   = "chain"
	secretsScenario = "secrets"
	indexesScenario = "indexes"
	largeSecretApps = 200
)

var (
	// operators has one workload of each operator.
	operators = []workload{functions, definitions, appEnvs, appStore, groups}
	workloads = slices.Concat(operators, []workload{fromSystemEnv, fromSecret, byLabel, byLabelAtOnce})

	otherScenarios = map[string]func(context.Context, *cluster) ([]result, error){
		chainScenario: measureChain, podChainScenario: measurePodChain,
		indexesScenario: measureIndexes, secretsScenario: measureSecrets, "crashes": measureCrashes,
		fromLargeSecret.name(): func(ctx context.Context, c *cluster) ([]result, error) {
			return fromLargeSecret.measure(ctx, c, largeSecretApps)
		},
	}
)

type options struct {
	scenarios []string
	sizes     []int
	// commands holds, by operator, a command line to run in place of ours.
	commands                      map[string][]string
	peers                         []peer
	bin, crds, peerCRDs, flux     string
	profiles                      string
	rest, timeout, healthyAfter   time.Duration
	secrets, maxFloorSize, runs   int
	indexGroups, pods, stagedSize int
	chainLength                   int
	dependsOn, keepFiles          bool
	root                          string
}

func main() {
	log.SetFlags(log.Ltime)
	ctrl.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// bench is one run of the program. A scenario that fails does not stop the others.
type bench struct {
	*options
	failures []error
}

func run(ctx context.Context) error {
	opts, err := parseFlags()
	if err != nil {
		return err
	}
	fmt.Println(describeMachine())
	b := &bench{options: opts}
	var results []result
	for _, size := range opts.sizes {
		for _, w := range workloads {
			results = append(results, b.measureBeside(ctx, w, size)...)
		}
	}
	for _, name := range opts.scenarios {
		scenario := otherScenarios[name]
		if staged, found := stagedRollouts[name]; found {
			scenario = func(ctx context.Context, c *cluster) ([]result, error) { return staged.measure(ctx, c, name) }
		}
		if (name == chainScenario || name == podChainScenario) && opts.flux == "" {
			log.Print("skipping the chain: FLUX_BIN does not name a folder with helm-controller and source-controller")
		} else if scenario != nil {
			results = append(results, b.try(ctx, opts, name, scenario)...)
		}
	}
	if missed := printTargets(os.Stdout, judge(results)); missed > 0 {
		b.failures = append(b.failures, fmt.Errorf("targets missed: %d", missed))
	}
	return errors.Join(append(b.failures, ctx.Err())...)
}

func (b *bench) try(ctx context.Context, opts *options, title string, scenario func(context.Context, *cluster) ([]result, error)) []result {
	if ctx.Err() != nil {
		return nil
	}
	log.Printf("%s (load average %s)", title, loadAverage())
	measured, err := opts.inFreshCluster(ctx, scenario)
	if err != nil {
		b.failures = append(b.failures, fmt.Errorf("%s: %w", title, err))
		log.Print(err)
	}
	for _, r := range measured {
		fmt.Println(r.details())
	}
	return measured
}

// runsOf repeats the short scenarios, in which a moment's noise matters.
func (o *options) runsOf(w workload, size int) int {
	switch {
	case !slices.Contains(o.scenarios, w.name()):
		return 0
	case size > baseSize:
		return 1
	}
	return o.runs
}

func parseFlags() (*options, error) {
	root, err := testenv.Root()
	if err != nil {
		return nil, err
	}
	names := mapSlice(operators, workload.name)
	all := slices.Concat(mapSlice(workloads, workload.name), slices.Sorted(maps.Keys(stagedRollouts)), slices.Sorted(maps.Keys(otherScenarios)))

	opts := &options{root: root, commands: map[string][]string{}, flux: os.Getenv("FLUX_BIN")}
	scenarios := flag.String("scenarios", strings.Join(all, ","), "Scenarios to run, separated by commas.")
	sizes := flag.String("sizes", "1000,10000", "Numbers of objects, separated by commas; each a multiple of 10.")
	flag.StringVar(&opts.bin, "bin", filepath.Join(root, "bin"), "Folder with the operators.")
	flag.Func("operator", "`name=program args` to run in place of an operator. "+addressPlaceholder+" stands for a free loopback address. May be repeated.", func(value string) error {
		name, command, _ := strings.Cut(value, "=")
		if opts.commands[name] = strings.Fields(command); len(opts.commands[name]) == 0 || !slices.Contains(names, name) {
			return fmt.Errorf("write name=program, where the name is one of %v", names)
		}
		return nil
	})
	flag.StringVar(&opts.crds, "crds", "", "Folder with CRDs to install in place of ours of the same names.")
	flag.Func("peer", "`scenario:name=program args` to run in turn with our operator. May be repeated.", func(value string) error {
		p, err := parsePeer(value)
		opts.peers = append(opts.peers, p)
		return err
	})
	flag.StringVar(&opts.peerCRDs, "peer-crds", "", "Folder with CRDs to install for the peers, in place of ours of the same names.")
	flag.IntVar(&opts.stagedSize, "staged-size", largeSize, "Number of targets of a staged rollout.")
	flag.DurationVar(&opts.healthyAfter, "healthy-after", 0, "How long a target of a staged rollout takes to turn healthy.")
	flag.StringVar(&opts.profiles, "profiles", "",
		"Folder to save CPU and heap profiles in, of our operators and the API server. Profiling costs time and memory.")
	flag.DurationVar(&opts.rest, "rest", 5*time.Second, "How long an operator is observed at rest.")
	flag.DurationVar(&opts.timeout, "timeout", 20*time.Minute, "Limit for one scenario at one size.")
	flag.IntVar(&opts.maxFloorSize, "max-floor-size", largeSize, "Largest size at which the floor is measured too.")
	flag.IntVar(&opts.runs, "runs", 3, "Runs of each fan-out to at most 1,000 objects. Their median times count.")
	flag.IntVar(&opts.secrets, "secrets", 5000, "Number of unrelated Secrets.")
	flag.IntVar(&opts.pods, "pods", 10000, "Number of unrelated pods, which come with those Secrets.")
	flag.IntVar(&opts.indexGroups, "index-groups", 24, "Number of groups on large indexes, four to each.")
	flag.IntVar(&opts.chainLength, "chain-length", 8, "Number of releases in a chain.")
	flag.BoolVar(&opts.dependsOn, "depends-on", false, "Install the chain with Flux's dependsOn too, which takes minutes.")
	flag.BoolVar(&opts.keepFiles, "keep", false, "Keep the logs and the audit log, as after a failure.")
	flag.Parse()

	opts.scenarios = strings.Split(*scenarios, ",")
	for _, name := range slices.Concat(opts.scenarios, flag.Args()) {
		if !slices.Contains(all, name) || flag.NArg() > 0 {
			return nil, fmt.Errorf("name scenarios with -scenarios, from %v", all)
		}
	}
	for text := range strings.SplitSeq(*sizes, ",") {
		size, err := strconv.Atoi(text)
		if err != nil || size < 10 || size%10 != 0 {
			return nil, fmt.Errorf("-sizes: %q is not a positive multiple of 10", text)
		}
		opts.sizes = append(opts.sizes, size)
	}
	if opts.rest < time.Second || opts.runs < 1 || opts.chainLength < 1 {
		return nil, errors.New("-rest must be at least 1s, and -runs and -chain-length at least 1")
	}
	return opts, nil
}
