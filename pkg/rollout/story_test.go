package rollout_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/health"
	"github.com/quintet-dev/quintet/pkg/history"
	"github.com/quintet-dev/quintet/pkg/rollout"
)

// TestStories plays each file in testdata/stories, whose README explains the commands.
func TestStories(t *testing.T) {
	files, err := filepath.Glob("testdata/stories/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			require.Empty(t, play(strings.Split(string(text), "\n")))
		})
	}
}

// play returns the first broken rule or expectation, or nothing.
func play(story []string) string {
	c := &cluster{random: rand.New(rand.NewPCG(1, 1)), awake: map[string]bool{}, now: 100}
	for _, line := range story {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			if c.do(words[0], words[1:]); c.violation != "" {
				return line + ": " + c.violation
			}
		}
	}
	return ""
}

func integer(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		panic(err)
	}
	return n
}

func (c *cluster) wait(seconds int) {
	for ; seconds > 0 && c.violation == ""; seconds-- {
		c.tick()
	}
}

func (c *cluster) do(command string, args []string) {
	switch command {
	case "targets":
		for i, wave := range args {
			t := &target{name: fmt.Sprint("t", i+1), wave: integer(strings.TrimSuffix(wave, "i")), inert: strings.HasSuffix(wave, "i")}
			t.holds, t.health = [2]int{1, 1}, health.Healthy
			c.targets = append(c.targets, t)
		}
	case "source":
		s := &source{index: len(c.sources), name: args[0], value: 1, effects: map[int]effect{}, stored: &history.Record{}}
		s.called, s.took, s.attempt = map[int]bool{}, map[int]int{}, 1
		s.meta.Annotations = map[string]string{
			rollout.SoakAnnotation: fmt.Sprint(soak, "s"), rollout.BakeAnnotation: fmt.Sprint(bake, "s"),
			rollout.TargetTimeoutAnnotation: fmt.Sprint(timeout, "s"),
		}
		c.sources = append(c.sources, s)
		if args[len(args)-1] == "no-keys" {
			s.value, args = 0, args[:len(args)-1]
			for _, t := range c.targets {
				t.holds[s.index] = 0
			}
		}
		c.editSource(s, "set", args[1:])
		c.restart()
		c.wait(1)
		return
	case "wait":
		c.wait(integer(args[0]))
		return
	case "expect":
		c.expect(c.source(args[0]), args[1], strings.Join(args[2:], " "))
		return
	case "show":
		for _, t := range c.targets {
			fmt.Printf("%d s: %s %+v\n", c.now, t.name, t.object)
		}
		for _, s := range c.sources {
			fmt.Printf("%d s: %s %+v\n", c.now, s.name, s.status)
		}
		return
	case "settle":
		c.settle()
	case "restart":
		c.restart()
	case "lag":
		c.lag = integer(args[0])
	case "loss":
		c.loss = integer(args[0])
	default:
		if strings.HasPrefix(args[0], "t") {
			c.editTarget(c.target(args[0]), command, args[1:])
		} else {
			c.editSource(c.source(args[0]), command, args[1:])
		}
	}
	for _, s := range c.sources {
		s.calmSince = c.now
	}
}

func (c *cluster) source(name string) *source {
	return c.sources[slices.IndexFunc(c.sources, func(s *source) bool { return s.name == name })]
}

func (c *cluster) editSource(s *source, command string, args []string) {
	latest := s.stored.Latest()
	// As the CLI does, a request waits until the operator has seen the source.
	seen := latest != nil && !s.due
	begin := func() { s.attempt, s.pushed, s.approved, s.promoted, s.proofsGone = s.attempt+1, c.now, nil, false, 0 }
	switch command {
	case "set":
		for _, setting := range args {
			if key, value, _ := strings.Cut(setting, "="); key == "staged" {
				s.meta.Labels = map[string]string{rollout.StagedLabel: "true"}
			} else {
				s.meta.Annotations["quintet.dev/"+key] = strings.ReplaceAll(value, "_", " ")
			}
		}
		s.policy = rollout.PolicyOf(&s.meta)
	case "push":
		s.value++
		s.effects[s.value] = effects[args[0]]
		begin()
	case "token":
		s.token++
		begin()
	case "no-return":
		s.noReturn = true
	case "approve":
		if seen {
			s.requests.Approval, s.approved = fmt.Sprintf("%d/%s %d", latest.Number, args[0], c.now), append(s.approved, integer(args[0]))
		}
	case "retry":
		if seen && (latest.Outcome == history.Halted || latest.Outcome == history.RolledBack) {
			s.requests.Retry = fmt.Sprint(c.now)
			begin()
		}
	case "promote":
		s.requests.Promotion, s.promoted = fmt.Sprintf("%d%s alice", latest.Number, strings.Join(args, "")), true
	case "remake":
		c.restart()
	default:
		panic("unknown command " + command)
	}
	s.due = true
}

func (c *cluster) editTarget(t *target, command string, args []string) {
	switch command {
	case "suspend", "resume":
		t.suspended = command == "suspend"
	case "idle", "wake":
		if t.idle && command == "wake" {
			t.started = c.now
		}
		t.idle = command == "idle"
	case "delete":
		t.gone, t.mark = true, rollout.Mark{}
	case "stall":
		t.stalled = true
	case "break", "mend":
		if t.broken != (command == "break") {
			t.broken, t.started = command == "break", c.now
		}
	case "refuse", "accept":
		t.refuses = command == "refuse"
		return
	// Two of these in a row could outlast the timeout, which would fail a harmless change with good reason.
	case "short":
		if c.now > t.shortUntil+timeout {
			t.shortUntil = c.now + integer(args[0])
		}
		return
	case "blind":
		if c.now > t.blindUntil+timeout {
			t.blindUntil = c.now + integer(args[0])
		}
		return
	default:
		panic("unknown command " + command)
	}
	t.disturbed, t.health = c.now, c.verdict(t)
	t.version++
	c.watch(t)
}

// settle ends the faults, approves every wave, and waits until nothing has been written for longer than any timer runs.
func (c *cluster) settle() {
	c.lag, c.loss = 0, 0
	for _, t := range c.targets {
		t.refuses = false
	}
	for _, s := range c.sources {
		s.calmSince = c.now
	}
	for quiet, end := 0, c.now+3000; quiet < timeout+bake+2*noticed && c.violation == ""; quiet++ {
		before := c.writes
		if c.tick(); c.writes != before {
			quiet = 0
		}
		for _, s := range c.sources {
			if s.status.Phase == rollout.AwaitingApproval {
				c.editSource(s, "approve", []string{strconv.Itoa(s.status.Wave)})
			}
		}
		if c.now > end {
			c.failf("end: the writes never stop")
		}
	}
	c.checkEnd()
	before := c.writes
	c.restart()
	if c.wait(2 * noticed); c.writes != before {
		c.failf("end: a restart led to %d writes", c.writes-before)
	}
}

func (c *cluster) expect(s *source, what, wanted string) {
	var found []string
	switch what {
	case "holds", "tokens":
		digits := ""
		for _, t := range c.targets {
			digits += fmt.Sprint(map[string]int{"holds": t.holds[s.index], "tokens": t.token}[what])
		}
		found = append(found, digits)
	case "revisions":
		for _, entry := range s.stored.Revisions {
			found = append(found, string(entry.State()))
		}
	case "kept":
		found = append(found, strconv.Itoa(len(s.stored.Data)))
	case "took":
		found = append(found, strconv.Itoa(s.took[s.value]))
	case "says":
		if found = append(found, s.status.Outcome.Message); strings.Contains(found[0], wanted) {
			return
		}
	default:
		panic("nothing to expect of " + what)
	}
	if got := strings.Join(found, " "); got != wanted {
		c.failf("found %s (%s)", got, s.status.Outcome.Message)
	}
}
