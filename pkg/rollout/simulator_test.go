package rollout_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	histories = flag.Int("histories", 10_000, "How many random histories the simulator plays.")
	firstSeed = flag.Int("seed", 1, "The seed of the first.")
)

func TestRandomHistoriesKeepTheRules(t *testing.T) {
	var taken atomic.Int64
	var players sync.WaitGroup
	defer players.Wait()
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for n := int(taken.Add(1)); n <= *histories && !t.Failed(); n = int(taken.Add(1)) {
				seed := *firstSeed + n - 1
				if story := invent(rand.New(rand.NewPCG(uint64(seed), 0))); play(story) != "" {
					story = shrink(story)
					t.Errorf("seed %d, after %d histories: %s\n\n%s\n", seed, n, play(story), strings.Join(story, "\n"))
				}
			}
		})
	}
}

func invent(random *rand.Rand) []string {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	size, sources := 2+random.IntN(5), []string{"A", "B"}[:1+random.IntN(3)/2]
	// Growth needs a fleet whose quarter is more than one.
	if random.IntN(10) == 0 {
		size = 9
	}
	targets := "targets"
	for range size {
		targets += " " + oneOf("0", "0", "0", "0", "1", "1", "1", "2", "0i")
	}
	story := []string{targets}
	for _, name := range sources {
		story = append(story, strings.Join([]string{
			"source", name, oneOf("max-in-flight=1", "max-in-flight=1", "max-in-flight=2", "max-in-flight=100%", "staged", "staged", "max-in-flight=unlimited"),
			oneOf("on-failure=rollback", "on-failure=rollback", "on-failure=halt"), oneOf("", "", "", "max-failures=1"), oneOf("", "", "approve-waves=1"),
		}, " "))
	}
	for range 3 + random.IntN(14) {
		source, target := oneOf(sources...), fmt.Sprint("t", 1+random.IntN(size))
		push := "push " + source + " " + oneOf("good", "good", "good", "flaky", "late", "hangs", "bad", "bad")
		story = append(story, oneOf(
			push, push, push, push, "approve "+source+" 1", "retry "+source, "restart", "remake "+source,
			"lag "+oneOf("0", "1", "3"), "loss "+oneOf("0", "10", "30"),
			oneOf("suspend ", "resume ", "idle ", "wake ", "delete ")+target, oneOf("suspend ", "delete ", "refuse ", "accept ")+target,
			oneOf("short "+target+" 10", "blind "+target+" 8", "break "+target, "mend "+target),
		), "wait "+oneOf("0", "1", "2", "4", "8", "15", "30", "100"))
	}
	return append(story, "settle")
}

// shrink drops each line that the failure does not need.
func shrink(story []string) []string {
	for i := len(story) - 1; i > 0; i-- {
		if shorter := slices.Delete(slices.Clone(story), i, i+1); !strings.HasPrefix(story[i], "source") && play(shorter) != "" {
			return shrink(shorter)
		}
	}
	return story
}
