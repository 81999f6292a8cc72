package rest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// MaxItems bounds one list over all its pages.
const MaxItems = 1_000_000

// ErrEndless is the error of a list that would never end.
var ErrEndless = fmt.Errorf("a list repeats its pages, or has over %d items", MaxItems)

var errRedirect = &StatusError{
	http.StatusTemporaryRedirect, "the provider redirects the call; correct runner.project, or the API's address",
}

// StatusError is an API's refusal.
type StatusError struct {
	Status  int
	Message string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s (HTTP %d)", cmp.Or(e.Message, http.StatusText(e.Status)), e.Status)
}

// Status returns the status of a refusal, or 0 for any other error. A rate limit
// is no refusal, so a 403 always means a missing permission.
func Status(err error) int {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

// IsNotFound reports whether the API has answered 404.
func IsNotFound(err error) bool { return Status(err) == http.StatusNotFound }

// LimitError says that a rate limit is in force, and for how long.
type LimitError struct {
	Wait   time.Duration
	answer *StatusError
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s; the rate limit ends in %s", e.answer, e.Wait.Round(time.Second))
}

// IsLimited reports whether a call has met a rate limit.
func IsLimited(err error) bool {
	_, limited := errors.AsType[*LimitError](err)
	return limited
}
