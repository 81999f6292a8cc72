package qa

import (
	"errors"
	"fmt"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/qa/store"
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

// Error is a refusal that the caller can act on.
type Error struct {
	Code     Code          `json:"error"`
	Message  string        `json:"message" doc:"What is wrong, and what would put it right."`
	Runner   *RunnerStatus `json:"runner,omitzero"`
	Dispatch *Dispatch     `json:"dispatch,omitzero"`
}

func (e *Error) Error() string { return e.Message }

func refuse(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Refusal returns the refusal that an error of the service stands for, or nil
// if the error is a fault of the service's own, whose text is for the log.
func Refusal(err error) *Error {
	refusal, _ := errors.AsType[*Error](err)
	switch {
	case errors.Is(err, store.ErrUnwritable):
		return refuse(StorageFull, "%v", store.ErrUnwritable)
	case errors.Is(err, plan.ErrUnknown):
		return refuse(NotFound, "%v", err)
	case errors.Is(err, plan.ErrRequest):
		return refuse(InvalidRequest, "%v", err)
	default:
		return refusal
	}
}
