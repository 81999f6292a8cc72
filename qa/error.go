package qa

import (
	"errors"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/qa/dispatch"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// Error is a refusal as the API, the tools and the dashboard show it.
type Error struct {
	Code     reply.Code             `json:"error"`
	Message  string                 `json:"message" doc:"What is wrong, and what would put it right."`
	Runner   *dispatch.RunnerStatus `json:"runner,omitzero"`
	Dispatch *dispatch.Dispatch     `json:"dispatch,omitzero"`
}

func (e *Error) Error() string { return e.Message }

// Refusal returns the refusal that an error of the service stands for, or nil
// if the error is a fault of the service's own, whose text is for the log.
func Refusal(err error) *Error {
	refusal, isRefusal := errors.AsType[*reply.Refusal](err)
	switch {
	case errors.Is(err, store.ErrUnwritable):
		return &Error{Code: reply.StorageFull, Message: store.ErrUnwritable.Error()}
	case errors.Is(err, plan.ErrUnknown):
		return &Error{Code: reply.NotFound, Message: err.Error()}
	case errors.Is(err, plan.ErrRequest):
		return &Error{Code: reply.InvalidRequest, Message: err.Error()}
	case !isRefusal:
		return nil
	}
	runner, _ := refusal.Subject.(*dispatch.RunnerStatus)
	sent, _ := refusal.Subject.(*dispatch.Dispatch)
	return &Error{Code: refusal.Code, Message: refusal.Message, Runner: runner, Dispatch: sent}
}
