package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/reply"
)

var statuses = map[reply.Code]int{
	reply.NotFound:            http.StatusNotFound,
	reply.InvalidRequest:      http.StatusUnprocessableEntity,
	reply.InvalidReport:       http.StatusUnprocessableEntity,
	reply.NothingToRun:        http.StatusUnprocessableEntity,
	reply.JobNotAllowed:       http.StatusForbidden,
	reply.SuiteBlocked:        http.StatusForbidden,
	reply.PolicyViolation:     http.StatusConflict,
	reply.UnpushedWork:        http.StatusConflict,
	reply.BranchUnavailable:   http.StatusConflict,
	reply.IdempotencyConflict: http.StatusConflict,
	reply.ProjectUnreadable:   http.StatusConflict,
	reply.RunnerNotReady:      http.StatusServiceUnavailable,
	reply.ProviderRefused:     http.StatusBadGateway,
	reply.OutcomeUnknown:      http.StatusBadGateway,
	reply.StorageFull:         http.StatusInsufficientStorage,
}

// Explain returns the status and the body that answer an error of the service.
// It logs a fault that is no refusal, and keeps its text from the caller.
func Explain(err error) (int, *qa.Error) {
	if refusal := qa.Refusal(err); refusal != nil {
		return statuses[refusal.Code], refusal
	}
	if !errors.Is(err, context.Canceled) {
		slog.Error("a request failed", "error", err)
	}
	const message = "the service failed; its log says why"
	return http.StatusInternalServerError, &qa.Error{Code: "internal_error", Message: message}
}

// refusal is another name for qa.Error, since a field named Error would clash with the method.
type refusal = qa.Error

// Problem is a refusal with its status.
type Problem struct {
	refusal
	status int
}

func (p *Problem) Error() string { return p.Message }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.status }

// newProblem makes the refusals that come before the service is called. It
// leaves out the offending values, which can be whole reports.
func newProblem(status int, message string, faults ...error) huma.StatusError {
	code := reply.Code(strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_"))
	if status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
		code = reply.InvalidRequest
	}
	var details []string
	for _, fault := range lists.First(faults, 5) {
		if detail, ok := errors.AsType[*huma.ErrorDetail](fault); ok {
			details = append(details, detail.Location+": "+detail.Message)
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ") + ". /v1/openapi.json has what the route takes"
	}
	return &Problem{qa.Error{Code: code, Message: message}, status}
}

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = marshal(w, newProblem(status, message)) // the client has gone
}
