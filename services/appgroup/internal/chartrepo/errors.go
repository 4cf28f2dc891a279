package chartrepo

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
)

// The causes that callers act on, for errors.Is. Any other failure may pass.
var (
	// ErrNotFound means that the repository answered, and has no such chart, version or archive.
	ErrNotFound = errors.New("chart or version not found")
	// ErrInvalid means that retrying cannot help: a malformed URL, range or PEM block, or a library chart.
	ErrInvalid = errors.New("invalid request")
)

var (
	errNotIndex = errors.New("not a repository index")
	errTooLarge = errors.New("too large")
)

// A pattern rather than url.Parse, because a URL that does not parse must not leak either.
var userinfo = regexp.MustCompile(`^([^/]*//)?[^/]*@`)

func located(repo Repository, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("repository %s: %w", userinfo.ReplaceAllString(repo.URL, "$1"), err)
}

// failure has a cause that errors.Is finds but the message does not repeat.
type failure struct {
	cause   error
	message string
}

func (f failure) Error() string { return f.message }
func (f failure) Unwrap() error { return f.cause }

func failf(cause error, format string, args ...any) error {
	return failure{cause: cause, message: fmt.Sprintf(format, args...)}
}

// statusError explains an HTTP status. A 404 has the cause ifMissing.
func statusError(what string, code int, ifMissing error) error {
	answer := fmt.Sprintf("%s: %d %s", what, code, http.StatusText(code))
	switch code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s: check the credentials in the Secret that authSecretRef names", answer)
	case http.StatusNotFound, http.StatusGone:
		return failf(ifMissing, "%s: %v", answer, ifMissing)
	default:
		return errors.New(answer)
	}
}

// missingInFlux matches source-controller's words for a chart, tag or digest that its repository does not have.
var missingInFlux = regexp.MustCompile(
	`invalid chart reference|could not locate a version|no match found|MANIFEST_UNKNOWN|: not found`)

// FluxError turns source-controller's message about a chart into an error, whose cause may be ErrNotFound.
func FluxError(message string) error {
	if missingInFlux.MatchString(message) {
		return failure{cause: ErrNotFound, message: message}
	}
	return errors.New(message)
}
