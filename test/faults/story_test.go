package faults

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// story is what users do to one operator, and the side effects that must follow. In its texts $run stands for
// the name of a run, which is also its namespace. An object is named Kind/name.
type story struct {
	name, operator string
	args           []string
	env            func(*testing.T) []string
	// chartsFlag is the flag with the address at which the operator serves charts.
	chartsFlag string

	acts []act
	// midway is a side effect in the middle of the main rollout.
	midway string
	// sources are the resources whose change is rolled out, and targets those that it is rolled out to.
	sources, targets []string
	// payload says what a side effect gives its object, such as an image.
	payload func(*run, *unstructured.Unstructured) string
	// verify, if set, checks at the end what cannot be read from the objects.
	verify func(*assert.CollectT, *run)
}

// act is one change by a user. It is over when its side effects have all ended and until holds.
type act struct {
	name  string
	do    func(*run)
	until func(*run) bool
	// stages come in order, and each begins only when nothing of the one before is in flight.
	stages []stage
	// aside is a side effect that may come at any time in the act, and takes no part in the order.
	aside string
}

// stage is a set of side effects, each of which must happen exactly once.
type stage struct {
	// limit caps how many are in flight at once. Zero is no cap.
	limit   int
	effects []string
}

// together is a stage of one side effect for each name.
func together(limit int, format string, names ...string) stage {
	s := stage{limit: limit}
	for _, name := range names {
		s.effects = append(s.effects, fmt.Sprintf(format, name))
	}
	return s
}

// oneByOne is a stage for each side effect.
func oneByOne(effects ...string) (stages []stage) {
	for _, effect := range effects {
		stages = append(stages, stage{effects: []string{effect}})
	}
	return stages
}

// noSoak lets a target prove itself at its first health, which the run controls.
const noSoak = "--default-soak=0s"

// The targets of the staged rollouts: a canary, and then a wave with one target more than the cap of two.
var (
	secondWave = []string{"a", "b", "c"}
	fleet      = append([]string{"canary"}, secondWave...)
)

// forFleet repeats a manifest for each target, with its name as the first argument and its wave as the second.
func forFleet(format string) (manifests string) {
	for i, name := range fleet {
		manifests += fmt.Sprintf(format, name, min(i, 1)) + "\n---\n"
	}
	return manifests
}

// stagedActs rolls a good value out to the fleet, then one that breaks the canary, and then reverts that.
// It goes on with a value that waits for approval, and one that breaks a later target and is rolled back.
// effect takes a target's name and the value.
func stagedActs(source, effect, aside string, set func(r *run, value string), settled func(*run) bool) []act {
	change := func(name, value, reason string, waves ...[]string) act {
		a := act{name: name, aside: aside, do: func(r *run) { set(r, value) }, until: func(r *run) bool {
			return r.reports(source, reason) && (reason == "RolloutHalted" || reason == "AwaitingApproval" || settled(r))
		}}
		for _, wave := range waves {
			a.stages = append(a.stages, together(2, fmt.Sprintf(effect, "%s", value), wave...))
		}
		return a
	}
	withSettings := func(a act, settings string) act {
		change := a.do
		a.do = func(r *run) {
			r.patch(source, "metadata: {annotations: {%s}}", settings)
			change(r)
		}
		return a
	}
	approve := change("approve", "third", "RolloutComplete", secondWave)
	approve.aside, approve.do = "", func(r *run) {
		asked := regexp.MustCompile(`approved to "(\d+/1)"`).FindStringSubmatch(field(r.withStatus(source), "status", "conditions"))
		require.NotNil(r.t, asked)
		r.patch(source, "metadata: {annotations: {quintet.dev/approved: %s}}", asked[1])
	}
	rollBack := change("roll back", breaksB, "RolledBack", fleet[:1], []string{"a"}, []string{"b"})
	for _, name := range []string{"b", "canary", "a"} {
		rollBack.stages = append(rollBack.stages, oneByOne(fmt.Sprintf(effect, name, "third"))...)
	}
	return []act{
		change("roll out", "second", "RolloutComplete", fleet[:1], secondWave),
		change("halt", "broken", "RolloutHalted", fleet[:1]),
		change("revert", "second", "RolloutComplete", fleet[:1]),
		withSettings(change("wait for approval", "third", "AwaitingApproval", fleet[:1]), `quintet.dev/approve-waves: "1"`),
		approve,
		withSettings(rollBack, `quintet.dev/approve-waves: null, quintet.dev/max-in-flight: "1", quintet.dev/on-failure: rollback`),
	}
}

// breaksB is a value that works for every target but b.
const breaksB = "breaks-b"

func breaks(effect string) bool {
	return strings.Contains(effect, "broken") || strings.HasSuffix(effect, "b: "+breaksB)
}

// allHealthy also waits for the source to have seen that, and so to have recorded its first revision as good.
func allHealthy(source, format string) func(*run) bool {
	return func(r *run) bool {
		return allReady(format)(r) && field(r.withStatus(source), "status", "rollout", "healthy") == fmt.Sprint(len(fleet))
	}
}

// allReady reports whether each target of the fleet, named by format, is Ready.
func allReady(format string) func(*run) bool {
	return func(r *run) bool {
		return !slices.ContainsFunc(fleet, func(name string) bool { return !r.ready(fmt.Sprintf(format, name)) })
	}
}

// progress is how far an act has come.
type progress struct {
	act
	done []string
}

// remaining returns each stage's side effects that have yet to happen. One may be due in several stages.
func (p *progress) remaining() [][]string {
	left := make([][]string, len(p.stages))
	unmatched := slices.Clone(p.done)
	for i, s := range p.stages {
		for _, effect := range s.effects {
			if at := slices.Index(unmatched, effect); at >= 0 {
				unmatched = slices.Delete(unmatched, at, at+1)
			} else {
				left[i] = append(left[i], effect)
			}
		}
	}
	return left
}

func (p *progress) missing() []string {
	effects := slices.Concat(p.remaining()...)
	if p.aside != "" && !slices.Contains(p.done, p.aside) {
		effects = append(effects, p.aside)
	}
	return effects
}

// admit notes a side effect, given the others that are in flight, and says which rule it breaks.
func (p *progress) admit(effect string, inFlight []string) error {
	defer func() { p.done = append(p.done, effect) }()
	left := p.remaining()
	at := slices.IndexFunc(left, func(effects []string) bool { return len(effects) > 0 })
	switch due := slices.Contains(p.missing(), effect); {
	case due && effect == p.aside:
		return nil
	case due && slices.Contains(left[at], effect):
	case slices.Contains(p.done, effect):
		return fmt.Errorf("repeated side effect: %s", effect)
	case due:
		return fmt.Errorf("out of order: %s, before %q", effect, left[at])
	default:
		return fmt.Errorf("unwanted side effect: %s", effect)
	}
	current := p.stages[at]
	peers := slices.DeleteFunc(slices.Clone(inFlight), func(other string) bool { return other == p.aside })
	if i := slices.IndexFunc(peers, func(other string) bool { return !slices.Contains(current.effects, other) }); i >= 0 {
		return fmt.Errorf("out of order: %s, before the end of %s", effect, peers[i])
	}
	if current.limit > 0 && len(peers) >= current.limit {
		return fmt.Errorf("over the cap of %d: %s, beside %q", current.limit, effect, peers)
	}
	return nil
}

func TestTheRulesOfAnAct(t *testing.T) {
	rollout := act{aside: "restart", stages: []stage{together(0, "%s", "canary"), together(2, "%s", "a", "b", "c")}}
	for name, c := range map[string]struct {
		done, inFlight []string
		effect, broken string
	}{
		"the first":                    {effect: "canary"},
		"an aside at any time":         {effect: "restart", done: []string{"canary", "a", "b"}, inFlight: []string{"a", "b"}},
		"an aside takes no slot":       {effect: "b", done: []string{"canary", "a", "restart"}, inFlight: []string{"a", "restart"}},
		"twice":                        {effect: "canary", done: []string{"canary"}, broken: "repeated"},
		"not in the act":               {effect: "d", broken: "unwanted"},
		"before an earlier one":        {effect: "a", broken: "out of order"},
		"before an earlier one's end":  {effect: "a", done: []string{"canary"}, inFlight: []string{"canary"}, broken: "out of order"},
		"one more than the cap allows": {effect: "c", done: []string{"canary", "a", "b"}, inFlight: []string{"a", "b"}, broken: "over the cap"},
	} {
		err := (&progress{act: rollout, done: c.done}).admit(c.effect, c.inFlight)
		if c.broken == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.broken, name)
		}
	}
}
