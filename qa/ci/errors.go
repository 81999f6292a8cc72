package ci

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/provedby/provedby/internal/github/rest"
)

// The errors that a caller can act on.
var (
	ErrNotFound = errors.New("the provider knows no such pipeline")
	ErrUnsure   = errors.New("a pipeline of that time may be this dispatch's or another's")
	ErrUnusable = errors.New("the results are unusable")
	ErrNoRemote = errors.New("CI runs a branch as the git remote has it, and the project has no remote, " +
		"so the CI configuration that would run cannot be checked")
	ErrNoBranch = errors.New("the remote has no such branch")
)

// redact takes the token out of a text.
func (p *Provider) redact(text string) string {
	if p.token == "" {
		return text
	}
	return strings.ReplaceAll(text, p.token, "[token]")
}

// safe returns an error that holds no token. It wraps ErrNotFound, ErrUnsure or
// ErrUnusable where err does, and nothing else.
func (p *Provider) safe(action string, err error) error {
	if err == nil {
		return nil
	}
	safe := &safeError{text: p.info.Label + ": " + action + ": " + p.redact(describe(err))}
	for _, known := range []error{ErrNotFound, ErrUnsure, ErrUnusable} {
		if errors.Is(err, known) {
			safe.cause = known
		}
	}
	return safe
}

type safeError struct {
	text  string
	cause error
}

func (e *safeError) Error() string { return e.text }
func (e *safeError) Unwrap() error { return e.cause }

// describe words an error for users. It leaves out the address of a call, since
// that of a download holds a signature.
func describe(err error) string {
	if limit, ok := errors.AsType[*rest.LimitError](err); ok {
		return fmt.Sprintf("the rate limit is reached; try again in %s", max(time.Second, limit.Wait.Round(time.Second)))
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "no answer came in time"
	}
	if call, ok := errors.AsType[*url.Error](err); ok {
		return strings.ReplaceAll(err.Error(), call.Error(), call.Err.Error())
	}
	return err.Error()
}

// startedNothing reports whether a trigger that failed has surely started nothing:
// the provider refused it, or it was never sent.
func startedNothing(err error) bool {
	network, isNetwork := errors.AsType[*net.OpError](err)
	neverSent := isNetwork && network.Op == "dial"
	refused := !rest.IsTemporary(err) && rest.Status(err) != http.StatusRequestTimeout
	return neverSent || refused || rest.IsLimited(err)
}
