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

// matchTimeout bounds one attempt at matching a value with the backtracking engine.
const matchTimeout = 250 * time.Millisecond

var (
	errNoMatch    = errors.New("does not match its regex")
	errBadPattern = errors.New("has a regex that does not compile")
	errSlow       = errors.New("has a regex that takes too long to match")
)

// verdicts spares the apps that share a source from each paying for its pattern. New fails only on a size below 1.
var verdicts, _ = lru.New[[sha256.Size]byte, error](4096)

func checkPattern(pattern string, entries []string) error {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", pattern, entries))
	verdict, known := verdicts.Get(key)
	if !known {
		if verdict = match(pattern, entries); errors.Is(verdict, errSlow) {
			// The limit is wall time, which a throttled process can use up on a harmless pattern.
			verdict = match(pattern, entries)
		}
		verdicts.Add(key, verdict)
	}
	return verdict
}

// match prefers Go's linear-time engine, and backtracks only for syntax that it lacks, such as look-ahead.
func match(pattern string, entries []string) error {
	if linear, err := regexp.Compile(pattern); err == nil {
		if !all(entries, linear.MatchString) {
			return errNoMatch
		}
		return nil
	}
	backtracking, err := regexp2.Compile(pattern)
	if err != nil {
		return errBadPattern
	}
	deadline := time.Now().Add(matchTimeout)
	for _, entry := range entries {
		if backtracking.MatchTimeout = time.Until(deadline); backtracking.MatchTimeout <= 0 {
			return errSlow
		}
		// The engine's own error quotes the input.
		if matched, err := backtracking.MatchString(entry); err != nil {
			return errSlow
		} else if !matched {
			return errNoMatch
		}
	}
	return nil
}
