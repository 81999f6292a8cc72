// Package reply has what all operations of the QA service answer with: pages of lists, and refusals.
package reply

import (
	"fmt"
	"strings"
)

// Code names a kind of refusal.
type Code string

// The refusals of the service.
const (
	NotFound          Code = "not_found"
	InvalidRequest    Code = "invalid_request"
	InvalidReport     Code = "invalid_report"
	ProjectUnreadable Code = "project_unreadable"
	StorageFull       Code = "storage_full"

	JobNotAllowed       Code = "job_not_allowed"
	SuiteBlocked        Code = "suite_blocked"
	NothingToRun        Code = "nothing_to_run"
	PolicyViolation     Code = "policy_violation"
	RunnerNotReady      Code = "runner_not_ready"
	UnpushedWork        Code = "unpushed_work"
	BranchUnavailable   Code = "branch_unavailable"
	IdempotencyConflict Code = "idempotency_conflict"
	ProviderRefused     Code = "dispatch_rejected"
	OutcomeUnknown      Code = "dispatch_outcome_unknown"
)

// Refusal is an error that the caller can act on.
type Refusal struct {
	Code    Code
	Message string
	// Subject is the runner's status or the dispatch that it is about, or nil.
	Subject any
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a refusal. Its message says what is wrong, and what would put it right.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// About sets the refusal's subject.
func (r *Refusal) About(subject any) *Refusal {
	r.Subject = subject
	return r
}

// Clip cuts a text to about n bytes, between characters.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}
