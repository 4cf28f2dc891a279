package rollout

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/quintet-dev/quintet/pkg/suspend"
)

// Annotations on the source.
const (
	MaxInFlightAnnotation   = "quintet.dev/max-in-flight"
	MaxFailuresAnnotation   = "quintet.dev/max-failures"
	TargetTimeoutAnnotation = "quintet.dev/target-timeout"
)

// DefaultTargetTimeout is how long a moved target has to become healthy.
const DefaultTargetTimeout = 10 * time.Minute

// Policy says how fast a change may spread. The zero value moves all targets at once.
type Policy struct {
	// MaxInFlight caps the targets that have moved and await a verdict. Zero is ungated.
	MaxInFlight int
	// Percent makes MaxInFlight a percentage of all targets.
	Percent       bool
	MaxFailures   int
	TargetTimeout time.Duration
	// Suspended holds the rollout at the user's request.
	Suspended bool
	// Err names the malformed annotations. It is a field so that no caller can
	// drop it and fall back to moving everything: Decide holds while it is set.
	Err error
}

// PolicyOf reads the policy from a source's annotations.
func PolicyOf(source metav1.Object) Policy {
	annotations := source.GetAnnotations()
	policy := Policy{TargetTimeout: DefaultTargetTimeout, Suspended: suspend.Requested(source)}
	var problems []string
	parse := func(key, want string, accept func(string) bool) {
		if value, set := annotations[key]; set && !accept(strings.TrimSpace(value)) {
			problems = append(problems, fmt.Sprintf("annotation %s is %.40q: use %s", key, value, want))
		}
	}
	parse(MaxInFlightAnnotation, "a count from 1, or a percentage from 1% to 100%", func(value string) bool {
		digits, percent := strings.CutSuffix(value, "%")
		n, err := strconv.Atoi(digits)
		policy.MaxInFlight, policy.Percent = n, percent
		return err == nil && n >= 1 && (!percent || n <= 100)
	})
	parse(MaxFailuresAnnotation, "a count from 0", func(value string) bool {
		n, err := strconv.Atoi(value)
		policy.MaxFailures = n
		return err == nil && n >= 0
	})
	parse(TargetTimeoutAnnotation, "a positive duration such as 90s or 10m", func(value string) bool {
		timeout, err := time.ParseDuration(value)
		policy.TargetTimeout = timeout
		return err == nil && timeout > 0
	})
	if len(problems) > 0 {
		return Policy{
			TargetTimeout: DefaultTargetTimeout,
			Suspended:     policy.Suspended,
			Err:           errors.New(strings.Join(problems, "; ")),
		}
	}
	return policy
}

// Staged reports whether a target must wait for a decision before it moves.
func (p Policy) Staged() bool {
	return p.MaxInFlight > 0 || p.Suspended || p.Err != nil
}

// Cap is the number of slots for a fleet of the given size.
func (p Policy) Cap(targets int) int {
	switch {
	case p.MaxInFlight == 0:
		return targets
	case p.Percent:
		return (targets*p.MaxInFlight + 99) / 100
	default:
		return p.MaxInFlight
	}
}
