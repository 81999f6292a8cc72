// Package rest sends the calls to GitHub's and CircleCI's APIs. It keeps a token
// to its own hosts, bounds the answers, waits out rate limits, and repeats a call
// that may succeed later.
package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Rules say how patient a caller is.
type Rules struct {
	// Tries is the most times that a call is sent. TryTimeout limits each, unless it is 0.
	Tries      uint
	TryTimeout time.Duration
	// FirstPause follows the first failure. Later pauses grow.
	FirstPause time.Duration
	// UsualWait is how long a rate limit is taken to last where the API does not say.
	UsualWait time.Duration
	// MaxWait is the longest rate limit that a call waits out. During a longer
	// one, calls fail at once and send nothing.
	MaxWait time.Duration
	// RepeatWrites lets a call other than GET be sent again, after a failure or a
	// redirect. Leave it off where a write must never happen twice: one that seems
	// to have failed may have had its effect.
	RepeatWrites bool
	// Now is the clock by which a rate limit ends.
	Now func() time.Time
}

// retrying marks the context of the work that Retry repeats.
type retrying struct{}

// Retry repeats work through rate limits, server errors and lost connections.
//
// A Transport does this for each call. Use Retry where several calls must be
// repeated together. Calls that have the work's context are sent once a try.
func Retry[T any](ctx context.Context, rules Rules, work func(context.Context) (T, error)) (T, error) {
	if ctx.Value(retrying{}) != nil {
		return work(ctx)
	}
	ctx = context.WithValue(ctx, retrying{}, true)
	try := func() (T, error) {
		result, err := work(ctx)
		limit, limited := errors.AsType[*LimitError](err)
		switch {
		case !IsTemporary(err), limited && limit.Wait > rules.MaxWait:
			return result, backoff.Permanent(err)
		case limited:
			return result, fmt.Errorf("%w; %w", err, &backoff.RetryAfterError{Duration: limit.Wait})
		default:
			return result, err
		}
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = rules.FirstPause
	return backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxTries(rules.Tries))
}

// IsTemporary reports whether a call has failed in a way that may pass.
func IsTemporary(err error) bool {
	return err != nil && (Status(err) == 0 || Status(err) >= http.StatusInternalServerError)
}
