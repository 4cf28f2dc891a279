package rules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/dlclark/regexp2/v2"
	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// matchTimeout bounds one attempt at matching a value with the backtracking engine, and a Checker's sum of them.
	matchTimeout = 250 * time.Millisecond
	// suspectTime is far longer than a harmless pattern needs.
	suspectTime = 10 * time.Millisecond
)

var (
	errNoMatch    = errors.New("does not match its regex")
	errBadPattern = errors.New("has a regex that does not compile")
	errSlow       = errors.New("has a regex that takes too long to match")
	errNoBudget   = errors.New("is not checked, since the app's other regexes take too long to match")
)

// verdict keeps its cost, so that a Checker stops at the same pattern each time.
type verdict struct {
	err  error
	cost time.Duration
}

// verdicts spares the apps that share a source from each paying for its pattern. New fails only on a size below 1.
var verdicts, _ = lru.New[[sha256.Size]byte, verdict](4096)

func (c *Checker) checkPattern(pattern string, entries []string) error {
	if c.spent >= matchTimeout {
		return errNoBudget
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", pattern, entries))
	found, known := verdicts.Get(key)
	if !known {
		if found = match(pattern, entries); found.cost > suspectTime {
			// The cost is wall time, which a throttled process can use up on a harmless pattern.
			found = match(pattern, entries)
		}
		verdicts.Add(key, found)
	}
	c.spent += found.cost
	return found.err
}

// match accepts what either engine does. Go's takes linear time and knows [[:alpha:]]. The .NET-style one, which
// Olares uses, knows look-ahead, and its \w and \d go beyond ASCII.
func match(pattern string, entries []string) verdict {
	linear, linearErr := regexp.Compile(pattern)
	if linearErr == nil && all(entries, linear.MatchString) {
		return verdict{}
	}
	began := time.Now()
	err := backtrack(pattern, entries, began.Add(matchTimeout))
	if err != nil && linearErr == nil {
		err = errNoMatch
	}
	return verdict{err, time.Since(began)}
}

func backtrack(pattern string, entries []string, deadline time.Time) error {
	compiled, err := regexp2.Compile(pattern)
	if err != nil {
		return errBadPattern
	}
	for _, entry := range entries {
		compiled.MatchTimeout = time.Until(deadline)
		if compiled.MatchTimeout <= 0 {
			return errSlow
		}
		// The engine's own error quotes the input.
		if matched, err := compiled.MatchString(entry); err != nil {
			return errSlow
		} else if !matched {
			return errNoMatch
		}
	}
	return nil
}
